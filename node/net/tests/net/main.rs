//! What can be tested without a broker. The console's `mqtt` tests run a station against one.

mod bare_chip;
mod deep_sleep;
mod dhcp;
mod envelopes;
mod outage;
mod sessions;
mod station;
mod uart_bridge;

use tacit_net::envelope::Body;
use tacit_net::identity::{Id, Identity, Key};

const LAB_KEY: Key = Key([7; 32]);

const REPORT: Body = Body::Uplink {
    address: "",
    packet: b"report",
    age_ms: Some(300),
    position: None,
};

fn identity() -> Identity {
    LAB_KEY.identity_of(Id([1, 2, 3, 4, 5, 6]))
}

/// The cipher's nonce, which follows the version.
fn nonce_of(envelope: &[u8]) -> Vec<u8> {
    envelope[1..][..24].to_vec()
}
