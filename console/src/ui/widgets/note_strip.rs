//! Notes along a time axis: a mark for each, and as much of its text as there is room for.

use ratatui::text::{Line, Span};
use tacit_lab::Note;
use tacit_recording::time::LabTime;
use tacit_study::text::counted;

use super::chart::NamedStrip;
use super::text::{self, faint};
use super::time_axis::TimeAxis;
use crate::ui::theme;

/// Clipped any shorter, a text says nothing.
const SHORTEST_TEXT: usize = 4;

/// `None` without any `notes`, which are in order. Those under the `cursor` stand out.
pub fn of(notes: &[&Note], axis: TimeAxis, cursor: LabTime) -> Option<NamedStrip<'static>> {
    let column_of = |note: &Note| axis.column(note.time).map(usize::from);
    let cells = notes.chunk_by(|one, other| column_of(one) == column_of(other));
    let marks = Vec::from_iter(cells.filter_map(|notes| Some((column_of(notes[0])?, notes))));

    let mut line = Line::default();
    for (place, &(column, notes)) in marks.iter().enumerate() {
        let next = marks.get(place + 1).map(|&(column, _)| column);
        let left = column.saturating_sub(line.width());
        let right = next.unwrap_or(axis.cells.into()) - column - 1;
        let words = Vec::from_iter(notes.iter().map(|note| note.text.as_str())).join("; ");
        let is_on_right = right > text::width(&words) || right >= left;
        // A space parts it from its neighbour.
        let words = match (if is_on_right { right } else { left }).saturating_sub(1) {
            ..SHORTEST_TEXT => String::new(),
            room => text::clip(&words, room),
        };
        let (before, after) = if is_on_right {
            (String::new(), words)
        } else {
            (words, String::new())
        };

        let is_at_cursor = axis.column(cursor).map(usize::from) == Some(column);
        let style = if is_at_cursor {
            theme::KEY
        } else {
            theme::PLAIN
        };
        line.push_span(" ".repeat(left - text::width(&before)));
        line.push_span(Span::styled(before, style));
        line.push_span(Span::styled("◆", theme::ACCENT));
        line.push_span(Span::styled(after, style));
    }
    (!notes.is_empty()).then(|| NamedStrip::new(faint(counted(notes.len(), "note")), line))
}
