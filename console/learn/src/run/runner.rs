//! The node's [`Runner`], on the console's clock.

use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_node::model::Classifier;
use tacit_node::{Continuity, Either, Inference, Runner, Step};
use tacit_protocol::program::{FORMAT, ProgramKind};
use tacit_protocol::uplink::{Outcome, SCORES_PER_PACKET, Scores};
use tacit_protocol::wire::List;
use tacit_protocol::{BoardSpec, Label};
use tacit_recording::time::{LabTime, Length};

use super::Sample;

/// Holds any program that any board can.
pub type ConsoleInference = Either<
    Classifier<{ BoardSpec::CONSOLE.body_bytes() }>,
    Clusterer<{ memory_bytes(BoardSpec::CONSOLE) }>,
>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("the program only says when to transmit, and gives no labels")]
    NoModel,
    #[error("this Tacit cannot run the model ({0:?}). Train it again")]
    Refused(Outcome),
}

pub struct ModelRunner<I = ConsoleInference> {
    runner: Box<Runner<I>>,
    /// Gaps are judged by it.
    pub period: Length,
    last_sample: Option<LabTime>,
}

impl<I: Inference> ModelRunner<I> {
    /// Checks `program` as a node would.
    pub fn load(program: &[u8], period: Length) -> Result<Self, LoadError> {
        let unsupported = LoadError::Refused(Outcome::Unsupported);
        let [FORMAT, code, body @ ..] = program else {
            return Err(unsupported);
        };
        let kind = ProgramKind::from_code(*code).ok_or(unsupported)?;
        if I::LIMITS.schemes & kind.bit() == 0 {
            return Err(LoadError::NoModel);
        }
        let mut runner = Box::new(Runner::<I>::EMPTY);
        runner.start_afresh();
        let fill = |memory: &mut [u8]| memory.copy_from_slice(body);
        runner
            .inference
            .load(kind, body.len(), fill)
            .map_err(LoadError::Refused)?;
        Ok(Self {
            runner,
            period,
            last_sample: None,
        })
    }

    /// Takes one reading for each of the model's inputs. Any may be missing.
    pub fn step(&mut self, time: LabTime, readings: &[i16]) -> Step {
        let interval = super::interval(self.last_sample.replace(time), time, self.period);
        self.runner.step(interval, readings)
    }

    /// The same for a sample that has no time, and follows the last by one period.
    pub fn step_on_time(&mut self, readings: &[i16]) -> Step {
        self.step(self.last_sample.unwrap_or_default() + self.period, readings)
    }

    /// The same for a sample that a [`Sampler`](super::Sampler) made.
    pub fn step_sample(&mut self, sample: &Sample) -> Step {
        if sample.follows_gap {
            self.start_afresh();
        }
        self.step(sample.time, &sample.readings)
    }

    /// Takes the next sample for the first, as a node does after a reset.
    pub fn start_afresh(&mut self) {
        self.runner.start_afresh();
    }

    pub fn continuity(&self) -> Continuity {
        self.runner.continuity()
    }

    pub fn inference(&self) -> &I {
        &self.runner.inference
    }

    pub(crate) fn inference_mut(&mut self) -> &mut I {
        &mut self.runner.inference
    }

    /// What a node must reply when it is probed with these readings: a packet for each
    /// [`SCORES_PER_PACKET`] scores, with a nonce of 0.
    pub fn probe(&self, readings: &[i16]) -> Vec<Scores> {
        let mut pages = Vec::new();
        loop {
            let mut page = Scores {
                nonce: 0,
                label: Label::NONE,
                total: 0,
                scores: List::new(),
            };
            let first = pages.len() * SCORES_PER_PACKET;
            self.inference().probe(readings, first as u8, &mut page);
            let is_last = first + SCORES_PER_PACKET >= page.total.into();
            pages.push(page);
            if is_last {
                return pages;
            }
        }
    }
}
