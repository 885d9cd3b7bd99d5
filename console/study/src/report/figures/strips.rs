//! Readings and classes over time, one above another.

use std::ops::Range;

use jiff::tz::TimeZone;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, VPos};
use tacit_protocol::Label;
use tacit_recording::time::{DAY, LabTime, Length};

use super::canvas::{Area, Canvas, DrawResult, GREY, GRID_LINE, anchored_font, font};
use crate::report::escape::for_figure;
use crate::report::files::ReportError;

/// Across, it counts milliseconds from the start.
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

const STRIP_HEIGHT: u32 = 112;
const TIME_AXIS_HEIGHT: u32 = 48;
const VALUE_AXIS_WIDTH: i32 = 96;

/// Minutes between the marks of the time axis.
const TICK_MINUTES: [i64; 12] = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1_440];
const MAX_TICKS: i64 = 9;

/// What fits beside a strip.
const MAX_READING_LABELS: usize = 4;
const MAX_CLASS_LABELS: usize = 5;
const MAX_CLASS_CHARS: usize = 11;

#[derive(Clone, Copy, PartialEq)]
struct Point {
    time: LabTime,
    value: f64,
}

pub(super) struct Strip {
    name: String,
    colour: RGBColor,
    /// The names of the values 0, 1 and so on. Empty for readings.
    classes: Vec<String>,
    /// Each is drawn unbroken.
    lines: Vec<Vec<Point>>,
    /// What they are to be compared with, drawn behind them in grey.
    reference: Vec<Vec<Point>>,
}

impl Strip {
    /// The line breaks where a reading is missing.
    pub fn of_readings(name: &str, colour: RGBColor, times: &[LabTime], values: &[f64]) -> Self {
        let points: Vec<_> = times
            .iter()
            .zip(values)
            .map(|(&time, &value)| Point { time, value })
            .collect();
        let lines = points
            .split(|point| point.value.is_nan())
            .filter(|line| !line.is_empty())
            .map(<[_]>::to_vec);
        Self {
            name: name.to_owned(),
            colour,
            classes: Vec::new(),
            lines: lines.collect(),
            reference: Vec::new(),
        }
    }

    /// Classes that each hold for a stretch of time. The line breaks where there is none.
    pub fn of_classes(
        name: &str,
        colour: RGBColor,
        classes: &[String],
        stretches: impl IntoIterator<Item = (Range<LabTime>, Label)>,
    ) -> Self {
        let mut strip = Self {
            name: name.to_owned(),
            colour,
            classes: classes.to_vec(),
            lines: Vec::new(),
            reference: Vec::new(),
        };
        for (stretch, label) in stretches {
            if label.index() < classes.len() {
                strip.add_level(stretch, label.index() as f64);
            }
        }
        strip
    }

    /// Numbers that each hold for a stretch of time, over their truth and on one scale with it.
    pub fn of_numbers(
        name: &str,
        colour: RGBColor,
        answers: impl IntoIterator<Item = (Range<LabTime>, f64)>,
        truth: impl IntoIterator<Item = (Range<LabTime>, f64)>,
    ) -> Self {
        let mut strip = Self::of_readings(name, colour, &[], &[]);
        for (stretch, number) in truth {
            strip.add_level(stretch, number);
        }
        strip.reference = std::mem::take(&mut strip.lines);
        for (stretch, number) in answers {
            strip.add_level(stretch, number);
        }
        strip
    }

    fn add_level(&mut self, stretch: Range<LabTime>, value: f64) {
        let point = |time| Point { time, value };
        let start = point(stretch.start);
        let end = point(stretch.end);
        match self.lines.last_mut() {
            // The same level goes on.
            Some(line) if line.last() == Some(&start) => {
                line.pop();
                line.push(end);
            }
            // The line steps to this level.
            Some(line) if line.last().is_some_and(|last| last.time == start.time) => {
                line.extend([start, end]);
            }
            _ => self.lines.push(vec![start, end]),
        }
    }

    /// Two lines need more room to be told apart.
    fn height(&self) -> u32 {
        if self.reference.is_empty() {
            STRIP_HEIGHT
        } else {
            2 * STRIP_HEIGHT
        }
    }

    /// With a margin, so that no line lies on an edge and a constant one has a range.
    fn value_axis(&self) -> Range<f64> {
        if !self.classes.is_empty() {
            return -0.2..self.classes.len() as f64 - 0.8;
        }
        let values = || {
            self.lines
                .iter()
                .chain(&self.reference)
                .flatten()
                .map(|point| point.value)
        };
        let low = values().reduce(f64::min).unwrap_or(0.0);
        let high = values().reduce(f64::max).unwrap_or(0.0);
        let margin = ((high - low) * 0.06).max(high.abs() * 1e-3).max(1e-6);
        low - margin..high + margin
    }

    fn draw_value_axis(&self, chart: &mut Chart) -> DrawResult {
        let reading_labels = if self.classes.is_empty() {
            MAX_READING_LABELS
        } else {
            0
        };
        chart
            .configure_mesh()
            .disable_x_mesh()
            .y_labels(reading_labels)
            .max_light_lines(0)
            .bold_line_style(GRID_LINE)
            .axis_style(GREY)
            .label_style(font(16))
            .y_label_formatter(&|&value| (value as f32).to_string())
            .draw()?;

        let stride = self.classes.len().div_ceil(MAX_CLASS_LABELS).max(1);
        for (level, class) in self.classes.iter().enumerate().step_by(stride) {
            let name: String = for_figure(class).chars().take(MAX_CLASS_CHARS).collect();
            let name = Text::new(name, (-8, 0), anchored_font(16, HPos::Right, VPos::Center));
            chart.draw_series([EmptyElement::at((0.0, level as f64)) + name])?;
        }
        Ok(())
    }
}

struct Tick {
    time: LabTime,
    text: String,
}

/// Strips that share a time axis.
pub(super) struct StripFigure<'a> {
    pub strips: Vec<Strip>,
    pub span: Range<LabTime>,
    pub time_zone: &'a TimeZone,
    pub is_simulated: bool,
}

impl StripFigure<'_> {
    pub fn svg(&self) -> Result<String, ReportError> {
        let strips_height: u32 = self.strips.iter().map(Strip::height).sum();
        let canvas = Canvas {
            height: strips_height + TIME_AXIS_HEIGHT,
            is_simulated: self.is_simulated,
        };
        canvas.svg(|figure| {
            let mut below = figure.clone();
            for (index, strip) in self.strips.iter().enumerate() {
                let panel;
                (panel, below) = below.split_vertically(strip.height());
                let is_lowest = index + 1 == self.strips.len();
                self.draw_strip(strip, &panel, is_lowest.then_some(figure))?;
            }
            Ok(())
        })
    }

    /// If there is a `time_label_area`, the times are written on it, below the strip.
    fn draw_strip(
        &self,
        strip: &Strip,
        panel: &Area,
        time_label_area: Option<&Area>,
    ) -> DrawResult {
        panel.draw_text(&for_figure(&strip.name), &font(18), (VALUE_AXIS_WIDTH, 7))?;
        let time_axis = 0.0..self.x(self.span.end).max(1.0);
        let value_axis = strip.value_axis();
        let mut chart = ChartBuilder::on(panel)
            .margin_top(26)
            .margin_right(24)
            .y_label_area_size(VALUE_AXIS_WIDTH)
            .build_cartesian_2d(time_axis, value_axis.clone())?;
        strip.draw_value_axis(&mut chart)?;

        for tick in self.ticks() {
            let foot = (self.x(tick.time), value_axis.start);
            let top = (self.x(tick.time), value_axis.end);
            chart.draw_series(LineSeries::new([foot, top], GRID_LINE))?;
            if let Some(area) = time_label_area {
                let (x, y) = chart.backend_coord(&foot);
                let style = anchored_font(18, HPos::Center, VPos::Top);
                area.draw_text(&tick.text, &style, (x, y + 8))?;
            }
        }

        for (lines, colour) in [(&strip.reference, GREY), (&strip.lines, strip.colour)] {
            for line in lines {
                let points = line.iter().map(|point| (self.x(point.time), point.value));
                chart.draw_series(LineSeries::new(points, colour.stroke_width(2)))?;
            }
        }
        Ok(())
    }

    fn x(&self, time: LabTime) -> f64 {
        let Length(milliseconds) = time - self.span.start;
        milliseconds as f64
    }

    /// Round local times. Midnight shows its date.
    fn ticks(&self) -> Vec<Tick> {
        let Range { start, end } = self.span;
        let step = tick_step(end - start);
        let utc_offset = self.time_zone.to_offset(start.timestamp());
        let utc_offset = Length::seconds(utc_offset.seconds().into());

        let mut ticks = Vec::new();
        let local_span = (start + utc_offset).rounded_up(step)..end + utc_offset;
        for local in LabTime::every(step, local_span) {
            let is_midnight = local.rounded_down(DAY) == local;
            let format = if is_midnight { "%-d %b" } else { "%H:%M" };
            let time = local - utc_offset;
            let text = time.format(self.time_zone, format);
            ticks.push(Tick { time, text });
        }
        ticks
    }
}

/// The shortest round step that gives no more than [`MAX_TICKS`] in `length`.
fn tick_step(length: Length) -> Length {
    let shortest = length / MAX_TICKS;
    let whole_days = (shortest / DAY + 1) * DAY;
    TICK_MINUTES
        .into_iter()
        .map(Length::minutes)
        .find(|&step| step > shortest)
        .unwrap_or(whole_days)
}
