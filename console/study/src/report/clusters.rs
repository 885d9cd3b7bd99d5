//! A picture of a clustering: two channels against each other, and the clusters along the time line.

use std::collections::HashSet;
use std::error::Error;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;
use tacit_learn::cluster::Clustering;
use tacit_protocol::MAX_CLUSTERS;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Column, Dataset};

const SIZE: (u32, u32) = (960, 760);
const SCATTER_HEIGHT: u32 = 540;
const FONT: (&str, u32) = ("sans-serif", 16);

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and then darker ones.
const COLOURS: [u32; MAX_CLUSTERS] = [
    0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0x56B4E9, 0xD55E00, 0xC9BD2A, 0x777777, 0x332288,
    0x882255, 0x117733, 0x999933, 0xAA4499, 0x44AA99, 0x663300, 0x222222,
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn Error>>;

/// `dataset` is the one that was clustered, and `x` and `y` are two of its columns. If they are the same,
/// that channel is drawn against time.
pub fn clusters_svg(clustering: &Clustering, dataset: &Dataset, x: usize, y: usize) -> String {
    let mut svg = String::new();
    let draw = |area: Area| -> Drawn {
        area.fill(&WHITE)?;
        let (upper, lower) = area.split_vertically(SCATTER_HEIGHT);
        draw_scatter(clustering, &upper, dataset, x, y)?;
        draw_timeline(clustering, &lower, dataset)?;
        Ok(area.present()?)
    };
    draw(SVGBackend::with_string(&mut svg, SIZE).into_drawing_area())
        .expect("a string takes any drawing");
    svg
}

fn draw_scatter(
    clustering: &Clustering,
    area: &Area,
    dataset: &Dataset,
    x: usize,
    y: usize,
) -> Drawn {
    let times: Vec<_> = dataset.times.iter().map(|time| time.0 as f64).collect();
    let (across, up) = (
        if x == y {
            &times
        } else {
            &dataset.columns[x].values
        },
        &dataset.columns[y].values,
    );
    let title = format!(
        "{} clusters of {} samples, by {}",
        clustering.centres.len(),
        up.len(),
        clustering.config.method
    );
    let mut chart = ChartBuilder::on(area)
        .caption(title, (FONT.0, 22))
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(80)
        .build_cartesian_2d(padded(across), padded(up))?;
    let show_time = |time: &f64| clock(dataset, LabTime(*time as i64));
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0)
        .label_style(FONT)
        .y_desc(heading(&dataset.columns[y]));
    if x == y {
        mesh.x_labels(5).x_label_formatter(&show_time)
    } else {
        mesh.x_desc(heading(&dataset.columns[x]))
    }
    .draw()?;

    // One dot for each cluster in each square of three pixels bounds the file, however long the dataset.
    let (mut taken, plot) = (HashSet::new(), chart.plotting_area());
    for ((&across, &up), &cluster) in across.iter().zip(up).zip(&clustering.membership) {
        let Some(cluster) = cluster else { continue };
        let (column, row) = plot.map_coordinate(&(across, up));
        if taken.insert((column / 3, row / 3, cluster)) {
            plot.draw(&Circle::new(
                (across, up),
                2,
                colour(cluster).mix(0.6).filled(),
            ))?;
        }
    }
    for centre in &clustering.centres {
        let at = (
            if x == y { times[0] } else { centre.values[x] },
            centre.values[y],
        );
        let marker = EmptyElement::at(at)
            + Circle::new((0, 0), 12, WHITE.filled())
            + Circle::new((0, 0), 12, colour(centre.cluster).stroke_width(3))
            + Text::new(
                centre.cluster.to_string(),
                (if centre.cluster < 10 { -4 } else { -8 }, -6),
                FONT,
            );
        plot.draw(&marker)?;
    }
    Ok(())
}

fn draw_timeline(clustering: &Clustering, area: &Area, dataset: &Dataset) -> Drawn {
    let (start, end) = (
        dataset.times[0],
        dataset.times[dataset.times.len() - 1] + dataset.period.max(Length::MILLISECOND),
    );
    let mut chart = ChartBuilder::on(area)
        .margin(16)
        .x_label_area_size(32)
        .y_label_area_size(80)
        .build_cartesian_2d(start.0..end.0, -0.5..clustering.config.k as f64 - 0.5)?;
    let show_cluster = |lane: &f64| {
        if lane.fract() == 0.0 {
            format!("{}", lane.abs())
        } else {
            String::new()
        }
    };
    chart
        .configure_mesh()
        .disable_mesh()
        .label_style(FONT)
        .x_labels(6)
        .x_label_formatter(&|time| clock(dataset, LabTime(*time)))
        .y_labels(clustering.config.k.min(8) + 1)
        .y_label_formatter(&show_cluster)
        .y_desc("cluster")
        .draw()?;
    let (mut taken, plot) = (HashSet::new(), chart.plotting_area());
    for stay in &clustering.timeline {
        let lane = f64::from(stay.cluster);
        let corners = [(stay.start.0, lane - 0.4), (stay.end.0, lane + 0.4)];
        if taken.insert(corners.map(|corner| plot.map_coordinate(&corner))) {
            plot.draw(&Rectangle::new(corners, colour(stay.cluster).filled()))?;
        }
    }
    Ok(())
}

fn colour(cluster: u8) -> RGBColor {
    let [_, red, green, blue] = COLOURS[usize::from(cluster)].to_be_bytes();
    RGBColor(red, green, blue)
}

fn padded(values: &[f64]) -> Range<f64> {
    let low = values.iter().copied().fold(f64::INFINITY, f64::min);
    let high = values.iter().copied().fold(low, f64::max);
    let margin = if high > low { (high - low) / 25.0 } else { 1.0 }.max(high.abs() * 1e-9);
    low - margin..high + margin
}

/// plotters escapes markup, but XML has no way to hold a control character.
fn heading(column: &Column) -> String {
    let Column { name, unit, .. } = column;
    if unit.is_empty() {
        name.clone()
    } else {
        format!("{name} ({unit})")
    }
    .replace(char::is_control, " ")
}

fn clock(dataset: &Dataset, time: LabTime) -> String {
    time.format(&dataset.time_zone, "%-d %b %H:%M")
}
