//! A run's settings and figures as text.

use itertools::Itertools;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;
use tacit_recording::time::LabTime;

use crate::runs::{Figures, Subject};
use crate::text::or_dash;
use crate::{Interval, ScoredRows, text};

pub(super) const UNSET: &str = "default";

/// As it would be typed.
pub(super) fn setting_text(value: &Value) -> String {
    match value {
        Value::Null => UNSET.to_owned(),
        Value::Bool(true) => "on".to_owned(),
        Value::Bool(false) => "off".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => UNSET.to_owned(),
        Value::Array(items) => items.iter().map(setting_text).join(", "),
        Value::Object(_) | Value::Number(_) => value.to_string(),
    }
}

pub(super) fn time(time: Timestamp, time_zone: &TimeZone) -> String {
    LabTime::from(time).unambiguous(time_zone, "%F %H:%M")
}

/// `2,880 rows, from 2026-03-02 00:00 to 2026-03-03 23:59`
pub(super) fn rows(rows: &ScoredRows, time_zone: &TimeZone) -> String {
    format!(
        "{}, from {} to {}",
        text::counted(rows.count, "row"),
        time(rows.first, time_zone),
        time(rows.last, time_zone)
    )
}

/// What a subject's [`score`]s are.
pub(super) fn score_name(subject: &Subject) -> &'static str {
    if subject.holds_numbers() {
        "mean error"
    } else {
        "F1"
    }
}

pub fn score(result: &Figures) -> String {
    match result.mae {
        Some(mae) => text::error(mae),
        None => text::score(result.macro_f1),
    }
}

pub fn expected(result: &Figures) -> Option<String> {
    let range @ Interval { low, high } = result.expected?;
    Some(match result.mae {
        Some(_) => format!("{}–{}", text::error(low), text::error(high)),
        None => range.score_text(),
    })
}

pub fn packets(result: &Figures) -> String {
    or_dash(result.packets.map(text::count))
}

pub fn bytes(result: &Figures) -> String {
    or_dash(result.model_bytes.map(text::count))
}

pub fn battery(result: &Figures) -> String {
    or_dash(result.estimated_battery_days.map(text::battery_life))
}

/// What neighbours in a table share, as in `on light, shown trends`.
pub(super) fn group(result: &Figures) -> String {
    let reads = result.reads.iter().map(|reads| format!("on {reads}"));
    let inputs = result.inputs.iter().map(|inputs| format!("shown {inputs}"));
    match reads.chain(inputs).join(", ") {
        _ if result.is_baseline => "baselines".to_owned(),
        group if group.is_empty() => "models".to_owned(),
        group => group,
    }
}

/// Each [`group`] of a subject, with its results.
pub(super) fn groups(subject: &Subject) -> impl Iterator<Item = (String, &[Figures])> {
    let neighbours = subject.results.chunk_by(|a, b| group(a) == group(b));
    neighbours.map(|results| (group(&results[0]), results))
}

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
