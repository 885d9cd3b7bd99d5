//! Sessions between a device and the console, in which no message is taken twice.
//!
//! Every message names its session by a nonce of the device's and a ticket of the console's, and is counted
//! within it. Each side takes only what holds its own present value, so neither need store a counter on disk.
//!
//! The console answers a well-signed message from outside its session with a `Welcome`, which holds the
//! device's next nonce and a new ticket. It changes nothing until the device uses that ticket, so a replay
//! cannot end a session. A message that is lost does end one, which tells a gateway to send again.

use crate::envelope::{Body, Direction, Envelope, Header, Refusal, Seal};
use crate::identity::Key;

/// A nonce's low bits count the sessions of one connection to the broker, and the rest count connections.
/// A last will is signed before any session, and so names only its connection.
const SESSION_BITS: u32 = 16;

/// The device's end.
pub struct DeviceSession {
    seal: Seal,
    /// Of the last message sent. Its ticket is 0 before a welcome.
    sent: Header,
    heard: u64,
}

impl DeviceSession {
    /// For a new connection to the broker. `nonce` is the last one used, or random at first.
    pub fn new(key: &Key, nonce: u64) -> Self {
        let nonce = (nonce >> SESSION_BITS).wrapping_add(1) << SESSION_BITS;
        Self {
            seal: Seal::new(key),
            sent: Header {
                nonce,
                ..Header::default()
            },
            heard: 0,
        }
    }

    pub fn nonce(&self) -> u64 {
        self.sent.nonce
    }

    pub fn is_welcome(&self) -> bool {
        self.sent.ticket != 0
    }

    pub fn will(&self) -> Envelope {
        self.seal.close(Direction::Up, self.sent, Body::Will)
    }

    pub fn close(&mut self, body: Body) -> Envelope {
        self.sent.counter += 1;
        self.seal.close(Direction::Up, self.sent, body)
    }

    /// After a `Welcome` the device must speak, or the console will not know that the session has begun.
    /// `None` is a further answer to what was said before it.
    pub fn open<'a>(&mut self, envelope: &'a [u8]) -> Result<Option<Body<'a>>, Refusal> {
        let (header, body) = self.seal.open(Direction::Down, envelope)?;
        if body == Body::Welcome {
            if header.nonce != self.sent.nonce.wrapping_add(1) {
                return Ok(None);
            }
            self.sent = header;
        } else if !same_session(header, self.sent) || header.counter <= self.heard {
            return Err(Refusal::Replayed);
        }
        self.heard = header.counter;
        Ok(Some(body))
    }
}

fn same_session(a: Header, b: Header) -> bool {
    (a.nonce, a.ticket) == (b.nonce, b.ticket)
}

/// The tickets that the console has given out since it started. They count up from a random number.
pub struct Tickets {
    first: u64,
    next: u64,
}

impl Tickets {
    pub fn new(random: u64) -> Self {
        // Never 0, and far from wrapping.
        let first = (random >> 1) + 1;
        Self { first, next: first }
    }
}

/// What the console makes of a well-signed message.
#[derive(Debug, PartialEq, Eq)]
pub enum Arrival<'a> {
    /// It is new.
    Taken(Body<'a>),
    /// It is from outside the session, and this welcome is the answer.
    Outside(Envelope),
}

/// The console's end.
pub struct ConsoleSession {
    seal: Seal,
    /// Of the last message taken.
    heard: Header,
    sent: u64,
    is_open: bool,
}

impl ConsoleSession {
    pub fn new(key: &Key) -> Self {
        Self {
            seal: Seal::new(key),
            heard: Header::default(),
            sent: 0,
            is_open: false,
        }
    }

    /// `None` while the device is gone.
    pub fn close(&mut self, body: Body) -> Option<Envelope> {
        self.sent += 1;
        self.is_open.then(|| {
            self.seal.close(
                Direction::Down,
                Header {
                    counter: self.sent,
                    ..self.heard
                },
                body,
            )
        })
    }

    pub fn open<'a>(
        &mut self,
        envelope: &'a [u8],
        tickets: &mut Tickets,
    ) -> Result<Arrival<'a>, Refusal> {
        let (header, body) = self.seal.open(Direction::Up, envelope)?;
        if body == Body::Will {
            if !self.is_open || header.nonce >> SESSION_BITS != self.heard.nonce >> SESSION_BITS {
                return Err(Refusal::Replayed);
            }
            self.is_open = false;
            return Ok(Arrival::Taken(body));
        }
        let is_present = same_session(header, self.heard);
        if is_present && header.counter <= self.heard.counter {
            return Err(Refusal::Replayed);
        }
        let is_later =
            (tickets.first.max(self.heard.ticket + 1)..tickets.next).contains(&header.ticket);
        if is_later && header.counter == 1 {
            self.sent = 0;
        } else if !(is_present && self.is_open && header.counter == self.heard.counter + 1) {
            let welcome = Header {
                nonce: header.nonce.wrapping_add(1),
                ticket: tickets.next,
                counter: 0,
            };
            tickets.next += 1;
            return Ok(Arrival::Outside(self.seal.close(
                Direction::Down,
                welcome,
                Body::Welcome,
            )));
        }
        (self.heard, self.is_open) = (header, true);
        Ok(Arrival::Taken(body))
    }
}
