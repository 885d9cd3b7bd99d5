//! What can be tested without a broker. The console's `mqtt` tests run a station against one.

mod bare_chip;
mod envelopes;
mod sessions;
mod station;

use tacit_net::envelope::Body;
use tacit_net::identity::{Id, Identity, Key};

const LAB_KEY: Key = Key([7; 32]);

const REPORT: Body = Body::Uplink {
    address: "",
    packet: b"report",
    age_ms: 300,
    position: None,
};

fn identity() -> Identity {
    LAB_KEY.identity_of(Id([1, 2, 3, 4, 5, 6]))
}
