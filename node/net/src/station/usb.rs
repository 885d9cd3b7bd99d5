//! Packets in frames on USB.

use embassy_time::{Duration, Timer, with_timeout};
use embedded_io_async::{Read, Write};
use tacit_protocol::Packet;
use tacit_protocol::frame::{self, Deframer};
use tacit_protocol::packet::{MAX_PACKET, Message};
use tacit_protocol::uplink::Status;

use super::shared::Shared;

/// A write waits for as long as nobody has the port open.
const WRITE_TIMEOUT: Duration = Duration::from_secs(2);

/// A port that fails at once must not starve the other futures.
const READ_RETRY: Duration = Duration::from_secs(2);

/// Framing adds only a few bytes to a packet.
type Frame = heapless::Vec<u8, { 2 * MAX_PACKET }>;

/// Whether a console is reading the port. Packets would otherwise grow old in its buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UsbReader {
    Absent,
    /// A reset leaves the port open, so a console may be waiting. The first write shows if one is.
    Unknown,
    Present,
}

impl UsbReader {
    pub fn should_get(self, packet: &[u8]) -> bool {
        match self {
            Self::Absent => false,
            // A status holds no time, so it does no harm if it is read much later.
            Self::Unknown => matches!(packet, [_version, Status::KIND, ..]),
            Self::Present => true,
        }
    }
}

pub struct PacketReader<R> {
    port: R,
    deframer: Deframer,
}

impl<R: Read> PacketReader<R> {
    pub fn new(port: R) -> Self {
        Self {
            port,
            deframer: Deframer::new(),
        }
    }

    /// It reads a byte at a time, so it loses none if it is cancelled.
    pub async fn next(&mut self) -> Packet {
        loop {
            let byte = self.next_byte().await;
            if let Some(Ok(frame)) = self.deframer.push(byte)
                && let Ok(packet) = Packet::from_slice(frame)
            {
                return packet;
            }
        }
    }

    async fn next_byte(&mut self) -> u8 {
        let mut byte = [0];
        while !matches!(self.port.read(&mut byte).await, Ok(1)) {
            Timer::after(READ_RETRY).await;
        }
        byte[0]
    }
}

pub async fn write_packets(mut port: impl Write, shared: &Shared<'_>) -> ! {
    loop {
        let packet = shared.to_usb.receive().await;
        let mut framed = Frame::new();
        frame::write(&packet, |part| framed.extend(part.iter().copied()));

        let written = with_timeout(WRITE_TIMEOUT, port.write_all(&framed)).await;
        if !matches!(written, Ok(Ok(()))) {
            shared.usb_reader.set(UsbReader::Absent);
            shared.to_usb.clear();
        } else if shared.usb_reader.get() == UsbReader::Unknown {
            shared.usb_reader.set(UsbReader::Present);
        }
    }
}
