//! The station, as the node's state machine sees it.

use embedded_storage::nor_flash::MultiwriteNorFlash;
use tacit_node::history::Sealed;
use tacit_node::store::{Slot, Storage};
use tacit_protocol::history::Plan;
use tacit_protocol::packet::Message;
use tacit_protocol::uplink::{
    BoardKind, BriefReport, Centre, History, PartialScoresWithVitals, ReportWithVitals, Sample,
    SampleWithTime,
};
use tacit_protocol::{Channel, Packet, Settings, Vitals};
use tacit_sensors::Sensors;

use super::Chip;
use super::flash::Slots;
use super::shared::Shared;
use super::shelf::Shelf;
use crate::provision::Stage;

const BLINKS: u8 = 10;
const BLINK_MS: u16 = 100;

/// Two equal resistors halve the battery's voltage.
const DIVIDER: u32 = 2;

/// One conversion is noisy, so this many are averaged.
const BATTERY_CONVERSIONS: u32 = 16;

pub struct Board<'a, 'kept, C, F> {
    pub chip: &'a mut C,
    pub sensors: &'a mut Sensors,
    pub slots: &'a mut Slots<F>,
    pub shelf: &'a mut Shelf,
    /// Up to when the node has been told the time.
    pub lap_start_ms: &'a mut u32,
    pub shared: &'a Shared<'kept>,
}

impl<C: Chip, F: MultiwriteNorFlash> tacit_node::Board for Board<'_, '_, C, F> {
    const KIND: BoardKind = C::KIND;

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
        let elapsed_ms = self.shared.ms_since(*self.lap_start_ms);
        *self.lap_start_ms = self.lap_start_ms.wrapping_add(elapsed_ms);
        elapsed_ms
    }

    fn vitals(&mut self) -> Option<Vitals> {
        let conversions = (0..BATTERY_CONVERSIONS).map(|_| self.chip.battery_pin_mv());
        let sum: Option<u32> = conversions.map(|pin_mv| pin_mv.map(u32::from)).sum();
        let battery_mv = sum.unwrap_or(0) * DIVIDER / BATTERY_CONVERSIONS;
        Some(Vitals::of_battery_pin(battery_mv as u16))
    }

    fn send(&mut self, bytes: &[u8]) {
        let Ok(packet) = Packet::from_slice(bytes) else {
            return;
        };
        if self.shared.usb_reader.get().should_get(&packet) {
            let _ = self.shared.to_usb.try_send(packet.clone());
        }

        let is_for_broker = match self.shared.stage.get() {
            Stage::Online => true,
            Stage::Unprovisioned => false,
            // A reply is of use only to a console that is there to hear it.
            _ => is_news(&packet),
        };
        if is_for_broker {
            self.shared.queue_for_broker(packet);
        }
    }

    fn shelve(&mut self, block: &Sealed) {
        self.shelf.push(self.slots, block);
    }

    fn unshelve(&mut self) -> Option<Sealed> {
        self.shelf.pop(self.slots)
    }

    fn keep_plan(&mut self, plan: &Plan) {
        self.slots.store_plan(plan);
    }

    fn kept_plan(&mut self) -> Option<Plan> {
        self.slots.plan()
    }

    fn blink(&mut self) {
        for _ in 0..BLINKS {
            self.chip.led(true);
            self.chip.pause_ms(BLINK_MS);
            self.chip.led(false);
            self.chip.pause_ms(BLINK_MS);
        }
    }
}

impl<C, F: MultiwriteNorFlash> Storage for Board<'_, '_, C, F> {
    const PROGRAM_BYTES: u16 = Slots::<F>::PROGRAM_BYTES;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        self.slots.read(slot, offset, bytes);
    }

    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        self.slots.write(slot, offset, bytes);
    }
}

/// Whether the node sends this unasked.
fn is_news(packet: &[u8]) -> bool {
    let [_version, kind, ..] = *packet else {
        return false;
    };
    matches!(
        kind,
        Sample::KIND
            | SampleWithTime::KIND
            | ReportWithVitals::KIND
            | PartialScoresWithVitals::KIND
            | BriefReport::KIND
            | History::KIND
            | Centre::KIND
    )
}

#[cfg(test)]
mod tests {
    use tacit_protocol::packet::VERSION;
    use tacit_protocol::uplink::Status;

    use super::*;

    #[test]
    fn a_part_waits_for_the_broker_as_a_report_does_and_a_reply_does_not() {
        let kinds = [
            ReportWithVitals::KIND,
            PartialScoresWithVitals::KIND,
            Status::KIND,
        ];
        assert_eq!(
            kinds.map(|kind| is_news(&[VERSION, kind])),
            [true, true, false]
        );
    }
}
