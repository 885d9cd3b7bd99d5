//! One checksummed message.
//!
//! ```text
//! from a node   version u8 | kind u8 | node u32 | boot u16 | sequence u16 | fields | CRC-16
//! to a node     version u8 | kind u8 | node u32 |                           fields | CRC-16
//! ```
//!
//! Every version keeps the first byte and the checksum, so that a receiver can tell a newer sender
//! from noise.

use crc::{CRC_16_IBM_3740, Crc};

use crate::BoardId;
pub use crate::wire::{MAX_PACKET, Packet};
use crate::wire::{Reader, Wire};

pub const VERSION: u8 = 1;

crate::records! {
    /// The header of a packet from a node.
    #[derive(Copy)]
    Sender {
        node: BoardId,
        /// Counts the node's resets, and wraps.
        boot: u16,
        /// Counts this boot's packets, and wraps. A retry keeps its number.
        sequence: u16,
    }

    /// The header of a packet to a node.
    #[derive(Copy)]
    Recipient { node: BoardId }
}

/// The fields behind a header.
pub trait Message: Wire {
    const KIND: u8;
}

/// The messages that one side may receive.
pub trait MessageSet: Sized {
    /// `None` if the set has no such kind.
    fn take(kind: u8, input: &mut Reader) -> Option<Self>;
}

/// Why bytes are not a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// Noise, or a damaged packet.
    Checksum,
    /// A sound packet of another protocol version.
    Version(u8),
    /// A sound packet that is not in the receiver's set.
    Kind(u8),
    /// A sound packet with a field that is missing, left over or out of range.
    Malformed,
}

/// The ATmega goes bit by bit, since a table would take a quarter of its RAM.
#[cfg(target_arch = "avr")]
type Checksum = Crc<u16, crc::NoTable>;
#[cfg(not(target_arch = "avr"))]
type Checksum = Crc<u16>;

/// CRC-16/IBM-3740.
#[inline(never)]
pub fn checksum(bytes: &[u8]) -> u16 {
    const CRC: Checksum = Checksum::new(&CRC_16_IBM_3740);
    CRC.checksum(bytes)
}

/// Stands for a value in packets that have no room for all of it.
#[inline(never)]
pub fn digest(value: &impl Wire) -> u16 {
    let mut bytes = Packet::new();
    value.put(&mut bytes);
    checksum(&bytes)
}

pub fn encode<M: Message>(header: &impl Wire, message: &M) -> Packet {
    let mut packet = Packet::new();
    begin(&mut packet, M::KIND, header);
    message.put(&mut packet);
    seal(&mut packet);
    packet
}

/// The first step of [`encode`], for senders that cannot afford a copy of it per message.
pub fn begin(packet: &mut Packet, kind: u8, header: &impl Wire) {
    VERSION.put(packet);
    kind.put(packet);
    header.put(packet);
}

/// The last step of [`encode`].
pub fn seal(packet: &mut Packet) {
    checksum(packet).put(packet);
}

/// Checks the checksum and the version, and gives the kind and the bytes behind it.
#[inline(always)]
pub fn open(packet: &[u8]) -> Result<(u8, &[u8]), DecodeError> {
    let Some((checked @ [version, kind, fields @ ..], sum)) = packet.split_last_chunk() else {
        return Err(DecodeError::Checksum);
    };
    if checksum(checked) != u16::from_le_bytes(*sum) {
        return Err(DecodeError::Checksum);
    }
    if *version != VERSION {
        return Err(DecodeError::Version(*version));
    }
    Ok((*kind, fields))
}

#[inline]
pub fn decode<H: Wire, S: MessageSet>(packet: &[u8]) -> Result<(H, S), DecodeError> {
    let (kind, fields) = open(packet)?;
    let mut input = Reader::new(fields);
    let header = H::take(&mut input);
    let message = S::take(kind, &mut input).ok_or(DecodeError::Kind(kind))?;
    if !input.is_complete() {
        return Err(DecodeError::Malformed);
    }
    Ok((header, message))
}
