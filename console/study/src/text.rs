//! Figures as people read them, the same in a terminal, on a screen and on a page.

use tacit_recording::{Millis, format_duration};

/// `12,345`
pub fn count(number: usize) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// `1 node`, `4 nodes`
pub fn counted(number: usize, thing: &str) -> String {
    format!(
        "{} {thing}{}",
        count(number),
        if number == 1 { "" } else { "s" }
    )
}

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
        format_duration((rounded(seconds) * 1e3) as Millis)
    })
}

/// `a, b and c`
pub fn list<T: AsRef<str>>(names: &[T]) -> String {
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    match names.split_last() {
        Some((last, [])) => (*last).to_owned(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}
