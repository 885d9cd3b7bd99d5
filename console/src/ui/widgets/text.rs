//! Sentences and figures, made ready for the screen.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use tacit_recording::Channel;
use tacit_recording::time::LabTime;

use crate::ui::theme;

/// `text`, in which keys and commands stand in backticks.
pub fn with_keys(text: &str) -> Line<'static> {
    let styles = [theme::PLAIN, theme::KEY].into_iter().cycle();
    text.split('`')
        .zip(styles)
        .map(|(part, style)| Span::styled(part.to_owned(), style))
        .collect()
}

/// Breaks at spaces and line ends, and inside a word only if no line holds it. ratatui's own wrapping does not
/// tell how many lines it needs.
pub fn wrap(line: &Line, width: u16) -> Vec<Line<'static>> {
    let (width, mut lines) = (usize::from(width.max(1)), vec![Line::default()]);
    let mut used = 0;
    for span in &line.spans {
        for word in span.content.split_inclusive([' ', '\n']) {
            let letters: Vec<_> = word.trim_end_matches('\n').chars().collect();
            for piece in letters.chunks(width).map(String::from_iter) {
                if used > 0 && used + Span::raw(piece.trim_end()).width() > width {
                    lines.push(Line::default());
                    used = 0;
                }
                let piece = Span::styled(piece, line.style.patch(span.style));
                used += piece.width();
                lines
                    .last_mut()
                    .into_iter()
                    .for_each(|line| line.spans.push(piece.clone()));
            }
            if word.ends_with('\n') {
                lines.push(Line::default());
                used = 0;
            }
        }
    }
    lines
}

/// As [`wrap`], ending in an ellipsis if it would take more than `most` lines.
pub fn wrap_within(line: &Line, width: u16, most: usize) -> Vec<Line<'static>> {
    let mut lines = wrap(line, width);
    if lines.len() > most {
        lines = wrap(line, width.saturating_sub(1));
        lines.truncate(most);
        lines
            .last_mut()
            .into_iter()
            .for_each(|line| line.spans.push(Span::raw("…")));
    }
    lines
}

pub fn paragraph(text: &str, style: Style, width: u16) -> Vec<Line<'static>> {
    wrap(&Line::styled(text, style), width)
}

/// `text`, cut to `width` cells with an ellipsis.
pub fn clip(text: &str, width: usize) -> String {
    if Span::raw(text).width() <= width {
        return text.to_owned();
    }
    let ends = text.char_indices().map(|(end, _)| end);
    let end = ends
        .take_while(|&end| Span::raw(&text[..end]).width() < width)
        .last()
        .unwrap_or(0);
    format!("{}…", &text[..end])
}

/// A reading in at most seven cells.
pub fn number(value: f64) -> String {
    match value.abs() {
        size if size.is_nan() => "-".to_owned(),
        0.0 => "0".to_owned(),
        ..0.001 | 1e6.. => format!("{value:.1e}"),
        ..1.0 => format!("{value:.4}"),
        ..100.0 if value.fract() != 0.0 => format!("{value:.2}"),
        ..1e4 if value.fract() != 0.0 => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    }
}

/// With the decimals that its sensor has, where those are known and few.
pub fn reading(channel: &Channel, row: usize) -> String {
    let value = channel.values[row];
    match channel.encoding.map(|encoding| encoding.exponent) {
        Some(exponent @ -2..=0) if value.abs() < 1e4 => {
            format!("{value:.0$}", exponent.unsigned_abs().into())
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

/// An error with its causes, safe to show.
pub fn failure(error: &color_eyre::Report) -> String {
    tacit_lab::names::printable(&format!("{error:#}"))
}

pub fn count(number: u64) -> String {
    tacit_study::text::count(number as usize)
}

pub fn ago(time: Option<LabTime>, now: LabTime) -> String {
    time.map_or("never".to_owned(), |time| (now - time).roughly() + " ago")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_loses_nothing() {
        let lines = wrap(&with_keys("open `/a/very/long/path` now\nplease"), 10);
        let lines: Vec<_> = lines
            .iter()
            .map(|line| line.to_string().trim_end().to_owned())
            .collect();
        assert_eq!(lines, ["open", "/a/very/lo", "ng/path", "now", "please"]);
    }

    #[test]
    fn figures_stay_short_and_true() {
        assert_eq!(
            [0.004_79, 21.5, 430.0, -12_345.6, 1e7].map(number),
            ["0.0048", "21.50", "430", "-12346", "1.0e7"]
        );
        assert_eq!(
            [0.0, 0.000_1, 0.999_9, 1.0].map(percent),
            ["0%", "0.1%", "99.9%", "100%"]
        );
        assert_eq!(clip("会議室の机", 6), "会議…");
    }
}
