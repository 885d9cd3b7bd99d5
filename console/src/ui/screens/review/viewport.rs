//! Which part of the log is in view, where the cursor is, and what is selected.

use std::ops::Range;

use tacit_recording::time::{DAY, LabTime, Length};

use crate::ui::action::Move;
use crate::ui::movement::{Direction, Zoom, stepped};
use crate::ui::widgets::time_axis::{ROUND_LENGTHS, TimeAxis, round_cell_length};

/// The first view holds at least this many samples.
const FIRST_VIEW_SAMPLES: i64 = 2_000;

/// The view is at least this many times as long as a span that was jumped to.
const SURROUNDINGS: i64 = 4;

/// What there is to look through.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub start: LabTime,
    /// Its last moment.
    pub end: LabTime,
    pub period: Length,
}

#[derive(Default)]
pub struct Viewport {
    pub extent: Extent,
    /// The cells that time runs along.
    pub cells: u16,
    /// Without one, the view follows the log's end.
    place: Option<Place>,
    /// Once the user has zoomed.
    cell_length: Option<Length>,
    selection: Option<Selection>,
}

#[derive(Clone, Copy)]
struct Place {
    cursor: LabTime,
    /// A time in the view's last cell.
    last: LabTime,
}

enum Selection {
    /// From this cell to the cursor's.
    From(Range<LabTime>),
    /// It is dropped when the cursor moves.
    Exactly(Range<LabTime>),
}

impl Viewport {
    pub fn cursor(&self) -> LabTime {
        self.place.map_or(self.extent.end, |place| place.cursor)
    }

    /// It always holds the cursor, even after the window has shrunk. It reaches back before the
    /// log only if it holds all of it.
    pub fn axis(&self) -> TimeAxis {
        let cursor = self.cursor();
        let earliest = (self.extent.start + self.reach()).min(self.extent.end);
        let last = self.place.map_or(cursor, |place| place.last.max(earliest));
        TimeAxis::ending(
            self.keeping_in_view(cursor, last),
            self.cell_length(),
            self.cells,
        )
    }

    pub fn move_cursor(&mut self, movement: Move) {
        let cell = self.cell_length();
        match movement {
            Move::Cell(way) => self.go(self.cursor() + signed(way, cell), Length::ZERO),
            Move::HalfScreen(way) => self.scroll(signed(way, cell * (self.cell_count() / 2))),
            Move::Day(way) => self.scroll(signed(way, DAY)),
            Move::To(time) => self.centre_on(time),
            Move::ToEnd(Direction::Back) => self.go(self.extent.start, Length::ZERO),
            Move::ToEnd(Direction::Forward) => {
                self.go(self.extent.end, Length::ZERO);
                self.place = None;
            }
        }
    }

    /// The cursor keeps its column.
    pub fn zoom(&mut self, zoom: Zoom) {
        let old = self.cell_length();
        let position = ROUND_LENGTHS.partition_point(|&length| length < old);
        let next = ROUND_LENGTHS[stepped(position, zoom.step(), ROUND_LENGTHS.len())];
        let new = next.min(self.cell_length_for_whole_log().max(old));

        let cells_after_cursor = (self.last_moment() - self.cursor()) / old;
        self.cell_length = Some(new);
        if let Some(place) = &mut self.place {
            place.last = (place.cursor + cells_after_cursor * new).min(self.extent.end);
        }
    }

    pub fn fit_log(&mut self) {
        self.cell_length = Some(self.cell_length_for_whole_log());
        if let Some(place) = &mut self.place {
            place.last = self.extent.end;
        }
    }

    /// Selects `span`, and zooms so that it can be judged with what lies around it.
    pub fn show_span(&mut self, span: Range<LabTime>) {
        let length = span.end - span.start;
        // A cell should not be shorter than the time between samples.
        let shortest = self.extent.period * self.cell_count() / SURROUNDINGS;
        let fitting = round_cell_length(length.max(shortest) * SURROUNDINGS, self.cell_count());
        let is_too_close = self.cell_length() < fitting;
        let is_too_far = length < 2 * self.cell_length();
        // Until the log has been read, its period and its start are only guesses. So the zoom must
        // no longer follow the period, or the view would slide off the span.
        if is_too_close || is_too_far || self.cell_length.is_none() {
            self.cell_length = Some(fitting);
        }
        self.extent.start = self.extent.start.min(span.start);
        self.centre_on(span.start);
        self.selection = Some(Selection::Exactly(span));
    }

    /// It never reaches past the log's end.
    pub fn selected_span(&self) -> Option<Range<LabTime>> {
        let span = match self.selection.as_ref()? {
            Selection::From(anchor) => {
                let here = self.cursor_cell();
                anchor.start.min(here.start)..anchor.end.max(here.end)
            }
            Selection::Exactly(span) => span.clone(),
        };
        Some(self.cut_at_log_end(span))
    }

    /// Gives the selection, which is `span` if there was none.
    pub fn selection_or(&mut self, span: Range<LabTime>) -> Range<LabTime> {
        self.hold_still();
        self.selected_span().unwrap_or_else(|| {
            self.selection = Some(Selection::Exactly(span.clone()));
            self.cut_at_log_end(span)
        })
    }

    pub fn toggle_selection(&mut self) {
        self.hold_still();
        self.selection = match self.selection {
            Some(Selection::From(_)) => None,
            _ => Some(Selection::From(self.cursor_cell())),
        };
    }

    pub fn drop_selection(&mut self) {
        self.selection = None;
    }

    fn cell_count(&self) -> i64 {
        self.cells.into()
    }

    fn cell_length(&self) -> Length {
        let first_view = FIRST_VIEW_SAMPLES * self.extent.period;
        self.cell_length
            .unwrap_or_else(|| round_cell_length(first_view, self.cell_count()))
    }

    /// One cell is spare, since the log does not begin where a cell does.
    fn cell_length_for_whole_log(&self) -> Length {
        round_cell_length(self.extent.end - self.extent.start, self.cell_count() - 1)
    }

    fn cursor_cell(&self) -> Range<LabTime> {
        let start = self.cursor().rounded_down(self.cell_length());
        start..start + self.cell_length()
    }

    fn last_moment(&self) -> LabTime {
        self.axis().span().end - Length::MILLISECOND
    }

    fn cut_at_log_end(&self, span: Range<LabTime>) -> Range<LabTime> {
        span.start..span.end.min(self.extent.end.just_after())
    }

    /// The time nearest to `last` that a view can end in and still show `cursor`.
    fn keeping_in_view(&self, cursor: LabTime, last: LabTime) -> LabTime {
        last.clamp(cursor, cursor + self.reach())
    }

    /// From the view's first cell to its last.
    fn reach(&self) -> Length {
        (self.cell_count() - 1) * self.cell_length()
    }

    /// Moves the cursor, and the view by `scroll` and then as far as it must.
    fn go(&mut self, cursor: LabTime, scroll: Length) {
        let cursor = cursor.min(self.extent.end).max(self.extent.start);
        let last = (self.last_moment() + scroll).min(self.extent.end);
        self.place = Some(Place {
            cursor,
            last: self.keeping_in_view(cursor, last),
        });
        if let Some(Selection::Exactly(_)) = self.selection {
            self.drop_selection();
        }
    }

    fn scroll(&mut self, length: Length) {
        self.go(self.cursor() + length, length);
    }

    fn centre_on(&mut self, time: LabTime) {
        let view_end = time + self.cell_length() * self.cell_count() / 2;
        self.go(time, view_end - self.axis().span().end);
    }

    /// Stops following the log's end, so that what is selected stays what the user saw.
    fn hold_still(&mut self) {
        let end = self.extent.end;
        self.place.get_or_insert(Place {
            cursor: end,
            last: end,
        });
    }
}

fn signed(direction: Direction, length: Length) -> Length {
    match direction {
        Direction::Back => -length,
        Direction::Forward => length,
    }
}
