//! How right the sink is, in words and marks.

use ratatui::text::Span;
use tacit_lab::names;
use tacit_learn::score::{Deviation, NumberScore};
use tacit_recording::LabelNumber;
use tacit_sink::{RoomView, Score, ZoneView};
use tacit_study::text;

use crate::ui::{format, theme};

pub fn accuracy(score: Option<Score>) -> String {
    format::percent_or_dash(score.map(|score| score.accuracy))
}

pub fn macro_f1(score: Option<Score>) -> String {
    text::score(score.and_then(|score| score.macro_f1))
}

pub fn error(score: Option<NumberScore>) -> String {
    score.map_or("-".to_owned(), |score| text::error(score.mae))
}

pub fn within_one(score: Option<NumberScore>) -> String {
    format::percent_or_dash(score.map(|score| score.within_one))
}

/// What a constant answer scores, in the terms of [`macro_f1`].
pub fn constant_f1(score: Option<Score>) -> String {
    text::score(score.and_then(|score| score.constant_f1))
}

/// What a constant answer scores, in the terms of [`error`].
pub fn constant_error(score: Option<NumberScore>) -> String {
    score.map_or("-".to_owned(), |score| text::error(score.constant_mae))
}

/// Numbers agree to within one. `None` unless both truth and belief are known.
pub fn agrees(zone: &ZoneView) -> Option<bool> {
    let (truth, belief) = zone.truth.as_deref().zip(zone.belief.as_deref())?;
    if zone.number.is_none() {
        return Some(names::same(truth, belief));
    }
    Some(Deviation::is_within_one(
        LabelNumber::value_of(truth)?,
        LabelNumber::value_of(belief)?,
    ))
}

pub fn room_agrees(room: &RoomView) -> Option<bool> {
    Some(room.truth? == room.belief?)
}

/// Blank unless both truth and belief are known.
pub fn agreement_mark(agrees: Option<bool>) -> Span<'static> {
    match agrees {
        Some(true) => Span::styled("✓", theme::GOOD),
        Some(false) => Span::styled("✗", theme::BAD),
        None => Span::raw(" "),
    }
}
