//! One way to decide a zone, with its score, its cost and what its nodes would run.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;
use tacit_learn::features::Features;
use tacit_learn::fusion::ZoneModel;
use tacit_learn::{Kind, SavedModel, Scheme};

use super::testing::Scored;
use crate::{Cost, Errors, Score, Threshold, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Way {
    /// One node's own label.
    Single,
    /// The zone's rule, over its nodes' own labels.
    Vote,
    Fused,
    Sink,
}

#[derive(Clone, Debug, Serialize)]
pub struct ZoneCandidate {
    pub way: Way,
    pub scheme: Scheme,
    /// `None` for a vote among different models.
    pub model: Option<Kind>,
    /// The nodes that work, each with the channels that it reads.
    pub members: Vec<MemberChannels>,
    /// The nodes that add nothing.
    pub idle: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thresholds: Option<Vec<Threshold>>,
    /// What is left if nodes are lost, the best first.
    pub fallbacks: Vec<Fallback>,
    #[serde(skip)]
    pub features: Features,
    /// When its nodes speak, in a sentence.
    pub behaviour: Option<String>,
    #[serde(flatten)]
    pub score: Option<Score>,
    /// In the place of `score`, for a number.
    #[serde(flatten)]
    pub errors: Option<Errors>,
    /// Forward in time, if the days were too few for that to decide.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub macro_f1_later_rows: Option<f64>,
    /// Of all the zone's nodes together.
    #[serde(flatten)]
    pub cost: Cost,
    #[serde(skip)]
    pub(super) drops_channels: bool,
    /// Trained on all rows, and ready to upload.
    #[serde(skip)]
    pub deployment: Deployment,
}

#[derive(Clone, Debug, Serialize)]
pub struct MemberChannels {
    pub name: String,
    pub channels: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Fallback {
    pub nodes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub macro_f1: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mae: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Deployment {
    /// Each of these nodes runs the candidate at this index of its own training, and the rest idle.
    OwnModels(Vec<(String, usize)>),
    Zone(ZoneModel),
}

impl Fallback {
    /// Its F1 or its error, for people.
    pub(super) fn figure(&self) -> String {
        let f1 = self.macro_f1.map(|f1| format!("{f1:.2}"));
        f1.or(self.mae.map(text::error)).unwrap_or_default()
    }
}

impl MemberChannels {
    pub(super) fn of(node: &str, program: &SavedModel) -> Self {
        Self {
            name: node.to_owned(),
            channels: program
                .inputs
                .iter()
                .map(|input| input.name.clone())
                .collect(),
        }
    }
}

impl ZoneCandidate {
    pub(super) fn of_model(
        kind: Kind,
        model: ZoneModel,
        features: Features,
        scored: Scored,
        cost: Cost,
    ) -> Self {
        let names = |places: &[usize]| {
            places
                .iter()
                .map(|&place| model.members[place].node.clone())
                .collect()
        };
        let fallbacks = model.deciders[1..].iter().map(|decider| Fallback {
            nodes: names(&decider.members),
            macro_f1: decider.macro_f1,
            mae: decider.mae,
        });
        let members = model.members.iter();
        let bytes = members
            .clone()
            .map(|member| member.program.program.len())
            .max();
        Self {
            way: if model.scheme == Scheme::Fused {
                Way::Fused
            } else {
                Way::Sink
            },
            scheme: model.scheme,
            model: Some(kind),
            members: members
                .map(|member| MemberChannels::of(&member.node, &member.program))
                .collect(),
            idle: model.idle.clone(),
            thresholds: None,
            fallbacks: fallbacks.collect(),
            features,
            behaviour: tacit_learn::fusion::describe(&model),
            score: scored.score,
            errors: scored.errors,
            macro_f1_later_rows: scored.macro_f1_later_rows,
            cost: cost.with_model_bytes(bytes.unwrap_or(0)),
            drops_channels: false,
            deployment: Deployment::Zone(model),
        }
    }

    /// As in `Light on S1 and S2`, or `5 channels on 3 nodes` if that would be long.
    pub fn reads(&self) -> String {
        const MOST_NAMED: usize = 4;
        let channels = self
            .members
            .iter()
            .flat_map(|member| member.channels.clone());
        let kinds: Vec<_> = channels.clone().unique().collect();
        let nodes: Vec<_> = self
            .members
            .iter()
            .map(|member| member.name.clone())
            .collect();
        let what = match kinds.len() {
            ..=2 => text::list(&kinds),
            _ => text::counted(channels.count(), "channel"),
        };
        match nodes.len() {
            ..=MOST_NAMED => format!("{what} on {}", text::list(&nodes)),
            count => format!("{what} on {count} nodes"),
        }
    }
}

/// As in `S1 alone`, `vote`, `fused lda` or `shewhart forest`.
impl fmt::Display for ZoneCandidate {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.way, self.model) {
            (Way::Single, _) => write!(formatter, "{} alone", self.members[0].name),
            (Way::Fused | Way::Sink, Some(kind)) => write!(formatter, "{} {kind}", self.scheme),
            _ => write!(formatter, "vote"),
        }
    }
}
