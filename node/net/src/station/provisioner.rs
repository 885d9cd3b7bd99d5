//! Taking a provision in parts from USB, and keeping it until the radio wants it.

use embedded_storage::nor_flash::MultiwriteNorFlash;
use tacit_protocol::packet::{self, Recipient};
use tacit_protocol::{BoardId, Packet};

use super::flash::Slots;
use super::shared::Shared;
use super::usb::UsbReader;
use crate::provision::{Bytes, Part, Provision, Request, Stage, State};

pub struct Provisioner {
    /// The parts that have arrived so far.
    received: Bytes,
    /// The stored provision, until the radio starts with it.
    unused: Option<Bytes>,
}

impl Provisioner {
    pub fn load(slots: &mut Slots<impl MultiwriteNorFlash>, shared: &Shared) -> Self {
        let stored = slots.provision();
        if stored.is_some() {
            shared.stage.set(Stage::Starting);
        }
        Self {
            received: Bytes::new(),
            unused: stored,
        }
    }

    pub fn take_unused(&mut self) -> Option<Bytes> {
        self.unused.take()
    }

    /// Answers a packet from USB that is about provisioning, and gives any other back for the node.
    pub fn intercept(
        &mut self,
        packet: Packet,
        node: BoardId,
        slots: &mut Slots<impl MultiwriteNorFlash>,
        shared: &Shared,
    ) -> Option<Packet> {
        let Ok((_, request)) = packet::decode::<Recipient, Request>(&packet) else {
            shared.usb_reader.set(UsbReader::Present);
            return Some(packet);
        };

        if let Request::Part(part) = request
            && self.append(&part)
            && self.received.len() == usize::from(part.total)
        {
            shared.stage.set(self.store(slots));
        }

        let state = State {
            received: self.received.len() as u16,
            stage: shared.stage.get(),
        };
        let answer = packet::encode(&Recipient { node }, &state);
        let _ = shared.to_usb.try_send(answer);
        None
    }

    /// False if the part is out of turn, or does not fit.
    fn append(&mut self, part: &Part) -> bool {
        if part.offset == 0 {
            self.received.clear();
        }
        let is_next = usize::from(part.offset) == self.received.len();
        is_next && self.received.extend_from_slice(&part.bytes).is_ok()
    }

    fn store(&mut self, slots: &mut Slots<impl MultiwriteNorFlash>) -> Stage {
        let is_readable = Provision::from_bytes(&self.received).is_some();
        if is_readable && slots.store_provision(&self.received) {
            self.unused = Some(self.received.clone());
            Stage::Starting
        } else {
            self.unused = None;
            Stage::NotStored
        }
    }
}
