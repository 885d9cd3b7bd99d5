//! The features that a sink's model gets from one node's samples, by the node's own code.

use tacit_node::settle::{Memory, Trace};
use tacit_node::{Continuity, Next};
use tacit_protocol::{MAX_FEATURES, MISSING};
use tacit_recording::time::{LabTime, Length};

use super::{Member, Shown};
use crate::run::interval;

#[derive(Clone)]
pub struct Sensed {
    continuity: Continuity,
    /// One for each input.
    memories: Vec<Memory>,
    readings: Vec<i16>,
    last_sample: Option<LabTime>,
}

impl Sensed {
    pub fn new(member: &Member) -> Self {
        Self {
            continuity: Continuity::FRESH,
            memories: vec![Memory::EMPTY; member.shown.len()],
            readings: Vec::new(),
            last_sample: None,
        }
    }

    /// `values` are in the units of the member's inputs.
    pub fn hold(&mut self, member: &Member, values: &[f64]) {
        let inputs = member.program.inputs.iter().zip(values);
        self.readings.clear();
        self.readings
            .extend(inputs.map(|(input, &value)| input.encoding.reading(value)));
    }

    /// The next sample follows a break, however soon it comes.
    pub fn interrupt(&mut self) {
        self.continuity.interrupt();
    }

    /// Takes the readings that it holds for a sample, and updates `features`. A fault leaves none.
    pub fn step(
        &mut self,
        member: &Member,
        time: LabTime,
        period: Length,
        features: &mut Vec<f64>,
    ) {
        let interval = interval(self.last_sample.replace(time), time, period);
        let next = self
            .continuity
            .next(interval, !self.readings.contains(&MISSING));
        if next == Next::Hold {
            return;
        }
        features.clear();
        if next == Next::Fault {
            return;
        }
        let channels = self.memories.iter_mut().zip(&member.shown);
        for ((memory, shown), &reading) in channels.zip(&self.readings) {
            match next {
                Next::Restart => memory.restart(),
                Next::Resume => memory.resume(),
                _ => {}
            }
            append_features(memory, shown, reading, features);
        }
    }
}

pub fn append_features(memory: &mut Memory, shown: &Shown, reading: i16, features: &mut Vec<f64>) {
    let mut own = [reading; MAX_FEATURES];
    memory.step(&shown.traces, 1, &mut own);
    let own = own.into_iter().take(1 + shown.traces.len() / Trace::BYTES);
    features.extend(own.skip(usize::from(!shown.reading)).map(f64::from));
}
