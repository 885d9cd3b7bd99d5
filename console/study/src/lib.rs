//! What Tacit's nodes should run, and what it will cost.
//!
//! [`train()`] recommends a model for each node or zone. [`study()`] compares whole schemes
//! for the room. Both take a [`Recording`](tacit_recording::Recording) and [`Options`], and report
//! their [`Progress`]. They share the rules for what a node tries, how that is scored and which
//! model wins, so on one node they agree.
//!
//! | Modules | Job |
//! |---|---|
//! | `room_training`, `train`, `zone` | Training: of the room, of one node, of one zone |
//! | `study` | Every scheme with every model |
//! | `channels`, `forward`, `number` | What a model reads, and how it is tested |
//! | `replay`, `sink_traffic`, `energy` | What it sends, and what that costs |
//! | `recommend` | Which model wins |
//! | `model_file`, `predict` | Saving models, and running them again |
//! | `upkeep` | Questions and retraining, once they are deployed |
//! | `deployment`, `room_use`, `runs` | What happened in a lab |
//! | `report`, `text` | All of that, for people |

pub mod account;
mod attempts;
mod channels;
mod cost;
pub mod deployment;
mod energy;
mod error;
mod folds;
mod forward;
mod interval;
pub mod model_file;
mod node_choice;
mod node_columns;
mod node_data;
mod node_evaluation;
mod number;
mod options;
mod parallel;
pub mod predict;
mod presence;
mod progress;
mod provenance;
mod quick_test;
mod recommend;
mod replay;
pub mod report;
mod room_training;
pub mod room_use;
pub mod runs;
mod sample_folds;
mod score;
mod scored_rows;
mod sink_traffic;
mod study;
pub mod text;
mod thresholds;
mod traffic;
mod train;
pub mod upkeep;
mod vote;
mod zone;

pub use cost::Cost;
pub use energy::{Profile, ProfileError};
pub use error::Error;
pub use forward::{Baseline, OffRoutine, Outlook};
pub use interval::Interval;
pub use number::{Errors, NumberBaseline, NumberOutlook};
pub use options::Options;
pub use presence::{presence_of, to_presence};
pub use progress::{OnProgress, Progress};
pub use provenance::{LabelSource, Provenance};
pub use room_training::{Training, train};
pub use score::Score;
pub use scored_rows::ScoredRows;
pub use study::{NodeResult, SchemeResult, Study, study};
pub use thresholds::{ParseThresholdsError, Threshold, Thresholds};
pub use traffic::Traffic;
pub use train::{Candidate, NodeTraining};
pub use zone::{Deployment, Way, ZoneCandidate, ZoneTraining};
