//! Braille dots, two across and four up in each cell.

use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style};
use ratatui::symbols::Marker;
use ratatui::text::Span;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{Canvas, Painter, Shape};

use super::{faint, row};

/// Dots count from the top left.
pub struct Dots(pub Vec<(usize, usize, Color)>);

impl Shape for Dots {
    fn draw(&self, painter: &mut Painter) {
        self.0
            .iter()
            .for_each(|&(x, y, colour)| painter.paint(x, y, colour));
    }
}

impl Dots {
    pub fn show(&self, frame: &mut Frame, area: Rect) {
        frame.render_widget(
            Canvas::default()
                .marker(Marker::Braille)
                .paint(|canvas| canvas.draw(self)),
            area,
        );
    }
}

/// The lowest and the highest of some values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
}

impl Bounds {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let finite = values.into_iter().filter(|value| value.is_finite());
        finite.fold(None, |bounds, value| Some(Self::with(bounds, value)))
    }

    pub fn with(bounds: Option<Self>, value: f64) -> Self {
        let Self { low, high } = bounds.unwrap_or(Self {
            low: value,
            high: value,
        });
        Self {
            low: low.min(value),
            high: high.max(value),
        }
    }

    /// Where `value` lies among `places`, from the low end. One outside is put at the edge.
    pub fn place(self, value: f64, places: usize) -> usize {
        let share = if self.high > self.low {
            (value - self.low) / (self.high - self.low)
        } else {
            0.5
        };
        (share.clamp(0.0, 1.0) * places.saturating_sub(1) as f64).round() as usize
    }

    /// Round values within it, about `count` of them and evenly spaced, each with its text.
    pub fn ticks(self, count: u16) -> Vec<(f64, String)> {
        let least = (self.high - self.low) / f64::from(count.max(2));
        if !least.is_normal() {
            return vec![(self.low, super::text::number(self.low))];
        }
        let power = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|digit| digit * power)
            .into_iter()
            .find(|&step| step >= 0.99 * least);
        let step = step.unwrap_or(10.0 * power);
        let decimals = (-(1.01 * step).log10().floor()).max(0.0) as usize;
        let ticks =
            (self.low / step - 1e-6).ceil() as i64..=(self.high / step + 1e-6).floor() as i64;
        let tick = |value: f64| match format!("{value:.decimals$}") {
            text if text.len() < GUTTER.into() => (value, text),
            _ => (value, super::text::number(value)),
        };
        ticks.map(|number| tick(number as f64 * step)).collect()
    }
}

/// Two axes, and the space between them.
pub struct Plot {
    pub area: Rect,
    bounds: [Bounds; 2],
}

/// Room for a number and a tick.
const GUTTER: u16 = 8;

impl Plot {
    /// Draws the axes, with `ticks` across and up.
    pub fn new(
        frame: &mut Frame,
        whole: Rect,
        bounds: [Bounds; 2],
        ticks: [Vec<(f64, String)>; 2],
    ) -> Self {
        let area = Rect::new(
            whole.x + GUTTER + 1,
            whole.y,
            whole.width,
            whole.height.saturating_sub(2),
        );
        let plot = Self {
            area: area.intersection(whole),
            bounds,
        };
        if plot.area.is_empty() {
            return plot;
        }
        let [across, up] = ticks;
        for line in 0..area.height {
            let tick = up
                .iter()
                .find(|tick| plot.cell([0.0, tick.0]).y == whole.y + line);
            let (label, edge) = tick.map_or(("", '│'), |tick| (&tick.1, '┤'));
            frame.render_widget(faint(format!("{label:>7} {edge}")), row(whole, line));
        }
        let edge = format!("{:8}└{}", "", "─".repeat(plot.area.width.into()));
        frame.render_widget(faint(edge), row(whole, area.height));
        let mut free = whole.x;
        for (value, label) in across {
            let (x, width) = (plot.cell([value, 0.0]).x, label.len() as u16);
            let start = x
                .saturating_sub(width / 2)
                .min(whole.right().saturating_sub(width));
            if start >= free {
                frame.render_widget(faint("┬"), Rect::new(x, area.bottom(), 1, 1));
                frame.render_widget(faint(label), Rect::new(start, area.bottom() + 1, width, 1));
                free = start + width + 1;
            }
        }
        plot
    }

    pub fn dot(&self, [x, y]: [f64; 2]) -> (usize, usize) {
        let (width, height) = (
            2 * usize::from(self.area.width),
            4 * usize::from(self.area.height),
        );
        (
            self.bounds[0].place(x, width),
            height.saturating_sub(1) - self.bounds[1].place(y, height),
        )
    }

    fn cell(&self, point: [f64; 2]) -> Position {
        let (x, y) = self.dot(point);
        Position::new(self.area.x + x as u16 / 2, self.area.y + y as u16 / 4)
    }

    /// Puts `mark` on the point, and `label` near it where it hides no other mark.
    pub fn mark(&self, frame: &mut Frame, point: [f64; 2], mark: Span, label: Option<Span>) {
        let (cell, buffer) = (self.cell(point), frame.buffer_mut());
        let place_of = |x: u16, y: u16, span: &Span| Rect::new(x, y, span.width() as u16, 1);
        let label = label.and_then(|label| {
            let sides = [cell.x + 2, cell.x.saturating_sub(label.width() as u16 + 1)];
            let rows = [cell.y, cell.y + 1, cell.y.saturating_sub(1), cell.y + 2];
            let places = rows
                .into_iter()
                .flat_map(|y| sides.map(|x| place_of(x, y, &label)));
            let is_mark = |position| {
                buffer[position]
                    .symbol()
                    .chars()
                    .any(|it| !matches!(it, ' ' | '⠀'..='⣿'))
            };
            let inside = places.filter(|&place| place.intersection(self.area) == place);
            Some((
                inside.min_by_key(|place| place.positions().filter(|&it| is_mark(it)).count())?,
                label,
            ))
        });
        let place = place_of(
            cell.x.saturating_sub(mark.width() as u16 / 2),
            cell.y,
            &mark,
        )
        .clamp(self.area);
        for (place, span) in label.into_iter().chain([(place, mark)]) {
            buffer.set_style(place, Style::reset());
            span.render(place, buffer);
        }
    }
}
