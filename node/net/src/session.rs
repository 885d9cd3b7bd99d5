//! Sessions between a device and the console, in which no message is taken twice.
//!
//! Every message names its session by a nonce of the device's and a ticket of the console's, and is
//! counted within it. Each side takes only what holds its own present value, so neither need store
//! a counter on disk.
//!
//! The console answers a well-sealed message from outside its session with a `Welcome`, which holds
//! the device's next nonce and a new ticket. It changes nothing until the device uses that ticket,
//! so a replay cannot end a session. A message that is lost does end one, which tells a gateway to
//! send again.

use crate::cipher::{Cipher, Envelope};
use crate::envelope::{Body, Contents, Direction, Header, Refusal};
use crate::identity::Key;

/// A nonce's low bits count the sessions of one connection to the broker, and the rest count
/// connections. A last will is sealed before any session, and so names only its connection.
pub(crate) const SESSION_BITS: u32 = 16;

/// A device's ticket before its first welcome.
const NO_TICKET: u64 = 0;

fn connection_of(nonce: u64) -> u64 {
    nonce >> SESSION_BITS
}

/// The device's end.
pub struct DeviceSession {
    cipher: Cipher,
    last_sent: Header,
    last_heard_counter: u64,
}

impl DeviceSession {
    /// For a new connection to the broker. `last_nonce` is the last one used, or random at first.
    pub fn new(key: &Key, last_nonce: u64) -> Self {
        let connection = connection_of(last_nonce).wrapping_add(1);
        Self {
            cipher: Cipher::new(key),
            last_sent: Header {
                nonce: connection << SESSION_BITS,
                ticket: NO_TICKET,
                counter: 0,
            },
            last_heard_counter: 0,
        }
    }

    pub fn nonce(&self) -> u64 {
        self.last_sent.nonce
    }

    /// Whether the console has welcomed the device.
    pub fn is_established(&self) -> bool {
        self.last_sent.ticket != NO_TICKET
    }

    /// What the broker should publish if the connection breaks.
    pub fn will(&self) -> Envelope {
        self.cipher.seal(Direction::Up, self.last_sent, Body::Will)
    }

    /// The session's next message.
    pub fn seal(&mut self, body: Body) -> Envelope {
        self.last_sent.counter += 1;
        self.cipher.seal(Direction::Up, self.last_sent, body)
    }

    /// Takes a message from the console. `None` is a welcome that answers an earlier session.
    ///
    /// After a `Welcome` the device must speak, or the console will not know that the session has
    /// begun.
    pub fn receive<'a>(
        &mut self,
        envelope: &[u8],
        contents: &'a mut Contents,
    ) -> Result<Option<Body<'a>>, Refusal> {
        let (header, body) = self.cipher.open(Direction::Down, envelope, contents)?;
        if body == Body::Welcome {
            if header.nonce != self.nonce().wrapping_add(1) {
                return Ok(None);
            }
            self.last_sent = header;
        } else if !self.is_new(header) {
            return Err(Refusal::Replayed);
        }
        self.last_heard_counter = header.counter;
        Ok(Some(body))
    }

    fn is_new(&self, header: Header) -> bool {
        header.is_in_session_of(self.last_sent) && header.counter > self.last_heard_counter
    }
}

/// The tickets that the console has given out since it started. They count up from a random number.
pub struct Tickets {
    first: u64,
    next: u64,
}

impl Tickets {
    pub fn new(random: u64) -> Self {
        // Never `NO_TICKET`, and far from wrapping.
        let first = (random >> 1) + 1;
        Self { first, next: first }
    }

    fn issue(&mut self) -> u64 {
        let ticket = self.next;
        self.next += 1;
        ticket
    }

    fn has_issued(&self, ticket: u64) -> bool {
        (self.first..self.next).contains(&ticket)
    }
}

/// What the console makes of a well-sealed message.
#[derive(Debug, PartialEq, Eq)]
pub enum Arrival<'a> {
    /// It is new.
    Taken(Body<'a>),
    /// It is from outside the session, and this welcome is the answer.
    Outside(Envelope),
}

/// The console's end.
pub struct ConsoleSession {
    cipher: Cipher,
    last_heard: Header,
    last_sent_counter: u64,
    is_connected: bool,
}

impl ConsoleSession {
    pub fn new(key: &Key) -> Self {
        Self {
            cipher: Cipher::new(key),
            last_heard: Header::default(),
            last_sent_counter: 0,
            is_connected: false,
        }
    }

    /// The session's next message, or `None` while the device is gone.
    pub fn seal(&mut self, body: Body) -> Option<Envelope> {
        self.last_sent_counter += 1;
        if !self.is_connected {
            return None;
        }
        let header = Header {
            counter: self.last_sent_counter,
            ..self.last_heard
        };
        Some(self.cipher.seal(Direction::Down, header, body))
    }

    /// Takes a message from the device.
    pub fn receive<'a>(
        &mut self,
        envelope: &[u8],
        contents: &'a mut Contents,
        tickets: &mut Tickets,
    ) -> Result<Arrival<'a>, Refusal> {
        let (header, body) = self.cipher.open(Direction::Up, envelope, contents)?;
        if body == Body::Will {
            self.end_connection(header)?;
            return Ok(Arrival::Taken(body));
        }
        if self.is_repeat(header) {
            return Err(Refusal::Replayed);
        }

        if self.starts_session(header, tickets) {
            self.last_sent_counter = 0;
        } else if !self.continues_session(header) {
            return Ok(Arrival::Outside(self.welcome(header, tickets)));
        }
        self.last_heard = header;
        self.is_connected = true;
        Ok(Arrival::Taken(body))
    }

    fn end_connection(&mut self, will: Header) -> Result<(), Refusal> {
        let is_current = connection_of(will.nonce) == connection_of(self.last_heard.nonce);
        if !self.is_connected || !is_current {
            return Err(Refusal::Replayed);
        }
        self.is_connected = false;
        Ok(())
    }

    fn is_repeat(&self, header: Header) -> bool {
        header.is_in_session_of(self.last_heard) && header.counter <= self.last_heard.counter
    }

    fn starts_session(&self, header: Header, tickets: &Tickets) -> bool {
        tickets.has_issued(header.ticket)
            && header.ticket > self.last_heard.ticket
            && header.counter == 1
    }

    fn continues_session(&self, header: Header) -> bool {
        self.is_connected
            && header.is_in_session_of(self.last_heard)
            && header.counter == self.last_heard.counter + 1
    }

    fn welcome(&self, heard: Header, tickets: &mut Tickets) -> Envelope {
        let header = Header {
            nonce: heard.nonce.wrapping_add(1),
            ticket: tickets.issue(),
            counter: 0,
        };
        self.cipher.seal(Direction::Down, header, Body::Welcome)
    }
}
