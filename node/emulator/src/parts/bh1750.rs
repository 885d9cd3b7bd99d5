//! A BH1750 at address 0x23, which knows Power On and One Time H-Resolution Mode.

use super::{Context, Edge, Output, Part, Timing};
use crate::fault::Fault;
use crate::time::{NEVER, Ticks, US};

const ADDRESS: u8 = 0x23;
/// It follows the address, in the first byte of a transfer.
const READ_BIT: u8 = 0x01;

const POWER_ON: u8 = 0x01;
const MEASURE_ONCE: u8 = 0x20;

const MEASUREMENT: Timing = Timing(100_000, 120_000, 180_000);
const COUNTS_PER_LUX: f64 = 1.2;

/// 4.7 µs. The sensor allows less, but this is the standard mode that any I²C device can follow.
const SHORTEST_CLOCK_LEVEL: Ticks = 47 * US / 10;

// A byte's clock pulses, counted from 1.
const LAST_DATA_CLOCK: u8 = 8;
const ACK_CLOCK: u8 = 9;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    AwaitingStart,
    AwaitingAddress,
    AwaitingOpcode,
    Sending,
}

#[derive(Default)]
pub struct Bh1750 {
    is_on: bool,
    measurement_ends: Option<Ticks>,
    counts: u16,

    chip_pulls_sda: bool,
    chip_pulls_scl: bool,
    last_clock_edge: Option<Ticks>,

    phase: Phase,
    /// Rising clock edges in this byte.
    clocks: u8,
    received: u8,
    to_send: u16,
    pulls_sda: bool,
}

impl Bh1750 {
    /// SDA is read while the clock is high.
    fn on_clock_rise(&mut self) {
        self.clocks = self.clocks % ACK_CLOCK + 1;
        self.received = (self.received << 1) | u8::from(!self.chip_pulls_sda);

        let is_acknowledged = self.chip_pulls_sda || self.pulls_sda;
        if self.clocks == ACK_CLOCK && !is_acknowledged {
            self.phase = Phase::AwaitingStart;
        }
    }

    /// SDA may change while the clock is low.
    fn on_clock_fall(&mut self, context: &mut Context) {
        self.pulls_sda = match (self.phase, self.clocks) {
            // It is the chip's turn to acknowledge.
            (Phase::Sending, LAST_DATA_CLOCK) => false,
            (Phase::Sending, _) => !self.next_bit_to_send(),
            (_, LAST_DATA_CLOCK) => self.take_byte(context),
            _ => false,
        };
    }

    /// Highest first.
    fn next_bit_to_send(&mut self) -> bool {
        self.to_send = self.to_send.rotate_left(1);
        self.to_send & 1 != 0
    }

    /// Tells whether to acknowledge it.
    fn take_byte(&mut self, context: &mut Context) -> bool {
        let phase = self.phase;
        self.phase = Phase::AwaitingStart;
        match phase {
            Phase::AwaitingAddress if self.received >> 1 == ADDRESS => self.begin_transfer(),
            Phase::AwaitingOpcode => self.obey(self.received, context),
            _ => return false,
        }
        true
    }

    fn begin_transfer(&mut self) {
        if self.received & READ_BIT == 0 {
            self.phase = Phase::AwaitingOpcode;
        } else {
            self.phase = Phase::Sending;
            self.to_send = self.counts;
        }
    }

    fn obey(&mut self, opcode: u8, context: &mut Context) {
        match opcode {
            POWER_ON => self.is_on = true,
            MEASURE_ONCE if self.is_on => {
                self.measurement_ends = Some(context.now + context.time_of(MEASUREMENT));
            }
            _ => context.faults.push(Fault::UnknownBh1750Opcode { opcode }),
        }
    }
}

impl Part for Bh1750 {
    fn on_data_edge(&mut self, edge: Edge, _: &mut Context) {
        self.chip_pulls_sda = edge == Edge::PulledLow;

        // An edge on SDA while the clock is high is a start or a stop.
        if !self.chip_pulls_scl && !self.pulls_sda {
            self.clocks = 0;
            self.phase = match edge {
                Edge::PulledLow => Phase::AwaitingAddress,
                Edge::Released => Phase::AwaitingStart,
            };
        }
    }

    fn on_clock_edge(&mut self, edge: Edge, context: &mut Context) {
        context.require_lasted("a level of SCL", self.last_clock_edge, SHORTEST_CLOCK_LEVEL);
        self.last_clock_edge = Some(context.now);
        self.chip_pulls_scl = edge == Edge::PulledLow;
        match edge {
            Edge::Released => self.on_clock_rise(),
            Edge::PulledLow => self.on_clock_fall(context),
        }
    }

    fn output(&mut self, context: &Context) -> Output {
        if self.measurement_ends.is_some_and(|end| context.now >= end) {
            self.measurement_ends = None;
            self.counts = (context.room.lux * COUNTS_PER_LUX).round() as u16;
            self.is_on = false;
        }
        Output {
            pulls_low: self.pulls_sda,
            until: self.measurement_ends.unwrap_or(NEVER),
        }
    }
}
