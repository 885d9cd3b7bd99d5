//! The plot of each result's F1 against its packets.

use std::cmp::Reverse;
use std::collections::HashSet;

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span};
use tacit_learn::Scheme;

use crate::ui::results::{ScoredModel, StudyResults, StudyRow};
use crate::ui::widgets::bounds::{Bounds, Tick};
use crate::ui::widgets::dots::{Dot, Dots};
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::plot::{Axis, Plot, Point};
use crate::ui::widgets::plot_labels::Labels;
use crate::ui::widgets::text::faint;
use crate::ui::{format, theme};

/// Results this far below the best F1 stand on the plot's floor, so that the good ones have room.
const F1_RANGE: f64 = 0.15;

/// To either side of the results, in powers of ten.
const PACKETS_MARGIN: f64 = 0.15;

const FULL_HEADING_WIDTH: u16 = 100;
/// From this height, two rows above the best result are kept for names, and not one.
const TALL_PLOT: u16 = 14;
const ROWS_PER_TICK: u16 = 3;
const FRONTIER_COLOUR: Color = theme::BLUE;

pub fn draw(frame: &mut Frame, area: Rect, results: &StudyResults) {
    let inside = Panel::titled(heading(results, area))
        .remark(legend(results))
        .draw(frame, area);
    let points: Vec<_> = results.models().map(point).collect();
    let Some(powers) = Bounds::of(points.iter().map(|point| point.x)) else {
        return;
    };
    let Some(scores) = Bounds::of(points.iter().map(|point| point.y)) else {
        return;
    };

    let across = packets_axis(powers);
    let mut up = f1_axis(scores, inside.height / ROWS_PER_TICK);
    up.add_rows_above(if inside.height >= TALL_PLOT { 2 } else { 1 }, inside);
    let plot = Plot::draw_axes(frame, inside, &across, &up);
    frontier(&plot, results, across.bounds).draw(frame, plot.area);

    let mut rows = Vec::from_iter(&results.rows);
    rows.sort_by_key(|row| Reverse(prominence(row)));
    for StudyRow { model, .. } in rows.iter().rev() {
        plot.draw_mark(frame, point(model), model_mark(model));
    }

    let selected = &results.selected_row().model;
    plot.draw_mark(frame, point(selected), Span::styled("◉", theme::KEY));
    let unnamed = draw_names(frame, &plot, selected, rows);
    draw_key(frame, area, unnamed);
}

/// The results that stand out get their whole titles. The others get their model's name, if there
/// is room right beside them. Of marks that share a cell, only the first in `rows` is named, since
/// that is the one that shows.
///
/// Gives the selected and the recommended result with their marks, if they had no room.
fn draw_names(
    frame: &mut Frame,
    plot: &Plot,
    selected: &ScoredModel,
    mut rows: Vec<&StudyRow>,
) -> Vec<Span<'static>> {
    let mut labels = Labels::new(plot.area);
    let selected_cell = plot.cell(point(selected));
    let name = Span::styled(selected.title.clone(), theme::CHOSEN);
    let mut unnamed = Vec::new();
    if !labels.draw_near(frame, selected_cell, &name) {
        unnamed.push(Span::styled(format!(" ◉ {} ", selected.title), theme::KEY));
    }

    let mut named_cells = HashSet::from([selected_cell]);
    rows.retain(|row| named_cells.insert(plot.cell(point(&row.model))));
    for StudyRow {
        model, stands_out, ..
    } in rows
    {
        let cell = plot.cell(point(model));
        let style = scheme_mark(model.scheme).style;
        if *stands_out {
            let is_named = labels.draw_near(frame, cell, &Span::styled(&model.title, style));
            if !is_named && model.is_recommended {
                unnamed.push(Span::styled(format!(" ★ {} ", model.title), style));
            }
        } else if let Some((_experiment, kind)) = model.title.rsplit_once(' ') {
            labels.draw_beside(frame, cell, &faint(kind));
        }
    }
    unnamed
}

/// On the panel's lower border.
fn draw_key(frame: &mut Frame, panel: Rect, entries: Vec<Span>) {
    let key = Line::from(entries).not_dim();
    let border = panel.rows().next_back().unwrap_or_default();
    let mut place = border.inner(Margin::new(2, 0));
    place.width = place.width.min(key.width() as u16);
    frame.render_widget(key, place);
}

/// On a narrow screen the legend leaves no room to name the test, and the list below does.
fn heading(results: &StudyResults, area: Rect) -> String {
    match &results.selected_row().model.score {
        Some(score) if area.width >= FULL_HEADING_WIDTH => {
            format!("F1 {} against packets", score.deciding_test())
        }
        _ => "F1 against packets".to_owned(),
    }
}

fn legend(results: &StudyResults) -> Line<'static> {
    let is_shown = |scheme: &Scheme| results.models().any(|model| model.scheme == *scheme);
    let mut legend = Line::default();
    for scheme in Scheme::WITH_LABELS.into_iter().filter(is_shown) {
        if !legend.spans.is_empty() {
            legend.push_span(" ");
        }
        legend.push_span(scheme_mark(scheme));
        legend.push_span(faint(format!(" {scheme}")));
    }
    legend
}

/// Packets go on a scale of powers of ten.
fn point(model: &ScoredModel) -> Point {
    Point {
        x: (model.packets().max(1) as f64).log10(),
        y: model.deciding_f1(),
    }
}

fn packets_axis(powers: Bounds) -> Axis {
    let bounds = Bounds {
        low: powers.low - PACKETS_MARGIN,
        high: powers.high + PACKETS_MARGIN,
    };
    let whole_powers = bounds.low.ceil() as u32..=bounds.high as u32;
    let ticks = whole_powers.map(|power| Tick {
        value: power.into(),
        label: format::count(10u64.pow(power)),
    });
    Axis {
        bounds,
        ticks: ticks.collect(),
    }
}

/// From a whole tenth up to a whole fiftieth.
fn f1_axis(scores: Bounds, tick_count: u16) -> Axis {
    let floor = scores.low.max(scores.high - F1_RANGE);
    let bounds = Bounds {
        low: (floor * 10.0).floor() / 10.0,
        high: (scores.high * 50.0).ceil() / 50.0,
    };
    let mut ticks = bounds.ticks(tick_count);
    if scores.low < floor
        && let Some(lowest) = ticks.first_mut()
        && lowest.value < bounds.low + 1e-6
    {
        lowest.label.insert(0, '≤');
    }
    Axis { bounds, ticks }
}

/// The best F1 to be had for each number of packets, as stairs that run to the right edge.
fn frontier(plot: &Plot, results: &StudyResults, across: Bounds) -> Dots {
    let best = results.best_trade_offs();
    let mut corners: Vec<_> = best.map(|model| plot.dot(point(model))).collect();
    if let Some(&last) = corners.last() {
        let right_edge = Point {
            x: across.high,
            y: 0.0,
        };
        let x = plot.dot(right_edge).x;
        corners.push(Dot { x, ..last });
    }

    let mut dots = Dots::default();
    for &[from, to] in corners.array_windows() {
        for x in from.x..to.x {
            dots.add(Dot { x, ..from }, FRONTIER_COLOUR);
        }
        for y in to.y..from.y {
            dots.add(Dot { y, ..to }, FRONTIER_COLOUR);
        }
    }
    dots
}

/// Where marks share a cell, the most prominent shows. Shewhart's many give way to all others.
fn prominence(row: &StudyRow) -> impl Ord + use<> {
    let model = &row.model;
    let is_rare = model.scheme != Scheme::Shewhart;
    (
        model.is_recommended,
        model.is_best_trade_off,
        row.stands_out,
        is_rare,
    )
}

fn model_mark(model: &ScoredModel) -> Span<'static> {
    let mark = scheme_mark(model.scheme);
    if model.is_recommended {
        mark.content("★")
    } else if model.is_best_trade_off {
        mark.content("◆")
    } else {
        mark
    }
}

fn scheme_mark(scheme: Scheme) -> Span<'static> {
    match scheme {
        Scheme::Full | Scheme::Clusters | Scheme::Idle | Scheme::DeadBand => {
            Span::styled("■", theme::PURPLE)
        }
        Scheme::Shewhart => Span::styled("△", theme::AMBER),
        Scheme::OnChange => Span::styled("○", theme::BLUE),
        Scheme::Debounced => Span::styled("▽", theme::TEAL),
        Scheme::Settled => Span::styled("●", theme::GREEN),
        Scheme::Fused => Span::styled("□", theme::PINK),
    }
}
