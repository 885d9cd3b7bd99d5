//! Noticing without any label that a node's readings or answers have gone wrong.
//!
//! A [`Baseline`] holds the days that a model learned from, and how far each input may shift before
//! its answers change. A [`ModelWatch`] sets each new day against that. A channel that has stopped
//! moving needs no model: [`Stillness`](tacit_recording::Stillness) finds it.

mod baseline;
mod day;
mod drift;
mod finding;
mod known;
mod routine;
mod sensitivity;
mod watch;

pub use baseline::Baseline;
pub use finding::{Drift, Finding, Shift};
pub use watch::{Delivery, ModelWatch};
