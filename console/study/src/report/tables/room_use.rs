//! The use of a room, and the notes on it.

use jiff::tz::TimeZone;

use crate::account::NoteOutcome;
use crate::report::grid::Grid;
use crate::room_use::{DayRow, LEGEND, PlaceUse, RoomUse, WEEKDAYS, hours};
use crate::text;

/// What the signs in a [`use_day_grid`] mean.
pub const DAY_LEGEND: &str =
    "Unknown time may hide an earlier arrival (≤), a later departure (≥) or any (?).";

/// A row for each zone.
pub fn use_grid(room_use: &RoomUse) -> Grid {
    let figures = ["in use", "of known\ntime", "unknown", "visits", "median"];
    let mut grid = Grid::new(&["zone", "rests on"], &figures);
    for PlaceUse {
        name,
        total,
        visits,
        ..
    } in room_use.places()
    {
        let if_known = |text: String| total.share().map_or("?".to_owned(), |_| text);
        grid.rows.push(vec![
            name.clone(),
            total.source(),
            if_known(hours(total.in_use)),
            total.share_text(),
            hours(total.unknown),
            if_known(text::count(visits.all.len())),
            text::or_dash(visits.median().map(hours)),
        ]);
    }
    grid
}

/// By weekday and hour, in 76 columns of plain text.
pub fn heat_map(place: &PlaceUse) -> String {
    let hours = (0..24).map(|hour| format!("{hour:02} "));
    let mut lines = vec![format!("    {}", String::from_iter(hours))];
    for (weekday, tallies) in WEEKDAYS.iter().zip(&place.week.0) {
        let cells = tallies
            .iter()
            .map(|own| own.shade().repeat(2) + own.doubt());
        lines.push(format!("{weekday} {}", String::from_iter(cells)));
    }
    lines.push(format!("    {LEGEND}"));
    Vec::from_iter(lines.iter().map(|line| line.trim_end())).join("\n")
}

pub fn visit_grid(place: &PlaceUse) -> Grid {
    let bins = place.visits.bins();
    let mut grid = Grid::new(&[], &bins.each_ref().map(|bin| bin.name));
    grid.rows
        .push(bins.map(|bin| text::count(bin.visits)).into());
    grid
}

/// Of its latest days. Also gives whether there were more than `most_rows`.
pub fn use_day_grid(place: &PlaceUse, time_zone: &TimeZone, most_rows: usize) -> (Grid, bool) {
    let rows = place.day_rows(time_zone);
    let latest = &rows[rows.len().saturating_sub(most_rows)..];
    let is_filled = |column: &usize| latest.iter().any(|row| !row.cells[*column].is_empty());
    let columns = Vec::from_iter((0..DayRow::HEADINGS.len()).filter(is_filled));

    let headings = Vec::from_iter(columns.iter().map(|&column| DayRow::HEADINGS[column]));
    let (names, figures) = headings.split_at(headings.len().min(1));
    let mut grid = Grid::new(names, figures);
    for row in latest {
        let cells = columns.iter().map(|&column| row.cells[column].clone());
        grid.rows.push(cells.collect());
    }
    (grid, latest.len() < rows.len())
}

pub fn note_grid(notes: &[NoteOutcome]) -> Grid {
    let mut grid = Grid::new(&["note", "time", "about", "by", "text"], &[]);
    for note in notes {
        let subject = note.node.as_deref().or(note.zone.as_deref());
        grid.rows.push(vec![
            note.number.to_string(),
            note.when.clone(),
            subject.unwrap_or("the lab").to_owned(),
            note.by.clone(),
            note.text.clone(),
        ]);
    }
    grid
}
