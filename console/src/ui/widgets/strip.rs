//! One row that shows what held along a time axis.

use std::ops::Range;

use ratatui::text::{Line, Span};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{LabelNumber, Mark, Origin, Timeline};

use super::bounds::Bounds;
use super::time_axis::TimeAxis;
use crate::ui::theme;

/// What each cell shows. There are none after `now`, and the cell of `now` shows what holds then.
pub fn cell_values<T: Clone + PartialEq>(
    timeline: &Timeline<T>,
    axis: TimeAxis,
    now: LabTime,
) -> impl Iterator<Item = &T> {
    let past = axis.cell_spans().take_while(move |cell| cell.start <= now);
    past.map(move |cell| {
        if cell.contains(&now) {
            timeline.at(now)
        } else {
            prevailing(timeline, cell)
        }
    })
}

/// The value that holds for the longest part of `span`.
fn prevailing<T: Clone + PartialEq>(timeline: &Timeline<T>, span: Range<LabTime>) -> &T {
    let mut totals: Vec<(&T, Length)> = Vec::new();
    for piece in timeline.pieces(span.clone()) {
        let value = timeline.at(piece.start);
        let length = piece.end - piece.start;
        match totals.iter_mut().find(|(known, _)| *known == value) {
            Some((_, total)) => *total += length,
            None => totals.push((value, length)),
        }
    }
    match totals.into_iter().max_by_key(|&(_, total)| total) {
        Some((value, _)) => value,
        None => timeline.at(span.start),
    }
}

pub fn of_classes(
    timeline: &Timeline<Mark>,
    classes: &[String],
    axis: TimeAxis,
    now: LabTime,
) -> Line<'static> {
    let mut line = Line::default();
    for (mark, cell) in cell_values(timeline, axis, now).zip(axis.cell_spans()) {
        // Zoomed far out, the first class would prevail in every cell and hide all that happened.
        let has_several_changes =
            cell.end <= now && timeline.changes(cell.clone()).nth(1).is_some();
        if has_several_changes && let Some(bar) = occupancy_bar(timeline, classes, cell) {
            line.push_span(bar);
        } else {
            line.push_span(symbol(mark, classes));
        }
    }
    line
}

pub fn symbol(mark: &Mark, classes: &[String]) -> Span<'static> {
    match mark {
        Mark::Unknown => theme::unknown_mark(),
        Mark::Excluded => Span::styled("×", theme::RED),
        Mark::Class(class, Origin::Cluster) if is_occupied(class, classes) => {
            theme::class_mark(class, classes).content("▒")
        }
        Mark::Class(class, _) => theme::class_mark(class, classes),
    }
}

/// A zone's first class means that nobody is there.
fn is_occupied(class: &str, classes: &[String]) -> bool {
    classes.first().is_some_and(|empty| empty != class)
}

/// As high as the share of `cell` that was occupied, and coloured as the last such class.
fn occupancy_bar(
    timeline: &Timeline<Mark>,
    classes: &[String],
    cell: Range<LabTime>,
) -> Option<Span<'static>> {
    let mut last_class = None;
    let mut occupied = Length::ZERO;
    for piece in timeline.pieces(cell.clone()) {
        if let Some(class) = timeline.at(piece.start).class()
            && is_occupied(class, classes)
        {
            last_class = Some(class);
            occupied += piece.end - piece.start;
        }
    }
    let level = theme::level(occupied.share_of(cell.end - cell.start));
    Some(theme::class_mark(last_class?, classes).content(level))
}

/// Where there is no room for a plot: bars as high as the numbers, on one scale for all strips.
pub fn of_numbers<const N: usize>(
    timelines: [&Timeline<Mark>; N],
    axis: TimeAxis,
    now: LabTime,
) -> [Line<'static>; N] {
    let number = |mark: &Mark| LabelNumber::value_of(mark.class()?);
    let strips = timelines.map(|timeline| Vec::from_iter(cell_values(timeline, axis, now)));
    let bounds = Bounds::of(strips.iter().flatten().copied().filter_map(number));
    let cell = |mark| match number(mark).zip(bounds) {
        Some((number, bounds)) if number > bounds.low => {
            let share = (number - bounds.low) / (bounds.high - bounds.low);
            Span::styled(theme::level(share), theme::ACCENT)
        }
        Some(_) => Span::styled(theme::LOWEST_LEVEL, theme::ACCENT),
        None => symbol(mark, &[]),
    };
    strips.map(|marks| marks.into_iter().map(cell).collect())
}

/// Each stay in a cluster begins with the cluster's number.
pub fn of_clusters(stays: &Timeline<Option<u8>>, axis: TimeAxis, now: LabTime) -> Line<'static> {
    let mut line = Line::default();
    let mut previous = None;
    for &cluster in cell_values(stays, axis, now) {
        line.push_span(match cluster.map(theme::cluster_mark) {
            None => theme::unknown_mark(),
            Some(mark) if cluster == previous => mark.content("█"),
            Some(mark) => mark.patch_style(theme::PLAIN.reversed()),
        });
        previous = cluster;
    }
    line
}

/// `mark` in each cell that one of `spans` touches, however short. They are in order.
pub fn of_spans(spans: &[Range<LabTime>], axis: TimeAxis, mark: Span<'static>) -> Line<'static> {
    let mut line = Line::default();
    for cell in axis.cell_spans() {
        let next = spans.get(spans.partition_point(|span| span.end <= cell.start));
        if next.is_some_and(|span| span.start < cell.end) {
            line.push_span(mark.clone());
        } else {
            line.push_span(" ");
        }
    }
    line
}
