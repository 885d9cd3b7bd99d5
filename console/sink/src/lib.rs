//! The console's belief about every node and zone, built from what it heard.
//!
//! Packets and the time go in, and [`Effect`]s come out: there is no I/O here. The roster says what
//! each node should run, the node says what it does run, and the sink closes the difference.
//!
//! [`Sink`] finds the node that a packet is from. The `node` module then deals with
//! that one node, whose memory is a `Peer`. A model that spans a zone is a
//! [`ZoneProgram`], and works in a `ZoneRun`.

mod audit;
mod block_times;
mod context;
mod degraded;
mod effect;
mod foreign_model;
mod health;
mod node;
mod order;
mod peer;
mod probe;
mod program;
mod roll_calls;
mod sink;
mod trail;
mod upload_error;
mod view;
mod zone_program;
mod zone_run;

pub use context::{Arrived, LabContext, LabView, Now};
pub use degraded::{Absence, Degraded, Fallback, MissingNode};
pub use effect::{Effect, LinkId, Refusal, Route};
pub use node::ANOMALY;
pub use program::Program;
pub use sink::{FeedOverflow, Sink};
pub use upload_error::UploadError;
pub use view::{NodeState, NodeView, Role, RoomView, Score, Traffic, Upload, ZoneView};
pub use zone_program::ZoneProgram;
