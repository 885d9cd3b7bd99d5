//! Two XBees with Zigbee firmware: the board's, an end device in pin sleep, and its coordinator.

use std::collections::VecDeque;

use tacit_protocol::xbee::{Address, BROADCAST, COORDINATOR, Deframer, Frame, Mode};

use crate::time::{MS, NEVER, Ticks};

/// The slower, PRO version's.
const WAKE_TIME: Ticks = 6 * MS;
const POLL_INTERVAL: Ticks = 100 * MS;

/// A parent that has more says so, and the child polls again at once.
const QUICK_POLL_INTERVAL: Ticks = 10 * MS;

/// How long a parent keeps a packet for its child, and how many it has room for.
const HOLD_TIME: Ticks = 30_000 * MS;
const HELD_PACKETS: usize = 4;

const COORDINATOR_ADDRESS: Address = [0x00, 0x13, 0xA2, 0x00, 0x41, 0x00, 0x00, 0x01];
const NETWORK_ADDRESS: u16 = 0x7D84;
const ACKNOWLEDGED: u8 = 1;

// Statuses of a command's response and of a delivery.
const INVALID_COMMAND: u8 = 2;
const NOT_ACKNOWLEDGED: u8 = 0x21;
const ADDRESS_NOT_FOUND: u8 = 0x24;
const NO_BUFFER: u8 = 0x32;

struct Held {
    id: u8,
    payload: Vec<u8>,
    expires: Ticks,
}

pub struct XbeePair {
    /// The share of packets that never arrive, either way.
    pub loss: f64,
    /// The coordinator's `EE`.
    pub encrypts: bool,
    /// Packets that the board sent, and packets lost in either direction.
    pub sent: u64,
    pub lost: u64,
    mode: Mode,
    dice: fastrand::Rng,
    from_board: Deframer,
    from_console: Deframer,
    held: VecDeque<Held>,
    /// When the board's radio takes bytes, and when it next polls. `None` while it sleeps.
    awake: Option<(Ticks, Ticks)>,
    pub(crate) to_console: Vec<u8>,
}

impl XbeePair {
    /// The board's radio. Its address holds every byte that is escaped.
    pub const ADDRESS: Address = [0x00, 0x13, 0xA2, 0x00, 0x40, 0x7E, 0x7D, 0x11];

    pub fn new(mode: Mode, loss: f64) -> Self {
        Self {
            loss,
            encrypts: true,
            sent: 0,
            lost: 0,
            mode,
            dice: fastrand::Rng::with_seed(1),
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

    pub(crate) fn hear_board(&mut self, byte: u8, now: Ticks) {
        if self.awake.is_some_and(|(ready, _)| now >= ready)
            && let Some(data) = self.from_board.push(self.mode, byte).map(<[u8]>::to_vec)
            && let Some(Frame::Transmit {
                to: COORDINATOR,
                payload,
                ..
            }) = Frame::parse(&data)
        {
            self.sent += 1;
            if self.arrives() {
                let (from, network_address) = (Self::ADDRESS, NETWORK_ADDRESS);
                self.tell_console(Frame::Receive {
                    from,
                    network_address,
                    options: ACKNOWLEDGED,
                    payload,
                });
            }
        }
    }

    pub(crate) fn hear_console(&mut self, byte: u8, now: Ticks) {
        let Some(data) = self.from_console.push(self.mode, byte).map(<[u8]>::to_vec) else {
            return;
        };
        match Frame::parse(&data) {
            Some(Frame::Command { id, name, .. }) => {
                let (status, value): (u8, &[u8]) = match &name {
                    b"AP" => (0, &[self.mode as u8]),
                    b"EE" => (0, &[self.encrypts.into()]),
                    _ => (INVALID_COMMAND, &[]),
                };
                self.tell_console(Frame::Response {
                    id,
                    name,
                    status,
                    value,
                });
            }
            Some(Frame::Transmit {
                id,
                to: Self::ADDRESS | BROADCAST,
                payload,
                ..
            }) => {
                self.drop_expired(now);
                if self.held.len() < HELD_PACKETS {
                    self.held.push_back(Held {
                        id,
                        payload: payload.to_vec(),
                        expires: now + HOLD_TIME,
                    });
                } else {
                    self.report(id, NO_BUFFER);
                }
            }
            Some(Frame::Transmit { id, .. }) => self.report(id, ADDRESS_NOT_FOUND),
            _ => {}
        }
    }

    /// Follows the sleep pin, polls if it is time, and tells when to be called again.
    pub(crate) fn update(
        &mut self,
        is_woken: bool,
        now: Ticks,
        to_board: &mut VecDeque<u8>,
    ) -> Ticks {
        if !is_woken {
            self.awake = None;
            return NEVER;
        }
        let (ready, mut poll) = self.awake.unwrap_or((now + WAKE_TIME, now + WAKE_TIME));
        if now >= poll {
            self.drop_expired(now);
            if let Some(Held { id, payload, .. }) = self.held.pop_front() {
                let arrives = self.arrives();
                self.report(id, if arrives { 0 } else { NOT_ACKNOWLEDGED });
                if arrives {
                    let (from, payload) = (COORDINATOR_ADDRESS, &payload);
                    Frame::Receive {
                        from,
                        network_address: 0,
                        options: ACKNOWLEDGED,
                        payload,
                    }
                    .write(self.mode, |byte| to_board.push_back(byte));
                }
            }
            poll = now
                + if self.held.is_empty() {
                    POLL_INTERVAL
                } else {
                    QUICK_POLL_INTERVAL
                };
        }
        self.awake = Some((ready, poll));
        poll
    }

    fn drop_expired(&mut self, now: Ticks) {
        while let Some(held) = self.held.pop_front_if(|held| now >= held.expires) {
            self.report(held.id, NOT_ACKNOWLEDGED);
        }
    }

    fn arrives(&mut self) -> bool {
        let is_lost = self.dice.f64() < self.loss;
        self.lost += u64::from(is_lost);
        !is_lost
    }

    fn report(&mut self, id: u8, status: u8) {
        if id != 0 {
            self.tell_console(Frame::Delivery {
                id,
                network_address: NETWORK_ADDRESS,
                retries: 0,
                status,
                discovery: 0,
            });
        }
    }

    fn tell_console(&mut self, frame: Frame) {
        frame.write(self.mode, |byte| self.to_console.push(byte));
    }
}
