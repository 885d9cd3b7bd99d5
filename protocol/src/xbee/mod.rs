//! API frames of Digi's Zigbee firmware: `7E | length u16 | data | FF - sum(data)`, big-endian.

mod frame;
mod framing;

pub use frame::{Address, BROADCAST, COORDINATOR, Frame, UNKNOWN_NETWORK_ADDRESS};
pub use framing::{Deframer, Mode};
