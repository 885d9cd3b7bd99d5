//! A channel's line, as the span of values that it takes in each column of dots.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Color;
use tacit_recording::time::{LabTime, Length};

use crate::ui::widgets::bounds::Bounds;
use crate::ui::widgets::dots::{DOTS_ACROSS, DOTS_DOWN, Dot, Dots};
use crate::ui::widgets::time_axis::TimeAxis;

/// A sample, in its column of dots.
#[derive(Clone, Copy)]
struct Vertex {
    time: LabTime,
    column: i64,
    value: f64,
}

/// What the line through the samples spans in each column of dots, so that no spike is lost.
pub struct Envelope {
    columns: Vec<Option<Bounds>>,
}

impl Envelope {
    /// Samples that are more than `longest_step` apart are not joined.
    pub fn of(times: &[LabTime], values: &[f64], axis: TimeAxis, longest_step: Length) -> Self {
        let mut envelope = Self {
            columns: vec![None; DOTS_ACROSS * usize::from(axis.cells)],
        };
        let mut previous: Option<Vertex> = None;
        for (&time, &value) in times.iter().zip(values) {
            if !value.is_finite() {
                continue;
            }
            let vertex = Vertex {
                time,
                column: axis.dot_column(time),
                value,
            };
            envelope.include(vertex.column, value);
            if let Some(previous) = previous
                && time - previous.time <= longest_step
            {
                envelope.join(previous, vertex);
            }
            previous = Some(vertex);
        }
        envelope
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

    pub fn bounds(&self) -> Option<Bounds> {
        self.columns.iter().flatten().copied().reduce(Bounds::union)
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect, bounds: Bounds, colour: Color) {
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
