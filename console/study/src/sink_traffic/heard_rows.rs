//! Which row of a node the sink has last heard of, in about two bits a row.
//!
//! A study holds this for every node in every experiment, over up to millions of rows.

use crate::replay::NO_ROW;

const BLOCK_ROWS: usize = u64::BITS as usize;

pub(super) struct HeardRows {
    blocks: Vec<Block>,
    late_arrivals: Vec<LateArrival>,
}

struct Block {
    /// What the sink had heard on the block's first row.
    heard_at_start: u32,
    /// Bit `n`: the block's row `n` was heard of before the next.
    on_time: u64,
}

/// A retry that brought news of an earlier row.
struct LateArrival {
    arrival_row: u32,
    heard_row: u32,
}

impl HeardRows {
    /// `heard_rows` has one for each row. They never fall, once they are not [`NO_ROW`].
    pub fn new(heard_rows: &[u32]) -> Self {
        let mut blocks: Vec<_> = heard_rows
            .chunks(BLOCK_ROWS)
            .map(|block| Block {
                heard_at_start: block[0],
                on_time: 0,
            })
            .collect();

        let mut late_arrivals = Vec::new();
        let mut heard_before = NO_ROW;
        for (row, &heard_row) in heard_rows.iter().enumerate() {
            if heard_row as usize == row {
                blocks[row / BLOCK_ROWS].on_time |= 1 << (row % BLOCK_ROWS);
            } else if heard_row != heard_before {
                late_arrivals.push(LateArrival {
                    arrival_row: row as u32,
                    heard_row,
                });
            }
            heard_before = heard_row;
        }
        Self {
            blocks,
            late_arrivals,
        }
    }

    /// The row that the sink has last heard of on `row`, or [`NO_ROW`].
    pub fn latest_at(&self, row: usize) -> u32 {
        let on_time = self.latest_on_time(row);
        match self.latest_late(row) {
            Some(late) if on_time == NO_ROW || late > on_time => late,
            _ => on_time,
        }
    }

    fn latest_on_time(&self, row: usize) -> u32 {
        let block = &self.blocks[row / BLOCK_ROWS];
        // The bit of `row` becomes the top one, and those of later rows drop out.
        let up_to_row = block.on_time << (BLOCK_ROWS - 1 - row % BLOCK_ROWS);
        if up_to_row == 0 {
            block.heard_at_start
        } else {
            row as u32 - up_to_row.leading_zeros()
        }
    }

    fn latest_late(&self, row: usize) -> Option<u32> {
        let arrived = self
            .late_arrivals
            .partition_point(|late| late.arrival_row as usize <= row);
        let latest = self.late_arrivals[..arrived].last()?;
        Some(latest.heard_row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROWS: usize = 1_000;

    /// News arrives on one row in `rarity`, and half of it is late.
    fn random_heard_rows(random: &mut fastrand::Rng, rarity: u32) -> Vec<u32> {
        let mut latest = NO_ROW;
        let mut heard_rows = Vec::new();
        for row in 0..ROWS as u32 {
            if random.u32(..rarity) == 0 {
                latest = if random.bool() {
                    row
                } else {
                    random.u32(latest.wrapping_add(1)..=row)
                };
            }
            heard_rows.push(latest);
        }
        heard_rows
    }

    #[test]
    fn what_was_heard_comes_back_at_every_row() {
        let mut random = fastrand::Rng::with_seed(1);
        for rarity in [1, 2, 10, 200] {
            let heard_rows = random_heard_rows(&mut random, rarity);
            let packed = HeardRows::new(&heard_rows);
            let unpacked: Vec<_> = (0..ROWS).map(|row| packed.latest_at(row)).collect();
            assert_eq!(unpacked, heard_rows);
        }
    }
}
