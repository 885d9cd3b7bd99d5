//! Counting the pulses of a PIR or a contact between samples.
//!
//! The chip only latches an input's first change, and then stops watching it. The change is counted
//! here, and the input rests before it is watched again. So a bouncing contact costs one interrupt.

use tacit_protocol::Settings;

use crate::pins::PinChannels;
use crate::{Wiring, id};

/// While an input is counted, no longer than this may pass between two looks at it. It is one of
/// the ATmega's watchdog periods.
pub const LOOK_EVERY_MS: u16 = 256;

/// Longer than a contact bounces.
pub(crate) const REST_MS: u16 = 100;

const INPUTS: usize = Settings::PULSE_INPUTS as usize;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Off,
    Watched,
    Resting,
}

struct Counter {
    phase: Phase,
    /// Its level after the last change.
    is_high: bool,
    /// The low bits of the clock at that change.
    changed_ms: u16,
    rises: i16,
}

impl Counter {
    const OFF: Self = Self {
        phase: Phase::Off,
        is_high: false,
        changed_ms: 0,
        rises: 0,
    };

    #[inline(never)]
    fn look(&mut self, wiring: &mut impl Wiring, input: u8) {
        let now_ms = wiring.now_ms() as u16;
        if self.phase == Phase::Resting && now_ms.wrapping_sub(self.changed_ms) < REST_MS {
            return;
        }
        self.phase = Phase::Watched;
        if wiring.pulse_input_left(input, self.is_high) {
            self.phase = Phase::Resting;
            self.changed_ms = now_ms;
            self.is_high = !self.is_high;
            if self.is_high && self.rises < i16::MAX {
                self.rises += 1;
            }
        }
    }

    /// A PIR stays high for as long as someone moves, which must not read as an empty room.
    fn take_reading(&mut self) -> i16 {
        match core::mem::take(&mut self.rises) {
            0 => self.is_high.into(),
            rises => rises,
        }
    }
}

/// Every pulse input's count. Plain data, and all zeros at first.
pub struct Pulses([Counter; INPUTS]);

impl Pulses {
    pub const OFF: Self = Self([Counter::OFF; INPUTS]);

    /// Takes up what the chip has latched, and tells whether any input is being counted.
    #[inline(never)]
    pub fn look(&mut self, wiring: &mut impl Wiring) -> bool {
        let mut is_counting = false;
        for (input, counter) in (0..).zip(&mut self.0) {
            if counter.phase != Phase::Off {
                counter.look(wiring, input);
                is_counting = true;
            }
        }
        is_counting
    }

    /// Whether the chip is deaf to an input that is being counted.
    pub fn is_resting(&self) -> bool {
        self.0.iter().any(|counter| counter.phase == Phase::Resting)
    }

    /// Reads the pulses since the last sample, of those of `ids` that are among the `channels`. Only
    /// they are counted until the next.
    pub fn read(
        &mut self,
        wiring: &mut impl Wiring,
        channels: &PinChannels,
        ids: &[u8],
        readings: &mut [i16],
    ) {
        for (input, counter) in (0..).zip(&mut self.0) {
            let own_id = id::PULSES + input;
            let mut wanted = ids.iter().zip(&mut *readings);
            match wanted.find(|(id, _)| **id == own_id) {
                Some((_, reading)) if channels.contains(own_id) => {
                    counter.look(wiring, input);
                    *reading = counter.take_reading();
                }
                _ => {
                    wiring.ignore_pulse_input(input);
                    *counter = Counter::OFF;
                }
            }
        }
    }

    /// [`Wiring::pause_ms`], during which the counting goes on.
    #[inline(never)]
    pub fn pause_ms(&mut self, wiring: &mut impl Wiring, mut ms: u16) {
        while self.look(wiring) && ms > LOOK_EVERY_MS {
            wiring.pause_ms(LOOK_EVERY_MS);
            ms -= LOOK_EVERY_MS;
        }
        wiring.pause_ms(ms);
    }
}
