//! A node's channels over time, one above the other, with strips and a time axis under them.

use std::ops::Range;

use jiff::tz::TimeZone;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Color;
use ratatui::text::{Line, Span};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Channel, NodeLog};
use tacit_study::text::counted;

use super::bounds::Bounds;
use super::dots::{DOTS_ACROSS, DOTS_DOWN, Dot, Dots};
use super::layout::{row, split_evenly, split_left};
use super::text::{self, bold, faint};
use super::time_axis::TimeAxis;
use crate::ui::{format, theme};

/// For a channel's name and reading.
pub const NAME_WIDTH: u16 = 12;

/// For the values at a chart's top and bottom.
const SCALE_WIDTH: u16 = 8;

/// A line for each name in a plot's gutter, and for each end of its scale.
pub const FEWEST_PLOT_ROWS: u16 = 2;

/// The columns of `area` that time runs along. Those to their left are the gutter.
pub fn time_area(area: Rect) -> Rect {
    let gutter = (NAME_WIDTH + SCALE_WIDTH).min(area.width);
    Rect::new(area.x + gutter, area.y, area.width - gutter, area.height)
}

/// One row: a name in the gutter, and cells along time.
pub struct NamedStrip<'a> {
    name: Line<'a>,
    /// At the gutter's right end.
    caption: &'a str,
    cells: Line<'a>,
}

impl<'a> NamedStrip<'a> {
    pub fn new(name: impl Into<Line<'a>>, cells: impl Into<Line<'a>>) -> Self {
        Self {
            name: name.into(),
            caption: "",
            cells: cells.into(),
        }
    }

    pub fn ending_in(mut self, caption: &'a str) -> Self {
        self.caption = caption;
        self
    }

    pub fn draw(self, frame: &mut Frame, area: Rect) {
        let time = time_area(area);
        let width = (time.x - area.x).saturating_sub(1);
        let gutter = Rect { width, ..area };
        frame.render_widget(faint(self.caption).into_right_aligned_line(), gutter);
        frame.render_widget(self.name, gutter);
        frame.render_widget(self.cells, time);
    }
}

/// One under the other, from the top of `area`.
pub fn draw_strips<'a>(
    frame: &mut Frame,
    area: Rect,
    strips: impl IntoIterator<Item = NamedStrip<'a>>,
) {
    for (line, strip) in (0..).zip(strips) {
        strip.draw(frame, row(area, line));
    }
}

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
    /// Gives the space that the channels took.
    pub fn draw(&self, frame: &mut Frame, area: Rect, strips: Vec<NamedStrip>) -> Rect {
        self.draw_around(frame, area, 0, strips).0
    }

    /// Leaves rows for a plot of numbers under the channels: as many as two of them get. Gives the
    /// channels' space and the plot's.
    pub fn draw_above_plot(
        &self,
        frame: &mut Frame,
        area: Rect,
        strips: Vec<NamedStrip>,
    ) -> (Rect, Rect) {
        let room = area.height.saturating_sub(strips.len() as u16 + 1);
        let channels = self.samples.channels.len().min(room.into()) as u16;
        let each = room / (channels + 2);
        let spare = room - channels * each.max(1);
        self.draw_around(
            frame,
            area,
            spare.clamp(FEWEST_PLOT_ROWS, FEWEST_PLOT_ROWS.max(room / 2)),
            strips,
        )
    }

    fn draw_around(
        &self,
        frame: &mut Frame,
        area: Rect,
        plot_rows: u16,
        strips: Vec<NamedStrip>,
    ) -> (Rect, Rect) {
        let base = self.draw_base(frame, area, plot_rows, strips);
        let count = self.samples.channels.len();
        let shown = count.min(base.charts.height.into());
        self.draw_channels(frame, base.charts, 0..shown);
        if shown < count {
            let left_out = format!("+{}", counted(count - shown, "channel"));
            frame.render_widget(faint(left_out), base.corner);
        }
        (base.charts, base.plot)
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
        let [corner, _] = split_left(ticks, NAME_WIDTH + SCALE_WIDTH);
        Spaces {
            charts,
            plot,
            corner,
        }
    }

    /// Those at these positions, one above the other.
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

        let envelope = self.envelope(channel);
        let bounds = envelope.bounds();
        draw_scale(frame, area, bounds);
        if let Some(bounds) = bounds {
            envelope.draw(frame, time_area(area), bounds, colour);
        }
    }

    fn envelope(&self, channel: &Channel) -> Envelope {
        let rows = self.rows_in_view();
        let times = &self.samples.times[rows.clone()];
        let mut envelope = Envelope::new(self.axis);
        let mut previous: Option<Vertex> = None;
        for (&time, &value) in times.iter().zip(&channel.values[rows]) {
            if !value.is_finite() {
                continue;
            }
            let vertex = Vertex {
                time,
                column: self.axis.dot_column(time),
                value,
            };
            envelope.include(vertex.column, value);
            if let Some(previous) = previous
                && time - previous.time <= self.longest_step
            {
                envelope.join(previous, vertex);
            }
            previous = Some(vertex);
        }
        envelope
    }
}

pub fn draw_scale(frame: &mut Frame, area: Rect, bounds: Option<Bounds>) {
    let scale = Rect::new(area.x + NAME_WIDTH, area.y, SCALE_WIDTH, area.height).intersection(area);
    for line in 0..area.height {
        let tick = match bounds {
            Some(bounds) if line == 0 => format!("{}┐", format::number(bounds.high)),
            Some(bounds) if line == area.height - 1 => format!("{}┘", format::number(bounds.low)),
            _ => "│".to_owned(),
        };
        frame.render_widget(faint(tick).into_right_aligned_line(), row(scale, line));
    }
}

/// A sample, in its column of dots.
#[derive(Clone, Copy)]
struct Vertex {
    time: LabTime,
    column: i64,
    value: f64,
}

/// What the line through the samples spans in each column of dots, so that no spike is lost.
struct Envelope {
    columns: Vec<Option<Bounds>>,
}

impl Envelope {
    fn new(axis: TimeAxis) -> Self {
        Self {
            columns: vec![None; DOTS_ACROSS * usize::from(axis.cells)],
        }
    }

    fn include(&mut self, column: i64, value: f64) {
        if let Ok(column) = usize::try_from(column)
            && let Some(bounds) = self.columns.get_mut(column)
        {
            let added = Bounds::only(value);
            *bounds = Some(bounds.unwrap_or(added).union(added));
        }
    }

    /// Where the line crosses from one column to the next, both include it.
    fn join(&mut self, from: Vertex, to: Vertex) {
        let distance = (to.column - from.column) as f64;
        for column in from.column.max(0)..to.column.min(self.columns.len() as i64) {
            let share = ((column - from.column) as f64 + 0.5) / distance;
            let crossing = from.value + share * (to.value - from.value);
            self.include(column, crossing);
            self.include(column + 1, crossing);
        }
    }

    fn bounds(&self) -> Option<Bounds> {
        self.columns.iter().flatten().copied().reduce(Bounds::union)
    }

    fn draw(&self, frame: &mut Frame, area: Rect, bounds: Bounds, colour: Color) {
        // The top and bottom dots stay free, to keep one channel's line from the next.
        let height = (DOTS_DOWN * usize::from(area.height)).saturating_sub(2);
        let mut dots = Dots::default();
        for (x, column) in self.columns.iter().enumerate() {
            let Some(column) = column else { continue };
            for up in bounds.place(column.low, height)..=bounds.place(column.high, height) {
                dots.add(Dot { x, y: height - up }, colour);
            }
        }
        dots.draw(frame, area);
    }
}
