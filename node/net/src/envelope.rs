//! What an envelope holds: a header and a body in postcard's format, padded with zeros.

use serde::{Deserialize, Serialize};

/// The most bytes in the address of a node behind a device.
pub const MAX_ADDRESS: usize = 48;

/// The tag covers it too, so that no message can be sent back to its sender.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From a device to the console.
    Up = 0,
    /// From the console to a device.
    Down = 1,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// The device's half of the session's name.
    #[serde(with = "postcard::fixint::le")]
    pub nonce: u64,
    /// The console's half.
    #[serde(with = "postcard::fixint::le")]
    pub ticket: u64,
    /// Counts from 1 in each direction of a session.
    pub counter: u64,
}

impl Header {
    pub(crate) fn is_in_session_of(self, other: Self) -> bool {
        self.nonce == other.nonce && self.ticket == other.ticket
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Body<'a> {
    /// From a device that has nothing else to say.
    Hello,
    /// From the console: it starts the session in the header.
    Welcome,
    /// From the broker, for a device that has gone.
    Will,
    /// A packet from a node, which has waited in the device for `age_ms`, if its clock can tell.
    Uplink {
        address: &'a str,
        packet: &'a [u8],
        age_ms: Option<u64>,
        position: Option<BacklogPosition>,
    },
    /// A packet for the node at `address` behind the device, or for all of them if that is empty.
    Downlink { address: &'a str, packet: &'a [u8] },
    /// From the console: all of a backlog before `received` has arrived, and all before `saved` is
    /// on disk.
    Receipt {
        received: BacklogPosition,
        saved: u64,
    },
}

/// Where a packet stands in a gateway's backlog. It stays the same when the packet is sent again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BacklogPosition {
    /// Random, and new whenever indices start over.
    pub backlog: u32,
    pub index: u64,
}

/// Why an envelope was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// Not sealed with this device's key, for this direction.
    Forged,
    /// From the device, but of another version of Tacit.
    Version(u8),
    /// Well sealed, but not a header and a body.
    Malformed,
    /// Well sealed, but taken before or from another session.
    Replayed,
}

/// An envelope's header and body, in the clear.
pub struct Contents(pub(crate) [u8; Self::BYTES]);

impl Contents {
    /// What the longest header and the longest body take.
    pub(crate) const BYTES: usize = 161;

    pub const EMPTY: Self = Self([0; Self::BYTES]);

    /// # Panics
    ///
    /// If the address is longer than [`MAX_ADDRESS`], or the packet longer than any packet.
    pub(crate) fn encode(header: Header, body: Body) -> Self {
        let mut contents = Self::EMPTY;
        postcard::to_slice(&(header, body), &mut contents.0)
            .expect("addresses and packets have limits");
        contents
    }

    pub(crate) fn decode(&self) -> Result<(Header, Body<'_>), Refusal> {
        let (header, body) = postcard::from_bytes(&self.0).map_err(|_| Refusal::Malformed)?;
        if let Body::Uplink { address, .. } = body
            && address.len() > MAX_ADDRESS
        {
            return Err(Refusal::Malformed);
        }
        Ok((header, body))
    }
}
