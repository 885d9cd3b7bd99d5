//! What has been read of a node's log: an overview of all of it, and every sample
//! around the view.

use std::ops::Range;

use color_eyre::eyre::Result;
use tacit_lab::{NodeEntry, NodeNumber};
use tacit_recording::NodeLog;
use tacit_recording::time::{DAY, HOUR, LabTime, Length};
use tacit_sink::NodeState::{Auditing, Imported, Retired, Streaming};
use tacit_sink::NodeView;

use super::scanner::Scanner;
use super::viewport::Extent;
use crate::review::{self, BIN, Overview};
use crate::ui::command::Command;
use crate::ui::format;
use crate::ui::jobs::{Job, RefreshThrottle, SamplesRead, ScannedLog, Urgency};
use crate::ui::shared::Shared;
use crate::ui::widgets::time_axis::TimeAxis;

/// A model cannot follow a label at once, so a difference this short is no disagreement.
const SLACK_PERIODS: i64 = 2;

/// Until a log's outline has been read, its samples are read for cells of up to this length.
const LONGEST_CELL_WITHOUT_OUTLINE: Length = HOUR;

/// The period of some samples is taken from this many of their first steps.
const PERIOD_STEPS: usize = 8;

#[derive(Default)]
pub struct Log {
    pub node: Option<NodeNumber>,
    pub overview: Option<Overview>,
    /// Why the log cannot be read.
    pub failure: Option<String>,
    scanner: Scanner,
    detail: Option<Detail>,
    /// The log may have grown since the detail was read.
    is_detail_stale: bool,
    detail_throttle: RefreshThrottle,
    disagreements: Option<Disagreements>,
}

/// Every sample of a span.
struct Detail {
    span: Range<LabTime>,
    samples: NodeLog,
}

struct Disagreements {
    spans: Vec<Range<LabTime>>,
    labels_version: u64,
}

/// What a chart is drawn from.
pub struct ChartSamples<'a> {
    pub samples: &'a NodeLog,
    /// The longest step between them that is no gap.
    pub longest_step: Length,
}

impl Log {
    pub fn of(node: NodeNumber) -> Self {
        Self {
            node: Some(node),
            ..Self::default()
        }
    }

    /// Whether it was read under other calibrations than `node` has now.
    pub fn is_recalibrated(&self, node: &NodeEntry) -> bool {
        self.scanner.is_recalibrated(node)
    }

    /// Keeps up with the labels of the selected node, whose log this is.
    pub fn follow_selected_node(&mut self, shared: &Shared) {
        let selected = shared.selected_node();
        let labels_version = shared.labels.version();
        self.disagreements
            .take_if(|found| found.labels_version != labels_version);
        if self.disagreements.is_none()
            && let Some(node) = selected
            && let Some(overview) = &self.overview
        {
            let spans = review::disagreements(
                &overview.answers,
                &shared.labels.of_node(node),
                shared.classes_of(node),
                LabTime::MIN..self.end(shared),
                SLACK_PERIODS * overview.period,
            );
            self.disagreements = Some(Disagreements {
                spans,
                labels_version,
            });
        }
    }

    pub fn extent(&self, shared: &Shared) -> Extent {
        let overview = self.overview.as_ref();
        let end = self.end(shared);
        let span = overview.and_then(Overview::span);
        let settings = shared
            .selected_node()
            .and_then(|node| node.entry.settings());
        let period = match (settings, overview) {
            (Some(settings), _) => settings.period,
            (None, Some(overview)) => overview.period,
            (None, None) => shared.lab.config.period,
        };
        Extent {
            start: span.map_or(end - DAY, |span| span.start),
            end,
            period,
        }
    }

    /// The log's last sample, unless the node has stopped sending samples and may yet report.
    fn end(&self, shared: &Shared) -> LabTime {
        let now = shared.snapshot.now;
        let overview = self.overview.as_ref();
        let Some(&last_sample) = overview.and_then(|overview| overview.outline.times.last()) else {
            return now;
        };
        if shared.selected_node().is_some_and(logs_every_sample) {
            last_sample
        } else {
            last_sample.max(now)
        }
    }

    /// In order.
    pub fn disagreements(&self) -> &[Range<LabTime>] {
        self.disagreements
            .as_ref()
            .map_or(&[], |found| &found.spans)
    }

    pub fn is_read(&self) -> bool {
        self.overview.is_some() || self.failure.is_some()
    }

    /// Whether a model has said anything of it.
    pub fn has_answers(&self) -> bool {
        let overview = self.overview.as_ref();
        overview.is_some_and(|overview| overview.answers.last_change().is_some())
    }

    /// Every sample if they have been read for this view, and else the outline.
    pub fn samples_for(&self, axis: TimeAxis) -> Option<ChartSamples<'_>> {
        let overview = self.overview.as_ref();
        if let Some(Detail { samples, .. }) = self.detail_covering(axis) {
            // The node's period may have been another at the time of these samples.
            let latest_period = overview.map_or(Length::ZERO, |overview| overview.period);
            return Some(ChartSamples {
                samples,
                longest_step: latest_period.max(first_period(samples)).longest_step(),
            });
        }
        overview.map(|overview| ChartSamples {
            samples: &overview.outline,
            longest_step: overview.period.longest_step().max(BIN),
        })
    }

    fn detail_covering(&self, axis: TimeAxis) -> Option<&Detail> {
        let view = axis.span();
        let detail = self.detail.as_ref()?;
        (detail.span.start <= view.start && view.end <= detail.span.end).then_some(detail)
    }

    pub fn scan_if_needed(&mut self, node: &NodeEntry, shared: &Shared) -> Option<Command> {
        self.scanner.start_if_needed(node, shared)
    }

    pub fn finish_scan(&mut self, scanned: Result<ScannedLog>) {
        self.is_detail_stale = true;
        self.disagreements = None;
        let overview = self.scanner.finish(scanned);
        self.failure = overview.as_ref().err().map(format::error);
        self.overview = overview.ok().flatten();
    }

    pub fn read_detail_if_needed(
        &mut self,
        node: &NodeEntry,
        axis: TimeAxis,
        log_end: LabTime,
    ) -> Option<Command> {
        let longest_cell = match self.overview {
            Some(_) => BIN,
            None => LONGEST_CELL_WITHOUT_OUTLINE,
        };
        if axis.cell_length > longest_cell {
            // From so far out, the outline looks the same.
            self.detail = None;
            return None;
        }
        let is_needed = match self.detail_covering(axis) {
            Some(detail) => self.is_detail_stale && detail.span.end > log_end,
            None => true,
        };
        if !is_needed || !self.detail_throttle.try_begin(Urgency::Urgent) {
            return None;
        }
        self.is_detail_stale = false;

        // A screen to either side, so that scrolling finds its samples there.
        let view = axis.span();
        let length = view.end - view.start;
        Some(Command::Run(Job::ReadSamples {
            node: Box::new(node.clone()),
            span: view.start - length..view.end + length,
        }))
    }

    pub fn finish_reading(&mut self, read: SamplesRead) -> Result<()> {
        self.detail_throttle.end();
        // A span that cannot be read counts as empty, or it would be tried over and over.
        let detail = self.detail.insert(Detail {
            span: read.span,
            samples: NodeLog::default(),
        });
        detail.samples = read.samples?;
        Ok(())
    }
}

fn logs_every_sample(node: &NodeView) -> bool {
    matches!(node.state, Imported | Retired | Streaming | Auditing)
}

fn first_period(samples: &NodeLog) -> Length {
    let steps = samples.times.array_windows().map(|[from, to]| to - from);
    steps.take(PERIOD_STEPS).min().unwrap_or(Length::ZERO)
}
