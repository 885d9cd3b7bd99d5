//! The chip with everything that is wired to it.

use std::collections::VecDeque;
use std::time::Duration;

use crate::chip::{Chip, Interrupts, Reset, State};
use crate::eeprom::{Eeprom, EepromBytes};
use crate::fault::Fault;
use crate::image::Image;
use crate::meter::Meter;
use crate::parts::{Context, Pace, Socket};
use crate::pins::{self, Drive, PinSet};
use crate::room::{Room, Sensor};
use crate::signal::{Pulse, Signals};
use crate::stack::StackGauge;
use crate::time::{NEVER, SECOND, Ticks, US, to_duration, to_ticks};
use crate::xbee::XbeePair;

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
    pub supply_mv: u16,
    /// The watchdog's frequency in power-down, over its nominal one.
    pub watchdog_rate: f64,
    pub xbee: Option<XbeePair>,
    pub faults: Vec<Fault>,

    chip: Chip,
    eeprom: Eeprom,
    sockets: [Socket; 3],
    signals: Signals,

    now: Ticks,
    ticks_per_cycle: Ticks,
    is_oscillator_stopped: bool,

    /// What the chip did to its pins when they were last looked at.
    drive: Drive,
    last_pin_update: Ticks,
    next_pin_update: Ticks,

    /// USB and the XBee share the chip's one UART.
    to_chip: VecDeque<u8>,
    next_byte_due: Ticks,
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
            supply_mv: 5_000,
            watchdog_rate: 1.0,
            xbee: None,
            faults: Vec::new(),
            chip: Chip::new(image),
            eeprom: Eeprom::BLANK,
            sockets: Sensor::ALL.map(Socket::new),
            signals: Signals::default(),
            now: 0,
            ticks_per_cycle: US / Ticks::from(image.mhz),
            is_oscillator_stopped: false,
            drive: Drive::default(),
            last_pin_update: 0,
            next_pin_update: 0,
            to_chip: VecDeque::new(),
            next_byte_due: 0,
            to_usb: Vec::new(),
            meter: Meter::default(),
            stack: StackGauge::default(),
        }
    }

    pub fn now(&self) -> Duration {
        to_duration(self.now)
    }

    pub fn run_for(&mut self, time: Duration) {
        self.run_until(time, |_| false);
    }

    /// Runs for at most `time`, and tells whether `is_done` ended it.
    pub fn run_until(&mut self, time: Duration, mut is_done: impl FnMut(&Self) -> bool) -> bool {
        // The caller may have changed the room or the supply.
        self.chip.set_supply(self.supply_mv);
        for (input, reading) in (0..).zip(self.room.analog) {
            self.chip.set_analog(input, reading);
        }
        self.update_pins();

        let end = self.now + to_ticks(time);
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
            (Port::Coordinator, Some(pair)) => pair.hear_console(bytes, self.now),
            (Port::Coordinator, None) => {}
        }
    }

    pub fn has_output(&self, port: Port) -> bool {
        match (port, &self.xbee) {
            (Port::Usb, _) => !self.to_usb.is_empty(),
            (Port::Coordinator, Some(pair)) => !pair.to_console.is_empty(),
            (Port::Coordinator, None) => false,
        }
    }

    pub fn read(&mut self, port: Port) -> Vec<u8> {
        match (port, &mut self.xbee) {
            (Port::Usb, _) => std::mem::take(&mut self.to_usb),
            (Port::Coordinator, Some(pair)) => std::mem::take(&mut pair.to_console),
            (Port::Coordinator, None) => Vec::new(),
        }
    }

    pub fn pulse(&mut self, pulse: Pulse) {
        self.signals.add(pulse, self.now);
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
    pub fn hang(&mut self, interrupts: Interrupts) {
        self.chip.hang(interrupts);
    }

    pub fn eeprom(&mut self) -> &mut EepromBytes {
        &mut self.eeprom.bytes
    }

    /// How many writes of a byte have been begun.
    pub fn eeprom_writes(&self) -> u64 {
        self.eeprom.writes_begun
    }

    /// Whether the flash begins with `image`.
    pub fn holds(&self, image: &Image) -> bool {
        let firmware = &image.flash[..image.flash_bytes];
        self.chip.flash().starts_with(firmware)
    }

    pub fn baud(&mut self) -> f64 {
        let bit_time = self.chip.cycles_per_bit() * self.ticks_per_cycle;
        SECOND as f64 / bit_time as f64
    }

    /// What has been measured since the last call.
    pub fn take_meter(&mut self) -> Meter {
        self.update_pins();
        std::mem::take(&mut self.meter)
    }

    /// It then draws current, even in power-down.
    pub fn is_converter_on(&mut self) -> bool {
        self.chip.is_converter_on()
    }

    pub fn peak_stack_bytes(&self) -> usize {
        self.stack.peak_bytes()
    }

    /// One instruction, or one stretch of sleep.
    fn advance(&mut self, end: Ticks) {
        let state = self.chip.state();
        let cycles = match state {
            State::Running => self.chip.step(),
            State::Idle => self.chip.idle(self.quiet_cycles(end)),
            State::PoweredDown => {
                let max_cycles = self.quiet_cycles(end);
                self.chip.power_down(max_cycles, self.watchdog_rate)
            }
            State::Crashed => {
                self.faults.push(Fault::Crash);
                self.cycle_power();
                return;
            }
        };
        self.pass_time(state, cycles);

        self.stack.observe(&mut self.chip);
        self.eeprom.update(self.chip.memory(), self.now);
        self.forward_sent_byte();
        if self.now >= self.next_pin_update || Drive::of(self.chip.memory()) != self.drive {
            self.update_pins();
        }

        if self.is_oscillator_stopped && self.chip.state() != State::PoweredDown {
            self.start_oscillator();
        }
        self.is_oscillator_stopped = self.chip.state() == State::PoweredDown;
    }

    /// For how long nothing outside the chip will act.
    fn quiet_cycles(&self, end: Ticks) -> u64 {
        let quiet_time = end.min(self.next_pin_update).saturating_sub(self.now);
        quiet_time.div_ceil(self.ticks_per_cycle)
    }

    fn pass_time(&mut self, state: State, cycles: u64) {
        let time = cycles * self.ticks_per_cycle;
        self.now += time;
        self.meter.count_state(state, self.chip.interrupts(), time);
    }

    fn forward_sent_byte(&mut self) {
        let Some(byte) = self.chip.take_sent() else {
            return;
        };
        self.to_usb.push(byte);
        if let Some(pair) = &mut self.xbee {
            pair.hear_board(byte, self.now);
        }
    }

    /// Bytes that arrive meanwhile are lost, and the watchdog runs on.
    fn start_oscillator(&mut self) {
        self.meter.wake_ups += 1;
        self.chip.power_down(START_UP_CYCLES, self.watchdog_rate);
        self.pass_time(State::PoweredDown, START_UP_CYCLES);

        let byte_times = START_UP_CYCLES / self.cycles_per_byte();
        let lost_bytes = self.to_chip.len().min(byte_times as usize);
        self.to_chip.drain(..lost_bytes);
    }

    /// Lets all that is outside the chip act, and notes when it must next.
    fn update_pins(&mut self) {
        let elapsed = self.now - self.last_pin_update;
        self.meter.count_pins(self.drive, elapsed);
        self.last_pin_update = self.now;
        self.drive = Drive::of(self.chip.memory());

        let xbee_due = self.update_xbee();
        let uart_due = self.feed_uart();
        let sensors_due = self.update_inputs();
        self.next_pin_update = xbee_due.min(uart_due).min(sensors_due);
    }

    fn update_xbee(&mut self) -> Ticks {
        let Some(pair) = &mut self.xbee else {
            return NEVER;
        };
        if self.drive.sinks(pins::XBEE_SLEEP) {
            pair.stay_awake(self.now, &mut self.to_chip)
        } else {
            pair.sleep();
            NEVER
        }
    }

    fn feed_uart(&mut self) -> Ticks {
        if self.now >= self.next_byte_due
            && let Some(byte) = self.to_chip.pop_front()
        {
            match self.chip.state() {
                State::PoweredDown => self.chip.pulse_rx_pin(),
                _ => self.chip.receive(byte),
            }
            self.next_byte_due = self.now + self.cycles_per_byte() * self.ticks_per_cycle;
        }

        if self.to_chip.is_empty() {
            NEVER
        } else {
            self.next_byte_due
        }
    }

    fn update_inputs(&mut self) -> Ticks {
        let mut next_change = self.signals.apply(&mut self.room, self.now);
        // A serial line idles high.
        let mut high_pins: PinSet = 1 << pins::RX;
        if self.drive.sources(pins::PINS_SUPPLY) {
            high_pins |= PinSet::from(self.room.digital);
        }

        let mut context = Context {
            now: self.now,
            room: &self.room,
            pace: self.pace,
            faults: &mut self.faults,
        };
        for socket in &mut self.sockets {
            let levels = socket.update(self.drive, &mut context);
            high_pins |= levels.high_pins;
            next_change = next_change.min(levels.until);
        }

        self.chip.set_inputs(high_pins);
        next_change
    }

    fn cycles_per_byte(&mut self) -> u64 {
        BITS_PER_BYTE * self.chip.cycles_per_bit()
    }
}
