//! A picture of a clustering: two channels against each other, and the clusters over time.

use std::collections::HashSet;
use std::ops::Range;

use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use tacit_learn::cluster::Clustering;
use tacit_protocol::MAX_CLUSTERS;
use tacit_recording::Dataset;
use tacit_recording::time::{LabTime, Length};

use super::canvas::{Area, DrawResult, FONT_FAMILY, channel_label};

type ScatterArea<'a> = DrawingArea<SVGBackend<'a>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

const SIZE: (u32, u32) = (960, 760);
const SCATTER_HEIGHT: u32 = 540;
const MARGIN: u32 = 16;
const Y_AXIS_WIDTH: u32 = 80;
const FONT: (&str, u32) = (FONT_FAMILY, 16);
const DIGIT_WIDTH: i32 = 8;
const DOT_RADIUS: u32 = 2;
const CENTRE_RADIUS: u32 = 12;

/// Each cluster gets one dot in a square of this size, which bounds the file however long the
/// dataset is.
const DOT_SPACING: i32 = 3;

/// Half the height of a stay, where lanes lie 1 apart.
const STAY_HALF_HEIGHT: f64 = 0.4;
const MAX_LANE_LABELS: usize = 8;

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and then darker ones.
const COLOURS: [u32; MAX_CLUSTERS] = [
    0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0x56B4E9, 0xD55E00, 0xC9BD2A, 0x777777, 0x332288,
    0x882255, 0x117733, 0x999933, 0xAA4499, 0x44AA99, 0x663300, 0x222222,
];

/// `dataset` is the one that was clustered. If `x_column` and `y_column` are the same, that channel
/// is drawn against time.
pub fn clusters_svg(
    clustering: &Clustering,
    dataset: &Dataset,
    x_column: usize,
    y_column: usize,
) -> String {
    let plot = ClusterPlot {
        clustering,
        dataset,
        x_column: (x_column != y_column).then_some(x_column),
        y_column,
    };
    let mut svg = String::new();
    plot.draw(SVGBackend::with_string(&mut svg, SIZE).into_drawing_area())
        .expect("a string takes any drawing");
    svg
}

struct ClusterPlot<'a> {
    clustering: &'a Clustering,
    dataset: &'a Dataset,
    /// `None` for time.
    x_column: Option<usize>,
    y_column: usize,
}

impl ClusterPlot<'_> {
    fn draw(&self, area: Area) -> DrawResult {
        area.fill(&WHITE)?;
        let (upper, lower) = area.split_vertically(SCATTER_HEIGHT);
        self.draw_scatter(&upper)?;
        self.draw_timeline(&lower)?;
        Ok(area.present()?)
    }

    fn draw_scatter(&self, area: &Area) -> DrawResult {
        let xs: &Vec<f64> = match self.x_column {
            Some(column) => &self.dataset.columns[column].values,
            None => &self
                .dataset
                .times
                .iter()
                .map(|&LabTime(ms)| ms as f64)
                .collect(),
        };
        let ys = &self.dataset.columns[self.y_column].values;
        let title = format!(
            "{} clusters of {} samples, by {}",
            self.clustering.centres.len(),
            ys.len(),
            self.clustering.options.method
        );
        let mut chart = ChartBuilder::on(area)
            .caption(title, (FONT_FAMILY, 22))
            .margin(MARGIN)
            .x_label_area_size(48)
            .y_label_area_size(Y_AXIS_WIDTH)
            .build_cartesian_2d(padded_range(xs), padded_range(ys))?;

        let time_label = |&ms: &f64| self.time_label(LabTime(ms as i64));
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .label_style(FONT)
            .y_desc(self.axis_name(self.y_column));
        match self.x_column {
            Some(column) => mesh.x_desc(self.axis_name(column)),
            None => mesh.x_labels(5).x_label_formatter(&time_label),
        };
        mesh.draw()?;

        self.draw_samples(chart.plotting_area(), xs, ys)?;
        self.draw_centres(chart.plotting_area(), xs[0])
    }

    fn draw_samples(&self, area: &ScatterArea, xs: &[f64], ys: &[f64]) -> DrawResult {
        let mut drawn = HashSet::new();
        for ((&x, &y), &cluster) in xs.iter().zip(ys).zip(&self.clustering.membership) {
            // A row that lacks a reading is in no cluster.
            let Some(cluster) = cluster else { continue };
            let (across, down) = area.map_coordinate(&(x, y));
            if drawn.insert((across / DOT_SPACING, down / DOT_SPACING, cluster)) {
                let style = cluster_colour(cluster).mix(0.6).filled();
                area.draw(&Circle::new((x, y), DOT_RADIUS, style))?;
            }
        }
        Ok(())
    }

    /// A centre has no time, so against time it is drawn at `first_x`.
    fn draw_centres(&self, area: &ScatterArea, first_x: f64) -> DrawResult {
        for centre in &self.clustering.centres {
            let x = self
                .x_column
                .map_or(first_x, |column| centre.values[column]);
            let y = centre.values[self.y_column];
            let number = centre.cluster.to_string();
            let number_width = DIGIT_WIDTH * number.len() as i32;
            let outline = cluster_colour(centre.cluster).stroke_width(3);

            let marker = EmptyElement::at((x, y))
                + Circle::new((0, 0), CENTRE_RADIUS, WHITE.filled())
                + Circle::new((0, 0), CENTRE_RADIUS, outline)
                + Text::new(number, (-number_width / 2, -6), FONT);
            area.draw(&marker)?;
        }
        Ok(())
    }

    /// Each cluster has a lane.
    fn draw_timeline(&self, area: &Area) -> DrawResult {
        let times = &self.dataset.times;
        let LabTime(start) = times[0];
        let LabTime(end) = times[times.len() - 1] + self.dataset.period.max(Length::MILLISECOND);
        let lanes = self.clustering.options.k;
        let mut chart = ChartBuilder::on(area)
            .margin(MARGIN)
            .x_label_area_size(32)
            .y_label_area_size(Y_AXIS_WIDTH)
            .build_cartesian_2d(start..end, -0.5..lanes as f64 - 0.5)?;
        chart
            .configure_mesh()
            .disable_mesh()
            .label_style(FONT)
            .x_labels(6)
            .x_label_formatter(&|&ms| self.time_label(LabTime(ms)))
            .y_labels(lanes.min(MAX_LANE_LABELS) + 1)
            .y_label_formatter(&lane_label)
            .y_desc("cluster")
            .draw()?;

        let area = chart.plotting_area();
        let mut drawn = HashSet::new();
        for stay in &self.clustering.stays {
            let lane = f64::from(stay.cluster);
            let corners = [
                (stay.start.0, lane - STAY_HALF_HEIGHT),
                (stay.end.0, lane + STAY_HALF_HEIGHT),
            ];
            let pixels = corners.map(|corner| area.map_coordinate(&corner));
            if drawn.insert(pixels) {
                area.draw(&Rectangle::new(
                    corners,
                    cluster_colour(stay.cluster).filled(),
                ))?;
            }
        }
        Ok(())
    }

    /// plotters escapes markup, but XML has no way to hold a control character.
    fn axis_name(&self, column: usize) -> String {
        channel_label(&self.dataset.columns[column]).replace(char::is_control, " ")
    }

    fn time_label(&self, time: LabTime) -> String {
        time.format(&self.dataset.time_zone, "%-d %b %H:%M")
    }
}

fn lane_label(lane: &f64) -> String {
    if lane.fract() == 0.0 {
        // Without `abs`, the first lane would be "-0".
        lane.abs().to_string()
    } else {
        String::new()
    }
}

fn cluster_colour(cluster: u8) -> RGBColor {
    let [_, red, green, blue] = COLOURS[usize::from(cluster)].to_be_bytes();
    RGBColor(red, green, blue)
}

/// Missing values have no say. The margin is never so small that rounding would lose it.
fn padded_range(values: &[f64]) -> Range<f64> {
    let low = values.iter().copied().fold(f64::INFINITY, f64::min);
    let high = values.iter().copied().fold(low, f64::max);
    let margin = if high > low { (high - low) / 25.0 } else { 1.0 };
    let margin = margin.max(high.abs() * 1e-9);
    low - margin..high + margin
}
