//! A terminal lab console for wireless sensor testbeds.
//!
//! [`ui`] and [`cli`] are two thin fronts over the jobs in [`workflow`]. Both read a
//! [lab](tacit_lab) directly, and change it through its [`collector`], which joins
//! [links](tacit_link) to the [sink](tacit_sink).

mod calibration;
pub mod cli;
pub mod collector;
pub mod demo;
mod giver;
pub mod health;
mod history;
mod joining;
pub mod review;
mod sentences;
pub mod sim;
mod standing;
pub mod ui;
mod vitals;
pub mod workflow;
