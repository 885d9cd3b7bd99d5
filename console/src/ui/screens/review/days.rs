//! Each day on a line: its labels, its gaps, and how much of it has samples and labels.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_recording::time::{DAY, LabTime};
use tacit_sink::NodeView;
use tacit_study::text::counted;

use super::viewport::Extent;
use crate::review::{self, DayCoverage, Overview};
use crate::ui::screens::node_panels::truth_strip;
use crate::ui::shared::Shared;
use crate::ui::widgets::chart::{self, NamedStrip};
use crate::ui::widgets::layout::row;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::text::faint;
use crate::ui::widgets::time_axis::TimeAxis;
use crate::ui::widgets::{strip, table};
use crate::ui::{format, theme};

const MOST_ROWS: usize = 100;

/// Two shares, and a space before them.
const SHARE_WIDTH: usize = 8;
const SHARES_WIDTH: u16 = 2 * SHARE_WIDTH as u16 + 1;

/// A day counts as covered from this share on.
const COVERED: f64 = 0.95;

/// From this many cells on, every third hour is marked, and below it every sixth.
const CELLS_FOR_FINE_HOURS: usize = 96;

pub struct Days<'a> {
    pub node: &'a NodeView,
    pub shared: &'a Shared,
    pub overview: Option<&'a Overview>,
    pub extent: Extent,
    pub cursor: LabTime,
}

impl Days<'_> {
    /// The rows that all days would take.
    pub fn height(&self) -> u16 {
        table::panel_height(self.count().clamp(1, MOST_ROWS))
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let count = counted(self.count(), "day");
        let inside = Panel::titled("Coverage")
            .remark(faint(format!("{count}; blank where there are no samples")))
            .draw(frame, area);
        let Some(overview) = self.overview else {
            return;
        };
        if inside.height < 2 {
            return;
        }

        let time_width = chart::time_area(inside).width;
        let cells = time_width.saturating_sub(SHARES_WIDTH).max(1);
        NamedStrip::new("", faint(hour_marks(cells.into()))).draw(frame, row(inside, 0));
        let titles = faint("samples  labels").into_right_aligned_line();
        frame.render_widget(titles, row(inside, 0));

        let labels = &self.shared.labels.of_node(self.node);
        let span = self.span_in_view(inside.height - 1);
        let days = review::coverage(&overview.sampled, labels, span, self.shared.time_zone());
        for (line, coverage) in (1..inside.height).zip(&days) {
            let DayCoverage {
                day,
                sampled,
                labelled,
            } = coverage;
            let marks = self.marks(overview, day, cells);
            NamedStrip::new(self.date(day), marks).draw(frame, row(inside, line));
            let shares = Line::from_iter([share(*sampled), share(*labelled)]);
            frame.render_widget(shares.right_aligned(), row(inside, line));
        }
    }

    /// Rounded, since a day that changes the clocks is an hour off.
    fn count(&self) -> usize {
        let between = self.noon(self.extent.end) - self.noon(self.extent.start);
        ((between + DAY / 2) / DAY + 1) as usize
    }

    /// Whole days from here end on the right date, even across a change of the clocks.
    fn noon(&self, time: LabTime) -> LabTime {
        time.midnight(self.shared.time_zone()) + DAY / 2
    }

    /// So many days around the cursor's, as far as the log reaches.
    fn span_in_view(&self, rows: u16) -> Range<LabTime> {
        let rows = i64::from(rows);
        let centred = self.noon(self.cursor) - rows / 2 * DAY;
        let latest = self.noon(self.extent.end) - (rows - 1) * DAY;
        let first = centred.min(latest).max(self.noon(self.extent.start));
        let end = (first + rows * DAY).min(self.extent.end.just_after());
        first.midnight(self.shared.time_zone())..end
    }

    fn date(&self, day: &Range<LabTime>) -> Span<'static> {
        let date = day.start.format(self.shared.time_zone(), "%a %e %b %Y");
        if day.contains(&self.cursor) {
            Span::styled(format!("{}{date}", theme::POINTER), theme::KEY)
        } else {
            Span::raw(format!("  {date}"))
        }
    }

    /// The day's labels, blank where it has no samples.
    fn marks(&self, overview: &Overview, day: &Range<LabTime>, cells: u16) -> Line<'static> {
        let axis = TimeAxis {
            start: day.start,
            cell_length: (day.end - day.start) / i64::from(cells),
            cells,
        };
        let mut marks = truth_strip(self.node, self.shared, axis, self.extent.end);
        let sampled = strip::cell_values(&overview.sampled, axis, self.extent.end);
        for (mark, is_sampled) in marks.iter_mut().zip(sampled) {
            if !is_sampled {
                *mark = Span::raw(" ");
            }
        }
        marks
    }
}

fn hour_marks(cells: usize) -> String {
    let step = if cells >= CELLS_FOR_FINE_HOURS { 3 } else { 6 };
    let mut line = String::new();
    for hour in (0..24).step_by(step) {
        let column = cells * hour / 24;
        line = format!("{line:column$}╷{hour:02}:00");
    }
    line
}

fn share(share: f64) -> Span<'static> {
    let text = format!("{:>SHARE_WIDTH$}", format::percent(share));
    if share < COVERED {
        Span::styled(text, theme::WARNING)
    } else {
        Span::raw(text)
    }
}
