//! A few dozen weighted points that stand for the whole stream.
//!
//! Merging the cheapest pair at every arrival has two faults. It costs a search of all pairs. And once the
//! points are heavy, the cheapest pair always holds the arrival, so a room that warms slowly drags one point
//! along and never gets a new one. Here an arrival joins its nearest point, and the error that this adds is
//! owed. Once enough is owed, the cheapest pair of old points is merged, and the arrival gets their place.

use super::Clusterer;
use super::magnitude::{HALF, Magnitude};
use super::rows::Row;

/// A new point is due once the debt is 2^-8 of all the error that merging has added.
const DEBT: u16 = 8 * Magnitude::OCTAVE;

/// A round of k-means is due once new samples have added 2^-6 to the centres' error, which bounds what stale
/// centres can cost, or else after so many samples.
const STALENESS: u16 = 6 * Magnitude::OCTAVE;
const ROUND_SAMPLES: u16 = 256;

/// A pair from two clusters counts double, since merging it blurs their boundary.
const CROSSING: u16 = Magnitude::OCTAVE;

impl<const BYTES: usize> Clusterer<BYTES> {
    /// Takes in the sample, which is `to_centre` from its centre. Says whether the centres were worked out again.
    #[inline(never)]
    pub(super) fn add_to_summary(&mut self, to_centre: Magnitude) -> bool {
        self.since_fading += 1;
        if self.since_fading >= self.body.plan.fade_every {
            self.fade();
        }
        self.absorb();
        self.new_error = self.new_error.plus(to_centre, self.dice.roll());
        if self.new_error.raised(STALENESS) <= self.round_error && self.since_round < ROUND_SAMPLES
        {
            return false;
        }
        self.new_error = Magnitude::ZERO;
        self.round_error = self.search();
        true
    }

    #[inline(never)]
    fn absorb(&mut self) {
        let (nearest, distance) = self.nearest(self.sample, self.point_rows());
        let debt = self.debt.plus(distance, self.dice.roll());
        let is_full = self.sample == self.full;
        if distance == Magnitude::ZERO || is_full && debt.raised(DEBT) < self.merge_error {
            self.debt = debt;
            return self.merge(nearest, self.sample);
        }
        let (label, mut row) = (self.label(nearest), self.sample);
        if is_full {
            row = self.merge_cheapest_pair();
            self.copy_row(self.sample, row);
        } else {
            self.sample += Row::from(self.row_bytes);
        }
        self.set_label(row, label);
    }

    /// Merges the pair that adds the least error, and returns the row that this frees.
    #[inline(never)]
    fn merge_cheapest_pair(&mut self) -> Row {
        let ((kept, freed), error) = self.unrolled(
            #[inline(always)]
            |channels| {
                let mut best = (
                    (self.points + Row::from(self.row_bytes), self.points),
                    Magnitude::MAX,
                );
                for a in self.point_rows() {
                    for b in self.rows(self.points, a) {
                        let error = self.merging_error(a, b, channels, best.1);
                        if error < best.1 {
                            best = ((a, b), error);
                        }
                    }
                }
                best
            },
        );
        self.merge(kept, freed);
        self.merge_error = self.merge_error.plus(self.debt, HALF).plus(error, HALF);
        self.debt = Magnitude::ZERO;
        freed
    }

    /// Their distance times `a * b / (a + b)` of their weights, to about a fifth, by adding logarithms.
    /// Past `limit`, it is only some number that is past `limit`.
    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    fn merging_error(&self, a: Row, b: Row, channels: u8, limit: Magnitude) -> Magnitude {
        let weights = (self.weight(a).0, self.weight(b).0);
        let lighter = weights.0.min(weights.1);
        if lighter == 0 {
            return Magnitude::ZERO;
        }
        // The factor is half the lighter weight if the two are equal, and nearly all of it from 6 to 1 on.
        let distance = Magnitude::of(self.squares(a, b, channels));
        let least = distance
            .raised(lighter)
            .lowered(Magnitude::ONE.0 + Magnitude::OCTAVE);
        if least >= limit {
            return least;
        }
        let crossing = if self.cluster(a) == self.cluster(b) {
            0
        } else {
            CROSSING
        };
        least.raised((weights.0.abs_diff(weights.1) / 8 * 3).min(Magnitude::OCTAVE) + crossing)
    }

    /// A point that fades to nothing is the next to be replaced.
    #[inline(never)]
    fn fade(&mut self) {
        let fade = Magnitude(self.body.plan.fade);
        self.since_fading = 0;
        self.merge_error = self.merge_error.times(fade);
        for point in self.point_rows() {
            self.set_weight(point, self.weight(point).times(fade));
        }
    }
}
