//! A node's channels over time, one above the other, with strips and a time axis under them.

mod envelope;
mod gutter;

use std::ops::Range;

use jiff::tz::TimeZone;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Color;
use ratatui::text::Span;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Channel, NodeLog};
use tacit_study::text::counted;

use self::envelope::Envelope;
use self::gutter::GUTTER_WIDTH;
pub use self::gutter::{NAME_WIDTH, NamedStrip, draw_scale, draw_strips, time_area};
use super::layout::{row, split_evenly, split_left};
use super::text::{self, bold, faint};
use super::time_axis::TimeAxis;
use crate::ui::{format, theme};

/// A line for each name in a plot's gutter, and for each end of its scale.
pub const FEWEST_PLOT_ROWS: u16 = 2;

/// From top to bottom at `time`, in the cells that are still blank.
pub fn draw_line_behind(
    frame: &mut Frame,
    area: Rect,
    axis: TimeAxis,
    time: LabTime,
    symbol: &str,
) {
    let Some(column) = axis.column(time) else {
        return;
    };
    let line = Rect::new(area.x + column, area.y, 1, area.height);
    for position in line.intersection(area).positions() {
        let cell = &mut frame.buffer_mut()[position];
        if cell.symbol() == " " {
            cell.set_symbol(symbol).set_style(theme::ACCENT);
        }
    }
}

pub struct Chart<'a> {
    pub samples: &'a NodeLog,
    /// Samples further apart are not joined.
    pub longest_step: Length,
    pub axis: TimeAxis,
    /// The readings of this time stand beside the charts.
    pub read_at: LabTime,
    pub time_zone: &'a TimeZone,
    /// Said in place of charts that would be empty.
    pub if_empty: &'a str,
}

/// What the strips and the time axis leave.
pub struct Spaces {
    pub charts: Rect,
    pub plot: Rect,
    /// Beside the axis, to say what was left out.
    pub corner: Rect,
}

impl Chart<'_> {
    pub fn draw(&self, frame: &mut Frame, area: Rect, strips: Vec<NamedStrip>) -> Spaces {
        self.draw_around(frame, area, 0, strips)
    }

    /// Leaves rows for a plot of numbers under the channels: as many as two of them get.
    pub fn draw_above_plot(
        &self,
        frame: &mut Frame,
        area: Rect,
        strips: Vec<NamedStrip>,
    ) -> Spaces {
        let room = area.height.saturating_sub(strips.len() as u16 + 1);
        let channels = self.samples.channels.len().min(room.into()) as u16;
        let each = room / (channels + 2);
        let spare = room - channels * each.max(1);
        let plot_rows = spare.clamp(FEWEST_PLOT_ROWS, FEWEST_PLOT_ROWS.max(room / 2));
        self.draw_around(frame, area, plot_rows, strips)
    }

    fn draw_around(
        &self,
        frame: &mut Frame,
        area: Rect,
        plot_rows: u16,
        strips: Vec<NamedStrip>,
    ) -> Spaces {
        let base = self.draw_base(frame, area, plot_rows, strips);
        let count = self.samples.channels.len();
        let shown = count.min(base.charts.height.into());
        self.draw_channels(frame, base.charts, 0..shown);
        if shown < count {
            let left_out = format!("+{}", counted(count - shown, "channel"));
            frame.render_widget(faint(left_out), base.corner);
        }
        base
    }

    /// Only the strips and the time axis, at the bottom of `area`.
    pub fn draw_base(
        &self,
        frame: &mut Frame,
        area: Rect,
        plot_rows: u16,
        strips: Vec<NamedStrip>,
    ) -> Spaces {
        let [charts, plot, strip_rows, ticks] = area.layout(&Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(plot_rows),
            Constraint::Length(strips.len() as u16),
            Constraint::Length(1),
        ]));
        draw_strips(frame, strip_rows, strips);
        frame.render_widget(self.axis.ticks(self.time_zone), time_area(ticks));
        let [corner, _] = split_left(ticks, GUTTER_WIDTH);
        Spaces {
            charts,
            plot,
            corner,
        }
    }

    /// The channels at these positions, one above the other.
    pub fn draw_channels(&self, frame: &mut Frame, area: Rect, positions: Range<usize>) {
        let places = split_evenly(area, positions.len());
        for (position, place) in positions.zip(places) {
            let channel = &self.samples.channels[position];
            self.draw_channel(frame, place, channel, theme::channel_colour(position));
        }
        if self.rows_in_view().is_empty() {
            self.draw_empty(frame, time_area(area));
        }
    }

    /// With those just outside, so that the line reaches the edges.
    fn rows_in_view(&self) -> Range<usize> {
        let times = &self.samples.times;
        let span = self.axis.span();
        let first = times.partition_point(|&time| time < span.start - self.longest_step);
        let end = times.partition_point(|&time| time < span.end + self.longest_step);
        first..end
    }

    /// The sample that holds at `read_at`.
    fn row_to_read(&self) -> Option<usize> {
        let times = &self.samples.times;
        let row = times
            .partition_point(|&time| time <= self.read_at)
            .checked_sub(1)?;
        (self.read_at - times[row] <= self.longest_step).then_some(row)
    }

    fn draw_empty(&self, frame: &mut Frame, area: Rect) {
        let area = area.centered_horizontally(Constraint::Max(text::PARAGRAPH_WIDTH));
        let lines = text::wrap(&text::with_keys(self.if_empty), area.width);
        text::draw_centred(frame, area, lines);
    }

    fn draw_channel(&self, frame: &mut Frame, area: Rect, channel: &Channel, colour: Color) {
        let name = text::clip(&channel.name, NAME_WIDTH.into());
        frame.render_widget(Span::styled(name, colour), row(area, 0));
        if let Some(sample) = self.row_to_read() {
            let reading = format!("{} {}", format::reading(channel, sample), channel.unit);
            frame.render_widget(bold(reading), row(area, 1));
        }

        let rows = self.rows_in_view();
        let times = &self.samples.times[rows.clone()];
        let envelope = Envelope::of(times, &channel.values[rows], self.axis, self.longest_step);
        let bounds = envelope.bounds();
        draw_scale(frame, area, bounds);
        if let Some(bounds) = bounds {
            envelope.draw(frame, time_area(area), bounds, colour);
        }
    }
}
