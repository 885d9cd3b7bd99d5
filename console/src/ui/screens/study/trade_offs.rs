//! The plot of each result's F1 against its packets.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::text::{Line, Span};
use tacit_learn::Scheme;

use crate::ui::results::{ScoredModel, StudyResults};
use crate::ui::widgets::bounds::{Bounds, Tick};
use crate::ui::widgets::dots::{Dot, Dots};
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::plot::{Axis, Plot, Point};
use crate::ui::widgets::text::faint;
use crate::ui::{format, theme};

/// Results this far below the best F1 stand on the plot's floor, so that the good ones have room.
const F1_RANGE: f64 = 0.15;

/// To either side of the results, in powers of ten.
const PACKETS_MARGIN: f64 = 0.15;

const FULL_HEADING_WIDTH: u16 = 100;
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
    let up = f1_axis(scores, inside.height / ROWS_PER_TICK);
    let plot = Plot::draw_axes(frame, inside, &across, &up);
    frontier(&plot, results, across.bounds).draw(frame, plot.area);

    let mut models: Vec<_> = results.models().collect();
    models.sort_by_key(|model| prominence(model));
    for model in models {
        plot.draw_mark(frame, point(model), model_mark(model));
    }

    let selected = &results.selected_row().model;
    let label = Span::styled(format!(" {} ", selected.title), theme::CHOSEN);
    plot.draw_label(frame, point(selected), label);
    plot.draw_mark(frame, point(selected), Span::styled("◉", theme::KEY));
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
        let right_edge = plot
            .dot(Point {
                x: across.high,
                y: 0.0,
            })
            .x;
        corners.push(Dot {
            x: right_edge,
            ..last
        });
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
fn prominence(model: &ScoredModel) -> impl Ord + use<> {
    let is_rare = model.scheme != Scheme::Shewhart;
    (model.is_recommended, model.is_best_trade_off, is_rare)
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
