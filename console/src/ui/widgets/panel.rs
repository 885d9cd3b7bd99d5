//! A border with a heading and a remark at its top.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding};

use crate::ui::theme;

/// The rows that a panel takes for its border.
pub const BORDER_ROWS: u16 = 2;

/// The columns that it takes for its border and padding.
pub const BORDER_COLUMNS: u16 = 4;

/// The spaces around the heading and the remark, and some border between them.
const HEADING_GAPS: usize = 5;

pub struct Panel<'a> {
    heading: Line<'a>,
    remark: Line<'a>,
    border: Style,
}

impl<'a> Panel<'a> {
    pub fn new(heading: impl Into<Line<'a>>) -> Self {
        Self {
            heading: heading.into(),
            remark: Line::default(),
            border: theme::FAINT,
        }
    }

    /// With a heading in bold.
    pub fn titled(title: impl Into<String>) -> Self {
        Self::new(Span::styled(title.into(), theme::STRONG))
    }

    pub fn untitled() -> Self {
        Self::new("")
    }

    /// It stands on the right, if the heading leaves it room.
    pub fn remark(mut self, remark: impl Into<Line<'a>>) -> Self {
        self.remark = remark.into();
        self
    }

    pub fn border(mut self, style: Style) -> Self {
        self.border = style;
        self
    }

    /// Gives the space inside.
    pub fn draw(self, frame: &mut Frame, area: Rect) -> Rect {
        frame.render_widget(block().border_style(self.border), area);

        let inside = inside(area);
        let edge = Rect::new(inside.x, area.y, inside.width, area.height.min(1));
        let needed = self.heading.width() + self.remark.width() + HEADING_GAPS;
        if self.heading.width() > 0 {
            draw_on_edge(frame, edge, padded(self.heading));
        }
        if self.remark.width() > 0 && needed <= edge.width.into() {
            let remark = padded(self.remark);
            let width = remark.width() as u16;
            let right_end = Rect::new(edge.right() - width, edge.y, width, edge.height);
            draw_on_edge(frame, right_end, remark);
        }
        inside
    }
}

/// The space inside a panel that is drawn in `area`.
pub fn inside(area: Rect) -> Rect {
    block().inner(area)
}

fn block() -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .padding(Padding::horizontal(1))
}

fn padded(mut line: Line) -> Line {
    line.spans.insert(0, Span::raw(" "));
    line.push_span(" ");
    line
}

/// A block's own titles would take on the faint style of its border.
fn draw_on_edge(frame: &mut Frame, mut area: Rect, line: Line) {
    area.width = area.width.min(line.width() as u16);
    frame.buffer_mut().set_style(area, Style::reset());
    frame.render_widget(line, area);
}
