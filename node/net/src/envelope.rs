//! What travels on our topics: `version u8 | header | body | tag`.
//!
//! Header and body are in postcard's format. The tag is the first 16 bytes of HMAC-SHA-256, under
//! the device's key, of the direction and all that comes before the tag. Nothing is encrypted.

use hmac::{Hmac, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use crate::identity::Key;

pub const VERSION: u8 = 1;
const TAG_BYTES: usize = 16;

/// The most bytes in the address of a node behind a device.
pub const MAX_ADDRESS: usize = 48;

/// The longest body with the longest header takes 180.
pub const MAX_ENVELOPE: usize = 192;

pub type Envelope = heapless::Vec<u8, MAX_ENVELOPE>;

/// It is signed too, so that no message can be sent back to its sender.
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
    /// A packet from a node, which has waited in the device for `age_ms`.
    Uplink {
        address: &'a str,
        packet: &'a [u8],
        age_ms: u64,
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
    /// Not signed with this device's key, for this direction.
    Forged,
    /// Well signed, by another version of Tacit.
    Version(u8),
    /// Well signed, but not a header and a body.
    Malformed,
    /// Well signed, but taken before or from another session.
    Replayed,
}

/// A key that is ready for use, which halves the work for each message.
#[derive(Clone)]
pub struct Signer(Hmac<Sha256>);

impl Signer {
    pub fn new(key: &Key) -> Self {
        Self(key.hmac())
    }

    /// # Panics
    ///
    /// If the address is longer than [`MAX_ADDRESS`], or the packet longer than any packet.
    pub fn sign(&self, direction: Direction, header: Header, body: Body) -> Envelope {
        let mut buffer = [0; MAX_ENVELOPE - TAG_BYTES];
        let signed = postcard::to_slice(&(VERSION, header, body), &mut buffer)
            .expect("addresses and packets have limits");
        let digest = self.digest(direction, signed).finalize().into_bytes();

        let mut envelope = Envelope::new();
        for part in [signed, &digest[..TAG_BYTES]] {
            envelope
                .extend_from_slice(part)
                .expect("the buffer leaves room for the tag");
        }
        envelope
    }

    pub fn verify<'a>(
        &self,
        direction: Direction,
        envelope: &'a [u8],
    ) -> Result<(Header, Body<'a>), Refusal> {
        let Some((signed, tag)) = envelope.split_last_chunk::<TAG_BYTES>() else {
            return Err(Refusal::Forged);
        };
        let digest = self.digest(direction, signed);
        if digest.verify_truncated_left(tag).is_err() {
            return Err(Refusal::Forged);
        }

        match signed {
            [VERSION, contents @ ..] => decode(contents),
            [version, ..] => Err(Refusal::Version(*version)),
            [] => Err(Refusal::Malformed),
        }
    }

    fn digest(&self, direction: Direction, signed: &[u8]) -> Hmac<Sha256> {
        let mut digest = self.0.clone();
        digest.update(&[direction as u8]);
        digest.update(signed);
        digest
    }
}

fn decode(contents: &[u8]) -> Result<(Header, Body<'_>), Refusal> {
    let Ok(((header, body), [])) = postcard::take_from_bytes(contents) else {
        return Err(Refusal::Malformed);
    };
    if let Body::Uplink { address, .. } = body
        && address.len() > MAX_ADDRESS
    {
        return Err(Refusal::Malformed);
    }
    Ok((header, body))
}
