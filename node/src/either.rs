//! Two kinds of inference behind one.

use tacit_protocol::Readings;
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::{Limits, Outcome, Part, Scores};

use crate::inference::{Inference, Step};

/// Whichever of two the program asks for, on a board with room for both.
#[derive(Clone)]
pub struct Either<A, B> {
    first: A,
    second: B,
    uses_second: bool,
}

/// Calls a method of the one that is in use.
macro_rules! delegate {
    ($either:ident.$method:ident($($argument:expr),*)) => {
        if $either.uses_second {
            $either.second.$method($($argument),*)
        } else {
            $either.first.$method($($argument),*)
        }
    };
}

const fn larger(a: u16, b: u16) -> u16 {
    if a > b { a } else { b }
}

impl<A: Inference, B: Inference> Inference for Either<A, B> {
    const LIMITS: Limits = Limits {
        schemes: A::LIMITS.schemes | B::LIMITS.schemes,
        program_bytes: larger(A::LIMITS.program_bytes, B::LIMITS.program_bytes),
        cluster_bytes: larger(A::LIMITS.cluster_bytes, B::LIMITS.cluster_bytes),
    };

    const EMPTY: Self = Self {
        first: A::EMPTY,
        second: B::EMPTY,
        uses_second: false,
    };

    fn load(
        &mut self,
        kind: ProgramKind,
        length: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<(), Outcome> {
        self.uses_second = A::LIMITS.schemes & kind.bit() == 0;
        delegate!(self.load(kind, length, fill))
    }

    fn channels(&self) -> &[u8] {
        delegate!(self.channels())
    }

    fn restart(&mut self) {
        delegate!(self.restart());
    }

    fn resume(&mut self) {
        delegate!(self.resume());
    }

    fn step(&mut self, readings: &[i16]) -> Step {
        delegate!(self.step(readings))
    }

    fn probe(&self, readings: &[i16], first: u8, reply: &mut Scores) {
        delegate!(self.probe(readings, first, reply));
    }

    fn part(&self) -> Option<&Part> {
        delegate!(self.part())
    }

    fn centre(&self, cluster: u8) -> Readings {
        delegate!(self.centre(cluster))
    }

    fn notes(&self) -> &[u8] {
        delegate!(self.notes())
    }

    fn restore(&mut self, length: usize, fill: impl FnOnce(&mut [u8])) {
        delegate!(self.restore(length, fill));
    }
}
