//! Text that may be longer than its box.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Text};

use super::popup::{self, Popup};
use crate::ui::command::{Command, DialogEvent};
use crate::ui::movement::PAGE_ROWS;
use crate::ui::widgets::panel::BORDER_ROWS;

/// The rows that a key moves by, if it is one that moves.
pub fn rows_moved(key: KeyEvent) -> Option<isize> {
    match key.code {
        KeyCode::Up => Some(-1),
        KeyCode::Down => Some(1),
        KeyCode::PageUp => Some(-PAGE_ROWS),
        KeyCode::PageDown => Some(PAGE_ROWS),
        _ => None,
    }
}

#[derive(Default)]
pub struct Scroll {
    first_line: usize,
}

impl Scroll {
    /// Any key that does not scroll closes the dialog.
    pub fn handle(&mut self, event: DialogEvent, lines: &[Line], area: Rect) -> Vec<Command> {
        let DialogEvent::Key(key) = event else {
            return Vec::new();
        };
        let Some(rows) = rows_moved(key) else {
            return vec![Command::CloseDialog];
        };
        let furthest = overflow(lines, area);
        let shown = self.first_line.min(furthest);
        self.first_line = shown.saturating_add_signed(rows).min(furthest);
        Vec::new()
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect, title: &str, width: u16, lines: &[Line]) {
        let furthest = overflow(lines, area);
        let keys = if furthest > 0 {
            "`↑ ↓` scroll  `esc` close"
        } else {
            popup::CLOSE
        };
        let popup = Popup {
            title,
            keys,
            width,
            lines: lines.len(),
        };
        let inside = popup.draw(frame, area);
        let shown = lines[self.first_line.min(furthest)..].to_vec();
        frame.render_widget(Text::from(shown), inside);
    }
}

/// The lines that a box in `area` has no room for.
fn overflow(lines: &[Line], area: Rect) -> usize {
    let room = area.height.saturating_sub(BORDER_ROWS);
    lines.len().saturating_sub(room.into())
}
