//! Gradient-boosted trees, which fill a number of bytes.
//!
//! Each round grows a small tree on what the trees so far get wrong. Its leaves are rounded to the
//! node's whole points at once, so later trees correct the rounding and quantising loses nothing.
//!
//! Only the losses and `ensemble` know of classes or numbers. The grower needs just each row's
//! slopes.
//!
//! The defaults were chosen forward in time, within the first half of each public recording and on
//! simulated rooms.

mod absolute_loss;
mod bins;
mod dealer;
mod ensemble;
mod grow;
mod histogram;
mod log_loss;
mod loss;
mod sums;

use absolute_loss::AbsoluteLoss;
use bins::{BINS, Bins};
use dealer::Dealer;
use ensemble::Ensemble;
use grow::Grower;
use log_loss::LogLoss;
use loss::Loss;
use tacit_node::model::trees;

use super::{Model, Trainer};
use crate::{Fitted, Rows};

/// The rates of the trees that fit should add up to this, or the model stops far short of the rows.
const LEAST_TOTAL_RATE: f64 = 5.0;

/// Rows are a time series, in which thousands may tell of one event. So every limit on them is a
/// share, which sampling a room more often does not loosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Boost {
    /// Each adds one tree for all the classes, unless that can be merged into an earlier tree.
    pub rounds: usize,
    /// The most splits on the way to a leaf.
    pub depth: usize,
    /// The share of Newton's step that a leaf takes. It is raised if few trees fit.
    pub rate: f64,
    /// The features are dealt into up to this many hands, and each tree reads one.
    pub hands: usize,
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
            rounds: 100,
            depth: 2,
            rate: 0.3,
            hands: 2,
            min_leaf: 0.05,
            ridge: 0.02,
            min_gain: 0.002,
            max_bytes: usize::MAX,
        }
    }
}

impl Trainer for Boost {
    fn fit(&self, rows: &Rows) -> Model {
        Model::Plain(self.fit_by_owner(rows, &[]))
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

    /// `owners` has the node of each feature, or is empty if they all have one. Each tree then
    /// reads one node, and each node has `max_bytes` for its own.
    pub(crate) fn fit_by_owner(&self, rows: &Rows, owners: &[usize]) -> Fitted {
        if rows.teach_number() {
            return self
                .boost::<4>(rows, owners, AbsoluteLoss::new(rows))
                .into_fitted();
        }
        let loss = LogLoss::new(rows);
        // The fewest lanes that hold the scores, in whole vector registers.
        let ensemble = match loss.scores() {
            ..=1 => self.boost::<4>(rows, owners, loss),
            2..=3 => self.boost::<8>(rows, owners, loss),
            4 => self.boost::<12>(rows, owners, loss),
            5.. => self.boost::<20>(rows, owners, loss),
        };
        ensemble.into_fitted()
    }

    fn boost<const LANES: usize>(
        &self,
        rows: &Rows,
        owners: &[usize],
        mut loss: impl Loss,
    ) -> Ensemble {
        let bins = Bins::new(rows);

        let mut grower = Grower::<LANES>::new(&bins, loss.limits(self));
        let mut dealer = if owners.is_empty() {
            Dealer::new(bins.columns(), self.hands)
        } else {
            Dealer::by_owner((0..bins.columns()).map(|column| owners[bins.feature(column)]))
        };
        let mut ensemble = Ensemble::new(rows, loss.prior(), self.max_bytes, owners);
        let rate = self.rate_for(rows.classes());

        let mut depth = self.depth;
        let mut rounds_left = self.rounds;
        while rounds_left > 0 && depth > 0 {
            let rounds_before = rounds_left;
            for hand in dealer.deal().iter().take(rounds_left) {
                let grown = grower.grow(loss.slopes(), hand, depth);
                let tree = grown.map(&|leaf| loss.points(grower.newton_steps(leaf), rate));
                if ensemble.try_add(&tree) {
                    for (leaf, points) in grown.leaves().into_iter().zip(tree.leaves()) {
                        loss.add(grower.rows_in(leaf), points);
                    }
                    rounds_left -= 1;
                }
            }
            // No tree was taken, but the last bytes may still hold a smaller one.
            if rounds_left == rounds_before {
                depth -= 1;
            }
        }
        ensemble
    }

    /// Where the bytes hold only a few trees, each must go further.
    fn rate_for(&self, classes: usize) -> f64 {
        let splits = 2_usize.saturating_pow(self.depth as u32).min(BINS) - 1;
        let tree_bytes = trees::bytes(classes, 1, splits) - trees::bytes(classes, 0, 0);
        let room = self.max_bytes as f64 / tree_bytes as f64;
        self.rate.max((LEAST_TOTAL_RATE / room).min(1.0))
    }
}

#[cfg(test)]
mod tests {
    use tacit_protocol::Label;

    use super::*;

    #[test]
    fn a_row_counts_as_its_weight() {
        // The second class leads two to one at the first reading, and eight to one at the second.
        let mut rows = Rows::new(1, 2);
        for (reading, class, count) in [(0.0, 0, 200), (0.0, 1, 400), (1.0, 0, 50), (1.0, 1, 400)] {
            (0..count).for_each(|_| rows.push([reading], Label(class)));
        }
        let labels = |rows: &Rows| {
            let model = Boost::default().fit(rows);
            [0.0, 1.0].map(|reading| model.predict(&[reading]).0)
        };

        assert_eq!(labels(&rows), [1, 1]);
        rows.weights[0] = 4.0;
        assert_eq!(labels(&rows), [0, 1]);
    }
}
