//! The paper's figure 5: each node's packets in each experiment, with that experiment's best model.

use plotters::coord::combinators::LogCoord;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, VPos};
use tacit_learn::Scheme;

use super::MAX_NODES;
use super::canvas::{
    Area, Canvas, DrawResult, GREY, GRID_LINE, LegendEntry, anchored_font, count_label,
    draw_legend, font, scheme_colour,
};
use crate::report::escape::for_figure;
use crate::report::files::ReportError;
use crate::{SchemeResult, Study, text};

/// Across, each node takes a width of 1.
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, LogCoord<f64>>>;

const HEIGHT: u32 = 460;

/// A logarithmic axis has no zero, so bars stand on one packet.
const BASE: f64 = 1.0;

/// The axis ends at this many times the highest bar, which leaves room for its count.
const HEADROOM: f64 = 10.0;

/// What a node's bars leave free on each side, and what they take together.
const GROUP_MARGIN: f64 = 0.08;
const GROUP_WIDTH: f64 = 0.84;

/// How much of its place a bar fills.
const BAR_FILL: f64 = 0.92;

/// With more bars, their counts are turned on end.
const MAX_WIDE_BARS: usize = 16;

/// One for each set of thresholds. Later sets are not drawn.
const SHEWHART_OPACITIES: [f64; 4] = [1.0, 0.8, 0.6, 0.4];

pub(crate) fn packet_bars_svg(study: &Study) -> Result<String, ReportError> {
    let plot = BarPlot::new(study);
    let canvas = Canvas {
        height: HEIGHT,
        is_simulated: study.simulated,
    };
    canvas.svg(|area| plot.draw(area))
}

struct BarPlot<'a> {
    node_names: Vec<&'a str>,
    /// Each has a bar for every node.
    results: Vec<&'a SchemeResult>,
    /// One for each of `results`.
    legend: Vec<LegendEntry>,
}

impl<'a> BarPlot<'a> {
    fn new(study: &'a Study) -> Self {
        let mut results = Vec::new();
        let mut legend = Vec::new();
        let mut shewhart_opacities = SHEWHART_OPACITIES.into_iter();
        for result in study.best_of_each_experiment() {
            let opacity = match result.scheme {
                Scheme::Shewhart if result.equal_packets_to.is_some() => None,
                Scheme::Shewhart => shewhart_opacities.next(),
                _ => Some(1.0),
            };
            let Some(opacity) = opacity else { continue };

            // A model at the sink has no say in what the nodes send.
            let name = if result.scheme.is_on_node() || result.scheme == Scheme::Fused {
                result.title()
            } else {
                result.experiment.clone()
            };
            let colour = scheme_colour(result.scheme).mix(opacity);
            legend.push(LegendEntry { colour, name });
            results.push(result);
        }

        let nodes = study.results[0].nodes.iter().take(MAX_NODES);
        Self {
            node_names: nodes.map(|node| node.name.as_str()).collect(),
            results,
            legend,
        }
    }

    fn draw(&self, area: &Area) -> DrawResult {
        let node_axis = 0.0..self.node_names.len() as f64;
        let packet_axis = BASE..self.most_packets() as f64 * HEADROOM;

        let area = draw_legend(area, &self.legend)?;
        let mut chart = ChartBuilder::on(&area)
            .margin_top(8)
            .margin_right(20)
            .x_label_area_size(44)
            .y_label_area_size(96)
            .build_cartesian_2d(node_axis, packet_axis.log_scale())?;
        draw_axes(&mut chart)?;
        for (position, name) in self.node_names.iter().enumerate() {
            self.draw_node(&mut chart, name, position as f64)?;
        }
        Ok(())
    }

    fn most_packets(&self) -> usize {
        let nodes = self.results.iter().flat_map(|result| &result.nodes);
        nodes
            .map(|node| node.cost.traffic.packets)
            .max()
            .unwrap_or(1)
    }

    fn draw_node(&self, chart: &mut Chart, name: &str, node_left: f64) -> DrawResult {
        let style = anchored_font(20, HPos::Center, VPos::Top);
        let caption = Text::new(for_figure(name), (0, 10), style);
        chart.draw_series([EmptyElement::at((node_left + 0.5, BASE)) + caption])?;

        let spacing = GROUP_WIDTH / self.results.len() as f64;
        let width = spacing * BAR_FILL;
        for (index, result) in self.results.iter().enumerate() {
            let Some(node) = result.nodes.iter().find(|node| node.name == name) else {
                continue;
            };
            let packets = node.cost.traffic.packets;
            let left = node_left + GROUP_MARGIN + spacing * index as f64;
            let top = (packets as f64).max(BASE);

            let fill = self.legend[index].colour.filled();
            chart.draw_series([Rectangle::new([(left, BASE), (left + width, top)], fill)])?;
            let count = Text::new(text::count(packets), (0, -4), self.count_style());
            chart.draw_series([EmptyElement::at((left + width / 2.0, top)) + count])?;
        }
        Ok(())
    }

    fn count_style(&self) -> TextStyle<'static> {
        if self.results.len() * self.node_names.len() > MAX_WIDE_BARS {
            anchored_font(15, HPos::Left, VPos::Center).transform(FontTransform::Rotate270)
        } else {
            anchored_font(17, HPos::Center, VPos::Bottom)
        }
    }
}

fn draw_axes(chart: &mut Chart) -> DrawResult {
    chart
        .configure_mesh()
        .disable_x_mesh()
        .x_labels(0)
        .y_labels(8)
        .max_light_lines(0)
        .bold_line_style(GRID_LINE)
        .axis_style(GREY)
        .label_style(font(18))
        .y_label_formatter(&count_label)
        .y_desc("packets on the paper's folds")
        .axis_desc_style(font(20))
        .draw()?;
    Ok(())
}
