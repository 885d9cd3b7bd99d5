//! Noticing without any label that a node's readings or answers have gone wrong.
//!
//! A [`Baseline`] holds the days that a model learned from, and how far each input may shift before
//! its answers change. A [`ModelWatch`] sets each new day against that. A [`Stillness`] needs no
//! model, and finds a channel that has stopped moving.

mod baseline;
mod day;
mod drift;
mod finding;
mod known;
mod routine;
mod sensitivity;
mod stillness;
mod watch;

pub use baseline::Baseline;
pub use day::is_working_day;
pub use finding::{Drift, Finding, Shift};
pub use stillness::Stillness;
pub use watch::{Delivery, ModelWatch};
