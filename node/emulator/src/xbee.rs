//! Two XBees with Zigbee firmware: the board's, an end device in pin sleep, and its coordinator.

use std::collections::VecDeque;

use tacit_protocol::xbee::{Address, BROADCAST, COORDINATOR, Deframer, Frame, Mode};

use crate::time::{MS, SECOND, Ticks};

/// The slower, PRO version's.
const WAKE_TIME: Ticks = 6 * MS;
const POLL_INTERVAL: Ticks = 100 * MS;

/// A parent that has more says so, and the child polls again at once.
const QUICK_POLL_INTERVAL: Ticks = 10 * MS;

// How long a parent keeps a packet for its child, and how many it has room for.
const HOLD_TIME: Ticks = 30 * SECOND;
const MAX_HELD: usize = 4;

const COORDINATOR_ADDRESS: Address = [0x00, 0x13, 0xA2, 0x00, 0x41, 0x00, 0x00, 0x01];
const COORDINATOR_NETWORK_ADDRESS: u16 = 0;
const BOARD_NETWORK_ADDRESS: u16 = 0x7D84;

/// A frame with this id asks for no report of its delivery.
const NO_REPORT: u8 = 0;

/// Among the options of a received packet.
const ACKNOWLEDGED: u8 = 0x01;

/// The value of the setting `EE`.
const ENCRYPTION_ON: u8 = 1;

// Statuses of a command's response and of a delivery.
const SUCCESS: u8 = 0x00;
const INVALID_COMMAND: u8 = 0x02;
const NOT_ACKNOWLEDGED: u8 = 0x21;
const ADDRESS_NOT_FOUND: u8 = 0x24;
const NO_BUFFER: u8 = 0x32;

/// What the coordinator keeps until the board's radio polls.
struct HeldPacket {
    frame_id: u8,
    payload: Vec<u8>,
    expires: Ticks,
}

/// The board's radio, while its sleep pin is low.
#[derive(Clone, Copy)]
struct Awake {
    takes_bytes_from: Ticks,
    next_poll: Ticks,
}

pub struct XbeePair {
    /// How strongly the coordinator hears the board's radio. It has no bearing on the loss.
    pub signal_dbm: i8,
    /// The setting `DB`: the last packet's or acknowledgement's strength in -dBm, or 0 before any.
    last_strength: u8,
    mode: Mode,
    loss: f64,
    rng: fastrand::Rng,
    packets_lost: u64,
    from_board: Deframer,
    from_console: Deframer,
    held: VecDeque<HeldPacket>,
    awake: Option<Awake>,
    pub(crate) to_console: Vec<u8>,
}

impl XbeePair {
    /// The board's radio. Its address holds every byte that is escaped.
    pub const ADDRESS: Address = [0x00, 0x13, 0xA2, 0x00, 0x40, 0x7E, 0x7D, 0x11];

    /// `loss` is the share of packets that never arrive, either way.
    pub fn new(mode: Mode, loss: f64) -> Self {
        Self {
            signal_dbm: -60,
            last_strength: 0,
            mode,
            loss,
            rng: fastrand::Rng::with_seed(1),
            packets_lost: 0,
            from_board: Deframer::new(),
            from_console: Deframer::new(),
            held: VecDeque::new(),
            awake: None,
            to_console: Vec::new(),
        }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// In both directions.
    pub fn packets_lost(&self) -> u64 {
        self.packets_lost
    }

    pub(crate) fn hear_board(&mut self, byte: u8, now: Ticks) {
        let is_ready = self
            .awake
            .is_some_and(|awake| now >= awake.takes_bytes_from);
        if is_ready && let Some(data) = self.from_board.push(self.mode, byte) {
            let data = data.to_vec();
            self.obey_board(&data);
        }
    }

    pub(crate) fn hear_console(&mut self, bytes: &[u8], now: Ticks) {
        for &byte in bytes {
            if let Some(data) = self.from_console.push(self.mode, byte) {
                let data = data.to_vec();
                self.obey_console(&data, now);
            }
        }
    }

    pub(crate) fn sleep(&mut self) {
        self.awake = None;
    }

    /// Wakes the board's radio if it sleeps, and polls if it is time. Gives the next poll's time.
    pub(crate) fn stay_awake(&mut self, now: Ticks, to_board: &mut VecDeque<u8>) -> Ticks {
        let mut awake = self.awake.unwrap_or(Awake {
            takes_bytes_from: now + WAKE_TIME,
            next_poll: now + WAKE_TIME,
        });
        if now >= awake.next_poll {
            self.poll(now, to_board);
            let interval = if self.held.is_empty() {
                POLL_INTERVAL
            } else {
                QUICK_POLL_INTERVAL
            };
            awake.next_poll = now + interval;
        }
        self.awake = Some(awake);
        awake.next_poll
    }

    fn obey_board(&mut self, data: &[u8]) {
        if let Some(Frame::Transmit { to, payload, .. }) = Frame::parse(data)
            && to == COORDINATOR
            && self.packet_gets_through()
        {
            self.last_strength = self.signal_dbm.unsigned_abs();
            self.tell_console(Frame::Receive {
                from: Self::ADDRESS,
                network_address: BOARD_NETWORK_ADDRESS,
                options: ACKNOWLEDGED,
                payload,
            });
        }
    }

    fn obey_console(&mut self, data: &[u8], now: Ticks) {
        match Frame::parse(data) {
            Some(Frame::Command { id, name, .. }) => self.answer_command(id, name),
            Some(Frame::Transmit {
                id, to, payload, ..
            }) => match to {
                Self::ADDRESS | BROADCAST => self.hold(id, payload, now),
                _ => self.report_delivery(id, ADDRESS_NOT_FOUND),
            },
            _ => {}
        }
    }

    fn answer_command(&mut self, id: u8, name: [u8; 2]) {
        let setting = match &name {
            b"AP" => Some(self.mode as u8),
            b"DB" => Some(self.last_strength),
            b"EE" => Some(ENCRYPTION_ON),
            _ => None,
        };
        let status = match setting {
            Some(_) => SUCCESS,
            None => INVALID_COMMAND,
        };
        self.tell_console(Frame::Response {
            id,
            name,
            status,
            value: setting.as_slice(),
        });
    }

    fn hold(&mut self, frame_id: u8, payload: &[u8], now: Ticks) {
        self.drop_expired(now);
        if self.held.len() >= MAX_HELD {
            self.report_delivery(frame_id, NO_BUFFER);
            return;
        }
        self.held.push_back(HeldPacket {
            frame_id,
            payload: payload.to_vec(),
            expires: now + HOLD_TIME,
        });
    }

    fn poll(&mut self, now: Ticks, to_board: &mut VecDeque<u8>) {
        self.drop_expired(now);
        let Some(packet) = self.held.pop_front() else {
            return;
        };
        if !self.packet_gets_through() {
            self.report_delivery(packet.frame_id, NOT_ACKNOWLEDGED);
            return;
        }

        self.last_strength = self.signal_dbm.unsigned_abs();
        self.report_delivery(packet.frame_id, SUCCESS);
        let frame = Frame::Receive {
            from: COORDINATOR_ADDRESS,
            network_address: COORDINATOR_NETWORK_ADDRESS,
            options: ACKNOWLEDGED,
            payload: &packet.payload,
        };
        frame.write(self.mode, |byte| to_board.push_back(byte));
    }

    fn drop_expired(&mut self, now: Ticks) {
        while let Some(packet) = self.held.pop_front_if(|packet| now >= packet.expires) {
            self.report_delivery(packet.frame_id, NOT_ACKNOWLEDGED);
        }
    }

    /// Draws one packet's fate.
    fn packet_gets_through(&mut self) -> bool {
        let is_lost = self.rng.f64() < self.loss;
        if is_lost {
            self.packets_lost += 1;
        }
        !is_lost
    }

    fn report_delivery(&mut self, frame_id: u8, status: u8) {
        if frame_id == NO_REPORT {
            return;
        }
        self.tell_console(Frame::Delivery {
            id: frame_id,
            network_address: BOARD_NETWORK_ADDRESS,
            retries: 0,
            status,
            discovery: 0,
        });
    }

    fn tell_console(&mut self, frame: Frame) {
        frame.write(self.mode, |byte| self.to_console.push(byte));
    }
}
