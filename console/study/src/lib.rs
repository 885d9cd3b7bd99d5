//! What Tacit's nodes should run, and what it will cost.
//!
//! [`train`] compares models for each node and recommends one. [`study`] compares whole schemes for the room.
//! Both take a [`Recording`](tacit_recording::Recording) and [`Options`], and tell a [`Watch`] how far they
//! are.

mod at_sink;
mod channels;
pub mod deployment;
mod energy;
mod error;
mod on_node;
mod options;
mod outcome;
mod packed;
mod progress;
mod provenance;
mod recommend;
pub mod report;
mod room;
mod row;
mod study;
pub mod text;
mod thresholds;
mod traffic;
mod train;

pub use energy::{Profile, ProfileError};
pub use error::Error;
pub use options::Options;
pub use outcome::{Cost, Score};
pub use progress::{Progress, Watch};
pub use provenance::{LabelSource, Provenance};
pub use room::to_presence;
pub use row::{NodeShare, Row};
pub use study::{Study, study};
pub use thresholds::{Threshold, Thresholds};
pub use traffic::Traffic;
pub use train::{Candidate, NodeTraining, Training, train};
