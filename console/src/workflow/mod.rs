//! Each job once, for the screen and the commands alike. They gather the settings, call one of
//! these, and show the result.

pub mod account;
pub mod beliefs;
pub mod cluster;
mod experiment;
mod home;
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
pub mod upload;

pub use experiment::{Experiment, NotStorable};
pub use home::Home;
