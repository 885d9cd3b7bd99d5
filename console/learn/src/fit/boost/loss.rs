//! What boosting needs to know of the error that it lowers.

use super::Boost;
use super::ensemble::Points;
use super::grow::Limits;
use super::sums::Sums;

pub trait Loss {
    /// What every row starts with.
    fn prior(&self) -> Points;

    /// The trainer's shares, in this loss's units.
    fn limits(&self, boost: &Boost) -> Limits;

    /// For each row, as the points stand. It starts a tree.
    fn slopes<const LANES: usize>(&mut self) -> impl Iterator<Item = Sums<LANES>>;

    /// A leaf that takes `rate` of each score's step.
    fn points(&self, newton_steps: impl Iterator<Item = f32>, rate: f64) -> Points;

    /// Gives a leaf's points to its rows.
    fn add(&mut self, rows: &[u32], leaf: &Points);
}
