//! One model on one node's log: what it answers, and what it sends.

use itertools::Itertools;
use tacit_learn::SavedModel;
use tacit_learn::fusion::class_label;
use tacit_learn::run::Replay;
use tacit_protocol::Label;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, NodeLog, Recording, Timeline, ZoneLog};

use super::result::{LABEL, NodePrediction, PromiseCheck};
use super::scores::{Trial, lab_span};
use super::{PredictError, Source, samples};
use crate::model_file::{ModelFile, NodeModel};
use crate::replay::{Sender, Transmission, answer_changes, takes_excerpt};
use crate::{Options, Traffic};

pub(super) struct NodeRun<'a> {
    pub saved: &'a NodeModel,
    pub log: &'a NodeLog,
    pub period: Length,
    pub answers: Timeline<Mark>,
    pub traffic: Traffic,
}

impl<'a> NodeRun<'a> {
    pub fn of(
        saved: &'a NodeModel,
        log: &'a NodeLog,
        source: &Source,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self, PredictError> {
        let model = &saved.model;
        let samples = samples::of(&model.inputs, Some(&saved.ranges), log, source, notes)?;
        let pacing = samples::pacing(model.period, &log.name, &samples, notes)?;
        let mut replay =
            Replay::new(model.clone(), pacing, &samples.time_zone).map_err(|cause| {
                let node = saved.name.clone();
                PredictError::CannotRun { node, cause }
            })?;
        replay.extend(&samples::as_log(&samples));
        let answers = replay.answers().clone();

        let labels = labels_along(&answers, model, &samples.times);
        let columns = Vec::from_iter(0..samples.columns.len());
        let mut changes = answer_changes(&samples, &columns, &labels);
        mark_rows(&mut changes, &samples.times, replay.moves());
        let used = samples.column_names();
        let transmission = Transmission::AnswerChanges(&used, &changes);
        let sender = Sender::of(&samples, &log.name, transmission, options);
        if takes_excerpt(&samples, options) {
            notes.push(format!(
                "{}: every row is answered, and heartbeats are scaled up from a replay of stretches.",
                log.name
            ));
        }
        Ok(Self {
            saved,
            log,
            period: samples.period,
            answers,
            traffic: sender.traffic(transmission),
        })
    }

    pub fn prediction(&self, file: &ModelFile, recording: &Recording) -> NodePrediction {
        let NodeModel { model, zone, .. } = self.saved;
        let found = recording.labels_of(self.log).map(|truth| {
            let trial = Trial {
                times: &self.log.times,
                period: self.period,
                time_zone: &recording.time_zone,
                answers: &as_column(LABEL, &self.answers),
                classes: model.classes.iter().unique().cloned().collect(),
                truth: &truth,
                learned_from: Vec::from_iter(self.saved.learned_from.iter().map(lab_span)),
            };
            trial.judge(file.timetable(zone))
        });
        let found = found.unwrap_or_default();
        NodePrediction {
            poor: self.saved.poor,
            promise: PromiseCheck::of(&self.saved.scores, &found),
            scores: found.scores,
            errors: found.errors,
            ..NodePrediction::unscored(&self.log.name, zone, model, self.traffic)
        }
    }
}

/// Sets the flag of the row of each time that something was `sent`.
pub(super) fn mark_rows(flags: &mut [bool], times: &[LabTime], sent: &[LabTime]) {
    for &time in sent {
        // A sample that was made from messages may lie between two rows.
        let rows_so_far = times.partition_point(|&row| row <= time);
        flags[rows_so_far.saturating_sub(1)] = true;
    }
}

/// Every number has the same label, since only a move is worth a packet.
fn labels_along(answers: &Timeline<Mark>, model: &SavedModel, times: &[LabTime]) -> Vec<Label> {
    let answers = as_column("", answers);
    let labels = answers.along(times).map(|span| match model.number {
        Some(_) => span.and(Some(Label(0))),
        None => class_label(&model.classes, &span?.class),
    });
    labels.map(|label| label.unwrap_or(Label::NONE)).collect()
}

pub(super) fn as_column(name: &str, answers: &Timeline<Mark>) -> ZoneLog {
    ZoneLog {
        name: name.to_owned(),
        spans: answers.spans(LabTime::ALWAYS),
        holds_numbers: false,
        empty: None,
    }
}
