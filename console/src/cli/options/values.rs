//! Reading the values of options. clap prints an error here after the option's name.

use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use tacit_recording::time::Length;

/// As `0.1` or `10%`.
pub fn parse_share(text: &str) -> Result<f64, &'static str> {
    let text = text.trim();
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
        None => text.parse(),
    };
    match share {
        Ok(share) if (0.0..1.0).contains(&share) => Ok(share),
        _ => Err("give a share below 1, such as 0.1 or 10%"),
    }
}

/// As `60` or `60x`. `max` is infinite.
pub fn parse_speed(text: &str) -> Result<f64, &'static str> {
    if text == "max" {
        return Ok(f64::INFINITY);
    }
    match text.trim_end_matches('x').parse() {
        Ok(speed) if speed > 0.0 => Ok(speed),
        _ => Err("give a number above 0, or max"),
    }
}

pub fn parse_time_zone(text: &str) -> Result<TimeZone, &'static str> {
    let zone = if text == "local" {
        TimeZone::try_system()
    } else {
        DateTimeParser::new().parse_time_zone(text)
    };
    zone.map_err(|_| "give a name such as Europe/Paris, an offset such as +05:30, or local")
}

/// The milliseconds in a unit such as `min`.
pub fn parse_time_unit(text: &str) -> Result<f64, &'static str> {
    // A length is whole milliseconds, and one microsecond is not.
    const MILLION: u32 = 1_000_000;
    let is_word = text.starts_with(char::is_alphabetic);
    match format!("{MILLION}{text}").parse() {
        Ok(Length(milliseconds)) if is_word => Ok(milliseconds as f64 / f64::from(MILLION)),
        _ => Err("choose s, ms, us, min or h"),
    }
}

/// Names from a list such as `a, b`, without the spaces around them.
pub fn trimmed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Vec<String> {
    let names = names.into_iter();
    names.map(|name| name.as_ref().trim().to_owned()).collect()
}
