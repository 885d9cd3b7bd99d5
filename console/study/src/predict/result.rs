//! What a prediction found. `--json` prints it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::iter::Sum;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tacit_learn::score::Promise;
use tacit_learn::{SavedModel, Scheme};
use tacit_recording::time::LabTime;
use tacit_recording::{ZoneLog, write_labels};

use super::scores::Judgement;
use super::{NumberScores, Scores};
use crate::Traffic;

/// The heading of the room's column. A zone's ends in it.
pub(super) const LABEL: &str = "label";

#[derive(Clone, Debug, Serialize)]
pub struct Prediction {
    pub rows: usize,
    /// By the room's class.
    pub rows_of_class: BTreeMap<String, usize>,
    /// Those in a fault or a gap.
    pub unanswered_rows: usize,
    #[serde(flatten)]
    pub packets: Packets,
    /// Of the room's label. `None` without labels.
    #[serde(flatten)]
    pub scores: Option<Scores>,
    /// In the place of `scores`, for a number.
    #[serde(flatten)]
    pub errors: Option<NumberScores>,
    pub nodes: Vec<NodePrediction>,
    /// Those that one model spans.
    pub zones: Vec<ZonePrediction>,
    /// The source was simulated, or the models learned from one that was.
    pub simulated: bool,
    /// What was done to make the source fit, and what to be wary of.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub times: Vec<LabTime>,
    #[serde(skip)]
    pub time_zone: TimeZone,
    #[serde(skip)]
    pub gives_numbers: bool,
    /// The room's labels, and then each zone's if there are several.
    #[serde(skip)]
    pub(super) columns: Vec<ZoneLog>,
}

#[derive(Clone, Debug, Serialize)]
pub struct NodePrediction {
    pub name: String,
    pub zone: String,
    pub model: String,
    pub scheme: Scheme,
    pub channels: Vec<String>,
    pub model_bytes: usize,
    /// Training found no model any good.
    pub poor: bool,
    #[serde(flatten)]
    pub packets: Packets,
    /// Against the labels of its own zone. `None` too if it gives no label of its own.
    #[serde(flatten)]
    pub scores: Option<Scores>,
    /// In the place of `scores`, for a number.
    #[serde(flatten)]
    pub errors: Option<NumberScores>,
    #[serde(flatten)]
    pub promise: PromiseCheck,
}

#[derive(Clone, Debug, Serialize)]
pub struct ZonePrediction {
    pub name: String,
    pub model: String,
    pub scheme: Scheme,
    pub members: Vec<String>,
    /// The members that the source lacks.
    pub absent: Vec<String>,
    pub idle: Vec<String>,
    /// Training found no model any good.
    pub poor: bool,
    /// Those of its nodes.
    #[serde(flatten)]
    pub packets: Packets,
    /// The times at which any of its nodes has a row.
    pub rows: usize,
    /// Those that were answered without every member.
    pub degraded_rows: usize,
    pub unanswered_rows: usize,
    /// Who answered the degraded rows.
    pub fallbacks: Vec<Fallback>,
    #[serde(flatten)]
    pub scores: Option<Scores>,
    /// In the place of `scores`, for a number.
    #[serde(flatten)]
    pub errors: Option<NumberScores>,
    /// Training promises nothing of a zone that lacks a member throughout.
    #[serde(flatten)]
    pub promise: PromiseCheck,
}

#[derive(Clone, Debug, Serialize)]
pub struct Fallback {
    pub members: Vec<String>,
    pub rows: usize,
    /// What they scored by themselves in training's test.
    pub expected_macro_f1: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_mae: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct PromiseCheck {
    pub expected: Option<Promise>,
    /// Whether `macro_f1` or `mae` lies in the range of `expected`, if there are both.
    pub within_expected: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Packets {
    /// Each node's first label or part, its changes and its reports of faults. Under `full`, every
    /// sample.
    pub packets: usize,
    pub heartbeats: usize,
    /// All that the nodes transmit, history included.
    pub packets_with_heartbeats: usize,
}

impl NodePrediction {
    pub(super) fn unscored(name: &str, zone: &str, model: &SavedModel, traffic: Traffic) -> Self {
        let channels = model.inputs.iter().map(|input| input.name.clone());
        Self {
            name: name.to_owned(),
            zone: zone.to_owned(),
            model: model.model.clone(),
            scheme: model.scheme,
            channels: channels.collect(),
            model_bytes: model.program.len(),
            poor: false,
            packets: traffic.into(),
            scores: None,
            errors: None,
            promise: PromiseCheck::default(),
        }
    }
}

impl PromiseCheck {
    /// `trained` are the scores that the model was saved with.
    pub(super) fn of(trained: &Value, found: &Judgement) -> Self {
        let expected = Promise::deserialize(&trained["expected"]).ok();
        let is_within = |promise| match promise {
            Promise::F1(f1) => Some((f1.low..=f1.high).contains(&found.scores.as_ref()?.macro_f1?)),
            Promise::Error(mae) => Some((mae.low..=mae.high).contains(&found.errors.as_ref()?.mae)),
        };
        Self {
            expected,
            within_expected: expected.and_then(is_within),
        }
    }
}

impl Sum for Packets {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, one| Self {
            packets: sum.packets + one.packets,
            heartbeats: sum.heartbeats + one.heartbeats,
            packets_with_heartbeats: sum.packets_with_heartbeats + one.packets_with_heartbeats,
        })
    }
}

impl From<Traffic> for Packets {
    fn from(traffic: Traffic) -> Self {
        Self {
            packets: traffic.packets,
            heartbeats: traffic.heartbeats,
            packets_with_heartbeats: traffic.sent(),
        }
    }
}

impl Prediction {
    /// CSV: `time`, `label` and, if there are several zones, `ZONE_label` for each.
    pub fn write_labels(&self, out: &mut dyn Write) -> io::Result<()> {
        write_labels(&self.times, &self.time_zone, &self.columns, out)
    }

    /// Whether a file that starts like this could be from [`write_labels`](Self::write_labels).
    pub fn could_have_written(start: &str) -> bool {
        let mut lines = start
            .trim_start_matches('\u{feff}')
            .lines()
            .map(|line| line.split(','));
        let (Some(mut headings), Some(mut cells)) = (lines.next(), lines.next()) else {
            return false;
        };
        headings.next() == Some("time")
            && headings.next() == Some(LABEL)
            && headings.all(|heading| heading.ends_with(LABEL))
            && cells
                .next()
                .is_some_and(|time| time.parse::<jiff::Timestamp>().is_ok())
    }
}
