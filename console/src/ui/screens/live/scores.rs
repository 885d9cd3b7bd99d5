//! How right the sink is, in words and marks.

use ratatui::text::Span;
use tacit_sink::{Score, ZoneView};

use crate::ui::{format, theme};

pub fn accuracy(score: Option<Score>) -> String {
    format::percent_or_dash(score.map(|score| score.accuracy))
}

pub fn macro_f1(score: Option<Score>) -> String {
    tacit_study::text::score(score.map(|score| score.macro_f1))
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
