//! API frames of Digi's Zigbee firmware: `7E | length u16 | data | FF - sum(data)`, big-endian.

use crate::Radio;
use crate::packet::MAX_PACKET;

const START: u8 = 0x7E;
const ESCAPE: u8 = 0x7D;
const XON: u8 = 0x11;
const XOFF: u8 = 0x13;
const ESCAPE_MASK: u8 = 0x20;

/// The start, the length and the checksum.
const OVERHEAD: usize = 4;

/// The longest frame that Tacit reads: a `Transmit` of a whole packet.
const MAX_FRAME: usize = OVERHEAD + 14 + MAX_PACKET;

/// A radio's 64-bit address, as printed on it.
pub type Address = [u8; 8];

pub const COORDINATOR: Address = [0; 8];
pub const BROADCAST: Address = [0, 0, 0, 0, 0, 0, 0xFF, 0xFF];

/// As a 16-bit network address, it makes the radio look the address up.
pub const UNKNOWN_NETWORK_ADDRESS: u16 = 0xFFFE;

/// A radio's `AP` setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Plain = 1,
    /// After the start, `7E 7D 11 13` are sent as `7D, byte ^ 20`.
    Escaped = 2,
}

impl Mode {
    pub const fn of(radio: Radio) -> Option<Self> {
        match radio {
            Radio::None => None,
            Radio::Xbee => Some(Self::Plain),
            Radio::XbeeEscaped => Some(Self::Escaped),
        }
    }
}

/// A request with an `id` of 0 gets no response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame<'a> {
    /// Reads a setting of the local radio, or writes it if there is a value.
    Command {
        id: u8,
        name: [u8; 2],
        value: &'a [u8],
    },
    /// `status` is 0 for success.
    Response {
        id: u8,
        name: [u8; 2],
        status: u8,
        value: &'a [u8],
    },
    /// With the radio's own hop limit and options.
    Transmit {
        id: u8,
        to: Address,
        network_address: u16,
        payload: &'a [u8],
    },
    /// `status` is 0 if the packet arrived.
    Delivery {
        id: u8,
        network_address: u16,
        retries: u8,
        status: u8,
        discovery: u8,
    },
    Receive {
        from: Address,
        network_address: u16,
        options: u8,
        payload: &'a [u8],
    },
    ModemStatus(u8),
}

// Always inlined, so that firmware holds only the variants that it uses.
impl<'a> Frame<'a> {
    /// Reads what [`Deframer::push`] gives. `None` for a kind of frame that Tacit has no use for.
    #[inline(always)]
    pub fn parse(data: &'a [u8]) -> Option<Self> {
        let word = |high, low| u16::from_be_bytes([high, low]);
        Some(match *data {
            [0x08, id, a, b, ref value @ ..] => Self::Command {
                id,
                name: [a, b],
                value,
            },
            [0x88, id, a, b, status, ref value @ ..] => Self::Response {
                id,
                name: [a, b],
                status,
                value,
            },
            [0x10, id, ref rest @ ..] => {
                let (&to, &[high, low, _, _, ref payload @ ..]) = rest.split_first_chunk()? else {
                    return None;
                };
                Self::Transmit {
                    id,
                    to,
                    network_address: word(high, low),
                    payload,
                }
            }
            [0x8B, id, high, low, retries, status, discovery] => Self::Delivery {
                id,
                network_address: word(high, low),
                retries,
                status,
                discovery,
            },
            [0x90, ref rest @ ..] => {
                let (&from, &[high, low, options, ref payload @ ..]) = rest.split_first_chunk()?
                else {
                    return None;
                };
                Self::Receive {
                    from,
                    network_address: word(high, low),
                    options,
                    payload,
                }
            }
            [0x8A, status] => Self::ModemStatus(status),
            _ => return None,
        })
    }

    /// Hands `write` the frame, byte by byte.
    #[inline(always)]
    pub fn write(&self, mode: Mode, write: impl FnMut(u8)) {
        let frame = |parts: &[&[u8]]| write_parts(parts, mode, write);
        match *self {
            Self::Command { id, name, value } => frame(&[&[0x08, id], &name, value]),
            Self::Response {
                id,
                name,
                status,
                value,
            } => frame(&[&[0x88, id], &name, &[status], value]),
            Self::Transmit {
                id,
                to,
                network_address,
                payload,
            } => {
                let ([a, b, c, d, e, f, g, h], [high, low]) = (to, network_address.to_be_bytes());
                frame(&[
                    &[0x10, id, a, b, c, d, e, f, g, h, high, low, 0, 0],
                    payload,
                ]);
            }
            Self::Delivery {
                id,
                network_address,
                retries,
                status,
                discovery,
            } => {
                frame(&[
                    &[0x8B, id],
                    &network_address.to_be_bytes(),
                    &[retries, status, discovery],
                ]);
            }
            Self::Receive {
                from,
                network_address,
                options,
                payload,
            } => {
                frame(&[
                    &[0x90],
                    &from,
                    &network_address.to_be_bytes(),
                    &[options],
                    payload,
                ]);
            }
            Self::ModemStatus(status) => frame(&[&[0x8A, status]]),
        }
    }
}

fn write_parts(parts: &[&[u8]], mode: Mode, mut write: impl FnMut(u8)) {
    write(START);
    let mut escaped = |byte| {
        if mode == Mode::Escaped && matches!(byte, START | ESCAPE | XON | XOFF) {
            write(ESCAPE);
            write(byte ^ ESCAPE_MASK);
        } else {
            write(byte);
        }
    };
    let length: usize = parts.iter().map(|part| part.len()).sum();
    escaped((length >> 8) as u8);
    escaped(length as u8);
    let mut checksum = u8::MAX;
    for part in parts {
        for &byte in *part {
            escaped(byte);
            checksum = checksum.wrapping_sub(byte);
        }
    }
    escaped(checksum);
}

/// Finds frames in a stream of bytes.
///
/// In plain mode a `7E` may start a frame or lie inside one, and a cut frame would swallow the next. So each
/// `7E` stays a candidate until the length behind it has run out, and no whole frame is ever missed.
pub struct Deframer {
    /// Unescaped, from the oldest candidate on.
    window: [u8; MAX_FRAME],
    length: u8,
    after_escape: bool,
}

impl Deframer {
    pub const fn new() -> Self {
        Self {
            window: [0; MAX_FRAME],
            length: 0,
            after_escape: false,
        }
    }

    /// Gives the data of the frame that `byte` completes, if its checksum holds.
    pub fn push(&mut self, mode: Mode, mut byte: u8) -> Option<&[u8]> {
        if mode == Mode::Escaped {
            let after_escape = core::mem::replace(&mut self.after_escape, byte == ESCAPE);
            match byte {
                START => self.length = 0,
                ESCAPE => return None,
                _ if after_escape => byte ^= ESCAPE_MASK,
                _ => {}
            }
        }
        self.drop_finished();
        *self.window.get_mut(usize::from(self.length))? = byte;
        self.length += 1;

        let mut rest = self.window.get(..usize::from(self.length))?;
        loop {
            if let [START, 0, length, ref data @ .., checksum] = *rest
                && data.len() == usize::from(length)
                && data
                    .iter()
                    .fold(checksum, |sum, &byte| sum.wrapping_add(byte))
                    == u8::MAX
            {
                return Some(data);
            }
            rest.split_off_first()?;
        }
    }

    fn drop_finished(&mut self) {
        let Some(window) = self.window.get_mut(..usize::from(self.length)) else {
            return;
        };
        let oldest = (0..window.len())
            .find(|&at| is_under_way(&window[at..]))
            .unwrap_or(window.len());
        window.copy_within(oldest.., 0);
        self.length -= oldest as u8;
    }
}

fn is_under_way(bytes: &[u8]) -> bool {
    match *bytes {
        [START] | [START, 0] => true,
        [START, 0, length, ..] => {
            (bytes.len() + 1..=MAX_FRAME).contains(&(usize::from(length) + OVERHEAD))
        }
        _ => false,
    }
}

impl Default for Deframer {
    fn default() -> Self {
        Self::new()
    }
}
