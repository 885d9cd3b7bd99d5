//! Figures as people read them, the same in a terminal, on a screen and on a page.

pub use tacit_recording::text::{count, counted, list};
use tacit_recording::time::Length;

/// Stands for a figure that does not exist.
pub(crate) const DASH: &str = "-";

/// Longer delays are shown in whole seconds.
const PRECISE_DELAY_S: f64 = 10.0;

/// A battery's life: `31 hours`, `45 days`, `2.3 years`.
pub fn battery_life(days: f64) -> String {
    match days {
        ..3.0 => format!("{:.0} hours", days * 24.0),
        ..730.0 => format!("{days:.0} days"),
        _ => format!("{:.1} years", days / 365.25),
    }
}

/// `0.943`, or a dash.
pub fn score(score: Option<f64>) -> String {
    match score {
        Some(score) => format!("{score:.3}"),
        None => DASH.to_owned(),
    }
}

/// `2min 30s`, or a dash.
pub fn delay(seconds: Option<f64>) -> String {
    match seconds {
        Some(seconds @ ..PRECISE_DELAY_S) => Length::from_seconds(seconds).to_string(),
        Some(seconds) => Length::from_seconds(seconds.round()).to_string(),
        None => DASH.to_owned(),
    }
}
