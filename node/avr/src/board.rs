//! The chip, as the node's state machine sees it.

use tacit_node::store::{self, Slot, Storage};
use tacit_node::{Board, Inference, Node};
use tacit_protocol::uplink::BoardKind;
use tacit_protocol::{Channel, Settings, Vitals};
use tacit_sensors::Sensors;

use crate::link::Link;
use crate::sleep::{OnInput, Waiting};
use crate::wiring::Pins;
use crate::{adc, clock, eeprom, pin};

const BLINKS: u8 = 10;
const HALF_BLINK_MS: u16 = 100;

pub struct Atmega {
    pub link: Link,
    pins: Pins,
    sensors: Sensors,
    /// Up to when the node has been told the time.
    lap_start_ms: u32,
}

impl Atmega {
    pub const OFF: Self = Self {
        link: Link::OFF,
        pins: Pins::OFF,
        sensors: Sensors::NONE,
        lap_start_ms: 0,
    };

    pub fn find_sensors(&mut self) {
        self.sensors.find(&mut self.pins);
    }

    /// Runs the node, and gives the time until it wants to run again.
    #[inline(never)]
    pub fn run(&mut self, node: &mut Node<impl Inference>, packet: Option<&[u8]>) -> u32 {
        let elapsed_ms = self.lap_ms();
        if node.awaits_ack() && packet.is_none() {
            self.link.count_unanswered(elapsed_ms);
        }

        let wait = node.run(self, elapsed_ms, packet);
        if wait.listen {
            self.link.listen();
        } else {
            self.link.stop_listening();
        }
        self.pins.sleep.may_power_down = !wait.listen && !self.link.is_on_usb();
        wait.ms
    }

    /// Sleeps for some of the node's wait, or until a byte arrives.
    pub fn sleep(&mut self, wait_ms: u32) -> Waiting {
        let counts_pulses = self.sensors.count_pulses(&mut self.pins);
        let sleep = &mut self.pins.sleep;
        sleep.counts_pulses = counts_pulses;
        sleep.sleep_some(self.lap_start_ms, wait_ms, OnInput::Wake)
    }
}

impl Board for Atmega {
    const KIND: BoardKind = BoardKind::Atmega328p;

    fn configure(&mut self, settings: &Settings) {
        self.link.radio = settings.radio;
        self.sensors.configure(&mut self.pins, settings);
    }

    fn channel(&self, position: u8) -> Option<Channel> {
        self.sensors.channel::<Pins>(position)
    }

    fn sense(&mut self, ids: &[u8], readings: &mut [i16]) {
        self.sensors.sense(&mut self.pins, ids, readings);
    }

    fn vitals(&mut self) -> Option<Vitals> {
        Some(Vitals::of_own_supply(adc::supply_mv()))
    }

    fn send(&mut self, packet: &[u8]) {
        self.link.send(packet, &mut self.pins.sleep);
    }

    fn blink(&mut self) {
        for step in 0..2 * BLINKS {
            pin::LED.set(step % 2 == 0);
            self.pins.sleep.pause(HALF_BLINK_MS);
        }
    }

    #[inline(never)]
    fn lap_ms(&mut self) -> u32 {
        let elapsed_ms = clock::since_ms(self.lap_start_ms);
        self.lap_start_ms = self.lap_start_ms.wrapping_add(elapsed_ms);
        elapsed_ms
    }
}

impl Storage for Atmega {
    const PROGRAM_BYTES: u16 = store::eeprom::PROGRAM_BYTES;

    #[inline(never)]
    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        let start = store::eeprom::address(slot) + offset;
        for (address, byte) in (start..).zip(bytes) {
            *byte = eeprom::read(address);
        }
    }

    #[inline(never)]
    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        let start = store::eeprom::address(slot) + offset;
        for (address, &byte) in (start..).zip(bytes) {
            eeprom::write(address, byte);
        }
    }
}
