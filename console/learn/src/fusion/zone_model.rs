//! One model that spans a zone's nodes, with what each of them runs.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tacit_node::settle::Trace;
use tacit_protocol::Label;
use tacit_recording::text::same_name;
use tacit_recording::time::Length;
use tacit_recording::{Dataset, LabelNumber};

use crate::fitted::first_highest;
use crate::{Input, Model, NumberScale, SavedModel, Scheme};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ZoneModel {
    /// Under `fused` each member works out its part of the scores. Under `full` and `shewhart` they
    /// send readings, and the whole model runs at the sink.
    pub scheme: Scheme,
    /// The name of a [`Kind`](crate::Kind).
    pub model: String,
    /// What each label means.
    pub classes: Vec<String>,
    /// In the place of classes, what the sum of the parts means.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<NumberScale>,
    #[serde(rename = "period_ms")]
    pub period: Length,
    pub members: Vec<Member>,
    /// The zone's other nodes, which add nothing and run [`SavedModel::idle`].
    pub idle: Vec<String>,
    /// The traces of the clock that a sink's model is shown, before its members' features.
    #[serde(with = "hex")]
    pub clock: Vec<u8>,
    /// The first needs every member. The others stand in for it, the best first.
    pub deciders: Vec<Decider>,
    /// For how long the model must disagree with the label before that changes.
    #[serde(rename = "hold_ms")]
    pub hold: Length,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub node: String,
    /// What the node runs. Its inputs are the channels that the zone's model reads.
    pub program: SavedModel,
    /// What a sink's model is shown of each input. Empty under `fused`, where the node sees to
    /// that.
    pub shown: Vec<Shown>,
}

/// The features of one channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    pub reading: bool,
    #[serde(with = "hex")]
    pub traces: Vec<u8>,
}

/// A way to tell the class from some of the members.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decider {
    /// Rising places in [`ZoneModel::members`].
    pub members: Vec<usize>,
    pub combination: Combination,
    /// What it scored when it was tested.
    pub macro_f1: Option<f64>,
    /// The same for a number: its mean absolute error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mae: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Combination {
    /// The members' parts add up to the scores.
    Sum,
    /// It takes the clock's features, and then each member's part or features in turn.
    Model(Model),
}

impl ZoneModel {
    /// The place among the members of the node with this name.
    pub fn member(&self, node: &str) -> Option<usize> {
        let mut members = self.members.iter();
        members.position(|member| same_name(&member.node, node))
    }

    pub fn member_names(&self) -> Vec<String> {
        let members = self.members.iter();
        members.map(|member| member.node.clone()).collect()
    }

    /// Where each member's part or features stand among those that the first decider takes.
    pub fn feature_places(&self) -> Vec<Range<usize>> {
        let mut end = self.clock.len() / Trace::BYTES;
        let place = |member: &Member| {
            let start = end;
            end += match self.scheme {
                Scheme::Fused => self.part_len(),
                _ => member.shown.iter().map(Shown::width).sum(),
            };
            start..end
        };
        self.members.iter().map(place).collect()
    }

    /// Every node of the zone, with what it should run.
    pub fn programs(&self) -> impl Iterator<Item = (&str, SavedModel)> {
        let members = self.members.iter();
        let members = members.map(|member| (&*member.node, member.program.clone()));
        members.chain(self.idle.iter().map(|node| (&**node, SavedModel::idle())))
    }

    /// The place of the best decider that needs only members that are there.
    pub fn decider_with(&self, is_there: impl Fn(usize) -> bool) -> Option<usize> {
        let can_run = |decider: &Decider| decider.members.iter().all(|&member| is_there(member));
        self.deciders.iter().position(can_run)
    }

    pub fn class(&self, label: Label) -> Option<&str> {
        self.classes.get(label.index()).map(String::as_str)
    }

    /// How many scores each member's part has.
    pub fn part_len(&self) -> usize {
        match self.number {
            Some(_) => 1,
            None => self.classes.len().saturating_sub(1),
        }
    }
}

impl Decider {
    /// One that needs all of that many `members`, and has not been tested.
    pub(super) fn of_all(members: usize, combination: Combination) -> Self {
        Self {
            members: (0..members).collect(),
            combination,
            macro_f1: None,
            mae: None,
        }
    }
}

impl Shown {
    /// How many features they are.
    fn width(&self) -> usize {
        usize::from(self.reading) + self.traces.len() / Trace::BYTES
    }
}

impl Member {
    /// Where its inputs stand among the columns of a dataset that it learned from.
    pub fn columns(&self, dataset: &Dataset) -> Vec<usize> {
        let column = |input: &Input| {
            let mut columns = dataset.columns.iter();
            columns.position(|column| column.node == self.node && column.name == input.name)
        };
        self.program.inputs.iter().filter_map(column).collect()
    }
}

impl Combination {
    /// `features` are the parts of the decider's members.
    pub(super) fn number(&self, scale: NumberScale, features: &[f64]) -> Option<LabelNumber> {
        match self {
            Self::Sum => Some(scale.number(features.iter().sum::<f64>() as i32)),
            Self::Model(model) => Some(scale.number_at_lead(model.lead(features)?)),
        }
    }

    /// `features` are those of the clock, and then of each of the decider's members.
    pub(super) fn winner(&self, classes: usize, features: &[f64]) -> Label {
        match self {
            Self::Model(model) => model.predict(features),
            Self::Sum => {
                let leads = classes - 1;
                let lead = |class| features.iter().skip(class).step_by(leads).sum();
                first_highest([0.0].into_iter().chain((0..leads).map(lead)))
            }
        }
    }
}
