//! How good a choice is, and what it costs.

use serde::Serialize;
use tacit_learn::folds::Folds;
use tacit_learn::score::{self, Confusion};
use tacit_protocol::{BoardSpec, Label};
use tacit_recording::Dataset;
use tacit_recording::time::Length;

use crate::packed::PackedLabels;
use crate::{Profile, Traffic};

/// The sink's belief against the truth, on the paper's folds unless a field says otherwise.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    pub accuracy: f64,
    pub macro_f1: f64,
    /// With each day left out in turn, where there are three or more.
    pub macro_f1_by_day: Option<f64>,
    pub accuracy_by_day: Option<f64>,
    /// Stretches of one true class.
    pub events: usize,
    pub missed_events: usize,
    pub false_changes: usize,
    pub median_delay_s: Option<f64>,
    pub worst_delay_s: Option<f64>,
    pub confusion: Confusion,
}

/// Out-of-fold labels for every row.
#[derive(Clone, Debug)]
pub(crate) struct Labels {
    pub paper: Vec<Label>,
    pub by_day: Option<Vec<Label>>,
}

/// A score, and the labels that it came from.
#[derive(Clone, Debug)]
pub(crate) struct Scored {
    pub score: Score,
    pub paper: PackedLabels,
    pub by_day: Option<PackedLabels>,
}

impl Scored {
    pub fn new(dataset: &Dataset, labels: &Labels) -> Self {
        let (paper, by_day) = (
            PackedLabels::new(&labels.paper),
            labels.by_day.as_deref().map(PackedLabels::new),
        );
        Self {
            score: Score::new(dataset, labels),
            paper,
            by_day,
        }
    }
}

impl Score {
    pub(crate) fn new(dataset: &Dataset, labels: &Labels) -> Self {
        let score::Score { confusion, events } = score::Score::by_rows(dataset, &labels.paper);
        let by_day = labels
            .by_day
            .as_ref()
            .map(|labels| score::Score::by_rows(dataset, labels).confusion);
        Self {
            accuracy: confusion.accuracy(),
            macro_f1: confusion.macro_f1(),
            macro_f1_by_day: by_day.as_ref().map(Confusion::macro_f1),
            accuracy_by_day: by_day.as_ref().map(Confusion::accuracy),
            events: events.count,
            missed_events: events.missed,
            false_changes: events.false_changes,
            median_delay_s: events.median_delay().map(Length::as_seconds),
            worst_delay_s: events.worst_delay().map(Length::as_seconds),
            confusion,
        }
    }

    /// The F1 that choices go by: that of days left out, where there is one.
    pub fn deciding_f1(&self) -> f64 {
        self.macro_f1_by_day.unwrap_or(self.macro_f1)
    }
}

/// Of one node, or of several together.
#[derive(Clone, Debug, Serialize)]
pub struct Cost {
    #[serde(flatten)]
    pub traffic: Traffic,
    /// All that the nodes transmit, retries included.
    pub packets_with_heartbeats: usize,
    /// That, and all that the sink transmits.
    pub packets_with_acknowledgements: usize,
    /// What one packet for each event would come to.
    pub ideal_packets: usize,
    /// The largest node's program.
    pub model_bytes: usize,
    /// The boards that hold it.
    pub fits: Vec<String>,
    /// Estimated, for the node that runs out first.
    #[serde(rename = "estimated_battery_days")]
    pub battery_days: f64,
    #[serde(rename = "estimated_current_ua")]
    pub current_ua: f64,
}

fn boards(model_bytes: usize) -> Vec<String> {
    BoardSpec::holding(model_bytes)
        .map(|board| board.name.to_lowercase())
        .collect()
}

impl Cost {
    /// Of a node that powers `channels`.
    pub(crate) fn new(
        traffic: Traffic,
        ideal_packets: usize,
        model_bytes: usize,
        channels: &[String],
        profile: &Profile,
    ) -> Self {
        let current_ua = profile.current_ua(channels, &traffic);
        Self {
            traffic,
            packets_with_heartbeats: traffic.sent(),
            packets_with_acknowledgements: traffic.on_air(),
            ideal_packets,
            model_bytes,
            fits: boards(model_bytes),
            battery_days: profile.battery_days(current_ua),
            current_ua,
        }
    }

    pub(crate) fn of_program(self, model_bytes: usize) -> Self {
        Self {
            model_bytes,
            fits: boards(model_bytes),
            ..self
        }
    }

    pub(crate) fn with(mut self, other: Self) -> Self {
        self.traffic += other.traffic;
        self.fits.retain(|board| other.fits.contains(board));
        Self {
            packets_with_heartbeats: self.traffic.sent(),
            packets_with_acknowledgements: self.traffic.on_air(),
            ideal_packets: self.ideal_packets + other.ideal_packets,
            model_bytes: self.model_bytes.max(other.model_bytes),
            battery_days: self.battery_days.min(other.battery_days),
            current_ua: self.current_ua.max(other.current_ua),
            ..self
        }
    }
}

/// The paper's folds, and days left out where there are enough.
#[derive(Clone, Debug)]
pub(crate) struct BothFolds {
    pub paper: Folds,
    pub by_day: Option<Folds>,
}

impl BothFolds {
    /// `None` if fewer than two classes can be tested on.
    pub fn of(dataset: &Dataset) -> Option<Self> {
        let mut truth = dataset.target.truth().into_iter().flatten();
        let first = truth.next()?;
        truth.find(|&class| class != first)?;
        Some(Self {
            paper: Folds::paper(dataset)?,
            by_day: Folds::by_day(dataset),
        })
    }

    pub fn count(&self) -> usize {
        self.paper.count() + self.by_day.as_ref().map_or(0, Folds::count)
    }
}
