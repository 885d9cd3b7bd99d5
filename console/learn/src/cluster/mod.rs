//! Setting up and scoring the clustering that Tacit's nodes run.
//!
//! [`Clustering::of`] runs a dataset through the node's own code. From there come its [`Quality`], its time line,
//! proposed labels and a model to upload. [`Stream`] takes points whose range nobody knows yet.

mod batch;
mod clustering;
mod config;
mod engine;
mod error;
mod magnitude;
mod program;
mod quality;
mod space;
mod stream;
mod suggest;
mod timeline;
mod timing;

pub use clustering::{Clustering, Traffic};
pub use config::{Config, Forgetting, Method, Scaling, Seeding};
pub use engine::Centre;
pub use error::Error;
pub use quality::Quality;
pub use stream::{Stream, Update};
pub use suggest::{Candidate, Suggestion, suggest_k};
pub use timeline::Stretch;
pub use timing::Timing;
