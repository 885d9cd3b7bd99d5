//! A zone's use by weekday and hour.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, VPos};

use super::canvas::{Area, BLUE, Canvas, DrawResult, GREY, GRID_LINE, INK, anchored_font};
use crate::report::files::ReportError;
use crate::room_use::{PlaceUse, Tally, WEEKDAYS};

const LEFT: i32 = 52;
const TOP: i32 = 28;
const CELL_WIDTH: i32 = 39;
const CELL_HEIGHT: i32 = 32;
const GAP: i32 = 2;
const LEGEND_HEIGHT: i32 = 36;

/// On a deeper blue, a figure is written in white.
const DARK_SHARE: f64 = 0.6;

const LEGEND: &str = "A grey ? is unknown. A figure with ? rests on less than half of its time.";

pub(crate) fn heat_map_svg(place: &PlaceUse, is_simulated: bool) -> Result<String, ReportError> {
    let bottom = TOP + CELL_HEIGHT * WEEKDAYS.len() as i32;
    let canvas = Canvas {
        height: (bottom + LEGEND_HEIGHT) as u32,
        is_simulated,
    };
    canvas.svg(|area| {
        let label = anchored_font(17, HPos::Left, VPos::Center);
        for hour in 0..24 {
            area.draw_text(
                &format!("{hour:02}"),
                &label,
                (LEFT + hour * CELL_WIDTH, TOP / 2),
            )?;
        }
        for ((row, weekday), tallies) in (0..).zip(WEEKDAYS).zip(&place.week.0) {
            let top = TOP + row * CELL_HEIGHT;
            area.draw_text(weekday, &label, (4, top + CELL_HEIGHT / 2))?;
            for (hour, tally) in (0..).zip(tallies) {
                draw_cell(area, (LEFT + hour * CELL_WIDTH, top), tally)?;
            }
        }
        area.draw_text(
            LEGEND,
            &label.color(&GREY),
            (LEFT, bottom + LEGEND_HEIGHT / 2),
        )?;
        Ok(())
    })
}

fn draw_cell(area: &Area, (left, top): (i32, i32), tally: &Tally) -> DrawResult {
    let corners = [
        (left, top),
        (left + CELL_WIDTH - GAP, top + CELL_HEIGHT - GAP),
    ];
    let (fill, ink) = match tally.share() {
        None => (GRID_LINE.mix(1.0), GREY),
        Some(share @ DARK_SHARE..) => (BLUE.mix(share), WHITE),
        Some(share) => (BLUE.mix(share), INK),
    };
    area.draw(&Rectangle::new(corners, fill.filled()))?;
    area.draw(&Rectangle::new(corners, GRID_LINE))?;

    let figure = tally.share_text().replace('%', "") + tally.doubt().trim();
    let style = anchored_font(15, HPos::Center, VPos::Center).color(&ink);
    let middle = (left + (CELL_WIDTH - GAP) / 2, top + CELL_HEIGHT / 2);
    area.draw_text(&figure, &style, middle)?;
    Ok(())
}
