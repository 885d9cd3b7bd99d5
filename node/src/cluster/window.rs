//! Cérin and Sow's algorithm 1. The window is kept sorted as it fills, which is their step 4.

use super::Clusterer;
use super::magnitude::Magnitude;
use super::plan::Plan;
use super::rows::Row;

impl<const BYTES: usize> Clusterer<BYTES> {
    /// Takes in the sample, and says whether the centres were worked out again.
    #[inline(never)]
    pub(super) fn add_to_window(&mut self) -> bool {
        self.insert_sorted();
        let is_full = self.is_full();
        if !is_full && !self.is_early_round_due() {
            return false;
        }

        if self.body.plan.flags & Plan::FRESH != 0 {
            self.vacate_centres();
        }
        self.converge(Magnitude::MAX);
        if is_full {
            self.evict();
        }
        true
    }

    /// Early rounds give a new node an answer. Restored centres are better than those would be.
    fn is_early_round_due(&self) -> bool {
        let plan = &self.body.plan;
        let age = self.watch.age;
        age <= plan.points && (age <= plan.evict || self.samples_since_round >= plan.evict)
    }

    /// Makes the sample a point, and moves it to its place in lexicographic order.
    #[inline(never)]
    pub(super) fn insert_sorted(&mut self) {
        let step = self.row_step();
        let mut row = self.sample;
        self.sample += step;
        while row > self.first_point && self.comes_before(row, row - step) {
            self.swap_rows(row, row - step);
            row -= step;
        }
    }

    fn comes_before(&self, a: Row, b: Row) -> bool {
        for offset in self.coordinate_offsets() {
            let a = self.word(a + offset);
            let b = self.word(b + offset);
            if a != b {
                return a < b;
            }
        }
        false
    }

    /// Drops the p points that cut the window into p + 1 equal parts: every sixteenth, for 15 of
    /// 256.
    #[inline(never)]
    fn evict(&mut self) {
        let points = self.point_rows();
        self.sample = self.first_point;

        // As in Bresenham's lines, a running remainder does without a division.
        let mut progress = 0;
        for point in points {
            progress += self.body.plan.evict + 1;
            let is_last = point + self.row_step() >= self.sample_when_full;
            if progress >= self.body.plan.points && !is_last {
                progress -= self.body.plan.points;
            } else {
                self.copy_row(point, self.sample);
                self.sample += self.row_step();
            }
        }
    }
}
