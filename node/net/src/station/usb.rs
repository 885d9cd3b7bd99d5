//! Frames on USB: the node's own packets, and provisioning.

use embassy_time::{Duration, Timer, with_timeout};
use embedded_io_async::{Read, Write};
use embedded_storage::nor_flash::MultiwriteNorFlash;
use tacit_protocol::frame::{self, Deframer};
use tacit_protocol::packet::{self, MAX_PACKET, Recipient};
use tacit_protocol::{BoardId, Packet};

use super::{Shared, Slots};
use crate::provision::{Bytes, Part, Provision, Request, Stage, State};

/// A write waits for as long as nobody has the port open.
const WRITE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Reader<R> {
    port: R,
    deframer: Deframer,
    /// The provision under way.
    parts: Bytes,
}

impl<R: Read> Reader<R> {
    pub fn new(port: R) -> Self {
        Self {
            port,
            deframer: Deframer::new(),
            parts: Bytes::new(),
        }
    }

    /// It reads a byte at a time, so it loses none if it is cancelled.
    pub async fn next(&mut self) -> Packet {
        loop {
            let mut byte = [0];
            if !matches!(self.port.read(&mut byte).await, Ok(1)) {
                Timer::after(WRITE_TIMEOUT).await;
            } else if let Some(Ok(frame)) = self.deframer.push(byte[0])
                && let Ok(packet) = Packet::from_slice(frame)
            {
                return packet;
            }
        }
    }

    /// Gives the packet back if it is for the node. A provision that it completes goes in `stored`.
    pub(super) fn take(
        &mut self,
        packet: Packet,
        slots: &mut Slots<impl MultiwriteNorFlash>,
        shared: &Shared,
        stored: &mut Option<Bytes>,
    ) -> Option<Packet> {
        let Ok((Recipient { .. }, request)) = packet::decode(&packet) else {
            shared.is_usb_read.set(true);
            return Some(packet);
        };
        if let Request::Part(part) = request
            && self.is_completed_by(&part)
        {
            let is_stored =
                Provision::from_bytes(&self.parts).is_some() && slots.store_provision(&self.parts);
            shared.stage.set(if is_stored {
                Stage::Starting
            } else {
                Stage::NotStored
            });
            *stored = is_stored.then(|| self.parts.clone());
        }
        let state = State {
            received: self.parts.len() as u16,
            stage: shared.stage.get(),
        };
        let _ = shared.for_usb.try_send(packet::encode(
            &Recipient {
                node: BoardId::UNNAMED,
            },
            &state,
        ));
        None
    }

    fn is_completed_by(&mut self, part: &Part) -> bool {
        if part.offset == 0 {
            self.parts.clear();
        }
        usize::from(part.offset) == self.parts.len()
            && self.parts.extend_from_slice(&part.bytes).is_ok()
            && self.parts.len() == usize::from(part.total)
    }
}

pub(super) async fn write(mut port: impl Write, shared: &Shared<'_>) -> ! {
    loop {
        let mut bytes = heapless::Vec::<u8, { 2 * MAX_PACKET }>::new();
        frame::write(&shared.for_usb.receive().await, |part| {
            bytes.extend(part.iter().copied())
        });
        if !matches!(
            with_timeout(WRITE_TIMEOUT, port.write_all(&bytes)).await,
            Ok(Ok(()))
        ) {
            shared.is_usb_read.set(false);
            shared.for_usb.clear();
        }
    }
}
