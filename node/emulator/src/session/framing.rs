//! How packets travel on each of the board's ports.

use tacit_protocol::frame;
use tacit_protocol::xbee::{self, Frame, Mode, UNKNOWN_NETWORK_ADDRESS};

use crate::XbeePair;

#[derive(Clone, Copy)]
pub enum Framing {
    Serial,
    Xbee(Mode),
}

impl Framing {
    /// The bytes that take `packet` to the board.
    pub fn frame(self, packet: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        match self {
            Self::Serial => frame::write(packet, |part| bytes.extend(part)),
            Self::Xbee(mode) => {
                let transmit = Frame::Transmit {
                    id: 0,
                    to: XbeePair::ADDRESS,
                    network_address: UNKNOWN_NETWORK_ADDRESS,
                    payload: packet,
                };
                transmit.write(mode, |byte| bytes.push(byte));
            }
        }
        bytes
    }
}

#[derive(Default)]
pub struct Deframer {
    serial: frame::Deframer,
    xbee: xbee::Deframer,
}

impl Deframer {
    /// The packet that `byte` completes.
    pub fn push(&mut self, framing: Framing, byte: u8) -> Option<&[u8]> {
        match framing {
            Framing::Serial => self.serial.push(byte)?.ok(),
            Framing::Xbee(mode) => match Frame::parse(self.xbee.push(mode, byte)?)? {
                Frame::Receive { payload, .. } => Some(payload),
                _ => None,
            },
        }
    }
}
