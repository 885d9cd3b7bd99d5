//! Results for people: tables for a terminal, and a folder with one page, its figures and tables.

mod account_page;
pub mod captions;
mod deployment_page;
mod escape;
mod figures;
mod files;
mod fold_ranges;
mod grid;
mod latex;
mod model_table;
mod page;
mod predictions;
pub mod runs;
mod study_csv;
mod study_latex;
mod study_page;
mod tables;

pub use account_page::of_account;
pub use figures::clusters_svg;
pub use files::{Report, ReportError};
pub use grid::Grid;
pub use predictions::{holds_predictions, write_predictions};
pub use study_page::of_study;
pub use tables::{
    DAY_LEGEND, baseline_grid, candidate_grid, choice_grid, confusion_grid, cost_grids, day_grid,
    heat_map, highlights, note_grid, number_record_grid, packet_grid, paper_grid, record_grid,
    score_grid, threshold_grid, upkeep_grid, use_day_grid, use_grid, visit_grid, vitals_grid,
    zone_grid,
};
