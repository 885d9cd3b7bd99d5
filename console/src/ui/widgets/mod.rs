//! The pieces that screens are made of.

pub mod big;
pub mod chart;
pub mod confusion;
pub mod plot;
pub mod strip;
pub mod table;
pub mod text;
pub mod time_axis;

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding};

use super::theme;

/// Draws a frame with a title and a remark at its top, and gives the space inside.
pub fn panel<'a>(
    frame: &mut Frame,
    area: Rect,
    title: impl Into<Line<'a>>,
    remark: impl Into<Line<'a>>,
) -> Rect {
    framed(frame, area, theme::FAINT, title.into(), remark.into())
}

pub fn framed(frame: &mut Frame, area: Rect, border: Style, title: Line, remark: Line) -> Rect {
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .padding(Padding::horizontal(1));
    let inside = block.inner(area);
    frame.render_widget(block.border_style(border), area);
    // Drawn apart from the block, whose titles would take on its faint style.
    let mut edge = Rect {
        y: area.y,
        height: area.height.min(1),
        ..inside
    };
    let has_room = title.width() + remark.width() + 5 <= edge.width.into();
    for (mut line, is_title) in [(title, true), (remark, false)] {
        if line.width() > 0 && (is_title || has_room) {
            line.spans.insert(0, Span::raw(" "));
            line.spans.push(Span::raw(" "));
            let width = edge.width.min(line.width() as u16);
            let place = Rect {
                x: if is_title {
                    edge.x
                } else {
                    edge.right() - width
                },
                width,
                ..edge
            };
            frame.buffer_mut().set_style(place, Style::reset());
            frame.render_widget(line, place);
            edge.width = inside.width;
        }
    }
    inside
}

pub fn title(text: impl Into<String>) -> Span<'static> {
    Span::styled(text.into(), theme::STRONG)
}

pub fn faint(text: impl Into<String>) -> Span<'static> {
    Span::styled(text.into(), theme::FAINT)
}

/// One row of `area`, or none of it if it has too few.
pub fn row(area: Rect, row: u16) -> Rect {
    Rect {
        y: area.y + row,
        height: 1,
        ..area
    }
    .intersection(area)
}

/// A bar of `width` cells, filled to `share`.
pub fn bar(share: f64, width: usize, style: Style) -> [Span<'static>; 2] {
    let filled = ((share.clamp(0.0, 1.0) * width as f64).round() as usize)
        .max(usize::from(share > 0.0))
        .min(width);
    [
        Span::styled("━".repeat(filled), style),
        faint("─".repeat(width - filled)),
    ]
}

/// Paragraphs in the middle of a space that has nothing else to show. Keys stand in backticks.
pub fn placard(frame: &mut Frame, area: Rect, heading: &str, paragraphs: &[&str]) {
    let area = area.centered_horizontally(Constraint::Max(72));
    let mut lines = vec![Line::from(title(heading))];
    for paragraph in paragraphs {
        lines.push(Line::default());
        lines.extend(text::wrap(&text::with_keys(paragraph), area.width));
    }
    let area = area.centered_vertically(Constraint::Length(lines.len() as u16));
    frame.render_widget(ratatui::text::Text::from(lines).centered(), area);
}
