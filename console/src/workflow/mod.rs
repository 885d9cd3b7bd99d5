//! Each job once, for the screen and the commands alike. A front gathers the settings, calls one
//! of these, and shows the result.

pub mod account;
mod alert_log;
pub mod beliefs;
pub mod cluster;
mod experiment;
mod home;
mod outages;
pub mod predict;
pub mod questions;
pub mod report;
pub mod retrain;
pub mod room_use;
mod running;
pub mod runs;
pub mod saved_models;
pub mod settings;
pub mod source;
pub mod span;
pub mod study;
pub mod survey;
pub mod train;
mod trials;
pub mod upload;
mod zone_answers;

pub use experiment::{Experiment, NotStorable};
pub use home::Home;
