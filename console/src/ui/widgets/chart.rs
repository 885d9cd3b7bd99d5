//! A node's channels over time, one above the other, with strips and a time axis under them.

use jiff::tz::TimeZone;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use tacit_recording::NodeLog;
use tacit_recording::time::{LabTime, Length};

use super::plot::{Bounds, Dots};
use super::time_axis::TimeAxis;
use super::{faint, row, text};
use crate::ui::theme;

/// For a channel's name and reading.
const NAME_WIDTH: u16 = 12;

/// For the values at a chart's top and bottom.
const SCALE_WIDTH: u16 = 8;

/// The columns of `area` that time runs along.
pub fn time_area(area: Rect) -> Rect {
    let gutter = (NAME_WIDTH + SCALE_WIDTH).min(area.width);
    Rect {
        x: area.x + gutter,
        width: area.width - gutter,
        ..area
    }
}

/// A strip's name in the gutter, and the strip beside it.
pub fn strip<'a>(frame: &mut Frame, area: Rect, name: impl Into<Line<'a>>, strip: Line) {
    let time = time_area(area);
    frame.render_widget(
        name.into(),
        Rect {
            width: (time.x - area.x).saturating_sub(1),
            ..area
        },
    );
    frame.render_widget(strip, time);
}

pub struct Chart<'a> {
    pub samples: &'a NodeLog,
    /// Samples further apart are not joined.
    pub longest_step: Length,
    pub axis: TimeAxis,
    /// The readings of this time stand beside the charts.
    pub read_at: LabTime,
    pub strips: Vec<(Line<'a>, Line<'a>)>,
    pub time_zone: &'a TimeZone,
    /// Said in place of charts that would be empty.
    pub if_empty: &'a str,
}

impl Chart<'_> {
    /// Gives the space that the channels took.
    pub fn draw(self, frame: &mut Frame, area: Rect) -> Rect {
        let heights = [
            Constraint::Fill(1),
            Constraint::Length(self.strips.len() as u16),
            Constraint::Length(1),
        ];
        let [charts, strips, ticks] = area.layout(&Layout::vertical(heights));
        let (times, span) = (&self.samples.times, self.axis.span());
        let rows = times.partition_point(|&time| time < span.start - self.longest_step)
            ..times.partition_point(|&time| time < span.end + self.longest_step);
        let read = times
            .partition_point(|&time| time <= self.read_at)
            .checked_sub(1);
        let read = read.filter(|&row| self.read_at - times[row] <= self.longest_step);

        let count = self.samples.channels.len().min(charts.height.into()) as u16;
        let height = charts.height.checked_div(count).unwrap_or(0);
        for (position, channel) in (0..count).zip(&self.samples.channels) {
            // Spare rows go above, so that the charts stand on their strips.
            let place = Rect {
                y: charts.bottom() - (count - position) * height,
                height,
                ..charts
            };
            let colour = theme::channel(position.into());
            let name = Span::styled(text::clip(&channel.name, NAME_WIDTH.into()), colour);
            let reading =
                read.map(|row| format!("{} {}", text::reading(channel, row), channel.unit));
            frame.render_widget(name, row(place, 0));
            frame.render_widget(
                Span::styled(reading.unwrap_or_default(), Style::new().bold()),
                row(place, 1),
            );
            let envelope = self.envelope(&times[rows.clone()], &channel.values[rows.clone()]);
            draw_envelope(frame, place, &envelope, colour);
        }
        if rows.is_empty() {
            let place = time_area(charts).centered_horizontally(Constraint::Max(72));
            let lines = text::wrap(&text::with_keys(self.if_empty), place.width);
            let place = place.centered_vertically(Constraint::Length(lines.len() as u16));
            frame.render_widget(ratatui::text::Text::from(lines).centered(), place);
        }
        for (position, (name, line)) in (0..).zip(self.strips) {
            strip(frame, row(strips, position), name, line);
        }
        let hidden = self.samples.channels.len() - usize::from(count);
        let hidden = if hidden > 0 {
            format!("+{hidden} channels")
        } else {
            String::new()
        };
        strip(frame, ticks, faint(hidden), self.axis.ticks(self.time_zone));
        charts
    }

    /// What the line through the samples spans in each column of dots, so that no spike is lost.
    fn envelope(&self, times: &[LabTime], values: &[f64]) -> Vec<Option<Bounds>> {
        let mut columns = vec![None; 2 * usize::from(self.axis.cells)];
        let count = columns.len() as i64;
        let mut include = |column: i64, value| {
            if let Some(bounds) = usize::try_from(column)
                .ok()
                .and_then(|column| columns.get_mut(column))
            {
                *bounds = Some(Bounds::with(*bounds, value));
            }
        };
        let mut last = None;
        for (&time, &value) in times
            .iter()
            .zip(values)
            .filter(|(_, value)| value.is_finite())
        {
            let column = (2 * (time - self.axis.start))
                .0
                .div_euclid(self.axis.cell.0);
            include(column, value);
            if let Some((last_time, from, last_value)) = last.replace((time, column, value))
                && time - last_time <= self.longest_step
            {
                for between in from.max(0)..column.min(count) {
                    let share = (2 * (between - from) + 1) as f64 / (2 * (column - from)) as f64;
                    let crossing = last_value + share * (value - last_value);
                    include(between, crossing);
                    include(between + 1, crossing);
                }
            }
        }
        columns
    }
}

fn draw_envelope(frame: &mut Frame, area: Rect, envelope: &[Option<Bounds>], colour: Color) {
    let (time, bounds) = (
        time_area(area),
        Bounds::of(envelope.iter().flatten().flat_map(|it| [it.low, it.high])),
    );
    let scale = Rect {
        x: area.x + NAME_WIDTH,
        width: SCALE_WIDTH,
        ..area
    }
    .intersection(area);
    for line in 0..area.height {
        let tick = match bounds {
            Some(bounds) if line == 0 => format!("{}┐", text::number(bounds.high)),
            Some(bounds) if line == area.height - 1 => format!("{}┘", text::number(bounds.low)),
            _ => "│".to_owned(),
        };
        frame.render_widget(Line::from(faint(tick)).right_aligned(), row(scale, line));
    }
    let Some(bounds) = bounds else { return };
    // The top and bottom dots stay free, to keep one channel's line from the next.
    let height = (4 * usize::from(area.height)).saturating_sub(2);
    let dots = envelope
        .iter()
        .enumerate()
        .filter_map(|(x, column)| Some((x, (*column)?)))
        .flat_map(|(x, it)| {
            (bounds.place(it.low, height)..=bounds.place(it.high, height))
                .map(move |up| (x, height - up, colour))
        });
    Dots(dots.collect()).show(frame, time);
}
