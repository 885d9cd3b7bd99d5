//! One model on one node's log: what it answers, and what it sends.

use tacit_learn::fusion::class_label;
use tacit_learn::run::{Pacing, Replay};
use tacit_protocol::Label;
use tacit_recording::time::LabTime;
use tacit_recording::{Channel, Dataset, Mark, NodeLog, Timeline, ZoneLog};

use super::PredictError;
use crate::model_file::NodeModel;
use crate::node_evaluation::answer_changes;
use crate::replay::{self, Transmission};
use crate::{Options, Traffic};

pub(super) struct NodeRun {
    pub answers: Timeline<Mark>,
    pub traffic: Traffic,
}

impl NodeRun {
    pub fn of(
        node: &NodeModel,
        name: &str,
        samples: &Dataset,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self, PredictError> {
        let pacing = pacing(node, name, samples, notes)?;
        let mut replay =
            Replay::new(node.model.clone(), pacing, &samples.time_zone).map_err(|cause| {
                let node = node.name.clone();
                PredictError::CannotRun { node, cause }
            })?;
        replay.extend(&as_log(samples));
        let answers = replay.answers().clone();

        let labels = labels_along(&answers, &node.model.classes, &samples.times);
        let columns = Vec::from_iter(0..samples.columns.len());
        let changes = answer_changes(samples, &columns, &labels);
        let transmission = Transmission::AnswerChanges(&changes);
        let traffic = replay::Replay::run(samples, name, transmission, options).traffic;
        Ok(Self { answers, traffic })
    }
}

/// A model counts time in samples, so it must get them at its own period.
fn pacing(
    node: &NodeModel,
    name: &str,
    samples: &Dataset,
    notes: &mut Vec<String>,
) -> Result<Pacing, PredictError> {
    let wanted = node.model.period;
    let found = samples.period;
    if wanted.is_period_like(found) || samples.times.len() < 2 {
        return Ok(Pacing::EverySample);
    }
    if found > wanted.longest_step() {
        let node = name.to_owned();
        return Err(PredictError::TooSlow {
            node,
            wanted,
            found,
        });
    }
    notes.push(format!(
        "{name} has a sample every {found}, so its model takes the latest readings every {wanted}, as it was trained."
    ));
    Ok(Pacing::Messages)
}

fn as_log(samples: &Dataset) -> NodeLog {
    let channels = samples.columns.iter().map(|column| Channel {
        name: column.name.clone(),
        values: column.values.clone(),
        ..Channel::default()
    });
    NodeLog {
        times: samples.times.clone(),
        channels: channels.collect(),
        ..NodeLog::default()
    }
}

fn labels_along(answers: &Timeline<Mark>, classes: &[String], times: &[LabTime]) -> Vec<Label> {
    let answers = as_column("", answers);
    let labels = answers
        .along(times)
        .map(|span| class_label(classes, &span?.class));
    labels.map(|label| label.unwrap_or(Label::NONE)).collect()
}

pub(super) fn as_column(name: &str, answers: &Timeline<Mark>) -> ZoneLog {
    ZoneLog {
        name: name.to_owned(),
        spans: answers.spans(LabTime::ALWAYS),
        holds_numbers: false,
    }
}
