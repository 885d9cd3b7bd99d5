//! The messages that Tacit's nodes and console exchange. Firmware and console both import them.
//!
//! A *packet* is one checksummed message ([`packet`]). Each link wraps packets in its own way:
//! [`frame`] on a serial line, [`xbee`] on Zigbee. What a node runs travels as a [`program`].
//!
//! [`uplink`] and [`downlink`] list every message, with its fields in their order on the [`wire`].
//! `tests/messages.rs` pins their bytes. On MQTT a packet travels in a sealed envelope, which the
//! crate `tacit-net` describes.
//!
//! # Joining
//!
//! A board without an id sends `Status` every 3 s, and the console answers with `Configure` and a
//! random id. It asks for `Status` and each `Description` again whenever a report's digests or boot
//! count differ from what it knows. Samples that come before their channels are known wait for
//! them.
//!
//! # Commands and uploads
//!
//! The console has one command in flight for each node. It repeats that twelve times at the pace of
//! [`LinkSpec`], and then every 15 s or, for a sleeping node, when that next speaks.
//!
//! Chunks go to the spare one of two slots. After the last, the node reads the slot back, checks
//! the id, validates the body, and only then switches. The console then sends `Probe`s of every
//! class and both extremes. If one score differs from its own, it goes back to the model before.
//!
//! # Silence
//!
//! | Rule | Value |
//! |---|---|
//! | A packet that wants an `Ack` is retried | After 1 s, doubling up to a quarter heartbeat |
//! | A newer answer | Replaces one that is still unacknowledged |
//! | A quiet node repeats its answer | Every heartbeat |
//! | A quiet node is stale | 1.25 heartbeats and 30 s after its last report or block arrived |
//! | A streaming node is stale | After 5 periods and 10 s. A lost sample is only counted |
//! | A failed sensor is reported | At its second failed reading in a row |
//! | A Shewhart node that gets a `Query` | Repeats its last sample, as a heartbeat |
//!
//! Counters wrap. A packet that looks older than the last is ignored for a minute and believed
//! after that, so that no damaged counter can lock a node out.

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
