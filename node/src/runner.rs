//! From samples to answers. A chip, the console and every simulation run a model through this.

use tacit_protocol::uplink::Answer;
use tacit_protocol::{Label, MISSING};

use crate::{Continuity, Inference, Interval, Next, Step};

/// A model, with what it last answered.
///
/// ```
/// use tacit_node::model::Classifier;
/// use tacit_node::{Interval, Runner};
/// use tacit_protocol::MISSING;
///
/// let mut runner = Runner::<Classifier<64>>::EMPTY;
/// let on_time = Interval { elapsed_ms: 30_000, period_ms: 30_000 };
/// let mut failed_channel = |reading| runner.step_without_model(on_time, &[7], &[reading]).answer.failed_channel;
/// // Only the second miss in a row is a fault.
/// assert_eq!([20, MISSING, MISSING, 21].map(&mut failed_channel), [0, 0, 7, 0]);
/// ```
// The ATmega reaches the first 64 bytes of a struct fastest, so the large field comes last.
#[repr(C)]
pub struct Runner<I> {
    continuity: Continuity,
    answer: Answer,
    pub inference: I,
}

impl<I: Inference> Runner<I> {
    /// All zeros, so that a static node costs no flash.
    pub const EMPTY: Self = Self {
        continuity: Continuity::Broken,
        answer: Answer::of(Label(0)),
        inference: I::EMPTY,
    };

    /// Has no answer, and takes the next sample for the first.
    pub fn start_afresh(&mut self) {
        self.continuity = Continuity::Broken;
        self.answer = Answer::of(Label::NONE);
    }

    pub fn answer(&self) -> Answer {
        self.answer
    }

    pub fn continuity(&self) -> Continuity {
        self.continuity
    }

    /// Takes one reading for each of the model's channels. Any may be [`MISSING`].
    #[inline]
    pub fn step(&mut self, interval: Interval, readings: &[i16]) -> Step {
        let failed = first_missing(self.inference.channels(), readings);
        self.advance(interval, failed, Some(readings))
    }

    /// The same for a node that only watches the channels `ids` for faults.
    #[inline]
    pub fn step_without_model(&mut self, interval: Interval, ids: &[u8], readings: &[i16]) -> Step {
        self.advance(interval, first_missing(ids, readings), None)
    }

    fn advance(&mut self, interval: Interval, failed: Option<u8>, inputs: Option<&[i16]>) -> Step {
        let next = self.continuity.next(interval, failed.is_none());
        let step = match (next, inputs) {
            (Next::Hold, _) => Step::answer(self.answer),
            (Next::Step | Next::Restart, Some(inputs)) => {
                if next == Next::Restart {
                    self.inference.restart();
                }
                self.inference.step(inputs)
            }
            (Next::Fault, _) | (_, None) => Step::answer(Answer {
                failed_channel: failed.unwrap_or(0),
                ..Answer::of(Label::NONE)
            }),
        };
        self.answer = step.answer;
        step
    }
}

fn first_missing(ids: &[u8], readings: &[i16]) -> Option<u8> {
    let mut channels = ids.iter().zip(readings);
    channels
        .find(|&(_, &reading)| reading == MISSING)
        .map(|(&id, _)| id)
}
