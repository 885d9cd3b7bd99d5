//! Which channels earn their energy, and which give the label away.

mod giveaways;
mod selection;
mod telling;

pub(crate) use giveaways::giveaway_notes;
pub(crate) use selection::ChosenColumns;
pub(crate) use telling::{MAX_COLUMNS, most_telling_columns, narrowed, with_columns};
