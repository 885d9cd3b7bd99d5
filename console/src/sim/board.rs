//! A board made of plain data, with an ATmega's EEPROM and an ESP32's room for history.

use std::collections::VecDeque;

use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_node::history::Sealed;
use tacit_node::model::Classifier;
use tacit_node::store::{Slot, Storage, eeprom};
use tacit_node::{Board, Either};
use tacit_protocol::history::Plan;
use tacit_protocol::uplink::BoardKind;
use tacit_protocol::wire::clipped;
use tacit_protocol::{BoardSpec, Channel, MISSING, Packet, Settings, Vitals};
use tacit_recording::Encoding;

const ERASED: u8 = 0xFF;

pub type SimInference = Either<
    Classifier<{ BoardSpec::STAND_IN.body_bytes() }>,
    Clusterer<{ memory_bytes(BoardSpec::STAND_IN) }>,
>;

#[derive(Clone)]
pub struct SimBoard {
    pub channels: Vec<Channel>,
    /// What each channel reads now.
    pub readings: Vec<i16>,
    /// Without it, the board reports as the first firmware did.
    pub supply_mv: Option<u16>,
    pub eeprom: Box<[u8; eeprom::BYTES]>,
    pub shelf: VecDeque<Sealed>,
    pub plan: Option<Plan>,
    /// What the node has sent since this was last emptied.
    pub sent: Vec<Packet>,
    pub samples_taken: u64,
    /// Whoever runs the node says when it samples.
    pub paces_samples: bool,
    pub has_blinked: bool,
}

impl SimBoard {
    pub fn new(channels: impl IntoIterator<Item = Channel>) -> Self {
        let channels = Vec::from_iter(channels);
        Self {
            readings: vec![MISSING; channels.len()],
            channels,
            supply_mv: None,
            eeprom: Box::new([ERASED; eeprom::BYTES]),
            shelf: VecDeque::new(),
            plan: None,
            sent: Vec::new(),
            samples_taken: 0,
            paces_samples: false,
            has_blinked: false,
        }
    }

    pub fn describe_channel(name: &str, unit: &str, encoding: &Encoding) -> Channel {
        Channel {
            id: encoding.id,
            scale: encoding.scale(),
            name: clipped(name),
            unit: clipped(unit),
        }
    }

    fn cells(&mut self, slot: Slot, offset: u16, length: usize) -> &mut [u8] {
        let start = usize::from(eeprom::address(slot) + offset);
        &mut self.eeprom[start..start + length]
    }
}

impl Storage for SimBoard {
    const PROGRAM_BYTES: u16 = eeprom::PROGRAM_BYTES;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        bytes.copy_from_slice(self.cells(slot, offset, bytes.len()));
    }

    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        self.cells(slot, offset, bytes.len()).copy_from_slice(bytes);
    }
}

impl Board for SimBoard {
    const KIND: BoardKind = BoardKind::StandIn;

    fn configure(&mut self, _settings: &Settings) {}

    fn channel(&self, position: u8) -> Option<Channel> {
        self.channels.get(usize::from(position)).cloned()
    }

    fn sense(&mut self, ids: &[u8], readings: &mut [i16]) {
        self.samples_taken += 1;
        for (&id, reading) in ids.iter().zip(readings) {
            let position = self.channels.iter().position(|channel| channel.id == id);
            *reading = position.map_or(MISSING, |position| self.readings[position]);
        }
    }

    fn vitals(&mut self) -> Option<Vitals> {
        self.supply_mv.map(Vitals::of_own_supply)
    }

    fn send(&mut self, packet: &[u8]) {
        self.sent.extend(Packet::from_slice(packet));
    }

    fn shelve(&mut self, block: &Sealed) {
        if self.shelf.len() < BoardSpec::STAND_IN.shelved_blocks {
            self.shelf.push_back(block.clone());
        }
    }

    fn unshelve(&mut self) -> Option<Sealed> {
        self.shelf.pop_front()
    }

    fn keep_plan(&mut self, plan: &Plan) {
        self.plan = Some(plan.clone());
    }

    fn kept_plan(&mut self) -> Option<Plan> {
        self.plan.clone()
    }

    fn blink(&mut self) {
        self.has_blinked = true;
    }

    fn paces_samples(&self) -> bool {
        self.paces_samples
    }
}
