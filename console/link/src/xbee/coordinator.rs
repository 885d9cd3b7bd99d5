//! The conversation with a coordinator. A node's address is its radio's, in hex.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use tacit_lab::MAX_NODES;
use tacit_protocol::Packet;
use tacit_protocol::xbee::{Address, BROADCAST, Deframer, Frame, Mode, UNKNOWN_NETWORK_ADDRESS};

use crate::LinkEvent;
use crate::serial::Codec;

const API_MODE: [u8; 2] = *b"AP";
const ENCRYPTION: [u8; 2] = *b"EE";

/// A parent keeps a packet for a sleeping node, and has room for few. So a packet is not sent again until
/// the radio has told its fate, or for this long.
const AWAIT_DELIVERY: Duration = Duration::from_secs(10);

struct Sent {
    to: Address,
    packet: Packet,
    at: Instant,
}

pub struct Coordinator {
    mode: Option<Mode>,
    deframer: Deframer,
    /// Without a node's 16-bit address, the radio would first broadcast for it.
    network_addresses: HashMap<Address, u16>,
    /// By frame id.
    under_way: HashMap<u8, Sent>,
    last_id: u8,
}

impl Coordinator {
    /// The radio's own word on its `mode` counts for more.
    pub fn new(mode: Option<Mode>) -> Self {
        let (deframer, network_addresses, under_way) = Default::default();
        Self {
            mode,
            deframer,
            network_addresses,
            under_way,
            last_id: 0,
        }
    }

    pub fn knows_mode(&self) -> bool {
        self.mode.is_some()
    }

    fn take(&mut self, frame: Frame) -> Option<LinkEvent> {
        match frame {
            Frame::Receive {
                from,
                network_address,
                payload,
                ..
            } => {
                if self.network_addresses.len() > MAX_NODES {
                    self.network_addresses.clear();
                }
                self.network_addresses.insert(from, network_address);
                let (address, packet) = (
                    hex::encode_upper(from).into(),
                    Packet::from_slice(payload).ok()?,
                );
                return Some(LinkEvent::Packet {
                    address,
                    packet,
                    at: None,
                });
            }
            Frame::Delivery { id, status, .. } => {
                // A node that joins again gets another address.
                let failed = self.under_way.remove(&id).filter(|_| status != 0)?;
                self.network_addresses.remove(&failed.to);
            }
            Frame::Response {
                name: API_MODE,
                value: [1],
                ..
            } => self.mode = Some(Mode::Plain),
            Frame::Response {
                name: API_MODE,
                value: [2],
                ..
            } => self.mode = Some(Mode::Escaped),
            Frame::Response {
                name: ENCRYPTION,
                value: [0],
                ..
            } => {
                let why = "encryption is off, so anyone in range can reprogram the nodes. Set EE and KY on every radio, as in docs/hardware.md";
                return Some(LinkEvent::Refused(why.to_owned()));
            }
            _ => {}
        }
        None
    }
}

impl Codec for Coordinator {
    /// These frames and their answers hold no byte that is escaped, so they are the same in both modes.
    fn greet(&mut self, out: &mut Vec<u8>) {
        for name in [ENCRYPTION, API_MODE] {
            Frame::Command {
                id: 1,
                name,
                value: &[],
            }
            .write(Mode::Plain, |byte| out.push(byte));
        }
    }

    fn decode(&mut self, bytes: &[u8], emit: &mut dyn FnMut(LinkEvent)) {
        for &byte in bytes {
            let data = self
                .deframer
                .push(self.mode.unwrap_or(Mode::Plain), byte)
                .map(<[u8]>::to_vec);
            if let Some(event) = data
                .as_deref()
                .and_then(Frame::parse)
                .and_then(|frame| self.take(frame))
            {
                emit(event);
            }
        }
    }

    fn encode(&mut self, address: &str, packet: &Packet, out: &mut Vec<u8>) {
        let Some(mode) = self.mode else {
            return self.greet(out);
        };
        let mut to = BROADCAST;
        if !address.is_empty() && hex::decode_to_slice(address, &mut to).is_err() {
            return;
        }
        self.under_way
            .retain(|_, sent| sent.at.elapsed() < AWAIT_DELIVERY);
        if self
            .under_way
            .values()
            .any(|sent| sent.to == to && sent.packet == *packet)
        {
            return;
        }
        self.last_id = self.last_id % u8::MAX + 1;
        self.under_way.insert(
            self.last_id,
            Sent {
                to,
                packet: packet.clone(),
                at: Instant::now(),
            },
        );
        let network_address = self
            .network_addresses
            .get(&to)
            .copied()
            .unwrap_or(UNKNOWN_NETWORK_ADDRESS);
        Frame::Transmit {
            id: self.last_id,
            to,
            network_address,
            payload: packet,
        }
        .write(mode, |byte| out.push(byte));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: Address = [0x00, 0x13, 0xA2, 0x00, 0x40, 0x7E, 0x7D, 0x11];
    const DOOR: Address = [0x00, 0x13, 0xA2, 0x00, 0x41, 0x00, 0x00, 0x02];

    fn hear(coordinator: &mut Coordinator, mode: Mode, frame: Frame) -> Vec<LinkEvent> {
        let mut events = Vec::new();
        frame.write(mode, |byte| {
            coordinator.decode(&[byte], &mut |event| events.push(event))
        });
        events
    }

    /// The id and both addresses of the frame that it sends, if that is a packet.
    fn send(
        coordinator: &mut Coordinator,
        mode: Mode,
        address: &str,
        byte: u8,
    ) -> Option<(u8, Address, u16)> {
        let (mut bytes, mut deframer) = (Vec::new(), Deframer::new());
        coordinator.encode(address, &Packet::from_array([byte]), &mut bytes);
        bytes
            .into_iter()
            .find_map(|next| match Frame::parse(deframer.push(mode, next)?)? {
                Frame::Transmit {
                    id,
                    to,
                    network_address,
                    payload,
                } if payload == [byte] => Some((id, to, network_address)),
                _ => None,
            })
    }

    fn receive(from: Address, network_address: u16) -> Frame<'static> {
        Frame::Receive {
            from,
            network_address,
            options: 1,
            payload: b"Hi",
        }
    }

    #[test]
    fn it_learns_the_mode_and_answers_each_node_of_a_star() {
        for mode in [Mode::Plain, Mode::Escaped] {
            let coordinator = &mut Coordinator::new(None);
            assert_eq!(send(coordinator, mode, "", 1), None);
            hear(
                coordinator,
                mode,
                Frame::Response {
                    id: 1,
                    name: API_MODE,
                    status: 0,
                    value: &[mode as u8],
                },
            );
            assert_eq!(
                send(coordinator, mode, "", 1),
                Some((1, BROADCAST, UNKNOWN_NETWORK_ADDRESS))
            );

            let star = [
                (WINDOW, 0x7D84, "0013A200407E7D11"),
                (DOOR, 0x1113, "0013A20041000002"),
            ];
            for (from, network_address, address) in star {
                let packet = LinkEvent::Packet {
                    address: address.into(),
                    packet: Packet::from_array(*b"Hi"),
                    at: None,
                };
                assert_eq!(
                    hear(coordinator, mode, receive(from, network_address)),
                    [packet]
                );
            }
            for (id, (to, network_address, address)) in (2..).zip(star) {
                assert_eq!(
                    send(coordinator, mode, address, 1),
                    Some((id, to, network_address))
                );
            }
        }
    }

    #[test]
    fn a_packet_is_repeated_only_once_its_fate_is_known() {
        let (mode, address) = (Mode::Plain, "0013A200407E7D11");
        let coordinator = &mut Coordinator::new(Some(mode));
        hear(coordinator, mode, receive(WINDOW, 0x7D84));
        assert_eq!(
            send(coordinator, mode, address, 1),
            Some((1, WINDOW, 0x7D84))
        );
        assert_eq!(send(coordinator, mode, address, 1), None);
        assert_eq!(
            send(coordinator, mode, address, 2),
            Some((2, WINDOW, 0x7D84))
        );
        let failure = Frame::Delivery {
            id: 1,
            network_address: 0x7D84,
            retries: 0,
            status: 0x21,
            discovery: 0,
        };
        hear(coordinator, mode, failure);
        assert_eq!(
            send(coordinator, mode, address, 1),
            Some((3, WINDOW, UNKNOWN_NETWORK_ADDRESS))
        );
    }

    #[test]
    fn a_network_without_encryption_is_pointed_out() {
        let answer = |value| Frame::Response {
            id: 1,
            name: ENCRYPTION,
            status: 0,
            value,
        };
        let coordinator = &mut Coordinator::new(None);
        assert_eq!(hear(coordinator, Mode::Escaped, answer(&[1])), []);
        assert!(
            matches!(&hear(coordinator, Mode::Escaped, answer(&[0]))[..], [LinkEvent::Refused(why)] if why.contains("EE"))
        );
    }
}
