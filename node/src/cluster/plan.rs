//! The body of a cluster program. Numbers are little-endian.
//!
//! | Part | Bytes |
//! |---|---|
//! | [`Plan`] | [`PLAN_BYTES`] |
//! | the channels' ids | 1 each |
//! | for each channel, its [`Axis`]: `origin i16 \| gain i16` | 4 each |
//! | optionally, notes to start from | [`Plan::notes_bytes`] |
//!
//! Notes are `zoom u16 | spread u16 | age u16`, then a row for each cluster. A row is
//! `weight u16 | label u8` and an `i16` for each channel. The spread and the weight are
//! [`Magnitude`](super::Magnitude)s.

use tacit_protocol::{MAX_CHANNELS, MAX_CLUSTERS};

pub const PLAN_BYTES: usize = size_of::<Plan>();

/// What a [`Clusterer`](super::Clusterer) takes besides its `BYTES`, on any chip.
pub const FIXED_BYTES: usize = 72;

/// Keeps every offset within 16 bits.
pub const MAX_POINTS: u16 = 1_800;

pub(super) const AXIS_BYTES: u8 = 4;

/// The zoom, the spread and the age.
pub(super) const NOTES_HEAD_BYTES: usize = 6;

/// The weight and the label.
pub(super) const ROW_HEAD_BYTES: usize = 3;

tacit_protocol::records! {
    /// How to cluster. Lengths of time are in samples. It lies in memory as it does in a program,
    /// so a node needs no code to parse it.
    #[derive(Copy, Default)]
    #[repr(C)]
    Plan {
        channels: u8,
        clusters: u8,
        /// [`Self::FRESH`] and [`Self::UNIFORM`].
        flags: u8,
        /// Another cluster must be the nearest this many times in a row to become the settled one.
        settle: u8,
        /// The size of the summary, or W.
        points: u16,
        /// p: how many points a round of the window method evicts. 0 chooses the summary method.
        evict: u16,
        /// The summary's weights are multiplied by the magnitude `fade` this often.
        fade_every: u16,
        fade: u16,
        /// The least magnitude of the spread, at a zoom of 0.
        grain: u16,
        /// A sample is an anomaly if its distance's code passes the spread's by this.
        far: u16,
        /// A centre is sent again once its move's code is within this of the spread's.
        near: u16,
        /// How long a new node's clusters may go anywhere before that is drift.
        learning: u16,
        /// How long the stream must stay away from its clusters to have drifted.
        patience: u16,
        /// The least time between two writes of the notes, once the first few are done.
        save_every: u16,
    }
}

/// How one channel's readings become coordinates that are comparable with the other channels'.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub origin: i16,
    /// Positive, and inversely proportional to the channel's scale.
    pub gain: i16,
}

impl Axis {
    /// At most 65,535 * 32,767 in size.
    pub fn place(&self, reading: i16) -> i32 {
        (i32::from(reading) - i32::from(self.origin)) * i32::from(self.gain)
    }
}

impl Plan {
    /// Seed every round of the window method anew.
    pub const FRESH: u8 = 1;
    /// Seed uniformly, and not by squared distance as k-means++ does.
    pub const UNIFORM: u8 = 2;

    /// A centre, the same as it was last sent, and its home.
    pub(super) const ROWS_PER_CLUSTER: u16 = 3;

    pub fn is_window(&self) -> bool {
        self.evict > 0
    }

    /// All the memory that a node needs for this plan, to compare with its `Limits::cluster_bytes`:
    /// three rows for each cluster, one for each point, and one for the arriving sample.
    pub fn state_bytes(&self) -> usize {
        let cluster_rows = usize::from(Self::ROWS_PER_CLUSTER) * usize::from(self.clusters);
        let rows = cluster_rows + usize::from(self.points) + 1;
        FIXED_BYTES + self.notes_start() + NOTES_HEAD_BYTES + rows * self.row_bytes()
    }

    /// Past [`MAX_NOTES`](crate::store::MAX_NOTES), a node keeps no notes.
    pub fn notes_bytes(&self) -> usize {
        NOTES_HEAD_BYTES + usize::from(self.clusters) * self.row_bytes()
    }

    /// The largest coordinate for which a squared distance fits 32 bits.
    pub fn reach(&self) -> u16 {
        if self.channels <= 4 { 0x3FFF } else { 0x1FFF }
    }

    pub(super) fn is_valid(&self) -> bool {
        (1..=MAX_CHANNELS as u8).contains(&self.channels)
            && (1..=MAX_CLUSTERS as u8).contains(&self.clusters)
            && self.points > self.evict.max(self.clusters.into())
            && self.points <= MAX_POINTS
    }

    pub(super) fn row_bytes(&self) -> usize {
        usize::from(ROW_HEAD_BYTES as u8 + 2 * self.channels)
    }

    /// Counted from the end of the plan: each channel has an id and an axis.
    pub(super) fn notes_start(&self) -> usize {
        usize::from((1 + AXIS_BYTES) * self.channels)
    }
}
