//! Each day's first arrival and last departure, the latest first.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_study::room_use::{DayRow, DayUse, PlaceUse, RoomUse, Tally};

use super::heat_map;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::table::{Column, Table};
use crate::ui::widgets::text::faint;

/// The strip of a day, from midnight to midnight. A cell is an hour, unless the clocks change.
const RULER: &str = "00    06    12    18    ";

pub fn draw(frame: &mut Frame, area: Rect, room_use: &RoomUse, place: &PlaceUse, selected: usize) {
    let scope = &room_use.scope;
    let mut rows = place.day_rows(&scope.time_zone);
    rows.reverse();
    let since = scope.span.start.format(&scope.time_zone, "since %-d %b %Y");
    let inside = Panel::titled("Days").remark(faint(since)).draw(frame, area);

    let [day, first, last, visits, in_use, most, unknown] = DayRow::HEADINGS;
    let columns = [
        Column::left(day),
        Column::right(first),
        Column::right(last),
        Column::right(visits).optional(3),
        Column::right(in_use).optional(2),
        Column::right(if place.has_head_count { most } else { "" }).optional(4),
        Column::right(unknown).optional(1),
        Column::left(RULER).optional(5),
    ];
    Table::new(&columns, rows.len())
        .selected(selected.min(rows.len().saturating_sub(1)))
        .draw(frame, inside, |row| {
            let DayRow { day, cells } = &rows[row];
            let mut cells = Vec::from(cells.clone().map(Line::from));
            cells[0] = day.date.strftime("%a %e %b").to_string().into();
            cells.push(strip(day, place));
            cells
        });
}

fn strip(day: &DayUse, place: &PlaceUse) -> Line<'static> {
    let cells = RULER.len() as i64;
    let edge = |cell: i64| day.span.start + (day.span.end - day.span.start) * cell / cells;
    let tallies = (0..cells).map(|cell| Tally::of(&place.presence, edge(cell)..edge(cell + 1)));
    tallies
        .map(|tally| Span::styled(tally.shade(), heat_map::style(&tally)))
        .collect()
}
