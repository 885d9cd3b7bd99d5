//! Packets against F1, with a dot for each result of a study.

use std::ops::Range;

use plotters::coord::combinators::LogCoord;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use tacit_learn::Scheme;

use super::canvas::{
    Area, Canvas, DrawResult, FONT_FAMILY, GREY, GRID_LINE, INK, LegendEntry, WIDTH, anchored_font,
    count_label, draw_legend, estimated_width, font, scheme_colour,
};
use crate::report::files::ReportError;
use crate::{SchemeResult, Study};

type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<LogCoord<f64>, RangedCoordf64>>;

const HEIGHT: u32 = 560;
const F1_AXIS_WIDTH: i32 = 80;
const DOT_RADIUS: u32 = 5;
const RING_RADIUS: u32 = 8;
const NAME_SIZE: u32 = 17;
/// From a ring's centre to its name.
const NAME_GAP: i32 = 10;

/// Results this far below the best of the weakest experiment are left out.
const MAX_F1_SHORTFALL: f64 = 0.1;

/// The axis leaves room above an F1 of 1, and its marks there get no label.
const HIGHEST_LABELLED_F1: f64 = 1.0001;

pub(crate) fn trade_off_svg(study: &Study) -> Result<String, ReportError> {
    let plot = TradeOffPlot::new(study);
    let canvas = Canvas {
        height: HEIGHT,
        is_simulated: study.simulated,
    };
    canvas.svg(|area| plot.draw(area))
}

struct TradeOffPlot<'a> {
    study: &'a Study,
    shown: Vec<&'a SchemeResult>,
    /// The quietest first.
    best_trade_offs: Vec<&'a SchemeResult>,
    packet_axis: Range<f64>,
    f1_axis: Range<f64>,
}

impl<'a> TradeOffPlot<'a> {
    fn new(study: &'a Study) -> Self {
        let f1s = || study.results.iter().map(SchemeResult::f1);
        let weakest_best = study
            .best_of_each_experiment()
            .map(SchemeResult::f1)
            .fold(1.0, f64::min);
        let lowest = f1s()
            .fold(1.0, f64::min)
            .max(weakest_best - MAX_F1_SHORTFALL);
        let highest = f1s().fold(0.0, f64::max);

        let shown: Vec<_> = study
            .results
            .iter()
            .filter(|result| result.f1() >= lowest)
            .collect();
        let mut best_trade_offs = shown.clone();
        best_trade_offs.retain(|result| result.best_trade_off);
        best_trade_offs.sort_by_key(|result| result.packets());
        Self {
            study,
            packet_axis: packet_axis(&shown, study.ideal_packets),
            f1_axis: f1_axis(lowest, highest),
            shown,
            best_trade_offs,
        }
    }

    fn draw(&self, area: &Area) -> DrawResult {
        let area = draw_legend(area, &self.legend())?;
        let mut chart = ChartBuilder::on(&area)
            .margin_right(40)
            .x_label_area_size(56)
            .y_label_area_size(F1_AXIS_WIDTH)
            .build_cartesian_2d(self.packet_axis.clone().log_scale(), self.f1_axis.clone())?;
        self.draw_axes(&mut chart)?;
        self.draw_ideal_packets(&mut chart)?;
        self.draw_stairs(&mut chart)?;
        self.draw_dots(&mut chart)?;
        self.name_best_trade_offs(&mut chart)?;
        if let Some(recommended) = self.study.recommended_result() {
            point_at_recommended(&mut chart, recommended)?;
        }
        Ok(())
    }

    fn legend(&self) -> Vec<LegendEntry> {
        Scheme::WITH_LABELS
            .into_iter()
            .filter(|&scheme| self.shown.iter().any(|result| result.scheme == scheme))
            .map(|scheme| LegendEntry {
                colour: scheme_colour(scheme).into(),
                name: scheme.to_string(),
            })
            .collect()
    }

    fn draw_axes(&self, chart: &mut Chart) -> DrawResult {
        let f1_description = format!("macro F1 {}", self.study.any_score().deciding_test());
        chart
            .configure_mesh()
            .x_labels(9)
            .y_labels(8)
            .max_light_lines(0)
            .bold_line_style(GRID_LINE)
            .axis_style(GREY)
            .label_style(font(18))
            .x_label_formatter(&count_label)
            .y_label_formatter(&f1_label)
            .x_desc("packets from all nodes, without heartbeats")
            .y_desc(f1_description)
            .axis_desc_style(font(20))
            .draw()?;
        Ok(())
    }

    fn draw_ideal_packets(&self, chart: &mut Chart) -> DrawResult {
        let packets = self.study.ideal_packets.max(1) as f64;
        let foot = (packets, self.f1_axis.start);
        let top = (packets, self.f1_axis.end);
        chart.draw_series(DashedLineSeries::new([foot, top], 6, 5, GREY.into()))?;

        let name = Text::new("one for each event", (6, -20), font(16).color(&GREY));
        chart.draw_series([EmptyElement::at(foot) + name])?;
        Ok(())
    }

    /// The best F1 that each number of packets buys.
    fn draw_stairs(&self, chart: &mut Chart) -> DrawResult {
        let mut corners = Vec::new();
        for (index, result) in self.best_trade_offs.iter().enumerate() {
            let step_end = match self.best_trade_offs.get(index + 1) {
                Some(next) => plotted_packets(next),
                None => self.packet_axis.end,
            };
            corners.push(position(result));
            corners.push((step_end, result.f1()));
        }
        chart.draw_series(LineSeries::new(corners, INK.mix(0.45).stroke_width(2)))?;
        Ok(())
    }

    fn draw_dots(&self, chart: &mut Chart) -> DrawResult {
        let dots = self.shown.iter().map(|result| {
            let style = scheme_colour(result.scheme).mix(0.75).filled();
            Circle::new(position(result), DOT_RADIUS, style)
        });
        chart.draw_series(dots)?;

        let rings = self
            .best_trade_offs
            .iter()
            .map(|result| Circle::new(position(result), RING_RADIUS, INK.stroke_width(2)));
        chart.draw_series(rings)?;
        Ok(())
    }

    /// Nothing lies above and to the left of a best trade-off, so its name goes there. One that
    /// gains little on the last would overprint it, and goes unnamed.
    fn name_best_trade_offs(&self, chart: &mut Chart) -> DrawResult {
        let recommended_title = self.study.recommended_result().map(SchemeResult::title);
        let mut lowest_free_y = i32::MAX;
        for result in &self.best_trade_offs {
            let title = result.title();
            let (x, y) = chart.backend_coord(&position(result));
            if y > lowest_free_y || recommended_title.as_ref() == Some(&title) {
                continue;
            }

            let fits_on_left = x - NAME_GAP - estimated_width(&title) > F1_AXIS_WIDTH;
            if !fits_on_left && self.would_cross_pointer(chart, (x, y), &title) {
                continue;
            }
            let name = if fits_on_left {
                let style = anchored_font(NAME_SIZE, HPos::Right, VPos::Bottom);
                Text::new(title, (-NAME_GAP, -NAME_GAP), style)
            } else {
                let style = anchored_font(NAME_SIZE, HPos::Left, VPos::Bottom);
                Text::new(title, (-4, -NAME_GAP), style)
            };
            chart.draw_series([EmptyElement::at(position(result)) + name])?;
            lowest_free_y = y - NAME_SIZE as i32;
        }
        Ok(())
    }

    /// Whether a name to the right of this place would run into the recommended result's pointer.
    fn would_cross_pointer(&self, chart: &Chart, (x, y): (i32, i32), name: &str) -> bool {
        self.study.recommended_result().is_some_and(|result| {
            let (pointer_x, pointer_y) = chart.backend_coord(&position(result));
            let is_level = (y - pointer_y).abs() < NAME_GAP + NAME_SIZE as i32;
            is_level && (x..x + estimated_width(name)).contains(&pointer_x)
        })
    }
}

fn point_at_recommended(chart: &mut Chart, result: &SchemeResult) -> DrawResult {
    let (x, _) = chart.backend_coord(&position(result));
    let is_far_right = x > WIDTH as i32 * 2 / 3;
    let anchor = if is_far_right {
        HPos::Right
    } else {
        HPos::Left
    };
    let style = (FONT_FAMILY, 18, FontStyle::Bold)
        .into_font()
        .color(&INK)
        .pos(Pos::new(anchor, VPos::Bottom));

    let pointer = PathElement::new([(0, -8), (0, -24)], INK);
    let name = Text::new(format!("recommended: {}", result.title()), (0, -27), style);
    chart.draw_series([EmptyElement::at(position(result)) + pointer + name])?;
    Ok(())
}

fn position(result: &SchemeResult) -> (f64, f64) {
    (plotted_packets(result), result.f1())
}

/// A logarithmic axis has no zero.
fn plotted_packets(result: &SchemeResult) -> f64 {
    result.packets().max(1) as f64
}

/// With margins for names.
fn packet_axis(shown: &[&SchemeResult], ideal_packets: usize) -> Range<f64> {
    let packets = || shown.iter().map(|result| result.packets());
    let fewest = packets().fold(ideal_packets, usize::min) as f64;
    let most = packets().fold(ideal_packets, usize::max) as f64;
    (fewest / 2.5).max(0.8)..most * 2.0
}

/// With a wider margin at the top, where the names go.
fn f1_axis(lowest: f64, highest: f64) -> Range<f64> {
    let margin = ((highest - lowest) * 0.1).max(0.005);
    lowest - margin / 2.0..highest + margin * 1.3
}

fn f1_label(&f1: &f64) -> String {
    if f1 > HIGHEST_LABELLED_F1 {
        String::new()
    } else {
        format!("{f1:.3}")
    }
}
