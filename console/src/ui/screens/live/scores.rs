//! How right the sink is, in words and marks.

use ratatui::text::Span;
use tacit_lab::names;
use tacit_learn::score::{Deviation, NumberScore};
use tacit_recording::LabelNumber;
use tacit_sink::{Score, ZoneView};
use tacit_study::text;

use crate::ui::{format, theme};

pub fn accuracy(score: Option<Score>) -> String {
    format::percent_or_dash(score.map(|score| score.accuracy))
}

pub fn macro_f1(score: Option<Score>) -> String {
    text::score(score.map(|score| score.macro_f1))
}

pub fn error(score: Option<NumberScore>) -> String {
    score.map_or("-".to_owned(), |score| text::error(score.mae))
}

pub fn within_one(score: Option<NumberScore>) -> String {
    format::percent_or_dash(score.map(|score| score.within_one))
}

/// The error to beat. It stands out while the belief does not.
pub fn constant(score: Option<NumberScore>) -> Span<'static> {
    match score {
        Some(score) if score.loses_to_constant() => Span::styled(
            format!("{} does better", text::constant(&score)),
            theme::WARNING,
        ),
        Some(score) => Span::styled(format!("to beat: {}", text::constant(&score)), theme::FAINT),
        None => Span::default(),
    }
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

/// Blank unless both truth and belief are known.
pub fn agreement_mark(agrees: Option<bool>) -> Span<'static> {
    match agrees {
        Some(true) => Span::styled("✓", theme::GOOD),
        Some(false) => Span::styled("✗", theme::BAD),
        None => Span::raw(" "),
    }
}

/// Of the zones that have a score.
pub fn mean(zones: &[ZoneView]) -> Option<Score> {
    let scores: Vec<_> = zones.iter().filter_map(|zone| zone.score).collect();
    let count = scores.len() as f64;
    Some(Score {
        judged: scores.iter().map(|score| score.judged).max()?,
        accuracy: scores.iter().map(|score| score.accuracy).sum::<f64>() / count,
        macro_f1: scores.iter().map(|score| score.macro_f1).sum::<f64>() / count,
    })
}
