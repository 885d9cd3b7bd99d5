//! The names of the dots in the plot of trade-offs.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::canvas::{Area, DrawResult, FONT_FAMILY, GREY, INK, estimated_width};
use super::labels::{Dot, Labels, Place};
use crate::report::tables::highlights;
use crate::{SchemeResult, Study};

const NAME_SIZE: u32 = 15;
const NAME_HEIGHT: i32 = 14;

/// The results that stand out get their whole titles, the recommended one first. Any other gets its
/// model's name, if there is room right beside it. `dot_of` gives `None` for one that is not shown.
pub(super) fn draw(
    canvas: &Area,
    study: &Study,
    mut labels: Labels,
    dot_of: impl Fn(&SchemeResult) -> Option<Dot>,
) -> DrawResult {
    let standing_out = highlights(study);
    let mut indexes = Vec::from_iter(0..study.results.len());
    indexes.sort_by_key(|index| {
        (
            study.recommended != Some(*index),
            !study.results[*index].best_trade_off,
            !standing_out.contains(index),
        )
    });

    let plain = (FONT_FAMILY, NAME_SIZE).into_font();
    for index in indexes {
        let result = &study.results[index];
        let Some(dot) = dot_of(result) else {
            continue;
        };
        if study.recommended == Some(index) {
            let name = format!("recommended: {}", result.title());
            let bold_width = estimated_width(&name) * 9 / 8;
            let place = labels.place_near(dot, (bold_width, NAME_HEIGHT));
            draw_name(
                canvas,
                &name,
                place,
                plain.style(FontStyle::Bold).color(&INK),
            )?;
        } else if standing_out.contains(&index) {
            let name = result.title();
            let place = labels.place_near(dot, (estimated_width(&name), NAME_HEIGHT));
            draw_name(canvas, &name, place, plain.color(&INK))?;
        } else {
            let name = result.model.name();
            let place = labels.place_beside(dot, (estimated_width(name), NAME_HEIGHT));
            draw_name(canvas, name, place, plain.color(&GREY))?;
        }
    }
    Ok(())
}

fn draw_name(canvas: &Area, name: &str, place: Option<Place>, style: TextStyle) -> DrawResult {
    let Some(Place {
        bounds,
        leader,
        across,
    }) = place
    else {
        return Ok(());
    };
    if let Some(leader) = leader {
        canvas.draw(&PathElement::new(leader, INK.mix(0.6)))?;
    }
    // The width is an estimate, so the text starts from the side that faces its dot.
    let (anchor, x) = match across {
        1 => (HPos::Left, bounds.left),
        0 => (HPos::Center, (bounds.left + bounds.right) / 2),
        _ => (HPos::Right, bounds.right),
    };
    let style = style.pos(Pos::new(anchor, VPos::Center));
    canvas.draw_text(name, &style, (x, (bounds.top + bounds.bottom) / 2))?;
    Ok(())
}
