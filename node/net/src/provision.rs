//! Giving a Wi-Fi node its network, broker and key, in packets on USB. No packet reads them back.
//!
//! Both directions have a [`Recipient`](tacit_protocol::packet::Recipient) header. It is 0 in a
//! request, and the board's own id in an answer.

use serde::{Deserialize, Serialize};
use tacit_protocol::downlink::CHUNK_BYTES;
use tacit_protocol::wire::List;

use crate::identity::Identity;

const FORMAT: u8 = 1;
pub const MAX_BYTES: usize = 512;

/// A [`Provision`] as it is sent and stored.
pub type Bytes = heapless::Vec<u8, MAX_BYTES>;

/// All that a node needs to reach its console. A user or password that is not needed is empty.
#[derive(Serialize, Deserialize)]
pub struct Provision<'a> {
    pub identity: Identity,
    pub ssid: &'a str,
    pub wifi_password: &'a str,
    pub host: &'a str,
    pub port: u16,
    pub user: &'a str,
    pub password: &'a str,
}

impl<'a> Provision<'a> {
    /// `None` if it is too long.
    pub fn to_bytes(&self) -> Option<Bytes> {
        let mut buffer = [0; MAX_BYTES];
        let encoded = postcard::to_slice(&(FORMAT, self), &mut buffer).ok()?;
        Bytes::from_slice(encoded).ok()
    }

    pub fn from_bytes(bytes: &'a [u8]) -> Option<Self> {
        let fields = bytes.strip_prefix(&[FORMAT])?;
        postcard::from_bytes(fields).ok()
    }
}

tacit_protocol::messages! {
    /// Each is answered with a [`State`].
    Request;

    /// The node stores the provision once it has all `total` bytes.
    0xA0 => Part { total: u16, offset: u16, bytes: List<u8, CHUNK_BYTES> }

    /// Changes nothing.
    0xA1 => Ask {}
}

tacit_protocol::messages! {
    Answer;

    /// `received` is where the next part must start.
    0x20 => State { received: u16, stage: Stage }
}

tacit_protocol::codes! {
    /// How far the node's last attempt to reach the console got.
    Stage {
        Unprovisioned = 0,
        /// The provision could not be read, or the flash did not keep it.
        NotStored = 1,
        Starting = 2,
        NoWifi = 3,
        NoBroker = 4,
        LoginRefused = 5,
        NoConsole = 6,
        Online = 7,
    }
}
