//! Adds up rows by their bins. Most of the time of training goes here.

use super::bins::{BINS, Bins};
use super::sums::Sums;

/// Adding by runs is quicker only where they average more rows than this.
const ROWS_PER_RUN: usize = 3;

/// For each of a tree's columns, the sums of some rows in each bin.
pub type Histogram<const LANES: usize> = Vec<[Sums<LANES>; BINS]>;

/// Makes the histograms of one tree after another.
pub struct Counter<'a, const LANES: usize> {
    bins: &'a Bins,
    /// Those that the tree reads.
    columns: Vec<usize>,
    /// The sums of the first 0, 1, 2, ... rows.
    totals: Vec<Sums<LANES>>,
    /// Kept for reuse, since fresh memory costs a small tree more than counting does.
    spares: Vec<Histogram<LANES>>,
}

impl<'a, const LANES: usize> Counter<'a, LANES> {
    pub fn new(bins: &'a Bins) -> Self {
        Self {
            bins,
            columns: Vec::new(),
            totals: vec![Sums::ZERO; bins.rows() + 1],
            spares: Vec::new(),
        }
    }

    /// Takes each row's slopes, and gives their sum.
    pub fn start_tree(
        &mut self,
        slopes: impl Iterator<Item = Sums<LANES>>,
        columns: &[usize],
    ) -> Sums<LANES> {
        columns.clone_into(&mut self.columns);
        let mut so_far = Sums::ZERO;
        for (total, of_row) in self.totals[1..].iter_mut().zip(slopes) {
            so_far += of_row;
            *total = so_far;
        }
        so_far
    }

    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    pub fn count(&mut self, rows: &[u32]) -> Histogram<LANES> {
        let mut histogram = self.spares.pop().unwrap_or_default();
        histogram.resize(self.columns.len(), [Sums::ZERO; BINS]);
        histogram.as_flattened_mut().fill(Sums::ZERO);
        if rows.len() == self.bins.rows() && self.are_runs_long() {
            self.add_all_runs(&mut histogram);
        } else {
            self.add_rows(&mut histogram, rows);
        }
        histogram
    }

    pub fn give_back(&mut self, histogram: Histogram<LANES>) {
        self.spares.push(histogram);
    }

    fn are_runs_long(&self) -> bool {
        let runs = self
            .columns
            .iter()
            .map(|&column| self.bins.runs(column).len());
        runs.sum::<usize>() * ROWS_PER_RUN < self.bins.rows() * self.columns.len()
    }

    /// A reading often stays in its bin for many rows, whose sum is the difference of two totals.
    fn add_all_runs(&self, histogram: &mut [[Sums<LANES>; BINS]]) {
        for (sums, &column) in histogram.iter_mut().zip(&self.columns) {
            let mut end = 0;
            let mut before = Sums::ZERO;
            for run in self.bins.runs(column) {
                end += usize::from(run.rows);
                let after = self.totals[end];
                // The remainder spares a bounds check.
                sums[usize::from(run.bin) % BINS] += after - before;
                before = after;
            }
        }
    }

    fn add_rows(&self, histogram: &mut [[Sums<LANES>; BINS]], rows: &[u32]) {
        // Taking several rows together spares much of the loop's own work.
        let (batches, rest) = rows.as_chunks::<4>();
        for batch in batches {
            self.add_batch(histogram, batch);
        }
        for &row in rest {
            self.add_batch(histogram, &[row]);
        }
    }

    fn add_batch<const ROWS: usize>(
        &self,
        histogram: &mut [[Sums<LANES>; BINS]],
        rows: &[u32; ROWS],
    ) {
        let rows = rows.map(|row| {
            let of_row = self.totals[row as usize + 1] - self.totals[row as usize];
            (self.bins.row(row), of_row)
        });
        for (sums, &column) in histogram.iter_mut().zip(&self.columns) {
            for (bins, of_row) in rows {
                sums[usize::from(bins[column]) % BINS] += of_row;
            }
        }
    }
}

/// Leaves the rows that `part` lacks.
pub fn subtract<const LANES: usize>(whole: &mut Histogram<LANES>, part: &Histogram<LANES>) {
    for (sums, &of_part) in whole.as_flattened_mut().iter_mut().zip(part.as_flattened()) {
        *sums = *sums - of_part;
    }
}

#[cfg(test)]
mod tests {
    use tacit_protocol::Label;

    use super::*;
    use crate::Rows;

    #[test]
    fn runs_add_up_as_their_rows_do() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut rows = Rows::new(2, 2);
        for row in 0..2_000 {
            // The first feature's runs are too long for one count.
            rows.push([f64::from(row / 700), random.f64()], Label(0));
        }
        let bins = Bins::new(&rows);
        let mut counter = Counter::<4>::new(&bins);
        let slopes = std::iter::repeat_with(|| Sums::of_size(random.i32(-99..99)));
        counter.start_tree(slopes, &[1, 0]);

        let mut by_runs = [[Sums::ZERO; BINS]; 2];
        let mut by_rows = by_runs;
        counter.add_all_runs(&mut by_runs);
        counter.add_rows(&mut by_rows, &Vec::from_iter(0..2_000));

        let sizes = |column: [Sums<4>; BINS]| column.map(|sums| sums.size());
        assert_eq!(by_runs.map(sizes), by_rows.map(sizes));
    }
}
