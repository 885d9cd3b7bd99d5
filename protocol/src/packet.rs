//! One checksummed message.
//!
//! ```text
//! from a node   version u8 | kind u8 | node u32 | boot u16 | sequence u16 | fields | CRC-16
//! to a node     version u8 | kind u8 | node u32 |                           fields | CRC-16
//! ```
//!
//! Every version keeps the first byte and the checksum, so that a receiver can tell a newer sender from
//! noise.

use crc::{CRC_16_IBM_3740, Crc, NoTable};

use crate::wire::{List, Reader, Wire};
use crate::{BoardId, LinkSpec};

pub const VERSION: u8 = 1;

pub const MAX_PACKET: usize = LinkSpec::ZIGBEE.packet_bytes;

pub type Packet = List<u8, MAX_PACKET>;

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

pub trait Message: Wire {
    const KIND: u8;
}

/// The messages that one side may receive.
pub trait MessageSet: Sized {
    fn take(kind: u8, input: &mut Reader) -> Option<Self>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    Checksum,
    /// A sound packet of another protocol version.
    Version(u8),
    /// A sound packet that is not in the receiver's set.
    Kind(u8),
    Malformed,
}

/// CRC-16/IBM-3740, computed bit by bit: a table would take a quarter of the ATmega's RAM.
#[inline(never)]
pub fn checksum(bytes: &[u8]) -> u16 {
    const CRC: Crc<u16, NoTable> = Crc::<u16, NoTable>::new(&CRC_16_IBM_3740);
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

#[inline]
pub fn decode<H: Wire, S: MessageSet>(packet: &[u8]) -> Result<(H, S), DecodeError> {
    let Some((body @ [version, kind, fields @ ..], sum)) = packet.split_last_chunk() else {
        return Err(DecodeError::Checksum);
    };
    if checksum(body) != u16::from_le_bytes(*sum) {
        return Err(DecodeError::Checksum);
    }
    if *version != VERSION {
        return Err(DecodeError::Version(*version));
    }
    let mut input = Reader::new(fields);
    let header = H::take(&mut input);
    let message = S::take(*kind, &mut input).ok_or(DecodeError::Kind(*kind))?;
    if input.is_complete() {
        Ok((header, message))
    } else {
        Err(DecodeError::Malformed)
    }
}
