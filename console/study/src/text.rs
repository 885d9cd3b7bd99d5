//! Figures as people read them, the same in a terminal, on a screen and on a page.

use tacit_learn::score::{Expected, ExpectedError, NumberScore, Promise};
pub use tacit_recording::text::{count, counted, dbm, error, list, volts};
use tacit_recording::time::Length;

use crate::energy::SHELF_LIFE_DAYS;

/// Stands for a figure that does not exist.
pub(crate) const DASH: &str = "-";

/// Longer delays are shown in whole seconds.
const PRECISE_DELAY_S: f64 = 10.0;

/// More channels than this are counted, and not named.
const MAX_NAMED_CHANNELS: usize = 5;

pub(crate) fn or_dash(figure: Option<String>) -> String {
    figure.unwrap_or_else(|| DASH.to_owned())
}

/// `temp and light`, or `12 channels`.
pub(crate) fn channels(names: &[String]) -> String {
    if names.len() > MAX_NAMED_CHANNELS {
        counted(names.len(), "channel")
    } else {
        list(names)
    }
}

/// A battery's life: `31 hours`, `45 days`, `2.3 years`, or `10+ years` where its shelf life
/// decides.
pub fn battery_life(days: f64) -> String {
    match days {
        ..3.0 => format!("{:.0} hours", days * 24.0),
        ..730.0 => format!("{days:.0} days"),
        SHELF_LIFE_DAYS.. => format!("{:.0}+ years", SHELF_LIFE_DAYS / 365.25),
        _ => format!("{:.1} years", days / 365.25),
    }
}

/// `0.943`, or a dash.
pub fn score(score: Option<f64>) -> String {
    or_dash(score.map(|score| format!("{score:.3}")))
}

/// `0.71 to 0.88`
pub fn range(expected: &Expected) -> String {
    let Expected { low, high, .. } = expected;
    format!("{low:.2} to {high:.2}")
}

/// A [`range`], or a dash.
pub fn range_or_dash(expected: Option<Expected>) -> String {
    or_dash(expected.as_ref().map(range))
}

/// `0.910 to 2.40`
pub fn error_range(expected: &ExpectedError) -> String {
    format!("{} to {}", error(expected.low), error(expected.high))
}

/// The best constant with its error: `always 0 (1.43)`.
pub fn constant(score: &NumberScore) -> String {
    format!("always {} ({})", score.constant, error(score.constant_mae))
}

/// `F1 0.71 to 0.88`, or `error 0.910 to 2.40`.
pub fn promise(promise: Promise) -> String {
    match promise {
        Promise::F1(expected) => format!("F1 {}", range(&expected)),
        Promise::Error(expected) => format!("error {}", error_range(&expected)),
    }
}

/// `an F1 of about 0.912` or `a mean error of about 1.43`, whichever there is.
pub fn about_score(macro_f1: Option<f64>, mae: Option<f64>) -> Option<String> {
    let of_error = || mae.map(|mae| format!("a mean error of about {}", error(mae)));
    macro_f1
        .map(|f1| format!("an F1 of about {f1:.3}"))
        .or_else(of_error)
}

/// `87%`. Only all is `100%`.
pub fn share(share: f64) -> String {
    format!("{}%", (share * 100.0 + 1e-9).floor())
}

/// `2min 30s`, or a dash.
pub fn delay(seconds: Option<f64>) -> String {
    match seconds {
        Some(seconds @ ..PRECISE_DELAY_S) => Length::from_seconds(seconds).to_string(),
        Some(seconds) => Length::from_seconds(seconds.round()).to_string(),
        None => DASH.to_owned(),
    }
}
