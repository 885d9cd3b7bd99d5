//! The size, colours, fonts and legend that the figures share.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use tacit_learn::Scheme;
use tacit_recording::Column;

use crate::report::files::ReportError;
use crate::text;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type DrawResult = Result<(), ReportError>;

pub(super) const WIDTH: u32 = 1_000;
pub(super) const FONT_FAMILY: &str = "sans-serif";

/// About the mean width of a letter in a label. SVG leaves the real one to the viewer's font.
const LETTER_WIDTH: i32 = 7;

const LEGEND_HEIGHT: u32 = 36;
const LEGEND_LEFT: i32 = 80;
const SWATCH_TOP: i32 = 11;
const SWATCH_SIZE: i32 = 13;
/// From a swatch's left edge to its name.
const NAME_OFFSET: i32 = 18;
const ENTRY_SPACING: i32 = 20;

// Okabe and Ito's colours, which stay apart for colour-blind readers.
pub(super) const BLUE: RGBColor = RGBColor(0, 114, 178);
pub(super) const GREEN: RGBColor = RGBColor(0, 158, 115);
pub(super) const PURPLE: RGBColor = RGBColor(204, 121, 167);
pub(super) const ORANGE: RGBColor = RGBColor(230, 159, 0);
const VERMILION: RGBColor = RGBColor(213, 94, 0);

pub(super) const GREY: RGBColor = RGBColor(120, 128, 140);
pub(super) const INK: RGBColor = RGBColor(28, 36, 48);
pub(super) const GRID_LINE: RGBColor = RGBColor(228, 232, 238);

pub(super) fn scheme_colour(scheme: Scheme) -> RGBColor {
    match scheme {
        Scheme::Full | Scheme::Clusters | Scheme::Idle | Scheme::DeadBand => GREY,
        Scheme::Shewhart => ORANGE,
        Scheme::OnChange => BLUE,
        Scheme::Debounced => PURPLE,
        Scheme::Settled => GREEN,
        Scheme::Fused => VERMILION,
    }
}

pub(super) fn font(size: u32) -> TextStyle<'static> {
    (FONT_FAMILY, size).into_font().color(&INK)
}

/// For text that has this edge or centre at its position.
pub(super) fn anchored_font(size: u32, horizontal: HPos, vertical: VPos) -> TextStyle<'static> {
    font(size).pos(Pos::new(horizontal, vertical))
}

pub(super) fn estimated_width(text: &str) -> i32 {
    LETTER_WIDTH * text.len() as i32
}

/// For an axis of packets.
pub(super) fn count_label(count: &f64) -> String {
    text::count(count.round() as usize)
}

/// `Temp (°C)`.
pub(super) fn channel_label(column: &Column) -> String {
    if column.unit.is_empty() {
        column.name.clone()
    } else {
        format!("{} ({})", column.name, column.unit)
    }
}

pub(super) struct Canvas {
    pub height: u32,
    /// The figure then says so, since it may be shown without its page.
    pub is_simulated: bool,
}

impl Canvas {
    pub fn svg(&self, draw: impl FnOnce(&Area) -> DrawResult) -> Result<String, ReportError> {
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, (WIDTH, self.height)).into_drawing_area();
        area.fill(&WHITE)?;
        draw(&area)?;
        if self.is_simulated {
            let style = anchored_font(17, HPos::Right, VPos::Bottom).color(&GREY);
            let corner = (WIDTH as i32 - 4, self.height as i32 - 6);
            area.draw_text("simulated", &style, corner)?;
        }
        area.present()?;
        drop(area);
        Ok(svg)
    }
}

pub(super) struct LegendEntry {
    pub colour: RGBAColor,
    pub name: String,
}

/// Draws a line of colours and names at the top of `area`, and returns the rest of it.
pub(super) fn draw_legend<'a>(
    area: &Area<'a>,
    entries: &[LegendEntry],
) -> Result<Area<'a>, ReportError> {
    let (legend, rest) = area.split_vertically(LEGEND_HEIGHT);
    let style = anchored_font(17, HPos::Left, VPos::Center);
    let middle = LEGEND_HEIGHT as i32 / 2;

    let width_of = |entry: &LegendEntry| NAME_OFFSET + estimated_width(&entry.name) + ENTRY_SPACING;
    // A long legend starts further left, so that its last name is not cut off.
    let spare = WIDTH as i32 - entries.iter().map(width_of).sum::<i32>();
    let mut left = spare.clamp(0, LEGEND_LEFT);
    for entry in entries {
        let swatch = [
            (left, SWATCH_TOP),
            (left + SWATCH_SIZE, SWATCH_TOP + SWATCH_SIZE),
        ];
        legend.draw(&Rectangle::new(swatch, entry.colour.filled()))?;
        legend.draw_text(&entry.name, &style, (left + NAME_OFFSET, middle))?;
        left += width_of(entry);
    }
    Ok(rest)
}
