//! What turns readings into an answer. A firmware image picks one, and so links only its code.

use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::{Answer, Limits, Outcome, Part, Scores};
use tacit_protocol::{CLOCK_CHANNEL, Label, Readings};

/// What one sample led to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub answer: Answer,
    /// Bit `n`: centre `n` has moved enough to be sent.
    pub moved_centres: u16,
    /// It is time to store [`Inference::notes`].
    pub save_notes: bool,
    /// [`Inference::part`] is new.
    pub part_moved: bool,
}

impl Step {
    pub const fn label(label: Label) -> Self {
        Self::answer(Answer::of(label))
    }

    pub const fn answer(answer: Answer) -> Self {
        Self {
            answer,
            moved_centres: 0,
            save_notes: false,
            part_moved: false,
        }
    }
}

/// A kind of model that a node can load and run.
pub trait Inference {
    /// `program_bytes` counts the program's header too.
    const LIMITS: Limits;

    /// Holds nothing. All zeros, so that a static node costs no flash.
    const EMPTY: Self;

    /// A firmware without it holds no code for the time of week.
    const CAN_READ_CLOCK: bool = Self::LIMITS.schemes & ProgramKind::Classifier.bit() != 0;

    /// Takes the `length` bytes of a program's body, which `fill` writes into the slice that it is
    /// given, and checks them. `kind` is one that [`Self::LIMITS`] lists. After an error, nothing
    /// is loaded.
    fn load(
        &mut self,
        kind: ProgramKind,
        length: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<(), Outcome>;

    /// The ids of the channels that it reads, in the order that [`Self::step`] takes them.
    fn channels(&self) -> &[u8];

    /// Forgets the recent past, after a long gap or fault.
    fn restart(&mut self);

    /// The same after a short one, which slow averages outlast.
    fn resume(&mut self) {
        self.restart();
    }

    /// Takes the next sample, in which no reading is missing.
    fn step(&mut self, readings: &[i16]) -> Step;

    /// Scores test readings without touching any state, and fills in `reply` from score `first` on.
    fn probe(&self, readings: &[i16], first: u8, reply: &mut Scores);

    /// Whether the last of its channels is the clock.
    #[inline(never)]
    fn reads_clock(&self) -> bool {
        self.channels().last() == Some(&CLOCK_CHANNEL)
    }

    /// Its part of a model's scores, as it was when [`Step::part_moved`] last held. It is empty
    /// before the first sample, and `None` unless the model is a part.
    fn part(&self) -> Option<&Part> {
        None
    }

    /// A cluster's centre, as it was when [`Step::moved_centres`] last named it.
    fn centre(&self, _cluster: u8) -> Readings {
        Readings::new()
    }

    /// What should outlive a reboot: at most [`MAX_NOTES`](crate::store::MAX_NOTES) bytes.
    fn notes(&self) -> &[u8] {
        &[]
    }

    /// Takes back the notes of the same program, just after [`Self::load`].
    fn restore(&mut self, _length: usize, _fill: impl FnOnce(&mut [u8])) {}
}
