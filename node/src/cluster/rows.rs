//! The working memory as rows, and their geometry.
//!
//! In order, there are the centres, the centres as last sent, the centres that drift is measured from, the
//! points, and the arriving sample. A row without weight is vacant. A centre's label is its cluster's number.
//! A point's is its cluster, and above that its cluster before a trial.
//!
//! A coordinate is [`Axis::place`] shifted right by the zoom. The zoom starts at 0, and all coordinates are
//! halved whenever a sample would not fit, so nothing is clipped and 16 bits go as far as they can.

use super::magnitude::{Magnitude, divide};
use super::plan::ROW_HEAD;
use super::{Axis, Clusterer};

/// Where a row starts in the memory.
pub(super) type Row = u16;

/// As `step_by`, in a fraction of its flash.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    next: Row,
    end: Row,
    step: u8,
}

impl Iterator for Rows {
    type Item = Row;

    #[inline(always)]
    fn next(&mut self) -> Option<Row> {
        let row = self.next;
        (row < self.end).then(|| {
            self.next += Row::from(self.step);
            row
        })
    }
}

impl<const BYTES: usize> Clusterer<BYTES> {
    #[inline(always)]
    pub(super) fn rows(&self, from: Row, to: Row) -> Rows {
        Rows {
            next: from,
            end: to,
            step: self.row_bytes,
        }
    }

    #[inline(always)]
    pub(super) fn centre_rows(&self) -> Rows {
        self.rows(self.centres, self.centres + self.span)
    }

    #[inline(always)]
    pub(super) fn point_rows(&self) -> Rows {
        self.rows(self.points, self.sample)
    }

    /// The offsets of the coordinates within a row.
    #[inline(always)]
    pub(super) fn offsets(&self) -> Rows {
        Rows {
            next: ROW_HEAD as Row,
            end: self.row_bytes.into(),
            step: 2,
        }
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn centre_row(&self, cluster: u8) -> Row {
        self.centres + Row::from(cluster) * Row::from(self.row_bytes)
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn word(&self, at: Row) -> i16 {
        i16::from_le_bytes(
            *self.body.memory[at.into()..]
                .first_chunk()
                .expect("rows lie within the memory"),
        )
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn set_word(&mut self, at: Row, word: i16) {
        *self.body.memory[at.into()..]
            .first_chunk_mut()
            .expect("rows lie within the memory") = word.to_le_bytes();
    }

    pub(super) fn weight(&self, row: Row) -> Magnitude {
        Magnitude(self.word(row).cast_unsigned())
    }

    pub(super) fn set_weight(&mut self, row: Row, weight: Magnitude) {
        self.set_word(row, weight.0.cast_signed());
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn label(&self, row: Row) -> u8 {
        self.body.memory[usize::from(row) + 2]
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn set_label(&mut self, row: Row, label: u8) {
        self.body.memory[usize::from(row) + 2] = label;
    }

    pub(super) fn cluster(&self, row: Row) -> u8 {
        self.label(row) & 0x0F
    }

    /// The scale of the channel at `position` in the program.
    #[cfg_attr(target_arch = "avr", inline(never))]
    pub fn axis(&self, position: usize) -> Axis {
        let at = Row::from(self.body.plan.channels) + 4 * position as Row;
        Axis {
            origin: self.word(at),
            gain: self.word(at + 2),
        }
    }

    /// Copies all but the label.
    #[inline(never)]
    pub(super) fn copy_row(&mut self, from: Row, to: Row) {
        self.set_word(to, self.word(from));
        for offset in self.offsets() {
            self.set_word(to + offset, self.word(from + offset));
        }
    }

    /// Through the sample's row, so not while that is in use.
    #[inline(never)]
    pub(super) fn swap_rows(&mut self, a: Row, b: Row) {
        self.copy_row(a, self.sample);
        self.copy_row(b, a);
        self.copy_row(self.sample, b);
    }

    /// Squared, as all distances here are.
    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn distance(&self, a: Row, b: Row) -> Magnitude {
        Magnitude::of(self.squares(a, b, self.body.plan.channels))
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    pub(super) fn squares(&self, a: Row, b: Row, channels: u8) -> u32 {
        let coordinates = |row: Row| {
            let first = usize::from(row) + ROW_HEAD;
            self.body.memory[first..first + 2 * usize::from(channels)]
                .as_chunks()
                .0
        };
        let mut sum = 0u32;
        for (a, b) in coordinates(a).iter().zip(coordinates(b)) {
            // Only a program with centres out of reach can make these wrap.
            let gap = i32::from(i16::from_le_bytes(*a).wrapping_sub(i16::from_le_bytes(*b)));
            sum = sum.wrapping_add((gap * gap).cast_unsigned());
        }
        sum
    }

    /// Calls `search` with the number of channels. Except on the ATmega, the usual numbers each get a copy of
    /// it, with its loops unrolled.
    #[inline(always)]
    pub(super) fn unrolled<T>(&self, search: impl Fn(u8) -> T) -> T {
        match self.body.plan.channels {
            channels if cfg!(target_arch = "avr") => search(channels),
            1 => search(1),
            2 => search(2),
            3 => search(3),
            channels => search(channels),
        }
    }

    /// The nearest to `row` of those of `rows` that are not vacant. If all are, the first, at the largest distance.
    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    pub(super) fn nearest(&self, row: Row, rows: Rows) -> (Row, Magnitude) {
        let (nearest, least) = self.unrolled(
            #[inline(always)]
            |channels| {
                let mut best = (rows.next, u32::MAX);
                for other in rows {
                    let squares = if self.weight(other) == Magnitude::ZERO {
                        u32::MAX
                    } else {
                        self.squares(row, other, channels)
                    };
                    best =
                        core::hint::select_unpredictable(squares < best.1, (other, squares), best);
                }
                best
            },
        );
        (
            nearest,
            if least == u32::MAX {
                Magnitude::MAX
            } else {
                Magnitude::of(least)
            },
        )
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    pub(super) fn nearest_centre(&self, row: Row) -> (Row, Magnitude) {
        self.nearest(row, self.centre_rows())
    }

    /// Makes `row` the weighted mean of itself and `other`.
    ///
    /// A heavy row moves by less than a unit. Rounding at random keeps such moves right on average, and
    /// spares the memory of fractional bits.
    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn merge(&mut self, row: Row, other: Row) {
        let part = self.weight(other);
        let whole = self.weight(row).plus(part, self.dice.roll());
        self.set_weight(row, whole);
        let share = part.share_of(whole);
        for offset in self.offsets() {
            let from = self.word(row + offset);
            let step = share.of(
                self.word(other + offset).wrapping_sub(from),
                self.dice.roll(),
            );
            self.set_word(row + offset, from.wrapping_add(step));
        }
    }

    /// Fills in the sample's row.
    #[inline(never)]
    pub(super) fn place(&mut self, readings: &[i16]) {
        self.set_weight(self.sample, Magnitude::ONE);
        for (position, &reading) in (0..usize::from(self.body.plan.channels)).zip(readings) {
            let mut coordinate = self.axis(position).place(reading) >> self.zoom;
            while coordinate.unsigned_abs() > self.body.plan.reach().into() {
                self.zoom_out();
                coordinate >>= 1;
            }
            self.set_word(
                self.sample + (ROW_HEAD + 2 * position) as Row,
                coordinate as i16,
            );
        }
    }

    #[inline(never)]
    fn zoom_out(&mut self) {
        self.zoom += 1;
        self.round_error = Magnitude::ZERO;
        self.watch.spread = self.watch.spread.lowered(2 * Magnitude::OCTAVE);
        self.merge_error = self.merge_error.lowered(2 * Magnitude::OCTAVE);
        for row in self.rows(self.centres, self.sample + 1) {
            for offset in self.offsets() {
                self.set_word(row + offset, self.word(row + offset) >> 1);
            }
        }
    }

    /// The reading nearest to a row's coordinate.
    #[inline(never)]
    pub(super) fn reading(&self, row: Row, position: usize) -> i16 {
        let Axis { origin, gain } = self.axis(position);
        let coordinate = self.word(row + (ROW_HEAD + 2 * position) as Row);
        let gain = gain.cast_unsigned();
        let size =
            (u32::from(coordinate.unsigned_abs()) << self.zoom).wrapping_add((gain / 2).into());
        let steps = if (size >> 16) as u16 >= gain {
            u16::MAX
        } else {
            divide(size, gain)
        };
        if coordinate < 0 {
            origin.saturating_sub_unsigned(steps).max(-i16::MAX)
        } else {
            origin.saturating_add_unsigned(steps)
        }
    }
}
