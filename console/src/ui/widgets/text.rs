//! Styling, wrapping and clipping text.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};

use crate::ui::theme;

/// Longer lines are hard to read.
pub const PARAGRAPH_WIDTH: u16 = 72;

pub fn bold(text: impl Into<String>) -> Span<'static> {
    Span::styled(text.into(), theme::STRONG)
}

pub fn faint(text: impl Into<String>) -> Span<'static> {
    Span::styled(text.into(), theme::FAINT)
}

/// `text`, in which keys and commands stand in backticks.
pub fn with_keys(text: &str) -> Line<'static> {
    let styles = [theme::PLAIN, theme::KEY].into_iter().cycle();
    text.split('`')
        .zip(styles)
        .map(|(part, style)| Span::styled(part.to_owned(), style))
        .collect()
}

/// A bar of `width` cells, filled to `share`. Any share above nothing shows.
pub fn bar(share: f64, width: usize, style: Style) -> Line<'static> {
    let mut filled = (share.clamp(0.0, 1.0) * width as f64).round() as usize;
    if share > 0.0 {
        filled = filled.max(1).min(width);
    }
    Line::from_iter([
        Span::styled("━".repeat(filled), style),
        faint("─".repeat(width - filled)),
    ])
}

/// The cells that `text` takes.
pub fn width(text: &str) -> usize {
    Span::raw(text).width()
}

/// `text`, cut to so many cells with an ellipsis.
pub fn clip(text: &str, cells: usize) -> String {
    if width(text) <= cells {
        return text.to_owned();
    }
    let starts = text.char_indices().map(|(end, _)| &text[..end]);
    let longest = starts.take_while(|start| width(start) < cells).last();
    format!("{}…", longest.unwrap_or_default())
}

/// The first of `parts`, and as many more as fit after it in so many cells.
pub fn fitting<'a>(parts: impl IntoIterator<Item = Line<'a>>, cells: u16) -> Line<'a> {
    let mut line = Line::default();
    for part in parts {
        if line.width() > 0 && line.width() + part.width() > cells.into() {
            break;
        }
        line.extend(part);
    }
    line
}

/// Draws `line` at the right end of `area`, and gives the space that it leaves.
pub fn draw_at_right(frame: &mut Frame, area: Rect, line: Line) -> Rect {
    let taken = match line.width() {
        0 => 0,
        width => width as u16 + 2,
    };
    frame.render_widget(line.right_aligned(), area);
    let width = area.width.saturating_sub(taken);
    Rect { width, ..area }
}

/// Breaks at spaces and line ends, and inside a word only if no line holds it. ratatui's own
/// wrapping does not tell how many lines it needs.
pub fn wrap(text: &Line, cells: u16) -> Vec<Line<'static>> {
    let cells = usize::from(cells.max(1));
    let mut lines = Vec::new();
    let mut line = Line::default();
    for span in &text.spans {
        let style = text.style.patch(span.style);
        for word in span.content.split_inclusive([' ', '\n']) {
            let letters: Vec<char> = word.trim_end_matches('\n').chars().collect();
            for piece in letters.chunks(cells).map(String::from_iter) {
                let used = line.width();
                if used > 0 && used + width(piece.trim_end()) > cells {
                    lines.push(std::mem::take(&mut line));
                }
                line.push_span(Span::styled(piece, style));
            }
            if word.ends_with('\n') {
                lines.push(std::mem::take(&mut line));
            }
        }
    }
    lines.push(line);
    lines
}

/// As [`wrap`], ending in an ellipsis if it would take more than `most_lines`.
pub fn wrap_within(text: &Line, cells: u16, most_lines: usize) -> Vec<Line<'static>> {
    let lines = wrap(text, cells);
    if lines.len() <= most_lines {
        return lines;
    }
    let mut lines = wrap(text, cells.saturating_sub(1));
    lines.truncate(most_lines);
    if let Some(last) = lines.last_mut() {
        last.push_span("…");
    }
    lines
}

/// Wraps each of `paragraphs`, with an empty line between them.
pub fn wrap_paragraphs(paragraphs: &[Line], cells: u16) -> Vec<Line<'static>> {
    let wrapped = Vec::from_iter(paragraphs.iter().map(|paragraph| wrap(paragraph, cells)));
    wrapped.join(&Line::default())
}

pub fn paragraph(text: &str, style: Style, cells: u16) -> Vec<Line<'static>> {
    wrap(&Line::styled(text, style), cells)
}

/// In the middle of `area`, both ways.
pub fn draw_centred(frame: &mut Frame, area: Rect, lines: Vec<Line>) {
    let area = area.centered_vertically(Constraint::Length(lines.len() as u16));
    frame.render_widget(Text::from(lines).centered(), area);
}

/// Fills a space that has nothing else to show. Keys stand in backticks.
pub fn draw_placeholder(frame: &mut Frame, area: Rect, heading: &str, paragraphs: &[&str]) {
    let area = area.centered_horizontally(Constraint::Max(PARAGRAPH_WIDTH));
    let mut lines = vec![Line::from(bold(heading))];
    for paragraph in paragraphs {
        lines.push(Line::default());
        lines.extend(wrap(&with_keys(paragraph), area.width));
    }
    draw_centred(frame, area, lines);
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
    fn clipping_counts_cells_and_not_letters() {
        assert_eq!(clip("会議室の机", 6), "会議…");
    }
}
