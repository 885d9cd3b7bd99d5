//! Gradient-boosted trees, which fill a number of bytes.
//!
//! Each round grows a small tree on what the trees so far get wrong. Its leaves are rounded to the
//! node's whole points at once, so later trees correct the rounding and quantising loses nothing.
//!
//! Only `log_loss` and `ensemble` know of classes. The grower needs just each row's slopes.

mod bins;
mod branch;
mod ensemble;
mod grow;
mod log_loss;
mod sums;

use bins::Bins;
use ensemble::Ensemble;
use grow::{Grower, Limits};
use log_loss::LogLoss;

use super::{Model, Trainer};
use crate::Rows;

/// Rows are a time series, in which thousands may tell of one event. So every limit on them is a
/// share, and sampling a room more often changes nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Boost {
    /// Each adds one tree for all the classes, unless that can be merged into an earlier tree.
    pub rounds: usize,
    /// The most splits on the way to a leaf.
    pub depth: usize,
    /// The share of Newton's step that a leaf takes.
    pub rate: f64,
    /// The least share of the rows in a leaf, where every class counts alike.
    pub min_leaf: f64,
    /// Draws leaves towards zero, as this share of the rows would if they were already fitted.
    pub ridge: f64,
    /// The share of the prior's loss that a split must remove to be worth its bytes.
    pub min_gain: f64,
    /// For the kernel's parameters. The prior is kept even if it does not fit.
    pub max_bytes: usize,
}

impl Default for Boost {
    fn default() -> Self {
        Self {
            rounds: 40,
            depth: 2,
            rate: 0.3,
            min_leaf: 0.03,
            ridge: 0.02,
            min_gain: 0.002,
            max_bytes: usize::MAX,
        }
    }
}

impl Trainer for Boost {
    fn fit(&self, rows: &Rows) -> Model {
        let loss = LogLoss::new(rows);
        // The fewest lanes that hold the scores, in whole vector registers.
        let ensemble = match loss.scores() {
            ..=1 => self.boost::<4>(rows, loss),
            2..=3 => self.boost::<8>(rows, loss),
            4..=5 => self.boost::<12>(rows, loss),
            6.. => self.boost::<20>(rows, loss),
        };
        Model::Plain(ensemble.into_fitted())
    }
}

impl Boost {
    /// The usual trainer, for a kernel that may take `max_bytes`.
    pub fn within(max_bytes: usize) -> Self {
        Self {
            max_bytes,
            ..Self::default()
        }
    }

    fn boost<const LANES: usize>(&self, rows: &Rows, mut loss: LogLoss) -> Ensemble {
        let mut ensemble = Ensemble::new(rows, loss.prior(), self.max_bytes);
        let bins = Bins::new(rows);
        let limits = Limits {
            min_size: loss.size_of_share(self.min_leaf),
            ridge: loss.curvature_of_share(self.ridge),
            min_gain: loss.gain_of_share(self.min_gain),
        };
        let mut grower = Grower::<LANES>::new(&bins, limits);

        let mut depth = self.depth;
        let mut rounds_left = self.rounds;
        while rounds_left > 0 && depth > 0 {
            let grown = grower.grow(&loss.slopes(), depth);
            let points = |leaf: &_| loss.points(grower.newton_steps(leaf), self.rate);
            let tree = grown.map(&points);
            if tree.leaves().iter().all(|&points| *points == [0; _]) {
                break;
            }

            if ensemble.try_add(&tree) {
                for (leaf, points) in grown.leaves().into_iter().zip(tree.leaves()) {
                    loss.add(grower.rows_in(leaf), points);
                }
                rounds_left -= 1;
            } else {
                // The last bytes may still hold a smaller tree.
                depth -= 1;
            }
        }
        ensemble
    }
}
