//! The `settled` scheme: memory of past readings, and evidence before a change.
//!
//! A sample's readings pass through [`Memory`], which adds features to them. A model scores the
//! features, and [`Evidence`] decides whether that is reason enough to change the label. With no
//! [`Trace`] and [`Rule::ON_CHANGE`], the label is the model's own. A node that has only a part of
//! a model gives no label, and a [`DeadBand`] takes the place of evidence.

mod calendar;
mod dead_band;
mod evidence;
mod follow;
mod form;
mod memory;
mod trace;

pub use calendar::MINUTES_PER_DAY;
pub use dead_band::DeadBand;
pub use evidence::{Evidence, FULL_VOTE, MARGIN_UNIT, Rule};
pub use form::Form;
pub use memory::{Memory, after_two};
pub use trace::{MAX_TRACES, Trace};
