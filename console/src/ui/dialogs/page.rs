//! Paragraphs to read.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::popup;
use super::scroll::Scroll;
use crate::ui::command::{Command, Dialog, DialogEvent};
use crate::ui::shared::Shared;
use crate::ui::widgets::text;

pub struct Page {
    title: &'static str,
    paragraphs: Vec<Line<'static>>,
    scroll: Scroll,
}

impl Page {
    pub fn new(title: &'static str, paragraphs: Vec<Line<'static>>) -> Self {
        Self {
            title,
            paragraphs,
            scroll: Scroll::default(),
        }
    }

    fn lines(&self, area: Rect) -> Vec<Line<'static>> {
        text::wrap_paragraphs(&self.paragraphs, popup::paragraph_width(area))
    }
}

impl Dialog for Page {
    fn handle(&mut self, event: DialogEvent, shared: &Shared) -> Vec<Command> {
        let lines = self.lines(shared.body);
        self.scroll.handle(event, &lines, shared.body)
    }

    fn draw(&self, frame: &mut Frame, area: Rect, _shared: &Shared) {
        let width = popup::paragraph_width(area);
        let lines = self.lines(area);
        self.scroll.draw(frame, area, self.title, width, &lines);
    }
}
