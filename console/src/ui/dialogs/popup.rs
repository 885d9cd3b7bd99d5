//! The box that a dialog stands in.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Clear;

use crate::ui::theme;
use crate::ui::widgets::panel::{BORDER_COLUMNS, BORDER_ROWS, Panel};
use crate::ui::widgets::text;

/// The keys of a dialog that takes typing.
pub const ACCEPT_OR_CANCEL: &str = "`enter` accept  `esc` cancel";

pub const CLOSE: &str = "`esc` close";

pub struct Popup<'a> {
    pub title: &'a str,
    /// What closes it, with the keys in backticks.
    pub keys: &'a str,
    /// Of the text inside.
    pub width: u16,
    pub lines: usize,
}

impl Popup<'_> {
    /// Clears a box in the middle of `area`, and gives its inside.
    pub fn draw(&self, frame: &mut Frame, area: Rect) -> Rect {
        let lines = u16::try_from(self.lines).unwrap_or(u16::MAX);
        let height = lines.saturating_add(BORDER_ROWS).min(area.height);
        let area = area.centered(
            Constraint::Length(self.width + BORDER_COLUMNS),
            Constraint::Length(height),
        );
        frame.render_widget(Clear, area);
        Panel::titled(self.title)
            .remark(text::with_keys(self.keys))
            .border(theme::ACCENT)
            .draw(frame, area)
    }
}

/// The widest text that a box in `area` holds.
pub fn widest_text(area: Rect) -> u16 {
    area.width.saturating_sub(BORDER_COLUMNS)
}

pub fn paragraph_width(area: Rect) -> u16 {
    widest_text(area).min(text::PARAGRAPH_WIDTH)
}

/// The paragraph that a dialog opens with, if it has one, and a gap after it.
pub fn introduction(paragraph: Option<&str>, style: Style, width: u16) -> Vec<Line<'static>> {
    let Some(paragraph) = paragraph else {
        return Vec::new();
    };
    let mut lines = text::paragraph(paragraph, style, width);
    lines.push(Line::default());
    lines
}

/// Why what was typed is not accepted.
pub fn error_lines(error: &str, width: u16) -> Vec<Line<'static>> {
    text::paragraph(&format!("✗ {error}"), theme::BAD, width)
}
