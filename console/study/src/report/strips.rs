//! Readings and classes over time, one above another.

use std::ops::Range;

use jiff::tz::TimeZone;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use tacit_protocol::Label;
use tacit_recording::time::{DAY, LabTime, Length};

use super::ReportError;
use super::figures::{GREY, RULE, caption, font, svg};

const STRIP_HEIGHT: u32 = 112;
const AXIS_HEIGHT: u32 = 48;

/// Minutes between the marks of the time axis.
const TICK_MINUTES: [i64; 12] = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1_440];
const MOST_TICKS: i64 = 9;

pub(super) struct Strip {
    pub name: String,
    pub colour: RGBColor,
    /// The names of the values 0, 1 and so on. Empty for readings.
    pub classes: Vec<String>,
    /// Each is drawn unbroken.
    pub lines: Vec<Vec<(LabTime, f64)>>,
}

impl Strip {
    /// Classes that each hold for a stretch of time.
    pub fn of_classes(
        name: String,
        colour: RGBColor,
        classes: &[String],
        stretches: impl IntoIterator<Item = (Range<LabTime>, Label)>,
    ) -> Self {
        let mut lines: Vec<Vec<_>> = Vec::new();
        for (span, class) in stretches
            .into_iter()
            .filter(|(_, class)| class.index() < classes.len())
        {
            let [start, end] = [span.start, span.end].map(|time| (time, f64::from(class.0)));
            match lines.last_mut() {
                Some(line) if line.last() == Some(&start) => {
                    line.pop();
                    line.push(end);
                }
                Some(line) if line.last().is_some_and(|last| last.0 == start.0) => {
                    line.extend([start, end])
                }
                _ => lines.push(vec![start, end]),
            }
        }
        Self {
            name,
            colour,
            classes: classes.to_vec(),
            lines,
        }
    }

    fn range(&self) -> Range<f64> {
        if !self.classes.is_empty() {
            return -0.2..self.classes.len() as f64 - 0.8;
        }
        let values = || self.lines.iter().flatten().map(|point| point.1);
        let (low, high) = (
            values().reduce(f64::min).unwrap_or(0.0),
            values().reduce(f64::max).unwrap_or(0.0),
        );
        let room = ((high - low) * 0.06).max(high.abs() * 1e-3).max(1e-6);
        low - room..high + room
    }
}

/// Round local times within `span`, with their text.
fn ticks(span: &Range<LabTime>, zone: &TimeZone) -> Vec<(LabTime, String)> {
    let wanted = (span.end - span.start) / MOST_TICKS;
    let step = TICK_MINUTES
        .iter()
        .map(|&minutes| Length::minutes(minutes))
        .find(|&step| step > wanted);
    let step = step.unwrap_or((wanted / DAY + 1) * DAY);
    let offset = Length::seconds(zone.to_offset(span.start.timestamp()).seconds().into());
    let local = (span.start + offset).rounded_up(step)..span.end + offset;
    let tick = |local: LabTime| {
        let format = if local.rounded_down(DAY) == local {
            "%-d %b"
        } else {
            "%H:%M"
        };
        let time = local - offset;
        (time, time.format(zone, format))
    };
    LabTime::every(step, local).map(tick).collect()
}

pub(super) fn draw(
    strips: &[Strip],
    span: Range<LabTime>,
    zone: &TimeZone,
    simulated: bool,
) -> Result<String, ReportError> {
    let ticks = ticks(&span, zone);
    let across = |time: LabTime| (time - span.start).0 as f64;
    svg(
        STRIP_HEIGHT * strips.len() as u32 + AXIS_HEIGHT,
        simulated,
        |area| {
            let (top, _) = area.split_vertically(STRIP_HEIGHT * strips.len() as u32);
            for (at, (strip, panel)) in strips
                .iter()
                .zip(top.split_evenly((strips.len(), 1)))
                .enumerate()
            {
                panel.draw_text(&caption(&strip.name), &font(18), (96, 7))?;
                let range = strip.range();
                let mut chart = ChartBuilder::on(&panel)
                    .margin_top(26)
                    .margin_right(24)
                    .y_label_area_size(96)
                    .build_cartesian_2d(0.0..across(span.end).max(1.0), range.clone())?;
                let count = if strip.classes.is_empty() { 4 } else { 0 };
                let mut mesh = chart.configure_mesh();
                mesh.disable_x_mesh()
                    .y_labels(count)
                    .max_light_lines(0)
                    .bold_line_style(RULE)
                    .axis_style(GREY);
                mesh.label_style(font(16))
                    .y_label_formatter(&|&value| (value as f32).to_string())
                    .draw()?;
                for (class, name) in strip
                    .classes
                    .iter()
                    .enumerate()
                    .step_by(strip.classes.len().div_ceil(5).max(1))
                {
                    let name: String = caption(name).chars().take(11).collect();
                    let name = Text::new(
                        name,
                        (-8, 0),
                        font(16).pos(Pos::new(HPos::Right, VPos::Center)),
                    );
                    chart.draw_series([EmptyElement::at((0.0, class as f64)) + name])?;
                }
                for (time, text) in &ticks {
                    chart.draw_series(LineSeries::new(
                        [(across(*time), range.start), (across(*time), range.end)],
                        RULE,
                    ))?;
                    if at + 1 == strips.len() {
                        let (x, y) = chart.backend_coord(&(across(*time), range.start));
                        area.draw_text(
                            text,
                            &font(18).pos(Pos::new(HPos::Center, VPos::Top)),
                            (x, y + 8),
                        )?;
                    }
                }
                for line in &strip.lines {
                    chart.draw_series(LineSeries::new(
                        line.iter().map(|&(time, value)| (across(time), value)),
                        strip.colour.stroke_width(2),
                    ))?;
                }
            }
            Ok(())
        },
    )
}
