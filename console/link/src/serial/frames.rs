//! The frames that our own firmware sends on a serial port.

use tacit_protocol::Packet;
use tacit_protocol::frame::{self, Deframer};
use tacit_protocol::packet::{self, DecodeError, Sender};
use tacit_protocol::uplink::Uplink;

use super::Codec;
use crate::LinkEvent;

/// More bytes than any frame has.
const HINT_AFTER_BYTES: usize = 80;

const HINT: &str = "nothing on this port is from Tacit's firmware. For a sketch that prints \
                    numbers, use --text instead of --serial, or remove the port and add it \
                    as a sketch";

#[derive(Default)]
pub struct Frames {
    deframer: Deframer,
}

impl Codec for Frames {
    fn decode(&mut self, bytes: &[u8], events: &mut Vec<LinkEvent>) {
        for &byte in bytes {
            let Some(frame) = self.deframer.push(byte) else {
                continue;
            };
            events.push(match frame.map(Packet::from_slice) {
                Ok(Ok(packet)) => LinkEvent::fresh_packet("", packet),
                _ => LinkEvent::Refused("bytes that are no frame".to_owned()),
            });
        }
    }

    fn encode(&mut self, _address: &str, packet: &Packet, output: &mut Vec<u8>) {
        frame::write(packet, |piece| output.extend(piece));
    }
}

/// [`Frames`], and a hint if the port never carries one.
#[derive(Default)]
pub struct FramesWithHint {
    frames: Frames,
    has_seen_packet: bool,
    bytes_seen: usize,
}

impl Codec for FramesWithHint {
    fn decode(&mut self, bytes: &[u8], events: &mut Vec<LinkEvent>) {
        self.frames.decode(bytes, events);
        self.bytes_seen = self.bytes_seen.saturating_add(bytes.len());

        if self.has_seen_packet || events.iter().any(is_intact_packet) {
            self.has_seen_packet = true;
        } else if self.bytes_seen > HINT_AFTER_BYTES {
            events.push(LinkEvent::Refused(HINT.to_owned()));
        }
    }

    fn encode(&mut self, address: &str, packet: &Packet, output: &mut Vec<u8>) {
        self.frames.encode(address, packet, output);
    }
}

pub(crate) fn is_intact_packet(event: &LinkEvent) -> bool {
    let LinkEvent::Packet { packet, .. } = event else {
        return false;
    };
    packet::decode::<Sender, Uplink>(packet) != Err(DecodeError::Checksum)
}
