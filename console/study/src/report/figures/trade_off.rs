//! Packets against F1, with a dot for each result of a study.

use std::ops::Range;

use plotters::coord::combinators::LogCoord;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use tacit_learn::Scheme;

use super::canvas::{
    Area, Canvas, DrawResult, GREY, GRID_LINE, INK, LegendEntry, WIDTH, count_label, draw_legend,
    estimated_width, font, scheme_colour,
};
use super::labels::{Bounds, Dot, Labels};
use super::result_names;
use crate::report::files::ReportError;
use crate::{SchemeResult, Study};

type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<LogCoord<f64>, RangedCoordf64>>;

const HEIGHT: u32 = 560;
const F1_AXIS_WIDTH: i32 = 80;
const DOT_RADIUS: u32 = 5;
const RING_RADIUS: u32 = 8;

const IDEAL_NAME: &str = "one for each event";
/// From the foot of its line.
const IDEAL_NAME_OFFSET: (i32, i32) = (6, -20);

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

    fn draw(&self, whole: &Area) -> DrawResult {
        let area = draw_legend(whole, &self.legend())?;
        let mut chart = ChartBuilder::on(&area)
            .margin_right(40)
            .x_label_area_size(56)
            .y_label_area_size(F1_AXIS_WIDTH)
            .build_cartesian_2d(self.packet_axis.clone().log_scale(), self.f1_axis.clone())?;
        self.draw_axes(&mut chart)?;
        self.draw_ideal_packets(&mut chart)?;
        self.draw_stairs(&mut chart)?;
        self.draw_dots(&mut chart)?;
        let mut labels = Labels::new(
            plot_bounds(&chart),
            Vec::from_iter(self.shown.iter().map(|result| dot(&chart, result))),
        );
        labels.keep_clear(self.ideal_name_bounds(&chart));
        for [from, to] in self.stair_corners().array_windows() {
            labels.avoid_line([chart.backend_coord(from), chart.backend_coord(to)]);
        }
        result_names::draw(whole, self.study, labels, |result| {
            let is_shown = self.shown.iter().any(|&shown| std::ptr::eq(shown, result));
            is_shown.then(|| dot(&chart, result))
        })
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

    fn ideal_packets_foot(&self) -> (f64, f64) {
        (self.study.ideal_packets.max(1) as f64, self.f1_axis.start)
    }

    fn draw_ideal_packets(&self, chart: &mut Chart) -> DrawResult {
        let foot = self.ideal_packets_foot();
        let top = (foot.0, self.f1_axis.end);
        chart.draw_series(DashedLineSeries::new([foot, top], 6, 5, GREY.into()))?;

        let name = Text::new(IDEAL_NAME, IDEAL_NAME_OFFSET, font(16).color(&GREY));
        chart.draw_series([EmptyElement::at(foot) + name])?;
        Ok(())
    }

    fn ideal_name_bounds(&self, chart: &Chart) -> Bounds {
        let (x, y) = chart.backend_coord(&self.ideal_packets_foot());
        let left = x + IDEAL_NAME_OFFSET.0;
        Bounds {
            left,
            top: y + IDEAL_NAME_OFFSET.1,
            right: left + estimated_width(IDEAL_NAME),
            bottom: y,
        }
    }

    /// The best F1 that each number of packets buys.
    fn stair_corners(&self) -> Vec<(f64, f64)> {
        let mut corners = Vec::new();
        for (index, result) in self.best_trade_offs.iter().enumerate() {
            let step_end = match self.best_trade_offs.get(index + 1) {
                Some(next) => plotted_packets(next),
                None => self.packet_axis.end,
            };
            corners.push(position(result));
            corners.push((step_end, result.f1()));
        }
        corners
    }

    fn draw_stairs(&self, chart: &mut Chart) -> DrawResult {
        let style = INK.mix(0.45).stroke_width(2);
        chart.draw_series(LineSeries::new(self.stair_corners(), style))?;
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
}

fn plot_bounds(chart: &Chart) -> Bounds {
    let (across, down) = chart.plotting_area().get_pixel_range();
    Bounds {
        left: across.start + 4,
        top: down.start,
        right: WIDTH as i32,
        bottom: down.end,
    }
}

fn dot(chart: &Chart, result: &SchemeResult) -> Dot {
    let radius = if result.best_trade_off {
        RING_RADIUS + 1
    } else {
        DOT_RADIUS
    };
    Dot {
        centre: chart.backend_coord(&position(result)),
        radius: radius as i32,
    }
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
    lowest - margin / 2.0..highest + margin * 1.8
}

fn f1_label(&f1: &f64) -> String {
    if f1 > HIGHEST_LABELLED_F1 {
        String::new()
    } else {
        format!("{f1:.3}")
    }
}
