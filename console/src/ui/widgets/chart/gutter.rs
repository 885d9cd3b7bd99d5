//! The names and scales that stand to the left of whatever runs along time.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::ui::format;
use crate::ui::widgets::bounds::Bounds;
use crate::ui::widgets::layout::row;
use crate::ui::widgets::text::faint;

/// For a channel's name and reading.
pub const NAME_WIDTH: u16 = 12;

/// For the values at a chart's top and bottom.
const SCALE_WIDTH: u16 = 8;

pub const GUTTER_WIDTH: u16 = NAME_WIDTH + SCALE_WIDTH;

/// The columns of `area` that time runs along. Those to their left are the gutter.
pub fn time_area(area: Rect) -> Rect {
    let gutter = GUTTER_WIDTH.min(area.width);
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
