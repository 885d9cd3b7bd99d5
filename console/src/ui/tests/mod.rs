//! The screens on a lab of fixed data, with no terminal. `tests/terminal.rs` has the real one.

mod advice;
mod answers;
mod colours;
mod fixture;
mod hall;
mod health;
mod keys;
mod labels;
mod live;
mod models;
mod nodes;
mod numbers;
mod picker;
mod pictures;
mod review;
mod rig;
mod runs;
mod scores;
mod upkeep;
mod zone_models;
