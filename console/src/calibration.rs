//! A calibration as people type it, on the screen and in a command.

use color_eyre::eyre::{Result, eyre};
use jiff::tz::TimeZone;
use tacit_lab::{CalibrationEntry, time};
use tacit_recording::time::{LabTime, SECOND};

use crate::collector::Since;

pub const ALWAYS: &str = "always";

/// With a point or a comma.
pub fn parse_number(text: &str) -> Result<f64> {
    let plain = text.trim().replace(',', ".").replace('−', "-");
    plain
        .parse()
        .map_err(|_| eyre!("`{text}` is not a number, such as 1.05 or -0.4"))
}

/// `always`, `now`, or a time.
pub fn parse_since(text: &str, now: LabTime, time_zone: &TimeZone) -> Result<Since> {
    Ok(match text.trim().to_lowercase().as_str() {
        "" | ALWAYS => Since::Always,
        "now" => Since::Time(now.rounded_down(SECOND)),
        _ => Since::Time(time::parse(text, now, time_zone)?),
    })
}

pub fn entry(channel: &str, since: Since, gain: f64, offset: f64) -> CalibrationEntry {
    CalibrationEntry {
        channel: channel.to_owned(),
        since: match since {
            Since::Always => None,
            Since::Time(time) => Some(time.timestamp()),
        },
        gain,
        offset,
    }
}

/// As [`parse_since`] reads it.
pub fn describe_since(entry: &CalibrationEntry, time_zone: &TimeZone) -> String {
    match entry.since {
        Some(_) => entry.start().readable(time_zone),
        None => ALWAYS.to_owned(),
    }
}
