//! The messages that Tacit's nodes and console exchange. Firmware and console both import them.
//!
//! A *packet* is one checksummed message ([`packet`]). Each link wraps packets in its own way:
//! [`frame`] on a serial line, [`xbee`] on Zigbee. What a node runs travels as a [`program`].

#![no_std]

mod board_spec;
mod channel;
mod clock;
pub mod downlink;
pub mod frame;
pub mod history;
mod ids;
mod link_spec;
mod macros;
pub mod packet;
pub mod program;
mod settings;
pub mod uplink;
mod vitals;
pub mod wire;
pub mod xbee;

pub use board_spec::BoardSpec;
pub use channel::{Channel, MISSING, Readings, Scale};
pub use clock::{CLOCK_CHANNEL, MINUTES_PER_WEEK, NO_TIME, TimeOfWeek};
pub use ids::{BoardId, Label, ProgramId};
pub use link_spec::LinkSpec;
pub use settings::{Radio, Settings};
pub use vitals::Vitals;
pub use wire::Packet;

/// Of one node, or of one model.
pub const MAX_CHANNELS: usize = 16;
/// A model's channels, and what it remembers of them.
pub const MAX_FEATURES: usize = 48;
pub const MAX_CLASSES: usize = 8;
pub const MAX_CLUSTERS: usize = 16;

/// Samples further apart than this many periods have a gap between them, and no state crosses it.
pub const GAP_PERIODS: u32 = 5;
