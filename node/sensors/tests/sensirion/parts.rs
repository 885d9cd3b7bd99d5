//! An SCD4x and an SHT4x, written from their data sheets. `None` is a missing acknowledgement.

use crc::{CRC_8_NRSC_5, Crc};

/// Polynomial 0x31, from 0xFF.
const CRC: Crc<u8> = Crc::<u8>::new(&CRC_8_NRSC_5);

pub fn on_the_wire(words: &[u16]) -> Vec<u8> {
    let with_crc = |[high, low]: [u8; 2]| [high, low, CRC.checksum(&[high, low])];
    words
        .iter()
        .flat_map(|word| with_crc(word.to_be_bytes()))
        .collect()
}

#[derive(Default)]
pub struct Sht4x {
    pub words: [u16; 2],
    ready_us: Option<u64>,
}

impl Sht4x {
    pub fn write(&mut self, bytes: &[u8], now_us: u64) -> Option<()> {
        assert_eq!(bytes, [0xFD], "it must not be heated");
        self.ready_us = Some(now_us + 8_300);
        Some(())
    }

    pub fn read(&mut self, now_us: u64) -> Option<Vec<u8>> {
        self.ready_us.take_if(|ready_us| now_us >= *ready_us)?;
        Some(on_the_wire(&self.words))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Variant {
    #[default]
    Scd40,
    Scd41,
    /// From before `get_sensor_variant`.
    Early,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Idle,
    PoweredDown,
    /// Every so many seconds.
    Periodic(u64),
}

#[derive(Default)]
pub struct Scd4x {
    pub variant: Variant,
    pub ppm: u16,
    pub mode: Mode,
    /// As they were last set: the initial one, and the standard one.
    pub calibration_hours: [u16; 2],
    busy_until_us: u64,
    /// When the next measurement reaches its buffer.
    due_us: Option<u64>,
    /// Since it was powered or woken. The first is off.
    shots: u32,
    buffer: Option<u16>,
    reply: Option<Vec<u8>>,
}

impl Scd4x {
    pub fn powered_up(variant: Variant, ppm: u16, now_us: u64) -> Self {
        Self {
            variant,
            ppm,
            busy_until_us: now_us + 1_000_000,
            ..Self::default()
        }
    }

    pub fn write(&mut self, bytes: &[u8], now_us: u64) -> Option<()> {
        (now_us >= self.busy_until_us).then_some(())?;
        self.measure(now_us);
        let command = u16::from_be_bytes([bytes[0], bytes[1]]);
        let is_scd41 = self.variant == Variant::Scd41;
        let mut busy_ms = 1;
        match (command, self.mode) {
            (0x36F6, Mode::PoweredDown) => {
                (self.mode, self.shots) = (Mode::Idle, 0);
                self.busy_until_us = now_us + 30_000;
                return None;
            }
            (0x36F6, _) | (_, Mode::PoweredDown) => return None,
            (0xE4B8, _) => self.answer(&[0x8000 | u16::from(self.buffer.is_some())]),
            (0xEC05, _) => {
                let ppm = self.buffer.take();
                self.reply = ppm.map(|ppm| on_the_wire(&[ppm, 0x6667, 0x5EB9]));
            }
            (0x3F86, _) => (self.mode, self.due_us, busy_ms) = (Mode::Idle, None, 500),
            (_, Mode::Periodic(_)) => panic!("{command:#X} is forbidden while it measures"),
            (0x21B1, _) => self.start_periodic(5, now_us),
            (0x21AC, _) => self.start_periodic(30, now_us),
            (0x202F, _) if self.variant == Variant::Early => return None,
            (0x202F, _) => self.answer(&[if is_scd41 { 0x1440 } else { 0x0440 }]),
            (0x219D, _) if is_scd41 => {
                self.shots += 1;
                (self.due_us, busy_ms) = (Some(now_us + 5_000_000), 5_000);
            }
            (0x36E0, _) if is_scd41 => self.mode = Mode::PoweredDown,
            (0x2445 | 0x244E, _) if is_scd41 => {
                let hours = u16::from_be_bytes([bytes[2], bytes[3]]);
                assert_eq!(bytes[2..], on_the_wire(&[hours]));
                self.calibration_hours[usize::from(command == 0x244E)] = hours;
            }
            _ => panic!("an {:?} has no {command:#X}", self.variant),
        }
        self.busy_until_us = now_us + 1_000 * busy_ms;
        Some(())
    }

    pub fn read(&mut self, now_us: u64) -> Option<Vec<u8>> {
        self.reply.take_if(|_| now_us >= self.busy_until_us)
    }

    fn answer(&mut self, words: &[u16]) {
        self.reply = Some(on_the_wire(words));
    }

    fn start_periodic(&mut self, seconds: u64, now_us: u64) {
        self.mode = Mode::Periodic(seconds);
        self.due_us = Some(now_us + slowly_us(seconds));
    }

    fn measure(&mut self, now_us: u64) {
        while let Some(due_us) = self.due_us.take_if(|due_us| now_us >= *due_us) {
            self.buffer = Some(self.ppm);
            match self.mode {
                Mode::Periodic(seconds) => self.due_us = Some(due_us + slowly_us(seconds)),
                _ if self.shots == 1 => self.buffer = Some(self.ppm + 300),
                _ => {}
            }
        }
    }
}

/// Its clock is 4% slow.
fn slowly_us(seconds: u64) -> u64 {
    seconds * 1_040_000
}
