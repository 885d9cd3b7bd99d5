//! Coordinates, distances and means of rows. All distances are squared.
//!
//! A coordinate is [`Axis::place`] shifted right by the zoom. The zoom starts at 0, and all
//! coordinates are halved whenever a sample would not fit, so nothing is clipped and 16 bits go as
//! far as they can.

use core::hint::select_unpredictable;

use super::Clusterer;
use super::integer::divide;
use super::magnitude::Magnitude;
use super::plan::{Axis, ROW_HEAD_BYTES};
use super::rows::{Offsets, Row, coordinate_offset};

/// Halving the coordinates takes this many codes off a squared distance.
pub(super) const CODES_PER_ZOOM: u16 = 2 * Magnitude::OCTAVE;

#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub row: Row,
    pub distance: Magnitude,
}

impl<const BYTES: usize> Clusterer<BYTES> {
    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn distance(&self, a: Row, b: Row) -> Magnitude {
        Magnitude::of(self.exact_distance(a, b, self.body.plan.channels))
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    pub(super) fn exact_distance(&self, a: Row, b: Row, channels: u8) -> u32 {
        let a = self.coordinates(a, channels);
        let b = self.coordinates(b, channels);

        let mut sum = 0u32;
        for (&a, &b) in a.iter().zip(b) {
            // Only a program with centres out of reach can make these wrap.
            let gap = i32::from(i16::from_le_bytes(a).wrapping_sub(i16::from_le_bytes(b)));
            sum = sum.wrapping_add((gap * gap).cast_unsigned());
        }
        sum
    }

    #[inline(always)]
    fn coordinates(&self, row: Row, channels: u8) -> &[[u8; 2]] {
        let start = usize::from(row) + ROW_HEAD_BYTES;
        let end = start + 2 * usize::from(channels);
        let (coordinates, _) = self.body.memory[start..end].as_chunks();
        coordinates
    }

    /// Calls `search` with the number of channels. Except on the ATmega, the usual numbers each get
    /// a copy of it, with its loops unrolled.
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

    /// The nearest to `row` of those `candidates` that are not vacant. If all are, the first, at
    /// the largest distance.
    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    pub(super) fn nearest(&self, row: Row, candidates: Offsets) -> Nearest {
        const VACANT: u32 = u32::MAX;

        let (row, distance) = self.unrolled(
            #[inline(always)]
            |channels| {
                let mut nearest = candidates.next;
                let mut least = VACANT;
                for candidate in candidates {
                    let distance = if self.is_vacant(candidate) {
                        VACANT
                    } else {
                        self.exact_distance(row, candidate, channels)
                    };
                    let is_nearer = distance < least;
                    nearest = select_unpredictable(is_nearer, candidate, nearest);
                    least = select_unpredictable(is_nearer, distance, least);
                }
                (nearest, least)
            },
        );
        let distance = match distance {
            VACANT => Magnitude::MAX,
            distance => Magnitude::of(distance),
        };
        Nearest { row, distance }
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    pub(super) fn nearest_centre(&self, row: Row) -> Nearest {
        self.nearest(row, self.centre_rows())
    }

    /// Makes `row` the weighted mean of itself and `other`.
    ///
    /// A heavy row moves by less than a unit. Rounding at random keeps such moves right on average,
    /// and spares the memory of fractional bits.
    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn merge(&mut self, row: Row, other: Row) {
        let added_weight = self.weight(other);
        let total_weight = self.weight(row).plus(added_weight, self.rng.next_u16());
        self.set_weight(row, total_weight);

        let share = added_weight.share_of(total_weight);
        for offset in self.coordinate_offsets() {
            let from = self.word(row + offset);
            let gap = self.word(other + offset).wrapping_sub(from);
            let step = share.of(gap, self.rng.next_u16());
            self.set_word(row + offset, from.wrapping_add(step));
        }
    }

    /// Fills in the sample's row.
    #[inline(never)]
    pub(super) fn place_sample(&mut self, readings: &[i16]) {
        self.set_weight(self.sample, Magnitude::ONE);
        for (position, &reading) in (0..usize::from(self.body.plan.channels)).zip(readings) {
            let mut coordinate = self.axis(position).place(reading) >> self.zoom;
            while coordinate.unsigned_abs() > self.body.plan.reach().into() {
                self.zoom_out();
                coordinate >>= 1;
            }
            self.set_word(coordinate_offset(self.sample, position), coordinate as i16);
        }
    }

    #[inline(never)]
    fn zoom_out(&mut self) {
        self.zoom += 1;
        self.round_error = Magnitude::ZERO;
        self.watch.spread = self.watch.spread.lowered(CODES_PER_ZOOM);
        self.merge_error = self.merge_error.lowered(CODES_PER_ZOOM);

        // The sample's row is halved too, since some of its coordinates may be filled in.
        for row in self.rows(self.first_centre, self.sample + 1) {
            for offset in self.coordinate_offsets() {
                self.set_word(row + offset, self.word(row + offset) >> 1);
            }
        }
    }

    /// The reading nearest to a row's coordinate.
    #[inline(never)]
    pub(super) fn reading(&self, row: Row, position: usize) -> i16 {
        let Axis { origin, gain } = self.axis(position);
        let coordinate = self.word(coordinate_offset(row, position));
        let gain = gain.cast_unsigned();

        let place = u32::from(coordinate.unsigned_abs()) << self.zoom;
        let rounded = place.wrapping_add((gain / 2).into());
        let quotient_fits = ((rounded >> 16) as u16) < gain;
        let steps = if quotient_fits {
            divide(rounded, gain)
        } else {
            u16::MAX
        };

        if coordinate < 0 {
            // `i16::MIN` would mean a missing reading.
            origin.saturating_sub_unsigned(steps).max(-i16::MAX)
        } else {
            origin.saturating_add_unsigned(steps)
        }
    }
}
