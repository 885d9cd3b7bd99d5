//! A zone's model at work, with the node that stands for each of its members.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::tz::TimeZone;
use tacit_lab::{NodeEntry, NodeNumber};
use tacit_learn::fusion::{News, ZoneAnswer, ZoneRunner};
use tacit_learn::{Input, Scheme};
use tacit_protocol::uplink::Part;
use tacit_recording::time::LabTime;

use crate::zone_program::ZoneProgram;

/// What a node gives to its zone's model.
#[derive(Clone, Debug)]
pub enum Contribution {
    Part(Part),
    /// A value for each of the node's channels.
    Readings(Vec<f64>),
}

pub struct ZoneRun {
    pub program: Arc<ZoneProgram>,
    pub runner: ZoneRunner,
    /// For each member, the node of the zone that verifiably runs its program. No other is heard.
    pub seats: Vec<Option<NodeNumber>>,
    /// The runner's, as far as the zone has followed its changes.
    pub answer: ZoneAnswer,
}

impl ZoneRun {
    pub fn new(program: Arc<ZoneProgram>, time_zone: &TimeZone) -> Self {
        Self {
            runner: ZoneRunner::new(Arc::clone(&program.model), time_zone),
            seats: vec![None; program.model.members.len()],
            answer: ZoneAnswer::UNKNOWN,
            program,
        }
    }

    /// Without a contribution, the node is lost.
    pub fn hear(&mut self, time: LabTime, node: &NodeEntry, contribution: Option<&Contribution>) {
        let mut seats = self.seats.iter();
        let Some(member) = seats.position(|&seat| seat == Some(node.number)) else {
            return;
        };
        let model = &self.program.model;
        match (contribution, model.scheme == Scheme::Fused) {
            (Some(Contribution::Part(part)), true) => {
                self.runner.hear(time, member, News::Part(part))
            }
            (Some(Contribution::Readings(values)), false) => {
                let value = |input: &Input| values.get(node.channel_position(&input.name)?);
                let inputs = model.members[member].program.inputs.iter();
                let sample = inputs.map(|input| value(input).copied().unwrap_or(f64::NAN));
                self.runner
                    .hear(time, member, News::Sample(&Vec::from_iter(sample)));
            }
            _ => self.runner.hear(time, member, News::Lost),
        }
    }

    pub fn class(&self) -> Option<Cow<'_, str>> {
        self.answer.text(&self.program.model)
    }

    pub fn is_whole(&self) -> bool {
        self.answer.decider == Some(0)
    }

    pub fn expected_f1(&self) -> Option<f64> {
        self.program.model.deciders[self.answer.decider?].macro_f1
    }

    pub fn expected_mae(&self) -> Option<f64> {
        self.program.model.deciders[self.answer.decider?].mae
    }

    pub fn lost_members(&self) -> impl Iterator<Item = usize> {
        (0..self.seats.len()).filter(|&member| self.runner.is_lost(member))
    }
}
