//! The tables of a study, a training and a deployment.

mod confusion;
mod deciding;
mod deployment;
mod numbers;
mod room_use;
mod study;
mod training;
mod upkeep;

pub use confusion::confusion_grid;
pub use deployment::{number_record_grid, packet_grid, record_grid, vitals_grid};
pub use room_use::{DAY_LEGEND, heat_map, note_grid, use_day_grid, use_grid, visit_grid};
pub use study::{baseline_grid, cost_grids, highlights, paper_grid, score_grid, threshold_grid};
pub use training::{candidate_grid, choice_grid, zone_grid};
pub use upkeep::{day_grid, upkeep_grid};

/// The subheading of the last rows in a training's tables.
const BASELINES: &str = "Baselines, which a model should beat:";
