//! The chip with everything that is wired to it.

use std::collections::VecDeque;
use std::time::Duration;

use crate::chip::{Chip, Reset, State};
use crate::eeprom::{self, Eeprom};
use crate::meter::StackGauge;
use crate::parts::{Moment, Socket};
use crate::pins::{self, Drive};
use crate::time::{NEVER, Ticks, US, duration, ticks};
use crate::{Image, Meter, Pace, Room, Sensor, XbeePair};

/// With an Arduino's fuses, the oscillator gets this long to start after power-down.
const START_UP_CYCLES: u64 = 16_384;

/// simavr gives every byte a parity bit's time.
const BITS_PER_BYTE: u64 = 11;

/// Where a console can be plugged in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    Usb,
    /// The serial port of the [`XbeePair`]'s coordinator.
    Coordinator,
}

pub struct Board {
    pub room: Room,
    pub pace: Pace,
    /// The watchdog's frequency in power-down, over its nominal one.
    pub watchdog_rate: f64,
    pub xbee: Option<XbeePair>,
    /// What the firmware did that a data sheet forbids.
    pub faults: Vec<String>,
    chip: Chip,
    ticks_per_cycle: Ticks,
    eeprom: Eeprom,
    sockets: [Socket; 3],
    now: Ticks,
    /// Whether the oscillator stands still.
    is_stopped: bool,
    drive: Drive,
    /// When the pins were last looked at, and when they must be next.
    updated: Ticks,
    next_update: Ticks,
    to_chip: VecDeque<u8>,
    next_byte: Ticks,
    to_usb: Vec<u8>,
    meter: Meter,
    stack: StackGauge,
}

impl Board {
    /// A new board in an empty room, just powered.
    pub fn new(image: &Image) -> Self {
        Self {
            room: Room::EMPTY,
            pace: Pace::Typical,
            watchdog_rate: 1.0,
            xbee: None,
            faults: Vec::new(),
            chip: Chip::new(image),
            ticks_per_cycle: US / Ticks::from(image.mhz),
            eeprom: Eeprom::BLANK,
            sockets: Sensor::ALL.map(Socket::new),
            now: 0,
            is_stopped: false,
            drive: Drive::default(),
            updated: 0,
            next_update: 0,
            to_chip: VecDeque::new(),
            next_byte: 0,
            to_usb: Vec::new(),
            meter: Meter::default(),
            stack: StackGauge::default(),
        }
    }

    pub fn now(&self) -> Duration {
        duration(self.now)
    }

    pub fn run_for(&mut self, time: Duration) {
        self.run_until(time, |_| false);
    }

    /// Runs for at most `time`, and tells whether `is_done` ended it.
    pub fn run_until(&mut self, time: Duration, mut is_done: impl FnMut(&Self) -> bool) -> bool {
        let end = self.now + ticks(time);
        for (input, reading) in (0..).zip(self.room.analog) {
            self.chip.set_analog(input, reading);
        }
        self.update_pins();
        while self.now < end {
            if is_done(self) {
                return true;
            }
            self.advance(end);
        }
        is_done(self)
    }

    pub fn write(&mut self, port: Port, bytes: &[u8]) {
        match (port, &mut self.xbee) {
            (Port::Usb, _) => self.to_chip.extend(bytes),
            (Port::Coordinator, Some(pair)) => bytes
                .iter()
                .for_each(|&byte| pair.hear_console(byte, self.now)),
            (Port::Coordinator, None) => {}
        }
    }

    pub fn has_output(&self, port: Port) -> bool {
        match port {
            Port::Usb => !self.to_usb.is_empty(),
            Port::Coordinator => self
                .xbee
                .as_ref()
                .is_some_and(|pair| !pair.to_console.is_empty()),
        }
    }

    pub fn read(&mut self, port: Port) -> Vec<u8> {
        let output = match port {
            Port::Usb => Some(&mut self.to_usb),
            Port::Coordinator => self.xbee.as_mut().map(|pair| &mut pair.to_console),
        };
        output.map(std::mem::take).unwrap_or_default()
    }

    pub fn press_reset(&mut self) {
        self.chip.reset(Reset::Pin);
    }

    /// Cuts the power, and brings it back.
    pub fn cycle_power(&mut self) {
        self.eeprom.cut_power();
        self.to_chip.clear();
        self.chip.reset(Reset::PowerOn);
    }

    /// Sends the firmware into an endless loop.
    pub fn hang(&mut self, with_interrupts: bool) {
        self.chip.hang(with_interrupts);
    }

    pub fn eeprom(&mut self) -> &mut [u8; eeprom::BYTES] {
        &mut self.eeprom.bytes
    }

    /// How many writes of a byte have been begun.
    pub fn eeprom_writes(&self) -> u64 {
        self.eeprom.writes
    }

    /// Whether the flash begins with `image`.
    pub fn holds(&self, image: &Image) -> bool {
        self.chip
            .flash()
            .starts_with(&image.flash[..image.flash_bytes])
    }

    pub fn baud(&mut self) -> f64 {
        (US * 1_000_000) as f64 / (self.chip.cycles_per_bit() * self.ticks_per_cycle) as f64
    }

    pub fn take_meter(&mut self) -> Meter {
        self.update_pins();
        std::mem::take(&mut self.meter)
    }

    pub fn peak_stack_bytes(&self) -> usize {
        self.stack.peak_bytes()
    }

    /// One instruction, or one stretch of sleep.
    fn advance(&mut self, end: Ticks) {
        let state = self.chip.state();
        let quiet_cycles =
            || (end.min(self.next_update).saturating_sub(self.now)).div_ceil(self.ticks_per_cycle);
        let cycles = match state {
            State::Running => self.chip.step(),
            State::Idle => self.chip.idle(quiet_cycles()),
            State::PoweredDown => self.chip.power_down(quiet_cycles(), self.watchdog_rate),
            State::Crashed => {
                self.faults.push("the firmware crashed".into());
                return self.cycle_power();
            }
        };
        self.pass(state, cycles);
        self.stack.observe(&mut self.chip);
        self.eeprom.serve(self.chip.data(), self.now);
        if let Some(byte) = self.chip.take_sent() {
            self.to_usb.push(byte);
            self.xbee
                .iter_mut()
                .for_each(|pair| pair.hear_board(byte, self.now));
        }
        if self.now >= self.next_update || Drive::of(self.chip.data()) != self.drive {
            self.update_pins();
        }
        if self.is_stopped && self.chip.state() != State::PoweredDown {
            self.start_oscillator();
        }
        self.is_stopped = self.chip.state() == State::PoweredDown;
    }

    fn pass(&mut self, state: State, cycles: u64) {
        self.now += cycles * self.ticks_per_cycle;
        let takes_interrupts = state != State::Running || self.chip.takes_interrupts();
        self.meter
            .count_state(state, takes_interrupts, cycles * self.ticks_per_cycle);
    }

    fn start_oscillator(&mut self) {
        self.meter.wake_ups += 1;
        self.pass(State::PoweredDown, START_UP_CYCLES);
        let missed_bytes = START_UP_CYCLES / (BITS_PER_BYTE * self.chip.cycles_per_bit());
        self.to_chip
            .drain(..self.to_chip.len().min(missed_bytes as usize));
    }

    fn update_pins(&mut self) {
        self.meter.count_pins(self.drive, self.now - self.updated);
        (self.drive, self.updated, self.next_update) =
            (Drive::of(self.chip.data()), self.now, NEVER);
        if let Some(pair) = &mut self.xbee {
            self.next_update = pair.update(
                self.drive.sinks(pins::XBEE_SLEEP),
                self.now,
                &mut self.to_chip,
            );
        }
        self.feed_uart();

        let mut levels = 1 << pins::RX;
        if self.drive.sources(pins::PINS_SUPPLY) {
            levels |= u32::from(self.room.digital);
        }
        let mut moment = Moment {
            now: self.now,
            room: &self.room,
            pace: self.pace,
            faults: &mut self.faults,
        };
        for socket in &mut self.sockets {
            let (high, until) = socket.update(self.drive, &mut moment);
            (levels, self.next_update) = (levels | high, self.next_update.min(until));
        }
        pins::show(self.chip.data(), levels);
    }

    fn feed_uart(&mut self) {
        if self.now >= self.next_byte
            && let Some(byte) = self.to_chip.pop_front()
        {
            match self.chip.state() {
                State::PoweredDown => self.chip.pulse_rx_pin(),
                _ => self.chip.receive(byte),
            }
            self.next_byte =
                self.now + BITS_PER_BYTE * self.chip.cycles_per_bit() * self.ticks_per_cycle;
        }
        if !self.to_chip.is_empty() {
            self.next_update = self.next_update.min(self.next_byte);
        }
    }
}
