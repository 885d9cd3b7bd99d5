//! Keys, names and topics.
//!
//! | Topic | Carries |
//! |---|---|
//! | `tacit/LAB/up/DEVICE` | envelopes from a device |
//! | `tacit/LAB/down/DEVICE` | envelopes to a device |
//! | `tacit/LAB/down/all` | nothing: the console has connected, and asks every device to speak |
//!
//! A lab makes a random key. With `H` for HMAC-SHA-256:
//!
//! | Name | Value |
//! |---|---|
//! | `LAB` | The first 6 bytes of `H(key, "tacit lab")` |
//! | `DEVICE` | 6 random bytes. For stand-ins, the first three are zero |
//! | A device's key | `H(key, "tacit device" + DEVICE)` |
//! | Its cipher's key | `H(device's key, "tacit cipher")` |
//! | The key of its nonces | `H(device's key, "tacit nonce")` |

use core::fmt::{self, Write};

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

pub const KEY_BYTES: usize = 32;
const ID_BYTES: usize = 6;

pub type Topic = heapless::String<48>;

/// A lab's or a device's secret. It has no `Debug`, so that it cannot end up in a message.
#[derive(Clone, Serialize, Deserialize)]
pub struct Key(pub [u8; KEY_BYTES]);

impl Key {
    pub(crate) fn hmac(&self) -> Hmac<Sha256> {
        Hmac::new_from_slice(&self.0).expect("HMAC takes a key of any length")
    }

    pub(crate) fn derive(&self, purpose: &[u8], subject: &[u8]) -> [u8; KEY_BYTES] {
        let mut digest = self.hmac();
        digest.update(purpose);
        digest.update(subject);
        digest.finalize().into_bytes().into()
    }

    /// The name of the lab that has this key, so that no two labs share their topics.
    pub fn lab(&self) -> Id {
        let digest = self.derive(b"tacit lab", &[]);
        Id(core::array::from_fn(|position| digest[position]))
    }

    /// A device gets a key of its own, so one that is stolen cannot command the others.
    pub fn identity_of(&self, device: Id) -> Identity {
        Identity {
            lab: self.lab(),
            device,
            key: Self(self.derive(b"tacit device", &device.0)),
        }
    }
}

/// The name of a lab or a device, written as twelve hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id(pub [u8; ID_BYTES]);

impl Id {
    pub fn parse(text: &str) -> Option<Self> {
        let mut bytes = [0; ID_BYTES];
        hex::decode_to_slice(text, &mut bytes).ok()?;
        Some(Self(bytes))
    }

    /// A topic of the lab with this name.
    pub fn topic(self, kind: &str, subject: impl fmt::Display) -> Topic {
        let mut topic = Topic::new();
        write!(topic, "tacit/{self}/{kind}/{subject}").expect("our own topics fit");
        topic
    }

    /// Where the console of this lab asks every device to speak.
    pub fn call_topic(self) -> Topic {
        self.topic("down", "all")
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for byte in self.0 {
            write!(formatter, "{byte:02x}")?;
        }
        Ok(())
    }
}

/// All that a device knows of its lab.
#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    pub lab: Id,
    pub device: Id,
    pub key: Key,
}

impl Identity {
    pub fn up_topic(&self) -> Topic {
        self.lab.topic("up", self.device)
    }

    pub fn down_topic(&self) -> Topic {
        self.lab.topic("down", self.device)
    }

    /// Brokers need take no more than 23 letters and digits.
    pub fn client_id(&self) -> Topic {
        let mut id = Topic::new();
        write!(id, "tacit{}", self.device).expect("it is shorter than a topic");
        id
    }
}
