//! Scrolling and zooming.

use std::ops::Range;

use tacit_lab::time;
use tacit_recording::time::{DAY, LabTime, Length};
use tacit_sink::NodeState;

use super::{Place, Selection};
use crate::ui::app::{App, Tone};
use crate::ui::dialog::{Field, Form};
use crate::ui::node_list::stepped;
use crate::ui::widgets::time_axis::{STEPS, TimeAxis};

/// The first view holds at least this many samples.
const FIRST_VIEW_SAMPLES: i64 = 2_000;

/// What is jumped to fills at most this share of the view.
const FOUND_SHARE: i64 = 4;

/// The shortest cell that shows `length` in `cells`.
fn cell_for(length: Length, cells: i64) -> Length {
    STEPS
        .into_iter()
        .find(|&step| step * cells >= length)
        .unwrap_or(STEPS[STEPS.len() - 1])
}

impl App {
    /// Its last sample, unless it has stopped sending samples and may yet report.
    pub(super) fn log_end(&self) -> LabTime {
        use NodeState::{Auditing, Imported, Retired, Streaming};
        let last_sample = self
            .overview()
            .and_then(|overview| overview.outline.times.last().copied());
        match self.node().map(|node| node.state) {
            Some(Imported | Retired | Streaming | Auditing) => {
                last_sample.unwrap_or(self.snapshot.now)
            }
            _ => self.snapshot.now.max(last_sample.unwrap_or(LabTime::MIN)),
        }
    }

    pub(super) fn log_start(&self) -> LabTime {
        self.overview()
            .and_then(|overview| overview.span())
            .map_or(self.log_end() - DAY, |span| span.start)
    }

    fn period(&self) -> Length {
        let set = self
            .node()
            .and_then(|node| node.entry.settings())
            .map(|settings| settings.period);
        set.or(self.overview().map(|overview| overview.period))
            .unwrap_or(self.lab.config.period)
    }

    fn cells(&self) -> i64 {
        self.review.cells.get().max(2).into()
    }

    pub(super) fn cursor(&self) -> LabTime {
        self.review
            .place
            .map_or(self.log_end(), |place| place.cursor)
    }

    /// It always holds the cursor, even after the window has shrunk.
    pub(super) fn review_axis(&self) -> TimeAxis {
        let cell = self
            .review
            .cell
            .unwrap_or_else(|| cell_for(FIRST_VIEW_SAMPLES * self.period(), self.cells()));
        let (cursor, reach) = (self.cursor(), (self.cells() - 1) * cell);
        let last = self
            .review
            .place
            .map_or(cursor, |place| place.last.clamp(cursor, cursor + reach));
        TimeAxis::ending(last, cell, self.cells() as u16)
    }

    /// Moves the cursor, and the view by `scroll` and then as far as it must.
    fn go(&mut self, cursor: LabTime, scroll: Length) {
        let (axis, end) = (self.review_axis(), self.log_end());
        let cursor = cursor.min(end).max(self.log_start());
        let last = (axis.span().end - Length::MILLISECOND + scroll)
            .min(end)
            .clamp(cursor, cursor + (self.cells() - 1) * axis.cell);
        self.review.place = Some(Place { cursor, last });
        self.review
            .selection
            .take_if(|selection| matches!(selection, Selection::Exactly(_)));
    }

    fn centre_on(&mut self, time: LabTime) {
        let axis = self.review_axis();
        self.go(time, time + axis.cell * self.cells() / 2 - axis.span().end);
    }

    pub fn move_cursor(&mut self, cells: isize) {
        self.go(
            self.cursor() + cells as i64 * self.review_axis().cell,
            Length::ZERO,
        );
    }

    fn scroll(&mut self, length: Length) {
        self.go(self.cursor() + length, length);
    }

    pub fn move_by_page(&mut self, pages: isize) {
        self.scroll(pages as i64 * self.review_axis().cell * (self.cells() / 2));
    }

    pub fn move_by_day(&mut self, days: isize) {
        self.scroll(days as i64 * DAY);
    }

    pub fn move_to_end(&mut self, way: isize) {
        self.go(
            if way < 0 {
                self.log_start()
            } else {
                self.log_end()
            },
            Length::ZERO,
        );
        self.review.place.take_if(|_| way > 0);
    }

    /// The cursor keeps its column.
    pub fn zoom(&mut self, steps: isize) {
        let (axis, end) = (self.review_axis(), self.log_end());
        let widest = cell_for(end - self.log_start(), self.cells() - 1).max(axis.cell);
        let cell = STEPS[stepped(
            STEPS.partition_point(|&step| step < axis.cell),
            steps,
            STEPS.len(),
        )]
        .min(widest);
        self.review.cell = Some(cell);
        if let Some(Place { cursor, last }) = &mut self.review.place {
            *last = (*cursor
                + (axis.span().end - Length::MILLISECOND - *cursor) / axis.cell * cell)
                .min(end);
        }
    }

    pub fn fit_log(&mut self) {
        let end = self.log_end();
        self.review.cell = Some(cell_for(end - self.log_start(), self.cells() - 1));
        self.review
            .place
            .iter_mut()
            .for_each(|place| place.last = end);
    }

    /// Selects `span`, and zooms so that it can be judged with what lies around it.
    pub(super) fn show_span(&mut self, span: Range<LabTime>) {
        let length = (span.end - span.start).max(self.period() * self.cells() / FOUND_SHARE);
        let (cell, fitting) = (
            self.review_axis().cell,
            cell_for(length * FOUND_SHARE, self.cells()),
        );
        if cell < fitting || 2 * cell > span.end - span.start {
            self.review.cell = Some(fitting);
        }
        self.centre_on(span.start);
        self.review.selection = Some(Selection::Exactly(span));
    }

    pub fn jump_to_disagreement(&mut self, way: isize) {
        let (found, cursor) = (self.disagreements(), self.cursor());
        if found.is_empty() {
            let has_model = self
                .overview()
                .is_some_and(|overview| overview.answers.last_change().is_some());
            let why = if has_model {
                "Model and labels agree everywhere."
            } else {
                "There is no model yet. `t` trains."
            };
            return self.say(Tone::Plain, why);
        }
        // Past the last comes the first again.
        let position = match way {
            ..0 => found.partition_point(|span| span.start < cursor) + found.len() - 1,
            _ => found.partition_point(|span| span.start <= cursor),
        } % found.len();
        let (span, count) = (found[position].clone(), found.len());
        let length = span.end - span.start;
        self.show_span(span);
        let sentence = format!(
            "Disagreement {} of {count}, for {length}. `enter` relabels it, and `x` excludes it.",
            position + 1
        );
        self.say(Tone::Plain, sentence);
    }

    pub fn open_go_to(&mut self) {
        let field = Field::text("time", "", "As in 14:30, 2026-03-14 or 2026-03-14 14:30.");
        Form::new("Go to", vec![field], |app, answers| {
            app.centre_on(time::parse(
                answers.text("time"),
                app.log_end(),
                app.time_zone(),
            )?);
            Ok(None)
        })
        .open(self);
    }

    /// Stops following the log's end, so that what is selected stays what the user saw.
    pub(super) fn hold_still(&mut self) {
        if self.review.place.is_none() {
            self.review.place = Some(Place {
                cursor: self.cursor(),
                last: self.cursor(),
            });
        }
    }
}
