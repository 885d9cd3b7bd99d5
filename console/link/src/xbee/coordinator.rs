//! The conversation with a coordinator. A node's address is its radio's, in hex.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use hex::FromHex;
use tacit_lab::MAX_NODES;
use tacit_protocol::Packet;
use tacit_protocol::xbee::{Address, BROADCAST, Deframer, Frame, Mode, UNKNOWN_NETWORK_ADDRESS};

use super::signal::{STRENGTH, SignalQuery};
use crate::LinkEvent;
use crate::serial::Codec;

const API_MODE: [u8; 2] = *b"AP";
const ENCRYPTION: [u8; 2] = *b"EE";

/// The status of a delivery that succeeded.
const DELIVERED: u8 = 0;

/// A parent keeps a packet for a sleeping node, and has room for few. So a packet is not sent again
/// until the radio has told its fate, or for this long.
const AWAIT_DELIVERY: Duration = Duration::from_secs(10);

const NO_ENCRYPTION: &str = "encryption is off, so anyone in range can reprogram the nodes. Set \
                             EE and KY on every radio, as in docs/hardware.md";

struct Transmission {
    to: Address,
    packet: Packet,
    sent_at: Instant,
}

pub struct Coordinator {
    mode: Option<Mode>,
    deframer: Deframer,
    /// Without a node's 16-bit address, the radio would first broadcast for it.
    network_addresses: HashMap<Address, u16>,
    /// By frame id.
    under_way: HashMap<u8, Transmission>,
    last_frame_id: u8,
    signal: SignalQuery,
}

impl Coordinator {
    /// The radio's own answer overrides `mode`.
    pub fn new(mode: Option<Mode>) -> Self {
        Self {
            mode,
            deframer: Deframer::new(),
            network_addresses: HashMap::new(),
            under_way: HashMap::new(),
            last_frame_id: 0,
            signal: SignalQuery::default(),
        }
    }

    pub fn knows_mode(&self) -> bool {
        self.mode.is_some()
    }

    fn handle(&mut self, frame: Frame, events: &mut Vec<LinkEvent>) {
        match frame {
            Frame::Receive {
                from,
                network_address,
                payload,
                ..
            } => {
                self.note_network_address(from, network_address);
                match Packet::from_slice(payload) {
                    Ok(packet) => self.signal.receive(hex::encode_upper(from), packet, events),
                    Err(_) => self.signal.give_up(events),
                }
            }
            Frame::Delivery { id, status, .. } => {
                self.signal.give_up(events);
                if let Some(transmission) = self.under_way.remove(&id)
                    && status != DELIVERED
                {
                    // A node that joins again gets another address.
                    self.network_addresses.remove(&transmission.to);
                }
            }
            Frame::Response { name, value, .. } => match (name, value) {
                (API_MODE, [1]) => self.mode = Some(Mode::Plain),
                (API_MODE, [2]) => self.mode = Some(Mode::Escaped),
                (STRENGTH, _) => self.signal.answer(value, events),
                (ENCRYPTION, [0]) => events.push(LinkEvent::Refused(NO_ENCRYPTION.to_owned())),
                _ => {}
            },
            _ => {}
        }
    }

    fn note_network_address(&mut self, node: Address, network_address: u16) {
        if self.network_addresses.len() > MAX_NODES {
            self.network_addresses.clear();
        }
        self.network_addresses.insert(node, network_address);
    }

    /// Gives the frame id to send with, or `None` if the same packet is still under way.
    fn begin_transmission(&mut self, to: Address, packet: &Packet) -> Option<u8> {
        self.under_way
            .retain(|_, earlier| earlier.sent_at.elapsed() < AWAIT_DELIVERY);
        let is_same = |earlier: &Transmission| earlier.to == to && earlier.packet == *packet;
        if self.under_way.values().any(is_same) {
            return None;
        }

        // The radio would not report on a frame with the id 0.
        self.last_frame_id = self.last_frame_id % u8::MAX + 1;
        let transmission = Transmission {
            to,
            packet: packet.clone(),
            sent_at: Instant::now(),
        };
        self.under_way.insert(self.last_frame_id, transmission);
        Some(self.last_frame_id)
    }
}

fn parse_address(address: &str) -> Option<Address> {
    match address {
        "" => Some(BROADCAST),
        digits => Address::from_hex(digits).ok(),
    }
}

/// Our questions hold no byte that is escaped, so they are the same in both modes.
fn question(name: [u8; 2]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let frame = Frame::Command {
        id: 1,
        name,
        value: &[],
    };
    frame.write(Mode::Plain, |byte| bytes.push(byte));
    bytes
}

impl Codec for Coordinator {
    /// The answers hold no escaped byte either, so they can be read before the mode is known.
    fn greeting(&self) -> Vec<u8> {
        [question(ENCRYPTION), question(API_MODE)].concat()
    }

    fn follow_up(&mut self, events: &mut Vec<LinkEvent>) -> Vec<u8> {
        if self.signal.should_ask(Instant::now(), events) {
            question(STRENGTH)
        } else {
            Vec::new()
        }
    }

    fn decode(&mut self, bytes: &[u8], events: &mut Vec<LinkEvent>) {
        for &byte in bytes {
            let mode = self.mode.unwrap_or(Mode::Plain);
            if let Some(data) = self.deframer.push(mode, byte).map(<[u8]>::to_vec)
                && let Some(frame) = Frame::parse(&data)
            {
                self.handle(frame, events);
            }
        }
    }

    fn encode(&mut self, address: &str, packet: &Packet, output: &mut Vec<u8>) {
        let Some(mode) = self.mode else {
            output.extend(self.greeting());
            return;
        };
        if let Some(to) = parse_address(address)
            && let Some(id) = self.begin_transmission(to, packet)
        {
            let known = self.network_addresses.get(&to).copied();
            let frame = Frame::Transmit {
                id,
                to,
                network_address: known.unwrap_or(UNKNOWN_NETWORK_ADDRESS),
                payload: packet,
            };
            frame.write(mode, |byte| output.push(byte));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Radio {
        name: &'static str,
        address: Address,
        network_address: u16,
    }

    const WINDOW: Radio = Radio {
        name: "0013A200407E7D11",
        address: [0x00, 0x13, 0xA2, 0x00, 0x40, 0x7E, 0x7D, 0x11],
        network_address: 0x7D84,
    };
    const DOOR: Radio = Radio {
        name: "0013A20041000002",
        address: [0x00, 0x13, 0xA2, 0x00, 0x41, 0x00, 0x00, 0x02],
        network_address: 0x1113,
    };
    const EVERYONE: Radio = Radio {
        name: "",
        address: BROADCAST,
        network_address: UNKNOWN_NETWORK_ADDRESS,
    };

    /// A coordinator, and the mode that its radio is really in.
    struct Rig {
        coordinator: Coordinator,
        mode: Mode,
    }

    #[derive(Debug, PartialEq)]
    struct Sent {
        id: u8,
        network_address: u16,
    }

    fn sent(id: u8, network_address: u16) -> Option<Sent> {
        Some(Sent {
            id,
            network_address,
        })
    }

    impl Rig {
        fn receive(&mut self, frame: Frame) -> Vec<LinkEvent> {
            let mut events = Vec::new();
            frame.write(self.mode, |byte| {
                self.coordinator.decode(&[byte], &mut events)
            });
            events
        }

        fn receive_hi(&mut self, radio: &Radio) -> Vec<LinkEvent> {
            self.receive(Frame::Receive {
                from: radio.address,
                network_address: radio.network_address,
                options: 1,
                payload: b"Hi",
            })
        }

        fn receive_setting(&mut self, name: [u8; 2], value: u8) -> Vec<LinkEvent> {
            self.receive(Frame::Response {
                id: 1,
                name,
                status: 0,
                value: &[value],
            })
        }

        /// `None` if the packet does not go out.
        fn send(&mut self, radio: &Radio, content: u8) -> Option<Sent> {
            let packet = Packet::from_array([content]);
            let mut bytes = Vec::new();
            self.coordinator.encode(radio.name, &packet, &mut bytes);

            let mut deframer = Deframer::new();
            for byte in bytes {
                let frame = deframer.push(self.mode, byte).and_then(Frame::parse);
                if let Some(Frame::Transmit {
                    id,
                    to,
                    network_address,
                    payload,
                }) = frame
                {
                    assert_eq!(to, radio.address);
                    assert_eq!(payload, [content]);
                    return sent(id, network_address);
                }
            }
            None
        }
    }

    #[test]
    fn it_learns_the_mode_and_answers_each_node_of_a_star() {
        for mode in [Mode::Plain, Mode::Escaped] {
            let coordinator = Coordinator::new(None);
            let mut rig = Rig { coordinator, mode };
            assert_eq!(rig.send(&EVERYONE, 1), None);
            rig.receive_setting(API_MODE, mode as u8);
            assert_eq!(rig.send(&EVERYONE, 1), sent(1, UNKNOWN_NETWORK_ADDRESS));

            for radio in [WINDOW, DOOR] {
                let hi = LinkEvent::fresh_packet(radio.name, Packet::from_array(*b"Hi"));
                assert_eq!(rig.receive_hi(&radio), [hi]);
            }
            assert_eq!(rig.send(&WINDOW, 1), sent(2, WINDOW.network_address));
            assert_eq!(rig.send(&DOOR, 1), sent(3, DOOR.network_address));
        }
    }

    #[test]
    fn a_packet_is_repeated_only_once_its_fate_is_known() {
        let mode = Mode::Plain;
        let coordinator = Coordinator::new(Some(mode));
        let mut rig = Rig { coordinator, mode };
        rig.receive_hi(&WINDOW);
        assert_eq!(rig.send(&WINDOW, 1), sent(1, WINDOW.network_address));
        assert_eq!(rig.send(&WINDOW, 1), None);
        assert_eq!(rig.send(&WINDOW, 2), sent(2, WINDOW.network_address));

        let failure = Frame::Delivery {
            id: 1,
            network_address: WINDOW.network_address,
            retries: 0,
            status: 0x21,
            discovery: 0,
        };
        rig.receive(failure);
        assert_eq!(rig.send(&WINDOW, 1), sent(3, UNKNOWN_NETWORK_ADDRESS));
    }

    #[test]
    fn a_network_without_encryption_is_pointed_out() {
        let mut rig = Rig {
            coordinator: Coordinator::new(None),
            mode: Mode::Escaped,
        };
        let warning = LinkEvent::Refused(NO_ENCRYPTION.to_owned());
        assert_eq!(rig.receive_setting(ENCRYPTION, 1), []);
        assert_eq!(rig.receive_setting(ENCRYPTION, 0), [warning]);
    }
}
