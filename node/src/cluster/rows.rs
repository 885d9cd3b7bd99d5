//! The working memory as rows of `weight u16 | label u8 | coordinates i16`.
//!
//! | Rows | Hold |
//! |---|---|
//! | one for each cluster | the centres |
//! | one for each cluster | the centres as they were last sent |
//! | one for each cluster | the home centres, which drift is measured from |
//! | up to [`Plan::points`](super::Plan::points) | the points |
//! | one | the arriving sample |
//!
//! A row without weight is vacant. A centre's label is its cluster's number. A point's is its
//! cluster, and above that its cluster before a trial.

use super::Clusterer;
use super::magnitude::Magnitude;
use super::plan::{AXIS_BYTES, Axis, ROW_HEAD_BYTES};

/// Where a row starts in the memory.
pub(super) type Row = u16;

const LABEL_OFFSET: usize = 2;
const CLUSTER_MASK: u8 = 0x0F;

/// As `(next..end).step_by(step)`, in a fraction of its flash.
#[derive(Clone, Copy)]
pub(super) struct Offsets {
    pub next: u16,
    end: u16,
    step: u8,
}

impl Iterator for Offsets {
    type Item = u16;

    #[inline(always)]
    fn next(&mut self) -> Option<u16> {
        let offset = self.next;
        if offset >= self.end {
            return None;
        }
        self.next += u16::from(self.step);
        Some(offset)
    }
}

/// Where the coordinate of the channel at `position` lies.
#[inline(always)]
pub(super) fn coordinate_offset(row: Row, position: usize) -> u16 {
    row + (ROW_HEAD_BYTES + 2 * position) as u16
}

impl<const BYTES: usize> Clusterer<BYTES> {
    /// From one row to the next.
    #[inline(always)]
    pub(super) fn row_step(&self) -> u16 {
        self.row_bytes.into()
    }

    #[inline(always)]
    pub(super) fn rows(&self, first: Row, end: Row) -> Offsets {
        Offsets {
            next: first,
            end,
            step: self.row_bytes,
        }
    }

    #[inline(always)]
    pub(super) fn centre_rows(&self) -> Offsets {
        self.rows(self.first_centre, self.first_centre + self.centres_bytes)
    }

    #[inline(always)]
    pub(super) fn point_rows(&self) -> Offsets {
        self.rows(self.first_point, self.sample)
    }

    /// Where the coordinates lie within any row.
    #[inline(always)]
    pub(super) fn coordinate_offsets(&self) -> Offsets {
        Offsets {
            next: ROW_HEAD_BYTES as u16,
            end: self.row_step(),
            step: 2,
        }
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn centre_row(&self, cluster: u8) -> Row {
        self.first_centre + u16::from(cluster) * self.row_step()
    }

    /// Where `centre` lies as it was last sent.
    #[inline(always)]
    pub(super) fn sent_row(&self, centre: Row) -> Row {
        centre + self.centres_bytes
    }

    #[inline(always)]
    pub(super) fn first_home(&self) -> Row {
        self.first_point - self.centres_bytes
    }

    /// Whether there is room for no more points.
    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.sample == self.sample_when_full
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn word(&self, offset: u16) -> i16 {
        let bytes = self.body.memory[offset.into()..].first_chunk();
        i16::from_le_bytes(*bytes.expect("rows lie within the memory"))
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn set_word(&mut self, offset: u16, word: i16) {
        let bytes = self.body.memory[offset.into()..].first_chunk_mut();
        *bytes.expect("rows lie within the memory") = word.to_le_bytes();
    }

    #[inline(always)]
    pub(super) fn magnitude(&self, offset: u16) -> Magnitude {
        Magnitude(self.word(offset).cast_unsigned())
    }

    #[inline(always)]
    pub(super) fn set_magnitude(&mut self, offset: u16, Magnitude(code): Magnitude) {
        self.set_word(offset, code.cast_signed());
    }

    pub(super) fn weight(&self, row: Row) -> Magnitude {
        self.magnitude(row)
    }

    pub(super) fn set_weight(&mut self, row: Row, weight: Magnitude) {
        self.set_magnitude(row, weight);
    }

    #[inline(always)]
    pub(super) fn is_vacant(&self, row: Row) -> bool {
        self.weight(row) == Magnitude::ZERO
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn label(&self, row: Row) -> u8 {
        self.body.memory[usize::from(row) + LABEL_OFFSET]
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    pub(super) fn set_label(&mut self, row: Row, label: u8) {
        self.body.memory[usize::from(row) + LABEL_OFFSET] = label;
    }

    pub(super) fn cluster(&self, row: Row) -> u8 {
        self.label(row) & CLUSTER_MASK
    }

    #[inline(always)]
    pub(super) fn set_cluster(&mut self, point: Row, cluster: u8) {
        self.set_label(point, self.label(point) & !CLUSTER_MASK | cluster);
    }

    /// Keeps a point's cluster through a trial.
    #[inline(always)]
    pub(super) fn save_cluster(&mut self, point: Row) {
        let cluster = self.cluster(point);
        self.set_label(point, cluster << 4 | cluster);
    }

    #[inline(always)]
    pub(super) fn restore_cluster(&mut self, point: Row) {
        self.set_label(point, self.label(point) >> 4);
    }

    /// The scale of the channel at `position` in the program.
    #[cfg_attr(target_arch = "avr", inline(never))]
    pub fn axis(&self, position: usize) -> Axis {
        let first_axis = u16::from(self.body.plan.channels);
        let offset = first_axis + u16::from(AXIS_BYTES) * position as u16;
        Axis {
            origin: self.word(offset),
            gain: self.word(offset + 2),
        }
    }

    /// Copies all but the label.
    #[inline(never)]
    pub(super) fn copy_row(&mut self, from: Row, to: Row) {
        self.set_weight(to, self.weight(from));
        for offset in self.coordinate_offsets() {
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

    #[inline(never)]
    pub(super) fn copy_centres_to(&mut self, first_copy: Row) {
        let shift = first_copy - self.first_centre;
        for centre in self.centre_rows() {
            self.copy_row(centre, centre + shift);
        }
    }
}
