//! The screens. None of them knows of another, or of the app.
//!
//! A screen has up to three parts: `handle` takes an event and returns commands, `refresh` asks for
//! what the next drawing lacks, and `draw` only reads.

mod advice_panel;
pub mod clusters;
pub mod collect;
pub mod empty_lab;
pub mod live;
mod model_columns;
mod model_panels;
mod node_panels;
pub mod review;
pub mod room_use;
mod run_panels;
pub mod study;
pub mod train;
