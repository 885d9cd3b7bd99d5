//! Weighted k-means over the points held.

use super::Clusterer;
use super::magnitude::{Magnitude, ROUND_TO_NEAREST};
use super::plan::Plan;
use super::rows::Row;

/// The bound that Cérin and Sow's estimate of a round's time assumes.
const MAX_ITERATIONS: u8 = 50;

/// A trial must cut the error by this many codes, about 0.3%, or two equally good clusterings would
/// take turns.
const TRIAL_MARGIN_CODES: u16 = 4;

/// A trial is given up if this many more iterations as good as its last would not win.
const HOPED_ITERATIONS: u16 = 6;

/// How often each centre may be tried elsewhere in one search.
const MAX_PASSES: u8 = 2;

impl<const BYTES: usize> Clusterer<BYTES> {
    /// Converges, and tries each centre elsewhere: twice, if that gained anything. Returns the
    /// error.
    #[inline(never)]
    pub(super) fn search(&mut self) -> Magnitude {
        let mut error = self.converge(Magnitude::MAX);
        for _ in 0..MAX_PASSES {
            let before = error;
            for centre in self.centre_rows() {
                error = self.try_elsewhere(centre, error);
            }
            if error == before {
                break;
            }
        }
        error
    }

    /// Seeds the vacant clusters, and runs Lloyd's iterations while points change cluster and the
    /// error may yet come under `target`. Returns the error.
    #[inline(never)]
    pub(super) fn converge(&mut self, target: Magnitude) -> Magnitude {
        for centre in self.centre_rows() {
            if self.is_vacant(centre) {
                self.seed(centre);
            }
        }

        let mut error = self.assign_points();
        for _ in 0..MAX_ITERATIONS {
            let before = error;
            self.move_centres_to_means();
            error = self.assign_points();

            let gained_codes = before.code().saturating_sub(error.code());
            let hoped = error.lowered(gained_codes.saturating_mul(HOPED_ITERATIONS));
            if !self.has_reassigned || hoped > target {
                break;
            }
        }
        error
    }

    /// Gives each point to its nearest centre, and returns the error.
    #[inline(never)]
    fn assign_points(&mut self) -> Magnitude {
        let mut error = Magnitude::ZERO;
        self.has_reassigned = false;
        for point in self.point_rows() {
            let nearest = self.nearest_centre(point);
            let point_error = nearest.distance.times(self.weight(point));
            error = error.plus(point_error, ROUND_TO_NEAREST);

            let cluster = self.cluster(nearest.row);
            if cluster != self.cluster(point) {
                self.set_cluster(point, cluster);
                self.has_reassigned = true;
            }
        }
        error
    }

    #[inline(never)]
    pub(super) fn vacate_centres(&mut self) {
        for centre in self.centre_rows() {
            self.set_weight(centre, Magnitude::ZERO);
        }
    }

    #[inline(never)]
    fn move_centres_to_means(&mut self) {
        self.vacate_centres();
        for point in self.point_rows() {
            self.merge(self.centre_row(self.cluster(point)), point);
        }
    }

    /// Puts a centre on a random point that has none. If there is no such point, nothing changes.
    #[inline(never)]
    fn seed(&mut self, centre: Row) {
        let mut total_odds = Magnitude::ZERO;
        let mut chosen = centre;
        for point in self.point_rows() {
            let mut distance = self.nearest_centre(point).distance;
            if distance == Magnitude::MAX || self.body.plan.flags & Plan::UNIFORM != 0 {
                distance = distance.min(Magnitude::ONE);
            }
            let odds = distance.times(self.weight(point));

            // Each point replaces the choice with its share of the odds so far, so one pass is
            // enough.
            total_odds = total_odds.plus(odds, self.rng.next_u16());
            if odds.share_of(total_odds).of(1, self.rng.next_u16()) == 1 {
                chosen = point;
            }
        }
        self.copy_row(chosen, centre);
    }

    /// Moves one centre to a random point and converges from there, which gets out of a local
    /// optimum. Goes back unless that beats `error`. Returns the error that it leaves.
    #[inline(never)]
    fn try_elsewhere(&mut self, centre: Row, error: Magnitude) -> Magnitude {
        for point in self.point_rows() {
            self.save_cluster(point);
        }
        self.seed(centre);
        let trial_error = self.converge(error);
        if trial_error.raised(TRIAL_MARGIN_CODES) < error {
            return trial_error;
        }

        for point in self.point_rows() {
            self.restore_cluster(point);
        }
        self.move_centres_to_means();
        error
    }

    /// Gives each centre the number that the console knows it by: closest pairs of a centre and a
    /// sent centre come first. Least total distance would instead renumber a whole row of clusters
    /// when one moves.
    #[inline(never)]
    pub(super) fn renumber(&mut self) {
        // Each swap shortens the closer of two pairs, so this ends.
        while let Some((a, b)) = self.misnumbered_pair() {
            self.swap_rows(a, b);
        }
    }

    /// Two centres of which the first is nearer to what was sent for the second than either is to
    /// its own.
    fn misnumbered_pair(&self) -> Option<(Row, Row)> {
        for a in self.centre_rows() {
            for b in self.centre_rows() {
                let crossed = self.distance_to_sent(a, b);
                if crossed < self.distance_to_sent(a, a) && crossed < self.distance_to_sent(b, b) {
                    return Some((a, b));
                }
            }
        }
        None
    }

    /// How far `centre` is from what was last sent for `other`.
    #[inline(never)]
    pub(super) fn distance_to_sent(&self, centre: Row, other: Row) -> Magnitude {
        let sent = self.sent_row(other);
        if self.is_vacant(centre) || self.is_vacant(sent) {
            Magnitude::MAX
        } else {
            self.distance(centre, sent)
        }
    }
}
