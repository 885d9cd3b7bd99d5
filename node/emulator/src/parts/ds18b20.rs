//! A DS18B20 at 12 bits, which knows Skip ROM, Convert T and Read Scratchpad.

use std::collections::VecDeque;
use std::ops::Range;

use crc::{CRC_8_MAXIM_DOW, Crc};

use super::{Model, Moment, pulse_at};
use crate::time::{NEVER, Ticks, US, duration};

const AT_POWER_ON: [u8; 8] = [0x50, 0x05, 0x4B, 0x46, 0x7F, 0xFF, 0x0C, 0x10];

pub struct Ds18b20 {
    scratchpad: [u8; 8],
    converts_until: Option<Ticks>,
    fell: Option<Ticks>,
    rose: Option<Ticks>,
    was_reset: Option<Ticks>,
    /// Since the last reset, lowest bit first.
    heard: Vec<bool>,
    to_send: VecDeque<bool>,
    pulse: Range<Ticks>,
}

impl Ds18b20 {
    pub fn new() -> Self {
        Self {
            scratchpad: AT_POWER_ON,
            converts_until: None,
            fell: None,
            rose: None,
            was_reset: None,
            heard: Vec::new(),
            to_send: VecDeque::new(),
            pulse: 0..0,
        }
    }

    fn hear(&mut self, bit: bool, moment: &mut Moment) {
        self.heard.push(bit);
        if self.heard.len() != 16 || self.was_reset.is_none() {
            return;
        }
        match self
            .heard
            .iter()
            .rev()
            .fold(0_u16, |word, &bit| word << 1 | u16::from(bit))
            .to_le_bytes()
        {
            [0xCC, 0x44] => {
                self.converts_until = Some(moment.now + moment.paced([500_000, 600_000, 750_000]))
            }
            [0xCC, 0xBE] => {
                let sum = Crc::<u8>::new(&CRC_8_MAXIM_DOW).checksum(&self.scratchpad);
                let bytes = self.scratchpad.into_iter().chain([sum]);
                self.to_send = bytes
                    .flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 != 0))
                    .collect();
            }
            other => moment
                .faults
                .push(format!("the DS18B20 got the commands {other:02X?}")),
        }
    }
}

impl Model for Ds18b20 {
    fn data_changed(&mut self, is_pulled: bool, moment: &mut Moment) {
        let now = moment.now;
        if is_pulled {
            moment.demand("a 1-Wire slot", self.fell.replace(now), 61 * US);
            moment.demand("the recovery after a 1-Wire slot", self.rose, US);
            moment.demand("the wait after a 1-Wire reset", self.was_reset, 480 * US);
            if self.to_send.pop_front() == Some(false) {
                self.pulse = now..now + moment.paced([15, 30, 60]);
            }
            return;
        }
        self.rose = Some(now);
        let Some(low) = self.fell.map(|fell| now - fell) else {
            return;
        };
        match low / US {
            1..15 => self.hear(true, moment),
            60..120 => self.hear(false, moment),
            480.. => {
                let presence = now + moment.paced([15, 30, 60]);
                self.pulse = presence..presence + moment.paced([60, 120, 240]);
                self.was_reset = Some(now);
                self.heard.clear();
                self.to_send.clear();
            }
            _ => moment.faults.push(format!(
                "1-Wire was low for {:?}, which is no bit",
                duration(low)
            )),
        }
    }

    fn output(&mut self, moment: &mut Moment) -> (bool, Ticks) {
        if self
            .converts_until
            .take_if(|end| moment.now >= *end)
            .is_some()
        {
            let [low, high] =
                ((moment.room.celsius.clamp(-55.0, 125.0) * 16.0).round() as i16).to_le_bytes();
            (self.scratchpad[0], self.scratchpad[1], self.scratchpad[6]) =
                (low, high, 0x10 - (low & 0x0F));
        }
        let (is_low, until) = pulse_at(std::slice::from_ref(&self.pulse), moment.now);
        (is_low, until.min(self.converts_until.unwrap_or(NEVER)))
    }
}
