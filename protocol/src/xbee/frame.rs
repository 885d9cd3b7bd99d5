//! The kinds of frame that Tacit uses, and their fields.

use super::framing::{Mode, TRANSMIT_HEAD_BYTES, write_frame};

// The first byte of each kind's data.
const COMMAND: u8 = 0x08;
const TRANSMIT: u8 = 0x10;
const RESPONSE: u8 = 0x88;
const MODEM_STATUS: u8 = 0x8A;
const DELIVERY: u8 = 0x8B;
const RECEIVE: u8 = 0x90;

/// A radio's 64-bit address, as printed on it.
pub type Address = [u8; 8];

pub const COORDINATOR: Address = [0; 8];
pub const BROADCAST: Address = [0, 0, 0, 0, 0, 0, 0xFF, 0xFF];

/// As a 16-bit network address, it makes the radio look the address up.
pub const UNKNOWN_NETWORK_ADDRESS: u16 = 0xFFFE;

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
    /// Reads what [`Deframer::push`](super::Deframer::push) gives. `None` for a kind of frame that
    /// Tacit has no use for.
    #[inline(always)]
    pub fn parse(mut data: &'a [u8]) -> Option<Self> {
        let data = &mut data;
        let frame = match take_byte(data)? {
            COMMAND => Self::Command {
                id: take_byte(data)?,
                name: take(data)?,
                value: data,
            },
            RESPONSE => Self::Response {
                id: take_byte(data)?,
                name: take(data)?,
                status: take_byte(data)?,
                value: data,
            },
            TRANSMIT => {
                let id = take_byte(data)?;
                let to = take(data)?;
                let network_address = u16::from_be_bytes(take(data)?);
                let [_hop_limit, _options] = take(data)?;
                Self::Transmit {
                    id,
                    to,
                    network_address,
                    payload: data,
                }
            }
            DELIVERY if data.len() == 6 => Self::Delivery {
                id: take_byte(data)?,
                network_address: u16::from_be_bytes(take(data)?),
                retries: take_byte(data)?,
                status: take_byte(data)?,
                discovery: take_byte(data)?,
            },
            RECEIVE => Self::Receive {
                from: take(data)?,
                network_address: u16::from_be_bytes(take(data)?),
                options: take_byte(data)?,
                payload: data,
            },
            MODEM_STATUS if data.len() == 1 => Self::ModemStatus(take_byte(data)?),
            _ => return None,
        };
        Some(frame)
    }

    /// Hands `write` the frame, byte by byte.
    #[inline(always)]
    pub fn write(&self, mode: Mode, write: impl FnMut(u8)) {
        let write_parts = |parts: &[&[u8]]| write_frame(parts, mode, write);
        match *self {
            Self::Command { id, name, value } => write_parts(&[&[COMMAND, id], &name, value]),
            Self::Response {
                id,
                name,
                status,
                value,
            } => {
                write_parts(&[&[RESPONSE, id], &name, &[status], value]);
            }
            Self::Transmit {
                id,
                to,
                network_address,
                payload,
            } => {
                // One array, since each constant part would lie in the ATmega's RAM.
                let mut head = [0; TRANSMIT_HEAD_BYTES];
                head[0] = TRANSMIT;
                head[1] = id;
                head[2..10].copy_from_slice(&to);
                head[10..12].copy_from_slice(&network_address.to_be_bytes());
                write_parts(&[&head, payload]);
            }
            Self::Delivery {
                id,
                network_address,
                retries,
                status,
                discovery,
            } => {
                let address = network_address.to_be_bytes();
                write_parts(&[&[DELIVERY, id], &address, &[retries, status, discovery]]);
            }
            Self::Receive {
                from,
                network_address,
                options,
                payload,
            } => {
                let address = network_address.to_be_bytes();
                write_parts(&[&[RECEIVE], &from, &address, &[options], payload]);
            }
            Self::ModemStatus(status) => write_parts(&[&[MODEM_STATUS, status]]),
        }
    }
}

#[inline(always)]
fn take<const N: usize>(data: &mut &[u8]) -> Option<[u8; N]> {
    let (&bytes, rest) = data.split_first_chunk()?;
    *data = rest;
    Some(bytes)
}

#[inline(always)]
fn take_byte(data: &mut &[u8]) -> Option<u8> {
    data.split_off_first().copied()
}
