//! What a model knows of one node: the days that it learned from, and what would upset it.

use std::ops::Range;

use itertools::Itertools;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_protocol::MISSING;
use tacit_recording::time::{HOUR, LabTime, Length};
use tacit_recording::{Channel, Mark, NodeLog, Timeline};

use super::day::{self, Day};
use super::sensitivity::Trial;
use crate::fusion::ZoneModel;
use crate::{Input, SavedModel, Scheme};

/// A device that reports only changes has not stopped until it is silent for longer than this.
const LONGEST_HOLD: Length = HOUR;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub inputs: Vec<Input>,
    /// For each input, the least shift that changes many of the model's answers, in steps of its
    /// readings. `None` if no shift does.
    pub(super) harmful_shifts: Vec<Option<f64>>,
    /// The model's commonest answer, which in most rooms means empty. Clusters have none.
    pub resting_answer: Option<String>,
    /// The longest that the model has given other answers than that.
    #[serde(rename = "longest_busy_ms")]
    pub(super) longest_busy: Length,
    pub(super) days: Vec<Day>,
}

impl Baseline {
    /// The last this many days that a model learned from stand for them all.
    pub const DAYS: usize = 28;

    /// `None` if the model reads nothing, or `log` lacks what it reads.
    pub fn of_node(model: &SavedModel, log: &NodeLog, zone: &TimeZone) -> Option<Self> {
        if model.scheme.is_on_node() || model.scheme == Scheme::DeadBand {
            let trial = Trial::of_node(model, log, zone)?;
            return Self::with_trial(&model.inputs, log, zone, &trial, 0);
        }
        Some(Self {
            inputs: model.inputs.clone(),
            harmful_shifts: vec![None; model.inputs.len()],
            resting_answer: None,
            longest_busy: Length::ZERO,
            days: days_of(log, &model.inputs, zone, |_| None)?,
        })
    }

    /// Of one `member` of a zone's model. `logs` has one for each member.
    pub fn of_member(
        model: &ZoneModel,
        member: usize,
        logs: &[NodeLog],
        zone: &TimeZone,
    ) -> Option<Self> {
        let trial = Trial::of_zone(model, logs, zone)?;
        let inputs = &model.members.get(member)?.program.inputs;
        Self::with_trial(inputs, &logs[member], zone, &trial, member)
    }

    fn with_trial(
        inputs: &[Input],
        log: &NodeLog,
        zone: &TimeZone,
        trial: &Trial,
        member: usize,
    ) -> Option<Self> {
        let answers = &trial.answers;
        let resting = commonest(answers)?;
        let is_busy = |mark: &Mark| mark.class().map(|class| **class != *resting);
        let busy = answers.map(LabTime::ALWAYS, |mark| is_busy(mark) == Some(true));
        let busy_lengths = busy
            .stretches(LabTime::ALWAYS)
            .map(|(span, _)| length(span));
        let harmful_shift = |input: &Input| {
            Some(trial.harmful_shift(member, &input.name)? / input.encoding.resolution())
        };
        Some(Self {
            days: days_of(log, inputs, zone, |time| is_busy(answers.at(time)))?,
            inputs: inputs.to_vec(),
            harmful_shifts: inputs.iter().map(harmful_shift).collect(),
            longest_busy: busy_lengths.max().unwrap_or_default(),
            resting_answer: Some(resting),
        })
    }

    /// Whether it is whole, and for a model with these inputs. It may have come from a file.
    pub fn fits(&self, inputs: &[Input]) -> bool {
        self.inputs == inputs
            && self.harmful_shifts.len() == inputs.len()
            && self.days.iter().all(|day| day.has_shape(inputs.len()))
    }

    /// The time of the last reading that it holds.
    pub fn last_seen(&self) -> Option<LabTime> {
        let day = self.days.last()?;
        Some(day.time_of(day.seen(0).last()?.slot))
    }
}

fn length(span: Range<LabTime>) -> Length {
    span.end - span.start
}

fn commonest(answers: &Timeline<Mark>) -> Option<String> {
    let stretches = answers.stretches(LabTime::ALWAYS);
    let lengths = stretches.filter_map(|(span, mark)| Some((mark.class()?, length(span).0)));
    let totals = lengths.into_grouping_map().sum();
    let (class, _) = totals.into_iter().max_by_key(|&(class, ms)| (ms, class))?;
    Some(class.to_string())
}

/// The last [`Baseline::DAYS`] of `log`. `None` if it lacks an input, or fills no slot.
fn days_of(
    log: &NodeLog,
    inputs: &[Input],
    zone: &TimeZone,
    is_busy: impl Fn(LabTime) -> Option<bool>,
) -> Option<Vec<Day>> {
    let channel = |input: &Input| Some(&log.channels[log.channel_called(&input.name)?]);
    let channels: Vec<&Channel> = inputs.iter().map(channel).collect::<Option<_>>()?;
    let mut days: Vec<Day> = Vec::new();
    for time in day::slot_times(*log.times.first()?..*log.times.last()?) {
        let first_held = log.times.partition_point(|&own| own < time - LONGEST_HOLD);
        let held = first_held..log.times.partition_point(|&own| own <= time);
        let readings = inputs.iter().zip(&channels).map(|(input, channel)| {
            let values = &channel.values[held.clone()];
            let last = values.iter().rfind(|value| !value.is_nan());
            last.map_or(MISSING, |&value| input.encoding.reading(value))
        });
        if readings.clone().all(|reading| reading == MISSING) {
            continue;
        }
        let midnight = time.midnight(zone);
        if days.last().is_none_or(|day| day.midnight != midnight) {
            days.push(Day::blank(time, zone, inputs.len()));
        }
        let day = days.last_mut()?;
        day.fill(day::slot_of(time, zone), readings, is_busy(time));
    }
    days.drain(..days.len().saturating_sub(Baseline::DAYS));
    (!days.is_empty()).then_some(days)
}
