//! A DS18B20 at 12 bits, which knows Skip ROM, Convert T and Read Scratchpad.

use std::collections::VecDeque;
use std::ops::Range;

use crc::{CRC_8_MAXIM_DOW, Crc};

use super::{Context, Edge, Output, Part, Timing};
use crate::fault::Fault;
use crate::time::{NEVER, Ticks, US, to_duration};

const SKIP_ROM: u8 = 0xCC;
const CONVERT: u8 = 0x44;
const READ_SCRATCHPAD: u8 = 0xBE;

/// A ROM command and a function command follow each reset.
const COMMAND_BITS: usize = 16;

/// It reads 85 °C.
const SCRATCHPAD_AT_POWER_ON: [u8; 8] = [0x50, 0x05, 0x4B, 0x46, 0x7F, 0xFF, 0x0C, 0x10];
const REMAINDER_INDEX: usize = 6;
const CRC: Crc<u8> = Crc::<u8>::new(&CRC_8_MAXIM_DOW);

const CONVERSION: Timing = Timing(500_000, 600_000, 750_000);
const BEFORE_PRESENCE: Timing = Timing(15, 30, 60);
const PRESENCE: Timing = Timing(60, 120, 240);
const SENT_ZERO: Timing = Timing(15, 30, 60);

// How long the chip holds the line low, for each thing that it can say.
const ONE: Range<Ticks> = US..15 * US;
const ZERO: Range<Ticks> = 60 * US..120 * US;
const SHORTEST_RESET: Ticks = 480 * US;

const SHORTEST_SLOT: Ticks = 61 * US;
const SHORTEST_RECOVERY: Ticks = US;

pub struct Ds18b20 {
    scratchpad: [u8; 8],
    conversion_ends: Option<Ticks>,
    last_fall: Option<Ticks>,
    last_rise: Option<Ticks>,
    last_reset: Option<Ticks>,
    /// Since the last reset.
    bits_received: usize,
    /// The latest bits, which arrive lowest first.
    received: u16,
    to_send: VecDeque<bool>,
    /// When it holds the line low.
    pulse: Range<Ticks>,
}

impl Ds18b20 {
    pub fn new() -> Self {
        Self {
            scratchpad: SCRATCHPAD_AT_POWER_ON,
            conversion_ends: None,
            last_fall: None,
            last_rise: None,
            last_reset: None,
            bits_received: 0,
            received: 0,
            to_send: VecDeque::new(),
            pulse: 0..0,
        }
    }

    fn on_fall(&mut self, context: &mut Context) {
        context.require_lasted("a 1-Wire slot", self.last_fall, SHORTEST_SLOT);
        context.require_lasted(
            "the recovery after a 1-Wire slot",
            self.last_rise,
            SHORTEST_RECOVERY,
        );
        context.require_lasted(
            "the wait after a 1-Wire reset",
            self.last_reset,
            SHORTEST_RESET,
        );
        self.last_fall = Some(context.now);

        // To send a one is to leave the line alone.
        if self.to_send.pop_front() == Some(false) {
            self.pulse = context.now..context.now + context.time_of(SENT_ZERO);
        }
    }

    fn on_rise(&mut self, context: &mut Context) {
        self.last_rise = Some(context.now);
        let Some(last_fall) = self.last_fall else {
            return;
        };

        let low_time = context.now - last_fall;
        if ONE.contains(&low_time) {
            self.receive_bit(1, context);
        } else if ZERO.contains(&low_time) {
            self.receive_bit(0, context);
        } else if low_time >= SHORTEST_RESET {
            self.reset(context);
        } else {
            let time = to_duration(low_time);
            context.faults.push(Fault::NoOneWireBit { time });
        }
    }

    fn reset(&mut self, context: &Context) {
        let presence_begins = context.now + context.time_of(BEFORE_PRESENCE);
        self.pulse = presence_begins..presence_begins + context.time_of(PRESENCE);
        self.last_reset = Some(context.now);
        self.bits_received = 0;
        self.to_send.clear();
    }

    fn receive_bit(&mut self, bit: u16, context: &mut Context) {
        self.received = (self.received >> 1) | (bit << (COMMAND_BITS - 1));
        self.bits_received += 1;
        if self.bits_received == COMMAND_BITS && self.last_reset.is_some() {
            self.obey(self.received.to_le_bytes(), context);
        }
    }

    fn obey(&mut self, commands: [u8; 2], context: &mut Context) {
        match commands {
            [SKIP_ROM, CONVERT] => {
                self.conversion_ends = Some(context.now + context.time_of(CONVERSION));
            }
            [SKIP_ROM, READ_SCRATCHPAD] => self.send_scratchpad(),
            _ => {
                let fault = Fault::UnknownDs18b20Commands { commands };
                context.faults.push(fault);
            }
        }
    }

    fn send_scratchpad(&mut self) {
        let checksum = CRC.checksum(&self.scratchpad);
        for byte in self.scratchpad.into_iter().chain([checksum]) {
            for bit in 0..8 {
                self.to_send.push_back(byte & (1 << bit) != 0);
            }
        }
    }

    fn finish_conversion(&mut self, celsius: f64) {
        let sixteenths = (celsius.clamp(-55.0, 125.0) * 16.0).round() as i16;
        let [low, high] = sixteenths.to_le_bytes();
        self.scratchpad[0] = low;
        self.scratchpad[1] = high;
        self.scratchpad[REMAINDER_INDEX] = 0x10 - (low & 0x0F);
        self.conversion_ends = None;
    }
}

impl Part for Ds18b20 {
    fn on_data_edge(&mut self, edge: Edge, context: &mut Context) {
        match edge {
            Edge::PulledLow => self.on_fall(context),
            Edge::Released => self.on_rise(context),
        }
    }

    fn output(&mut self, context: &Context) -> Output {
        if self.conversion_ends.is_some_and(|end| context.now >= end) {
            self.finish_conversion(context.room.celsius);
        }
        let mut output = Output::of_pulses(std::slice::from_ref(&self.pulse), context.now);
        output.until = output.until.min(self.conversion_ends.unwrap_or(NEVER));
        output
    }
}
