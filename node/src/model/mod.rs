//! Classifiers: their format and their integer kernels.
//!
//! The body of a classifier's program, with integers little-endian:
//!
//! | Bytes | Field |
//! |---|---|
//! | 1 | `kernel << 4 \| classes`: a [`Kernel`], and 2 to 8 |
//! | 1 | channels, 1 to 16 |
//! | 1 | traces, 0 to 32 |
//! | 1 | bytes of the rule |
//! | channels | their ids |
//! | 4 each | the [traces](crate::settle::Trace) |
//! | | the [rule](crate::settle::Rule), less its trailing zeros: nothing under `on-change` |
//! | the rest | the kernel's parameters: see [`planes`], [`squares`] and [`trees`] |
//!
//! [`Model::parse`] accepts only bytes on which the kernels stay in bounds, end, and cannot
//! overflow, whatever the features are. The kernels then check nothing.
//!
//! `scripts/firmware` trades cycles for flash only in those functions here and in
//! [`settle`](crate::settle) that have `validate` or `probe` in their names.
//!
//! The features are the channels' readings, and then the traces. The node scales nothing: the
//! console folds each channel's unit and offset into the parameters. The highest score or the most
//! votes win, and the lowest class on a tie. `console/learn/tests/models/format.rs` pins an example
//! of each kernel.
//!
//! A part has the same body, and its rule is `patience u16 | width u16`. Its scores are each later
//! class's margin over the first.

mod classifier;
mod cursor;
mod layout;
pub mod planes;
mod probe;
mod route;
pub mod squares;
mod stateless;
pub mod trees;
mod verdict;
pub mod weights;

pub use classifier::Classifier;
pub use layout::{Kernel, PREAMBLE_BYTES};
pub use stateless::Model;
pub use verdict::{MAX_SCORES, Verdict};
