//! A few dozen weighted points that stand for the whole stream.
//!
//! Merging the cheapest pair at every arrival has two faults. It costs a search of all pairs. And
//! once the points are heavy, the cheapest pair always holds the arrival, so a room that warms
//! slowly drags one point along and never gets a new one. Here an arrival joins its nearest point,
//! and the error that this adds is owed. Once enough is owed, the cheapest pair of old points is
//! merged, and the arrival gets their place.

use super::Clusterer;
use super::magnitude::{Magnitude, ROUND_TO_NEAREST};
use super::rows::Row;

/// A new point is due once the debt is 2^-8 of all the error that merging has added.
const DEBT_CODES: u16 = 8 * Magnitude::OCTAVE;

/// A round of k-means is due once new samples have added 2^-6 to the centres' error, which bounds
/// what stale centres can cost, or else after so many samples.
const STALENESS_CODES: u16 = 6 * Magnitude::OCTAVE;
const MAX_SAMPLES_PER_ROUND: u16 = 256;

/// A pair from two clusters counts double, since merging it blurs their boundary.
const CROSSING_CODES: u16 = Magnitude::OCTAVE;

/// Two points, and the error that merging them adds.
struct Pair {
    kept: Row,
    freed: Row,
    error: Magnitude,
}

impl<const BYTES: usize> Clusterer<BYTES> {
    /// Takes in the sample, which is `to_centre` from its centre. Says whether the centres were
    /// worked out again.
    #[inline(never)]
    pub(super) fn add_to_summary(&mut self, to_centre: Magnitude) -> bool {
        self.samples_since_fading += 1;
        if self.samples_since_fading >= self.body.plan.fade_every {
            self.fade();
        }
        self.absorb_sample();

        self.new_error = self.new_error.plus(to_centre, self.rng.next_u16());
        let is_stale = self.new_error.raised(STALENESS_CODES) > self.round_error;
        if !is_stale && self.samples_since_round < MAX_SAMPLES_PER_ROUND {
            return false;
        }
        self.new_error = Magnitude::ZERO;
        self.round_error = self.search();
        true
    }

    /// Merges the sample into its nearest point, or makes a new point of it.
    #[inline(never)]
    fn absorb_sample(&mut self) {
        let nearest = self.nearest(self.sample, self.point_rows());
        let debt = self.debt.plus(nearest.distance, self.rng.next_u16());
        let is_full = self.is_full();
        let can_owe_more = is_full && debt.raised(DEBT_CODES) < self.merge_error;
        if nearest.distance == Magnitude::ZERO || can_owe_more {
            self.debt = debt;
            self.merge(nearest.row, self.sample);
            return;
        }

        let label = self.label(nearest.row);
        let mut new_point = self.sample;
        if is_full {
            new_point = self.merge_cheapest_pair();
            self.copy_row(self.sample, new_point);
        } else {
            self.sample += self.row_step();
        }
        self.set_label(new_point, label);
    }

    /// Merges the pair that adds the least error, and returns the row that this frees.
    #[inline(never)]
    fn merge_cheapest_pair(&mut self) -> Row {
        let pair = self.unrolled(
            #[inline(always)]
            |channels| self.cheapest_pair(channels),
        );
        self.merge(pair.kept, pair.freed);

        self.merge_error = self.merge_error.plus(self.debt, ROUND_TO_NEAREST);
        self.merge_error = self.merge_error.plus(pair.error, ROUND_TO_NEAREST);
        self.debt = Magnitude::ZERO;
        pair.freed
    }

    #[inline(always)]
    fn cheapest_pair(&self, channels: u8) -> Pair {
        let mut cheapest = Pair {
            kept: self.first_point + self.row_step(),
            freed: self.first_point,
            error: Magnitude::MAX,
        };
        for kept in self.point_rows() {
            for freed in self.rows(self.first_point, kept) {
                let error = self.merging_error(kept, freed, channels, cheapest.error);
                if error < cheapest.error {
                    cheapest = Pair { kept, freed, error };
                }
            }
        }
        cheapest
    }

    /// Their distance times `a * b / (a + b)` of their weights, to about a fifth, by adding
    /// logarithms. Past `limit`, it is only some number that is past `limit`.
    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    fn merging_error(&self, a: Row, b: Row, channels: u8, limit: Magnitude) -> Magnitude {
        let Magnitude(weight_a) = self.weight(a);
        let Magnitude(weight_b) = self.weight(b);
        let lighter = weight_a.min(weight_b);
        if lighter == 0 {
            return Magnitude::ZERO;
        }

        // The factor is half the lighter weight if the two are equal, and nearly all of it from 6
        // to 1 on.
        let distance = Magnitude::of(self.exact_distance(a, b, channels));
        let least = distance
            .raised(lighter)
            .lowered(Magnitude::ONE.code() + Magnitude::OCTAVE);
        if least >= limit {
            return least;
        }

        let crossing = if self.cluster(a) == self.cluster(b) {
            0
        } else {
            CROSSING_CODES
        };
        let imbalance = (weight_a.abs_diff(weight_b) / 8 * 3).min(Magnitude::OCTAVE);
        least.raised(imbalance + crossing)
    }

    /// A point that fades to nothing is the next to be replaced.
    #[inline(never)]
    fn fade(&mut self) {
        let fade = Magnitude(self.body.plan.fade);
        self.samples_since_fading = 0;
        self.merge_error = self.merge_error.times(fade);
        for point in self.point_rows() {
            self.set_weight(point, self.weight(point).times(fade));
        }
    }
}
