//! Which channels earn their energy, and which give the label away.

mod giveaways;

mod selection;

pub(crate) use giveaways::giveaway_notes;
pub(crate) use selection::ChosenColumns;
