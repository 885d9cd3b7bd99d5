//! One row that shows what held along a time axis.

use std::ops::Range;
use std::sync::Arc;

use ratatui::text::{Line, Span};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Origin, Timeline};

use super::faint;
use super::time_axis::TimeAxis;
use crate::ui::theme;

/// The mark that holds for the longest part of `span`.
fn prevailing<T: Clone + PartialEq>(timeline: &Timeline<T>, span: Range<LabTime>) -> &T {
    let mut totals: Vec<(&T, Length)> = Vec::new();
    for piece in timeline.pieces(span.clone()) {
        let (mark, length) = (timeline.at(piece.start), piece.end - piece.start);
        match totals.iter_mut().find(|total| total.0 == mark) {
            Some(total) => total.1 += length,
            None => totals.push((mark, length)),
        }
    }
    totals
        .into_iter()
        .max_by_key(|total| total.1)
        .map_or(timeline.at(span.start), |total| total.0)
}

/// Nothing is drawn after `now`, and the cell of `now` shows what holds then.
pub fn of<T: Clone + PartialEq>(
    timeline: &Timeline<T>,
    axis: TimeAxis,
    now: LabTime,
    draw: impl Fn(&T) -> Span<'static>,
) -> Line<'static> {
    let past = axis.spans().take_while(|span| span.start <= now);
    past.map(|span| {
        draw(if span.contains(&now) {
            timeline.at(now)
        } else {
            prevailing(timeline, span)
        })
    })
    .collect()
}

pub fn mark(mark: &Mark, classes: &[String]) -> Span<'static> {
    match mark {
        Mark::Unknown => faint("·"),
        Mark::Excluded => Span::styled("×", theme::FAINT.red()),
        Mark::Class(class, Origin::Cluster)
            if classes.first().is_some_and(|first| **first != **class) =>
        {
            theme::class(class, classes).content("▒")
        }
        Mark::Class(class, _) => theme::class(class, classes),
    }
}

pub fn classes(
    timeline: &Timeline<Mark>,
    classes: &[String],
    axis: TimeAxis,
    now: LabTime,
) -> Line<'static> {
    let mut line = of(timeline, axis, now, |it| mark(it, classes));
    // Zoomed far out, the first class would prevail in every cell and hide all that happened.
    for (cell, span) in line.spans.iter_mut().zip(axis.spans()) {
        if span.end <= now && timeline.changes(span.clone()).nth(1).is_some() {
            let is_busy =
                |class: &&Arc<str>| classes.first().is_some_and(|first| *first != ***class);
            let busy = timeline
                .pieces(span)
                .filter_map(|it| Some((timeline.at(it.start).class().filter(is_busy)?, it)));
            let (class, length) = busy.fold((None, Length::ZERO), |(_, length), (class, it)| {
                (Some(class), length + (it.end - it.start))
            });
            if let Some(class) = class {
                *cell =
                    theme::class(class, classes).content(theme::level(length.share_of(axis.cell)));
            }
        }
    }
    line
}

/// Each stay in a cluster begins with the cluster's number.
pub fn clusters(timeline: &Timeline<Option<u8>>, axis: TimeAxis, now: LabTime) -> Line<'static> {
    let mut line = of(timeline, axis, now, |cluster| {
        cluster.map_or(faint("·"), theme::cluster)
    });
    for stay in line
        .spans
        .chunk_by_mut(|a, b| a == b)
        .filter(|stay| stay[0].style != theme::FAINT)
    {
        stay[0].style = stay[0].style.reversed();
        stay[1..]
            .iter_mut()
            .for_each(|cell| cell.content = "█".into());
    }
    line
}

/// `mark` in each cell that one of `spans` touches, however short. They are in order.
pub fn touched(spans: &[Range<LabTime>], axis: TimeAxis, mark: &Span<'static>) -> Line<'static> {
    let cell = |cell: Range<LabTime>| {
        let next = spans.get(spans.partition_point(|span| span.end <= cell.start));
        if next.is_some_and(|span| span.start < cell.end) {
            mark.clone()
        } else {
            Span::raw(" ")
        }
    };
    axis.spans().map(cell).collect()
}
