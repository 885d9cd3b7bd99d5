//! Two axes, and marks between them.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Span;

use super::bounds::{Bounds, LABEL_WIDTH, Tick};
use super::dots::{self, DOTS_ACROSS, DOTS_DOWN, Dot};
use super::layout::row;
use super::text::faint;

/// Left of the plot: a label, a space and the axis.
const LEFT_MARGIN: u16 = LABEL_WIDTH as u16 + 2;

/// Under it: the axis and its labels.
const BOTTOM_MARGIN: u16 = 2;

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub struct Axis {
    pub bounds: Bounds,
    pub ticks: Vec<Tick>,
}

impl Axis {
    /// Leaves so many rows empty at the top of a plot that is drawn in `whole`.
    pub fn add_rows_above(&mut self, rows: u16, whole: Rect) {
        let dots = |rows: u16| f64::from(rows) * DOTS_DOWN as f64;
        let rows_below = whole.height.saturating_sub(BOTTOM_MARGIN + rows);
        if rows_below > 0 {
            let Bounds { low, high } = self.bounds;
            self.bounds.high += (high - low) * dots(rows) / (dots(rows_below) - 1.0);
        }
    }
}

pub struct Plot {
    /// The space between the axes.
    pub area: Rect,
    across: Bounds,
    up: Bounds,
}

impl Plot {
    pub fn draw_axes(frame: &mut Frame, whole: Rect, across: &Axis, up: &Axis) -> Self {
        let height = whole.height.saturating_sub(BOTTOM_MARGIN);
        let area = Rect::new(whole.x + LEFT_MARGIN, whole.y, whole.width, height);
        let plot = Self {
            area: area.intersection(whole),
            across: across.bounds,
            up: up.bounds,
        };
        if !plot.area.is_empty() {
            plot.draw_left_axis(frame, whole, &up.ticks);
            plot.draw_bottom_axis(frame, whole, &across.ticks);
        }
        plot
    }

    fn draw_left_axis(&self, frame: &mut Frame, whole: Rect, ticks: &[Tick]) {
        let row_of = |y| self.cell(Point { x: 0.0, y }).y - whole.y;
        for line in 0..self.area.height {
            let text = match ticks.iter().find(|tick| row_of(tick.value) == line) {
                Some(tick) => format!("{:>LABEL_WIDTH$} ┤", tick.label),
                None => format!("{:>LABEL_WIDTH$} │", ""),
            };
            frame.render_widget(faint(text), row(whole, line));
        }
    }

    /// A label that would touch the one before it is left out.
    fn draw_bottom_axis(&self, frame: &mut Frame, whole: Rect, ticks: &[Tick]) {
        let line = "─".repeat(self.area.width.into());
        let axis = format!("{:LABEL_WIDTH$} └{line}", "");
        frame.render_widget(faint(axis), row(whole, self.area.height));

        let y = self.area.bottom();
        let mut first_free = whole.x;
        for &Tick { value, ref label } in ticks {
            let x = self.cell(Point { x: value, y: 0.0 }).x;
            let width = label.len() as u16;
            let last_start = whole.right().saturating_sub(width);
            let start = x.saturating_sub(width / 2).min(last_start);
            if start >= first_free {
                frame.render_widget(faint("┬"), Rect::new(x, y, 1, 1));
                frame.render_widget(faint(label), Rect::new(start, y + 1, width, 1));
                first_free = start + width + 1;
            }
        }
    }

    pub fn dot(&self, point: Point) -> Dot {
        let width = DOTS_ACROSS * usize::from(self.area.width);
        let height = DOTS_DOWN * usize::from(self.area.height);
        Dot {
            x: self.across.place(point.x, width),
            y: height.saturating_sub(1) - self.up.place(point.y, height),
        }
    }

    pub fn cell(&self, point: Point) -> Position {
        let dot = self.dot(point);
        Position {
            x: self.area.x + (dot.x / DOTS_ACROSS) as u16,
            y: self.area.y + (dot.y / DOTS_DOWN) as u16,
        }
    }

    pub fn draw_mark(&self, frame: &mut Frame, point: Point, mark: Span) {
        let cell = self.cell(point);
        let width = mark.width() as u16;
        let place = Rect::new(cell.x.saturating_sub(width / 2), cell.y, width, 1);
        overwrite(frame, place.clamp(self.area), mark);
    }

    /// Near the point, where it hides the fewest marks.
    pub fn draw_label(&self, frame: &mut Frame, point: Point, label: Span) {
        let cell = self.cell(point);
        let width = label.width() as u16;
        let sides = [cell.x + 2, cell.x.saturating_sub(width + 1)];
        let rows = [cell.y, cell.y + 1, cell.y.saturating_sub(1), cell.y + 2];
        let best = rows
            .into_iter()
            .flat_map(|y| sides.map(|x| Rect::new(x, y, width, 1)))
            .filter(|&place| place.intersection(self.area) == place)
            .min_by_key(|&place| count_marks(frame.buffer_mut(), place));
        if let Some(place) = best {
            overwrite(frame, place, label);
        }
    }
}

fn count_marks(buffer: &Buffer, area: Rect) -> usize {
    area.positions()
        .filter(|&position| !dots::is_blank_or_dots(buffer[position].symbol()))
        .count()
}

/// Without taking on the style of what was there.
fn overwrite(frame: &mut Frame, area: Rect, span: Span) {
    frame.buffer_mut().set_style(area, Style::reset());
    frame.render_widget(span, area);
}
