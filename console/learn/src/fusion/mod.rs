//! From a zone's nodes to its class.
//!
//! Either each node gives a label and a [`Rule`] combines them, or one [`ZoneModel`] spans the
//! nodes. The sink, a prediction and training all run such a model through a [`ZoneRunner`]. A
//! [`ZoneReplay`] feeds one from logs.

mod at_sink;
mod describe;
mod fused;
mod member_node;
mod replay;
mod runner;
mod sensed;
mod settling;
mod vote;
mod zone_model;

pub use at_sink::SinkFit;
pub use describe::describe;
pub use fused::{FusedRecipe, FusedRun, FusedTrainer, Move};
pub use replay::ZoneReplay;
pub use runner::{Change, News, ZoneAnswer, ZoneRunner};
pub use vote::{Rule, UnknownRule, class_label, head_count};
pub use zone_model::{Combination, Decider, Member, Shown, ZoneModel};
