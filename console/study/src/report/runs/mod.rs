//! Kept runs for people: a list of them, one in full, two side by side, and a table for a paper.

pub(super) mod cells;
mod comparison;
mod details;
mod files;
mod list;

pub use comparison::of_comparison;
pub use details::of_run;
pub use files::tables_of;
pub use list::list_grid;

use super::grid::Grid;

/// A part of a text, which a command prints and the screen styles.
pub enum Block {
    Heading(String),
    Paragraph(String),
    Warning(String),
    Table(Grid),
}
