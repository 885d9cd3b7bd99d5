//! Figures and errors as the screen words them.

use color_eyre::Report;
use tacit_lab::names;
use tacit_recording::Channel;
use tacit_recording::time::LabTime;

/// A reading in at most seven cells.
pub fn number(value: f64) -> String {
    let is_whole = value.fract() == 0.0;
    match value.abs() {
        size if size.is_nan() => "-".to_owned(),
        0.0 => "0".to_owned(),
        ..0.001 | 1e6.. => format!("{value:.1e}"),
        ..1.0 => format!("{value:.4}"),
        ..100.0 if !is_whole => format!("{value:.2}"),
        ..1e4 if !is_whole => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    }
}

/// With the decimals that its sensor has, where those are known and few.
pub fn reading(channel: &Channel, row: usize) -> String {
    let value = channel.values[row];
    match channel.encoding.map(|encoding| encoding.exponent) {
        Some(exponent @ -2..=0) if value.abs() < 1e4 && channel.calibration.is_none() => {
            let decimals = usize::from(exponent.unsigned_abs());
            format!("{value:.decimals$}")
        }
        _ => number(value),
    }
}

/// Never rounds up to all, or down to none.
pub fn percent(share: f64) -> String {
    match share {
        ..=0.0 => "0%".to_owned(),
        1.0.. => "100%".to_owned(),
        _ => format!("{:.1}%", (100.0 * share).clamp(0.1, 99.9)),
    }
}

pub fn percent_or_dash(share: Option<f64>) -> String {
    share.map_or("-".to_owned(), percent)
}

/// With its thousands marked.
pub fn count(number: u64) -> String {
    tacit_study::text::count(number as usize)
}

pub fn ago(time: Option<LabTime>, now: LabTime) -> String {
    match time {
        Some(time) => format!("{} ago", (now - time).roughly()),
        None => "never".to_owned(),
    }
}

/// An error with its causes, safe to show.
pub fn error(error: &Report) -> String {
    names::printable(&format!("{error:#}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_stay_short() {
        assert_eq!(number(0.004_79), "0.0048");
        assert_eq!(number(21.5), "21.50");
        assert_eq!(number(430.0), "430");
        assert_eq!(number(-12_345.6), "-12346");
        assert_eq!(number(1e7), "1.0e7");
    }

    #[test]
    fn only_none_and_all_print_as_such() {
        assert_eq!(percent(0.0), "0%");
        assert_eq!(percent(0.000_1), "0.1%");
        assert_eq!(percent(0.999_9), "99.9%");
        assert_eq!(percent(1.0), "100%");
    }
}
