//! From samples to answers. A chip, the console and every simulation run a model through this.

use tacit_protocol::uplink::Answer;
use tacit_protocol::{Label, MISSING, NO_TIME};

use crate::continuity::{Continuity, Interval, Next};
use crate::inference::{Inference, Step};

/// A model, with what it last answered.
///
/// ```
/// use tacit_node::model::Classifier;
/// use tacit_node::{Inference, Interval, Runner};
/// use tacit_protocol::program::ProgramKind;
/// use tacit_protocol::{Label, MISSING};
///
/// // A linear model that gives class 1 where `300 - light` is negative.
/// const LIGHT: u8 = 3;
/// let body = [
///     0x02, 1, 0, 0,    // planes for two classes, one channel, no traces, no rule
///     LIGHT,
///     0, 0,             // no extra bits, no shift
///     0x2C, 0x01, 0, 0, // the constant, 300
///     0xFF, 0xFF,       // the weight, -1
/// ];
/// let mut runner = Runner::<Classifier<64>>::EMPTY;
/// let copy_body = |memory: &mut [u8]| memory.copy_from_slice(&body);
/// runner.inference.load(ProgramKind::Classifier, body.len(), copy_body).unwrap();
///
/// let on_time = Interval { elapsed_ms: 30_000, period_ms: 30_000 };
/// let mut answer = |light| runner.step(on_time, &[light]).answer;
/// assert_eq!(answer(20).label, Label(0));
/// assert_eq!(answer(450).label, Label(1));
///
/// // One missed reading keeps the label. The second in a row is a fault.
/// assert_eq!(answer(MISSING).label, Label(1));
/// assert_eq!(answer(MISSING).failed_channel, LIGHT);
/// ```
#[derive(Clone)]
#[repr(C)]
pub struct Runner<I> {
    continuity: Continuity,
    answer: Answer,
    /// The model last ran on a clock that read [`NO_TIME`].
    lacked_time: bool,
    pub inference: I,
}

impl<I: Inference> Runner<I> {
    /// Holds no model. All zeros.
    pub const EMPTY: Self = Self {
        continuity: Continuity::FRESH,
        answer: Answer::of(Label(0)),
        lacked_time: false,
        inference: I::EMPTY,
    };

    /// Drops the answer, and takes the next sample for the first.
    pub fn start_afresh(&mut self) {
        self.continuity = Continuity::FRESH;
        self.answer = Answer::of(Label::NONE);
    }

    pub fn answer(&self) -> Answer {
        self.answer
    }

    /// Takes one reading for each of the model's channels. Any may be [`MISSING`].
    #[inline]
    pub fn step(&mut self, interval: Interval, readings: &[i16]) -> Step {
        let failed = first_missing(self.inference.channels(), readings);
        if I::CAN_READ_CLOCK && failed.is_none() {
            self.notice_first_time(readings);
        }
        self.advance(interval, failed, Some(readings))
    }

    /// The same for a node that only watches the channels `ids` for faults.
    #[inline]
    pub fn step_without_model(&mut self, interval: Interval, ids: &[u8], readings: &[i16]) -> Step {
        let failed = first_missing(ids, readings);
        self.advance(interval, failed, None)
    }

    /// What a model has settled on without the time must not hold back its first answer with it.
    fn notice_first_time(&mut self, readings: &[i16]) {
        let lacks_time = readings.last() == Some(&NO_TIME) && self.inference.reads_clock();
        if self.lacked_time && !lacks_time {
            self.inference.resume();
        }
        self.lacked_time = lacks_time;
    }

    fn advance(&mut self, interval: Interval, failed: Option<u8>, inputs: Option<&[i16]>) -> Step {
        let next = self.continuity.next(interval, failed.is_none());
        let step = match (next, inputs) {
            (Next::Hold, _) => Step::answer(self.answer),
            (Next::Step | Next::Resume | Next::Restart, Some(inputs)) => {
                match next {
                    Next::Restart => self.inference.restart(),
                    Next::Resume => self.inference.resume(),
                    _ => {}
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

/// The id of the first channel without a reading.
fn first_missing(ids: &[u8], readings: &[i16]) -> Option<u8> {
    for (&id, &reading) in ids.iter().zip(readings) {
        if reading == MISSING {
            return Some(id);
        }
    }
    None
}
