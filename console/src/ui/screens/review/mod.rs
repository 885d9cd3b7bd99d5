//! Review: the whole log of a node, to look through and to relabel.

mod days;
mod draw;
mod moving;
mod proposals;
mod relabelling;

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::sync::Arc;

use color_eyre::eyre::Result;
pub use draw::draw;
use proposals::Proposals;
use tacit_lab::{NodeEntry, NodeNumber};
use tacit_recording::NodeLog;
use tacit_recording::time::{LabTime, Length};
use tacit_sink::NodeView;

use crate::review::{self, BIN, Overview, Scan};
use crate::ui::app::App;
use crate::ui::jobs::{Pace, Task};
use crate::ui::widgets::text;
use crate::ui::widgets::time_axis::TimeAxis;

/// How often the log's end is read again.
const RESCAN: Length = Length::seconds(5);

#[derive(Default)]
pub struct Review {
    /// Without one, the view follows the log's end.
    place: Option<Place>,
    /// The length of a cell, once the user has zoomed.
    cell: Option<Length>,
    /// The cells that time had at the last drawing.
    cells: Cell<u16>,
    selection: Option<Selection>,
    proposals: Option<Proposals>,
    /// Whether the days are shown is the other way round from what the screen's size suggests.
    are_days_toggled: bool,
    log: Log,
}

#[derive(Clone, Copy)]
struct Place {
    cursor: LabTime,
    /// A time in the view's last cell.
    last: LabTime,
}

#[derive(Clone)]
enum Selection {
    /// From this cell to the cursor's.
    From(Range<LabTime>),
    Exactly(Range<LabTime>),
}

/// What has been read of the selected node.
#[derive(Default)]
struct Log {
    number: Option<NodeNumber>,
    overview: Option<Overview>,
    failure: Option<String>,
    /// It is away while `task` runs.
    scan: Option<Scan>,
    task: Option<Task>,
    scan_pace: Pace,
    /// The node as it was at the last scan, and the time then in [`RESCAN`]s.
    scanned: Option<(NodeEntry, LabTime)>,
    /// Every sample of a span around the view.
    detail: Option<(Range<LabTime>, NodeLog)>,
    is_detail_stale: bool,
    detail_pace: Pace,
    disagreements: OnceCell<Vec<Range<LabTime>>>,
}

impl Review {
    pub fn toggle_days(&mut self) {
        self.are_days_toggled = !self.are_days_toggled;
    }

    pub fn has_selection(&self) -> bool {
        self.selection.is_some()
    }

    /// Gives whether there was one.
    pub fn drop_selection(&mut self) -> bool {
        self.selection.take().is_some()
    }

    pub fn forget_disagreements(&mut self) {
        self.log.disagreements.take();
    }
}

impl App {
    /// The overview, if it is the selected node's.
    fn overview(&self) -> Option<&Overview> {
        self.review
            .log
            .overview
            .as_ref()
            .filter(|_| self.review.log.number == self.node().map(|it| it.entry.number))
    }

    fn disagreements(&self) -> &[Range<LabTime>] {
        let (Some(node), Some(overview)) = (self.node(), self.overview()) else {
            return &[];
        };
        self.review.log.disagreements.get_or_init(|| {
            let (labels, classes) = (self.readings.truth(&node.entry), self.classes_of(node));
            review::disagreements(
                &overview.answers,
                labels,
                classes,
                LabTime::ALWAYS.start..self.log_end(),
                2 * overview.period,
            )
        })
    }

    /// The samples to draw, and the longest step between them that is no gap.
    fn samples_in(&self, axis: TimeAxis) -> Option<(&NodeLog, Length)> {
        let (overview, span) = (self.overview(), axis.span());
        let step = |samples: &NodeLog| {
            overview
                .map_or(Length::ZERO, |it| it.period)
                .max(first_step(samples))
                .longest_step()
        };
        match &self.review.log.detail {
            Some((read, samples)) if read.start <= span.start && span.end <= read.end => {
                Some((samples, step(samples)))
            }
            _ => overview.map(|it| (&it.outline, it.period.longest_step().max(BIN))),
        }
    }

    pub fn fetch_review(&mut self) {
        let Some(node) = self.node().cloned() else {
            return;
        };
        if self.review.log.number != Some(node.entry.number) {
            self.review.log = Log {
                number: Some(node.entry.number),
                ..Log::default()
            };
        }
        self.fetch_detail(&node);
        self.fetch_overview(node);
    }

    fn fetch_overview(&mut self, node: NodeView) {
        let (log, state) = (
            &mut self.review.log,
            Some((node.entry.clone(), self.snapshot.now.rounded_down(RESCAN))),
        );
        if log.scanned == state || !log.scan_pace.begin(false) {
            return;
        }
        let (lab, now, mut scan) = (
            Arc::clone(&self.lab),
            self.snapshot.now,
            log.scan.take().unwrap_or_default(),
        );
        let take = |app: &mut Self, scanned: Result<(Option<Overview>, Scan)>| {
            let log = &mut app.review.log;
            log.scan_pace.end();
            log.failure = scanned.as_ref().err().map(text::failure);
            (log.overview, log.scan) = scanned
                .map(|(overview, scan)| (overview, Some(scan)))
                .unwrap_or_default();
            (log.task, log.is_detail_stale) = (None, true);
            log.disagreements.take();
        };
        log.scanned = state;
        log.task = Some(self.jobs.start(
            move |gauge| {
                Ok((
                    scan.update(&lab, &node.entry, now, || gauge.goes_on())?,
                    scan,
                ))
            },
            take,
        ));
    }

    fn fetch_detail(&mut self, node: &NodeView) {
        let (axis, end) = (self.review_axis(), self.log_end());
        let (view, log) = (axis.span(), &mut self.review.log);
        if axis.cell > BIN {
            log.detail = None;
            return;
        }
        let read = log
            .detail
            .as_ref()
            .map(|(read, _)| read)
            .filter(|it| it.start <= view.start && view.end <= it.end);
        let is_stale = log.is_detail_stale && read.is_some_and(|read| read.end > end);
        if !(read.is_none() || is_stale) || !log.detail_pace.begin(true) {
            return;
        }
        log.is_detail_stale = false;
        // A screen to either side, so that scrolling finds its samples there.
        let length = view.end - view.start;
        let (lab, entry, span) = (
            Arc::clone(&self.lab),
            node.entry.clone(),
            view.start - length..view.end + length,
        );
        self.jobs.spawn(
            move || (lab.samples(&entry, span.clone()), span, entry.number),
            |app, (samples, span, number)| {
                if app.review.log.number == Some(number) {
                    app.review.log.detail_pace.end();
                    app.review.log.detail =
                        Some((span, app.or_complain(samples).unwrap_or_default()));
                }
            },
        );
    }
}

/// A node's period may have been another at the time of these samples.
fn first_step(samples: &NodeLog) -> Length {
    samples
        .times
        .array_windows()
        .take(8)
        .map(|[a, b]| b - a)
        .min()
        .unwrap_or(Length::ZERO)
}
