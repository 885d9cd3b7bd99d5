//! From a block's bits to its samples.

use super::{Block, Grid, Plan, SURVEY, bit_length};
use crate::{MISSING, Readings};

/// One sample of a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// Since the start of the block's span. The last row's are the whole span.
    pub periods: u32,
    /// One for each of the plan's grids. A resting channel's is [`MISSING`] but for a survey.
    pub levels: Readings,
}

impl Block {
    /// Hands over each sample in turn. `None` if the block does not fit `plan`, and the rows so far
    /// then count for nothing.
    pub fn read(&self, plan: &Plan, mut take: impl FnMut(&Row)) -> Option<()> {
        let mut reader = Reader {
            bytes: &self.bits.0,
            position: 0,
            plan,
            track: plan.clock_track(),
            sample: 0,
        };
        let mut row = Row {
            periods: 0,
            levels: plan.grids.iter().map(|_| MISSING).collect(),
        };
        reader.take_levels(&mut row, |grid| !grid.is_resting())?;

        let mut amount = reader.next_event()?;
        for sample in 0..u32::from(self.samples) {
            row.periods += 1;
            while let Some(due) = amount.filter(|_| reader.sample == sample) {
                reader.apply(due, &mut row)?;
                amount = reader.next_event()?;
            }
            take(&row);
            for (level, grid) in row.levels.iter_mut().zip(&plan.grids) {
                if grid.is_resting() {
                    *level = MISSING;
                }
            }
        }
        amount.is_none().then_some(())
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    /// In bits.
    position: usize,
    plan: &'a Plan,
    /// Those of the last event.
    track: u8,
    sample: u32,
}

impl Reader<'_> {
    /// Gives the event's amount, or `Some(None)` if only the filling is left.
    fn next_event(&mut self) -> Option<Option<i16>> {
        let mut rest = self.position..self.bytes.len() * 8;
        if rest.all(|position| self.bit_at(position) == Some(false)) {
            return Some(None);
        }

        if self.take_bit()? {
            self.sample += 1;
        } else if self.take_bit()? {
            self.sample += u32::from(self.take_gamma()?) + 1;
        } else {
            self.track = self.take_bits(bit_length(self.plan.clock_track().into()))? as u8;
            self.sample += u32::from(self.take_gamma()?) - 1;
        }
        let is_negative = self.take_bit()?;
        let size = self.take_gamma()?.cast_signed();
        Some(Some(if is_negative {
            size.wrapping_neg()
        } else {
            size
        }))
    }

    fn apply(&mut self, amount: i16, row: &mut Row) -> Option<()> {
        if self.track != self.plan.clock_track() {
            let channels = row.levels.iter_mut().zip(&self.plan.grids);
            let mut sampled = channels.filter(|(_, grid)| !grid.is_resting());
            let (level, _) = sampled.nth(self.track.into())?;
            *level = level.wrapping_add(amount);
        } else if amount == SURVEY {
            self.take_levels(row, Grid::is_resting)?;
        } else {
            row.periods += u32::try_from(amount).ok()?;
        }
        Some(())
    }

    fn take_levels(&mut self, row: &mut Row, is_listed: impl Fn(Grid) -> bool) -> Option<()> {
        for (level, &grid) in row.levels.iter_mut().zip(&self.plan.grids) {
            if is_listed(grid) {
                let unused = 16 - grid.level_bits();
                let at_top = (self.take_bits(grid.level_bits())? << unused).cast_signed();
                *level = if at_top == MISSING {
                    MISSING
                } else {
                    at_top >> unused
                };
            }
        }
        Some(())
    }

    fn take_gamma(&mut self) -> Option<u16> {
        let mut zeros = 0;
        while !self.take_bit()? {
            zeros += 1;
        }
        let leading_one = 1u16.checked_shl(zeros)?;
        Some(leading_one | self.take_bits(zeros as u8)?)
    }

    fn take_bits(&mut self, count: u8) -> Option<u16> {
        (0..count).try_fold(0, |bits, _| Some(bits << 1 | u16::from(self.take_bit()?)))
    }

    fn take_bit(&mut self) -> Option<bool> {
        self.position += 1;
        self.bit_at(self.position - 1)
    }

    fn bit_at(&self, position: usize) -> Option<bool> {
        Some(self.bytes.get(position / 8)? & (0x80 >> (position % 8)) != 0)
    }
}
