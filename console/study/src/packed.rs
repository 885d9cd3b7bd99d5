//! Lines with one entry for each row, kept small: a study holds a hundred of them, of up to millions of rows.

use std::iter::repeat_n;

use tacit_protocol::Label;

use crate::traffic::NOTHING;

/// Labels as runs.
#[derive(Clone, Debug)]
pub(crate) struct PackedLabels(Vec<(Label, u32)>);

impl PackedLabels {
    pub fn new(labels: &[Label]) -> Self {
        Self(
            labels
                .chunk_by(Label::eq)
                .map(|run| (run[0], run.len() as u32))
                .collect(),
        )
    }

    pub fn iter(&self) -> impl Iterator<Item = Label> {
        self.0
            .iter()
            .flat_map(|&(label, length)| repeat_n(label, length as usize))
    }
}

const BLOCK: usize = u64::BITS as usize;

/// For each row, the row that the sink has last heard of.
pub(crate) struct Heard {
    /// What was heard by a block's first row, and a bit for each row that was heard of before the next.
    blocks: Vec<(u32, u64)>,
    /// The rows on which a retry brought news of an earlier one, with that one.
    late: Vec<(u32, u32)>,
}

impl Heard {
    /// `rows` never fall, once they are not [`NOTHING`].
    pub fn new(rows: &[u32]) -> Self {
        let mut heard = Self {
            blocks: rows
                .iter()
                .step_by(BLOCK)
                .map(|&first| (first, 0))
                .collect(),
            late: Vec::new(),
        };
        let mut last = NOTHING;
        for (row, &latest) in (0..).zip(rows) {
            if latest == row {
                heard.blocks[row as usize / BLOCK].1 |= 1 << (row as usize % BLOCK);
            } else if latest != last {
                heard.late.push((row, latest));
            }
            last = latest;
        }
        heard
    }

    pub fn at(&self, row: usize) -> u32 {
        let (first, prompt) = self.blocks[row / BLOCK];
        let so_far = prompt << (BLOCK - 1 - row % BLOCK);
        let prompt = if so_far == 0 {
            first
        } else {
            row as u32 - so_far.leading_zeros()
        };
        match self.late[..self
            .late
            .partition_point(|&(arrival, _)| arrival as usize <= row)]
            .last()
        {
            Some(&(_, late)) if prompt == NOTHING || late > prompt => late,
            _ => prompt,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_heard_comes_back_at_every_row() {
        let mut random = fastrand::Rng::with_seed(1);
        for rarity in [1, 2, 10, 200] {
            let mut latest = NOTHING;
            let hear = |row: u32| {
                if random.u32(..rarity) == 0 {
                    latest = if random.bool() {
                        row
                    } else {
                        random.u32(latest.wrapping_add(1)..=row)
                    };
                }
                latest
            };
            let rows: Vec<_> = (0..1_000).map(hear).collect();
            let heard = Heard::new(&rows);
            assert_eq!(
                (0..1_000).map(|row| heard.at(row)).collect::<Vec<_>>(),
                rows
            );
        }
    }
}
