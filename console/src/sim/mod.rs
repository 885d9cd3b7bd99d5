//! Stand-in nodes: the real node code, with a recording or a simulated room for sensors.

mod board;
mod mishaps;
mod names;
mod play;
#[cfg(unix)]
pub mod pty;
mod room;
mod schedule;
mod stand_in;
mod testbed;

pub use board::{SimBoard, SimInference};
pub use mishaps::Outage;
pub use play::{Director, Milestone, Playback, play};
pub use room::{Room, RoomError};
pub use testbed::{Sampling, Testbed, TestbedError};
