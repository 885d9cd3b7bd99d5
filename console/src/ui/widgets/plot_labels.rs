//! Names for a plot's marks, in cells that hold no mark and no other name.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Span;

use super::dots::is_blank_or_dots;

/// In rows. A longer line is hard to follow.
const LONGEST_LEADER: i32 = 6;

/// Further than the name's own mark, so that nobody takes it for another's.
const CLEARANCE: i32 = 2;

const RIGHT: i32 = 1;
const LEFT: i32 = -1;

pub struct Labels {
    area: Rect,
    /// Names with the space around them, and their lines.
    taken: Vec<Rect>,
}

/// Where a name stands, from its mark.
#[derive(Clone, Copy)]
struct Offset {
    side: i32,
    /// Negative for above.
    rows: i32,
}

impl Labels {
    /// The marks are drawn in `area` already.
    pub fn new(area: Rect) -> Self {
        Self {
            area,
            taken: Vec::new(),
        }
    }

    /// In the mark's own row. Gives whether there was room.
    pub fn draw_beside(&mut self, frame: &mut Frame, mark: Position, name: &Span) -> bool {
        self.draw_within(frame.buffer_mut(), mark, name, 0)
    }

    /// In the mark's own row, or else in another at the end of a line.
    pub fn draw_near(&mut self, frame: &mut Frame, mark: Position, name: &Span) -> bool {
        self.draw_within(frame.buffer_mut(), mark, name, LONGEST_LEADER)
    }

    fn draw_within(
        &mut self,
        buffer: &mut Buffer,
        mark: Position,
        name: &Span,
        most_rows: i32,
    ) -> bool {
        let rows = (0..=most_rows).flat_map(|rows| [-rows, rows]);
        let mut offsets = rows.flat_map(|rows| [RIGHT, LEFT].map(|side| Offset { side, rows }));
        let Some(offset) = offsets.find(|&offset| self.is_free(buffer, mark, name, offset)) else {
            return false;
        };
        for (row, piece) in offset.leader() {
            let cell = Position::new(mark.x, mark.y.saturating_add_signed(row as i16));
            self.write(
                buffer,
                cell,
                &Span::styled(piece, name.style.not_reversed()),
            );
        }
        let left = offset.left_edge(mark, name);
        let padded = Span::raw(" ".repeat(name.width() + 2));
        let y = mark.y.saturating_add_signed(offset.rows as i16);
        self.write(buffer, Position::new(left as u16 - 1, y), &padded);
        self.write(buffer, Position::new(left as u16, y), name);
        true
    }

    fn is_free(&self, buffer: &Buffer, mark: Position, name: &Span, offset: Offset) -> bool {
        let left = offset.left_edge(mark, name);
        let right = left + name.width() as i32;
        let (x, y) = (i32::from(mark.x), i32::from(mark.y));
        let is_empty = |x: i32, y: i32| {
            self.cell(x, y).is_none_or(|cell| {
                is_blank_or_dots(buffer[cell].symbol())
                    && !self.taken.iter().any(|taken| taken.contains(cell))
            })
        };
        let columns = match offset.side {
            RIGHT => left - 1..right + CLEARANCE,
            _ => left - CLEARANCE..right + 1,
        };
        let row = y + offset.rows;
        self.cell(left - 1, row).is_some()
            && self.cell(right, row).is_some()
            && columns.into_iter().all(|column| is_empty(column, row))
            && offset.leader().all(|(rows, _)| is_empty(x, y + rows))
    }

    /// `None` outside the plot.
    fn cell(&self, x: i32, y: i32) -> Option<Position> {
        let cell = Position::new(x.try_into().ok()?, y.try_into().ok()?);
        self.area.contains(cell).then_some(cell)
    }

    fn write(&mut self, buffer: &mut Buffer, start: Position, text: &Span) {
        let place = Rect::new(start.x, start.y, text.width() as u16, 1);
        buffer.set_style(place, Style::reset());
        buffer.set_span(start.x, start.y, text, place.width);
        self.taken.push(place);
    }
}

impl Offset {
    /// A space parts the name from its mark, or from its line.
    fn left_edge(self, mark: Position, name: &Span) -> i32 {
        match self.side {
            RIGHT => i32::from(mark.x) + 2,
            _ => i32::from(mark.x) - 1 - name.width() as i32,
        }
    }

    /// The line's pieces in the mark's column, each with its rows from the mark.
    fn leader(self) -> impl Iterator<Item = (i32, &'static str)> {
        let bend = match (self.rows < 0, self.side) {
            (true, RIGHT) => "╭",
            (true, _) => "╮",
            (false, RIGHT) => "╰",
            (false, _) => "╯",
        };
        let length = self.rows.abs();
        (1..=length).map(move |step| {
            let piece = if step == length { bend } else { "│" };
            (step * self.rows.signum(), piece)
        })
    }
}
