//! The pieces that screens are made of. They know nothing of the console's state.

pub mod big_figures;
pub mod bounds;
pub mod chart;
pub mod confusion;
pub mod dots;
pub mod layout;
pub mod note_strip;
pub mod number_plot;
pub mod panel;
pub mod plot;
pub mod plot_labels;
pub mod strip;
pub mod table;
pub mod text;
pub mod time_axis;
