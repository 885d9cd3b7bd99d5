//! Setting up and scoring the clustering that Tacit's nodes run.
//!
//! [`Clustering::of`] runs a dataset through the node's own code. From there come its [`Quality`],
//! its stays, proposed labels and a model to upload. [`Stream`] takes points whose range nobody
//! knows yet.

mod activity;
mod batch;
mod clustering;
mod error;
mod magnitude;
mod options;
mod plan;
mod points;
mod program;
mod quality;
mod runner;
mod space;
mod stays;
mod stream;
mod suggest;
mod timing;

pub use activity::NodeActivity;
pub use clustering::Clustering;
pub use error::ClusterError;
pub use options::{ClusterOptions, Forgetting, Method, Scaling, Seeding, UnknownChoice};
pub use program::Centre;
pub use quality::Quality;
pub(crate) use runner::LargestClusterer;
pub use stays::Stay;
pub use stream::{Stream, Update};
pub use suggest::{Candidate, Suggestion, suggest_k};
pub use timing::Timing;
