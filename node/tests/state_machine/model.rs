//! A model simple enough to reason about.

use tacit_node::{Inference, Step};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::{Limits, Outcome, Scores};
use tacit_protocol::{BoardSpec, Label};

const BOARD: BoardSpec = BoardSpec::ATMEGA328P;

/// Label 1 where one channel passes a level. The body is the channel, the level, and padding.
pub struct Threshold {
    body: [u8; BOARD.body_bytes()],
}

impl Inference for Threshold {
    const LIMITS: Limits = Limits {
        schemes: ProgramKind::Classifier.bit(),
        program_bytes: BOARD.program_bytes as u16,
        cluster_bytes: 0,
    };

    const EMPTY: Self = Self { body: [0; _] };

    fn load(
        &mut self,
        _: ProgramKind,
        length: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<(), Outcome> {
        fill(&mut self.body[..length]);
        match self.channels() {
            [0] => Err(Outcome::Invalid),
            _ => Ok(()),
        }
    }

    fn channels(&self) -> &[u8] {
        &self.body[..1]
    }

    fn restart(&mut self) {}

    fn step(&mut self, readings: &[i16]) -> Step {
        let [_channel, level, ..] = self.body;
        let is_above = readings[0] > level.into();
        Step::label(Label(is_above.into()))
    }

    fn probe(&self, _: &[i16], _: u8, _: &mut Scores) {}
}

/// A program of `bytes` bytes, whose padding differs from level to level.
pub fn threshold(channel: u8, level: u8, bytes: usize) -> Vec<u8> {
    let mut program = ProgramKind::Classifier.header().to_vec();
    program.extend([channel, level]);
    program.extend((program.len()..bytes).map(|place| place as u8 ^ level));
    program
}
