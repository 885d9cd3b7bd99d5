//! The station, as the node's state machine sees it.

use embedded_storage::nor_flash::MultiwriteNorFlash;
use tacit_node::store::{Memory, Slot};
use tacit_protocol::packet::Message;
use tacit_protocol::uplink::{BoardKind, Centre, Report, Sample};
use tacit_protocol::{Channel, Packet, Settings};
use tacit_sensors::Sensors;

use super::{Chip, SPEC, Shared, Slots};
use crate::provision::Stage;

/// A packet's version, kind and sender, which a retry shares with its first sending.
const HEADER_BYTES: usize = 10;

const BLINKS: u8 = 10;
const BLINK_MS: u16 = 100;

pub struct Board<'a, 'kept, C, F> {
    pub chip: &'a mut C,
    pub sensors: &'a mut Sensors,
    pub slots: &'a mut Slots<F>,
    pub told_ms: &'a mut u32,
    pub(super) shared: &'a Shared<'kept>,
}

impl<C: Chip, F: MultiwriteNorFlash> tacit_node::Board for Board<'_, '_, C, F> {
    const KIND: BoardKind = BoardKind::Esp32c3;

    fn configure(&mut self, settings: &Settings) {
        self.sensors.configure(self.chip, settings);
    }

    fn channel(&self, position: u8) -> Option<Channel> {
        self.sensors.channel::<C>(position)
    }

    fn sense(&mut self, ids: &[u8], readings: &mut [i16]) {
        self.sensors.sense(self.chip, ids, readings);
    }

    fn lap_ms(&mut self) -> u32 {
        let now_ms = self.shared.now_ms();
        now_ms.wrapping_sub(core::mem::replace(self.told_ms, now_ms))
    }

    fn send(&mut self, bytes: &[u8]) {
        let (Ok(packet), shared) = (Packet::from_slice(bytes), self.shared) else {
            return;
        };
        if shared.is_usb_read.get() {
            let _ = shared.for_usb.try_send(packet.clone());
        }
        // A reply is of use only to a console that is there to hear it.
        let is_news = matches!(
            packet.get(1),
            Some(&(Sample::KIND | Report::KIND | Centre::KIND))
        );
        let stage = shared.stage.get();
        if stage == Stage::Online || is_news && stage != Stage::Unprovisioned {
            let mut waiting = shared.waiting.borrow_mut();
            waiting
                .retain(|(_, earlier)| earlier.get(..HEADER_BYTES) != packet.get(..HEADER_BYTES));
            if waiting.is_full() {
                waiting.remove(0);
            }
            let _ = waiting.push((shared.now_ms(), packet));
            shared.nudge.signal(());
        }
    }

    fn blink(&mut self) {
        for step in 0..2 * BLINKS {
            self.chip.led(step % 2 == 0);
            self.chip.pause_ms(BLINK_MS);
        }
    }
}

impl<C, F: MultiwriteNorFlash> Memory for Board<'_, '_, C, F> {
    const PROGRAM_BYTES: u16 = SPEC.program_bytes as u16;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        self.slots.read(slot, offset, bytes);
    }

    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        self.slots.write(slot, offset, bytes);
    }
}
