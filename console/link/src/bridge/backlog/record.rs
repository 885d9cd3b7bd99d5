//! A packet as the backlog stores it: `CRC-32 | time, address and packet in postcard's format`,
//! padded with zeros to a fixed size, so that its index gives its place.

use serde::{Deserialize, Serialize};
use tacit_recording::time::{LabTime, Length};

pub const RECORD_BYTES: usize = 128;

/// When the gateway heard a packet. The order of the variants is part of the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Heard {
    /// On a virtual clock, where a packet that is held back is none the older for it.
    Timeless,
    /// Only in a backlog that Tacit 0.1.0 left.
    AtWallTime(LabTime),
    AtUptime(Length),
    Unknown,
}

#[derive(Serialize, Deserialize)]
pub struct Record<'a> {
    pub heard: Heard,
    pub address: &'a str,
    pub packet: &'a [u8],
}

impl<'a> Record<'a> {
    pub fn encode(&self) -> postcard::Result<[u8; RECORD_BYTES]> {
        let mut bytes = [0; RECORD_BYTES];
        let (checksum, fields) = bytes.split_at_mut(size_of::<u32>());
        postcard::to_slice(self, fields)?;
        checksum.copy_from_slice(&crc32fast::hash(fields).to_le_bytes());
        Ok(bytes)
    }

    /// `None` if it is damaged.
    pub fn decode(bytes: &'a [u8; RECORD_BYTES]) -> Option<Self> {
        let (checksum, fields) = bytes.split_first_chunk()?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(fields) {
            return None;
        }
        postcard::from_bytes(fields).ok()
    }
}
