//! The trade-off plot and the bars of packets, and the look that all figures share.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use tacit_learn::Scheme;

use super::ReportError;
use crate::{Row, Study, text};

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

const WIDTH: u32 = 1_000;
const LEGEND_HEIGHT: u32 = 36;

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
pub(super) const BLUE: RGBColor = RGBColor(0, 114, 178);
pub(super) const GREEN: RGBColor = RGBColor(0, 158, 115);
pub(super) const ORANGE: RGBColor = RGBColor(230, 159, 0);
pub(super) const GREY: RGBColor = RGBColor(120, 128, 140);
pub(super) const INK: RGBColor = RGBColor(28, 36, 48);
pub(super) const RULE: RGBColor = RGBColor(228, 232, 238);

/// More nodes than this would leave the bars too thin to read. The tables have them all.
pub(super) const MOST_NODES: usize = 8;

pub(super) fn colour(scheme: Scheme) -> RGBColor {
    match scheme {
        Scheme::Full | Scheme::Clusters => GREY,
        Scheme::Shewhart => ORANGE,
        Scheme::OnChange => BLUE,
        Scheme::Settled => GREEN,
    }
}

pub(super) fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

/// A user's name as a figure can hold it: XML allows no control characters.
pub(super) fn caption(name: &str) -> String {
    name.chars()
        .filter(|letter| !letter.is_control())
        .take(60)
        .collect()
}

pub(super) fn svg(
    height: u32,
    simulated: bool,
    draw: impl FnOnce(&Area) -> Result<(), ReportError>,
) -> Result<String, ReportError> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    area.fill(&WHITE)?;
    draw(&area)?;
    if simulated {
        let corner = font(17)
            .color(&GREY)
            .pos(Pos::new(HPos::Right, VPos::Bottom));
        area.draw_text("simulated", &corner, (WIDTH as i32 - 4, height as i32 - 6))?;
    }
    area.present()?;
    drop(area);
    Ok(svg)
}

/// Draws a line of colours and names at the top of `area`, and returns the rest of it.
fn under_legend<'a>(
    area: &Area<'a>,
    entries: &[(RGBAColor, String)],
) -> Result<Area<'a>, ReportError> {
    let (legend, rest) = area.split_vertically(LEGEND_HEIGHT);
    let mut left = 80;
    for (colour, name) in entries {
        legend.draw(&Rectangle::new(
            [(left, 11), (left + 13, 24)],
            colour.filled(),
        ))?;
        legend.draw_text(
            name,
            &font(17).pos(Pos::new(HPos::Left, VPos::Center)),
            (left + 18, 18),
        )?;
        left += 38 + 7 * name.len() as i32;
    }
    Ok(rest)
}

fn count_label(count: &f64) -> String {
    text::count(count.round() as usize)
}

/// Packets against F1. Results far below every experiment's best are left out.
pub(super) fn trade_off(study: &Study) -> Result<String, ReportError> {
    let point = |row: &Row| {
        (
            row.cost.traffic.packets.max(1) as f64,
            row.score.deciding_f1(),
        )
    };
    let f1s = || study.results.iter().map(|row| row.score.deciding_f1());
    let weakest_best = study
        .experiments()
        .filter_map(Row::best)
        .map(|row| point(row).1)
        .fold(1.0, f64::min);
    let (lowest, highest) = (
        f1s().fold(1.0, f64::min).max(weakest_best - 0.1),
        f1s().fold(0.0, f64::max),
    );
    let room = ((highest - lowest) * 0.1).max(0.005);
    let (bottom, top) = (lowest - room / 2.0, highest + room * 1.3);
    let shown = || study.results.iter().filter(|row| point(row).1 >= lowest);
    let packets = || {
        shown()
            .map(|row| row.cost.traffic.packets)
            .chain([study.ideal_packets])
    };
    let (left, right) = (
        packets().min().unwrap_or(1).max(1) as f64 / 2.5,
        packets().max().unwrap_or(1) as f64 * 2.0,
    );
    let left = left.max(0.8);
    let mut front: Vec<_> = shown().filter(|row| row.best_trade_off).collect();
    front.sort_by_key(|row| row.cost.traffic.packets);

    svg(560, study.simulated, |area| {
        let schemes = Scheme::WITH_LABELS
            .into_iter()
            .filter(|&scheme| shown().any(|row| row.scheme == scheme));
        let area = under_legend(
            area,
            &schemes
                .map(|scheme| (colour(scheme).mix(1.0), scheme.to_string()))
                .collect::<Vec<_>>(),
        )?;
        let mut chart = ChartBuilder::on(&area)
            .margin_right(40)
            .x_label_area_size(56)
            .y_label_area_size(80)
            .build_cartesian_2d((left..right).log_scale(), bottom..top)?;
        chart
            .configure_mesh()
            .x_labels(9)
            .y_labels(8)
            .max_light_lines(0)
            .bold_line_style(RULE)
            .axis_style(GREY)
            .label_style(font(18))
            .x_label_formatter(&count_label)
            .y_label_formatter(&|f1| {
                if *f1 > 1.0001 {
                    String::new()
                } else {
                    format!("{f1:.3}")
                }
            })
            .x_desc("packets from all nodes, without heartbeats")
            .y_desc(if study.day_folds.is_some() {
                "macro F1, days left out"
            } else {
                "macro F1"
            })
            .axis_desc_style(font(20))
            .draw()?;

        let ideal = study.ideal_packets.max(1) as f64;
        chart.draw_series(DashedLineSeries::new(
            [(ideal, bottom), (ideal, top)],
            6,
            5,
            GREY.into(),
        ))?;
        let one_per_event = Text::new("one for each event", (6, -20), font(16).color(&GREY));
        chart.draw_series([EmptyElement::at((ideal, bottom)) + one_per_event])?;
        let corners: Vec<_> = front.iter().map(|row| point(row)).collect();
        let stairs = corners.iter().enumerate().flat_map(|(at, &(packets, f1))| {
            [
                (packets, f1),
                (corners.get(at + 1).map_or(right, |next| next.0), f1),
            ]
        });
        chart.draw_series(LineSeries::new(stairs, INK.mix(0.45).stroke_width(2)))?;
        chart.draw_series(
            shown().map(|row| Circle::new(point(row), 5, colour(row.scheme).mix(0.75).filled())),
        )?;
        chart.draw_series(
            corners
                .iter()
                .map(|&corner| Circle::new(corner, 8, INK.stroke_width(2))),
        )?;

        // Nothing lies above and to the left of a best trade-off, so its name goes there. One that gains
        // little on the last would overprint it, and goes unnamed.
        let recommended = study.recommended.map(|at| &study.results[at]);
        let mut taken = i32::MAX;
        for row in front
            .iter()
            .filter(|row| recommended.is_none_or(|it| it.title() != row.title()))
        {
            let (x, y) = chart.backend_coord(&point(row));
            if y <= taken - 17 {
                let has_room = x > 90 + 7 * row.title().len() as i32;
                let (side, shift) = if has_room {
                    (HPos::Right, -10)
                } else {
                    (HPos::Left, -4)
                };
                let name = Text::new(
                    row.title(),
                    (shift, -10),
                    font(17).pos(Pos::new(side, VPos::Bottom)),
                );
                chart.draw_series([EmptyElement::at(point(row)) + name])?;
                taken = y;
            }
        }
        if let Some(row) = recommended {
            let is_far_right = chart.backend_coord(&point(row)).0 > WIDTH as i32 * 2 / 3;
            let side = if is_far_right {
                HPos::Right
            } else {
                HPos::Left
            };
            let style = ("sans-serif", 18, FontStyle::Bold)
                .into_font()
                .color(&INK)
                .pos(Pos::new(side, VPos::Bottom));
            let name = Text::new(format!("recommended: {}", row.title()), (0, -27), style);
            chart.draw_series([EmptyElement::at(point(row))
                + PathElement::new([(0, -8), (0, -24)], INK)
                + name])?;
        }
        Ok(())
    })
}

/// The paper's figure 5: each node's packets in each experiment, with that experiment's best model.
pub(super) fn packets_by_node(study: &Study) -> Result<String, ReportError> {
    const MOST_SETS: usize = 4;
    let mut sets = 0;
    let mut bars = Vec::new();
    for row in study
        .experiments()
        .filter_map(Row::best)
        .filter(|row| row.equal_packets_to.is_none())
    {
        sets += usize::from(row.scheme == Scheme::Shewhart);
        match row.scheme {
            Scheme::Shewhart if sets > MOST_SETS => {}
            Scheme::Shewhart => bars.push((
                row,
                ORANGE.mix(1.2 - 0.2 * sets as f64),
                row.experiment.clone(),
            )),
            Scheme::Full => bars.push((row, GREY.mix(1.0), row.experiment.clone())),
            scheme => bars.push((row, colour(scheme).mix(1.0), row.title())),
        }
    }
    let nodes: Vec<_> = study.results[0]
        .nodes
        .iter()
        .take(MOST_NODES)
        .map(|node| &node.name)
        .collect();
    let most = bars
        .iter()
        .flat_map(|(row, ..)| &row.nodes)
        .map(|node| node.cost.traffic.packets)
        .max();
    let top = most.unwrap_or(1) as f64 * 10.0;

    svg(460, study.simulated, |area| {
        let area = under_legend(
            area,
            &bars
                .iter()
                .map(|(_, colour, name)| (*colour, name.clone()))
                .collect::<Vec<_>>(),
        )?;
        let mut chart = ChartBuilder::on(&area)
            .margin_top(8)
            .margin_right(20)
            .x_label_area_size(44)
            .y_label_area_size(96)
            .build_cartesian_2d(0.0..nodes.len() as f64, (1.0..top).log_scale())?;
        chart
            .configure_mesh()
            .disable_x_mesh()
            .x_labels(0)
            .y_labels(8)
            .max_light_lines(0)
            .bold_line_style(RULE)
            .axis_style(GREY)
            .label_style(font(18))
            .y_label_formatter(&count_label)
            .y_desc("packets")
            .axis_desc_style(font(20))
            .draw()?;
        let width = 0.84 / bars.len() as f64;
        let is_narrow = bars.len() * nodes.len() > 16;
        for (place, &name) in nodes.iter().enumerate() {
            let below = Text::new(
                caption(name),
                (0, 10),
                font(20).pos(Pos::new(HPos::Center, VPos::Top)),
            );
            chart.draw_series([EmptyElement::at((place as f64 + 0.5, 1.0)) + below])?;
            for (at, (row, colour, _)) in bars.iter().enumerate() {
                let Some(node) = row.nodes.iter().find(|node| node.name == *name) else {
                    continue;
                };
                let (left, packets) = (
                    place as f64 + 0.08 + width * at as f64,
                    node.cost.traffic.packets,
                );
                let height = packets.max(1) as f64;
                chart.draw_series([Rectangle::new(
                    [(left, 1.0), (left + width * 0.92, height)],
                    colour.filled(),
                )])?;
                let style = match is_narrow {
                    true => font(15)
                        .transform(FontTransform::Rotate270)
                        .pos(Pos::new(HPos::Left, VPos::Center)),
                    false => font(17).pos(Pos::new(HPos::Center, VPos::Bottom)),
                };
                let above = Text::new(text::count(packets), (0, -4), style);
                chart.draw_series([EmptyElement::at((left + width * 0.46, height)) + above])?;
            }
        }
        Ok(())
    })
}
