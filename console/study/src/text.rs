//! Figures as people read them, the same in a terminal, on a screen and on a page.

pub use tacit_recording::text::{count, counted, list};
use tacit_recording::time::Length;

/// A battery's life: `31 hours`, `45 days`, `2.3 years`.
pub fn life(days: f64) -> String {
    match days {
        ..3.0 => format!("{:.0} hours", days * 24.0),
        ..730.0 => format!("{days:.0} days"),
        _ => format!("{:.1} years", days / 365.25),
    }
}

/// `0.943`, or a dash.
pub fn score(score: Option<f64>) -> String {
    score.map_or("-".to_owned(), |score| format!("{score:.3}"))
}

/// `2min 30s`, or a dash.
pub fn delay(seconds: Option<f64>) -> String {
    let rounded = |seconds: f64| {
        if seconds < 10.0 {
            seconds
        } else {
            seconds.round()
        }
    };
    seconds.map_or("-".to_owned(), |seconds| {
        Length::from_seconds(rounded(seconds)).to_string()
    })
}
