//! A BH1750 at address 0x23, which knows Power On and One Time H-Resolution Mode.

use super::{Model, Moment};
use crate::time::{NEVER, Ticks, US};

const ADDRESS: u8 = 0x23;
const COUNTS_PER_LUX: f64 = 1.2;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    /// Waiting for a start condition.
    #[default]
    Deaf,
    Address,
    Opcode,
    Sending,
}

#[derive(Default)]
pub struct Bh1750 {
    is_on: bool,
    measures_until: Option<Ticks>,
    counts: u16,
    phase: Phase,
    sda_is_pulled: bool,
    scl_is_pulled: bool,
    scl_changed: Option<Ticks>,
    /// Rising clock edges in this byte. The ninth is the acknowledgement's.
    clocks: u8,
    heard: u8,
    to_send: u16,
    pulls_sda: bool,
}

impl Bh1750 {
    /// Takes a whole byte, and tells whether to acknowledge it.
    fn take(&mut self, moment: &mut Moment) -> bool {
        let phase = std::mem::take(&mut self.phase);
        match (phase, self.heard) {
            (Phase::Address, header) if header >> 1 == ADDRESS => {
                self.phase = if header & 1 == 0 {
                    Phase::Opcode
                } else {
                    Phase::Sending
                };
                self.to_send = self.counts;
            }
            (Phase::Opcode, 0x01) => self.is_on = true,
            (Phase::Opcode, 0x20) if self.is_on => {
                self.measures_until = Some(moment.now + moment.paced([100_000, 120_000, 180_000]));
            }
            (Phase::Opcode, opcode) => moment
                .faults
                .push(format!("the BH1750 got the opcode {opcode:02X}")),
            _ => return false,
        }
        true
    }
}

impl Model for Bh1750 {
    fn data_changed(&mut self, is_pulled: bool, _: &mut Moment) {
        self.sda_is_pulled = is_pulled;
        if !self.scl_is_pulled && !self.pulls_sda {
            (self.phase, self.clocks) = (
                if is_pulled {
                    Phase::Address
                } else {
                    Phase::Deaf
                },
                0,
            );
        }
    }

    fn clock_changed(&mut self, is_pulled: bool, moment: &mut Moment) {
        // The sensor allows less, but this is the standard mode that any I²C device can follow.
        moment.demand(
            "a level of SCL",
            self.scl_changed.replace(moment.now),
            47 * US / 10,
        );
        self.scl_is_pulled = is_pulled;
        if !is_pulled {
            self.clocks = self.clocks % 9 + 1;
            self.heard = self.heard << 1 | u8::from(!self.sda_is_pulled);
            let is_refused = self.clocks == 9 && !self.sda_is_pulled && !self.pulls_sda;
            if is_refused {
                self.phase = Phase::Deaf;
            }
            return;
        }
        self.pulls_sda = match (self.phase, self.clocks) {
            (Phase::Sending, 8) => false,
            (Phase::Sending, _) => {
                self.to_send = self.to_send.rotate_left(1);
                self.to_send & 1 == 0
            }
            (_, 8) => self.take(moment),
            _ => false,
        };
    }

    fn output(&mut self, moment: &mut Moment) -> (bool, Ticks) {
        if self
            .measures_until
            .take_if(|end| moment.now >= *end)
            .is_some()
        {
            (self.counts, self.is_on) = ((moment.room.lux * COUNTS_PER_LUX).round() as u16, false);
        }
        (self.pulls_sda, self.measures_until.unwrap_or(NEVER))
    }
}
