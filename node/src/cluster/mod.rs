//! Clustering a stream in integers and fixed memory. [`Plan`] gives the program's format.
//!
//! A sample becomes a row of coordinates (`rows`, `geometry`), and is compared with the centres
//! (`watch`). It then joins the points that are held, in a `summary` or a `window`. Now and then a
//! round of `kmeans` over those points moves the centres, which `notes` carry through a reboot.

mod geometry;
mod integer;
mod kmeans;
mod magnitude;
mod notes;
mod plan;
mod rng;
mod rows;
mod summary;
mod view;
mod watch;
mod window;

use tacit_protocol::program::{MAX_BYTES, ProgramKind};
use tacit_protocol::uplink::{Limits, Outcome, Scores};
use tacit_protocol::{BoardSpec, Readings};

pub use self::magnitude::Magnitude;
use self::plan::NOTES_HEAD_BYTES;
pub use self::plan::{Axis, FIXED_BYTES, MAX_POINTS, PLAN_BYTES, Plan};
use self::rng::Rng;
use self::rows::Row;
pub use self::view::Weighted;
use self::watch::Watch;
use crate::inference::{Inference, Step};

/// The longest program, header included, that leaves an EEPROM's slot room for the notes.
pub const MAX_PROGRAM_BYTES: usize = 240;

const MIN_BYTES: usize = 256;
const _: () = assert!(size_of::<Clusterer<MIN_BYTES>>() <= MIN_BYTES + FIXED_BYTES);

/// The `BYTES` of the [`Clusterer`] on this board.
pub const fn memory_bytes(board: BoardSpec) -> usize {
    board.cluster_bytes - FIXED_BYTES
}

/// Clusters the samples that it is given. It takes `BYTES + FIXED_BYTES` of memory, and `BYTES` is
/// from 256 to 65,000. Its answers depend on its program and its samples alone, whatever the chip
/// and `BYTES`.
#[derive(Clone)]
#[repr(C)]
pub struct Clusterer<const BYTES: usize> {
    rng: Rng,
    watch: Watch,
    /// The squared error that merging has added to the summary, up to its last new point.
    merge_error: Magnitude,
    /// The same since then.
    debt: Magnitude,
    /// The centres' squared error after the last round.
    round_error: Magnitude,
    /// Their squared error on the samples since.
    new_error: Magnitude,
    samples_since_fading: u16,
    samples_since_round: u16,
    first_centre: Row,
    /// Of one row for each cluster.
    centres_bytes: u16,
    first_point: Row,
    /// The row after the last point, which holds the arriving sample.
    sample: Row,
    /// Where that row is when there is room for no more points.
    sample_when_full: Row,
    row_bytes: u8,
    /// How often all coordinates have been halved.
    zoom: u8,
    /// Whether the last assignment gave a point to another cluster.
    has_reassigned: bool,
    body: Body<BYTES>,
}

/// A program's body is read into this as it is, and the rows follow on from its notes.
#[derive(Clone)]
#[repr(C)]
struct Body<const BYTES: usize> {
    plan: Plan,
    memory: [u8; BYTES],
}

impl<const BYTES: usize> Body<BYTES> {
    fn as_bytes(&mut self) -> &mut [u8] {
        const { assert!(cfg!(target_endian = "little")) };
        const { assert!(core::mem::offset_of!(Self, memory) == 24) };

        let start = core::ptr::from_mut(self).cast();
        // SAFETY: the plan is 24 bytes of integers, which the memory follows without padding, and
        // any bytes are a valid value of both.
        unsafe { core::slice::from_raw_parts_mut(start, PLAN_BYTES + BYTES) }
    }
}

impl<const BYTES: usize> Clusterer<BYTES> {
    /// Checks a body of `length` bytes, and lays the memory out for it.
    #[inline(never)]
    fn adopt_body(&mut self, length: usize) -> Result<(), Outcome> {
        let plan = &self.body.plan;
        if !plan.is_valid() {
            return Err(Outcome::Invalid);
        }
        if plan.state_bytes() > BYTES + FIXED_BYTES {
            return Err(Outcome::TooLarge);
        }

        self.row_bytes = plan.row_bytes() as u8;
        self.centres_bytes = u16::from(plan.clusters) * self.row_step();
        self.first_centre = (plan.notes_start() + NOTES_HEAD_BYTES) as Row;
        self.first_point = self.first_centre + Plan::ROWS_PER_CLUSTER * self.centres_bytes;
        self.sample_when_full = self.first_point + plan.points * self.row_step();

        // A body ends either before its notes or after them.
        let end = length.wrapping_sub(PLAN_BYTES);
        let is_whole = end == plan.notes_start() || end == self.notes_range().end;
        if !is_whole || !self.has_positive_gains() {
            return Err(Outcome::Invalid);
        }

        self.adopt_notes();
        Ok(())
    }

    fn has_positive_gains(&self) -> bool {
        (0..self.body.plan.channels).all(|position| self.axis(position.into()).gain > 0)
    }

    #[inline(never)]
    fn clear(&mut self) {
        *self = Self::EMPTY;
    }
}

impl<const BYTES: usize> Inference for Clusterer<BYTES> {
    const LIMITS: Limits = {
        assert!(MIN_BYTES <= BYTES && BYTES <= BoardSpec::LARGEST.cluster_bytes);
        let program_bytes = if BYTES <= memory_bytes(BoardSpec::ATMEGA328P) {
            MAX_PROGRAM_BYTES
        } else {
            MAX_BYTES
        };
        Limits {
            schemes: ProgramKind::Clusters.bit(),
            program_bytes: program_bytes as u16,
            cluster_bytes: (BYTES + FIXED_BYTES) as u16,
        }
    };

    // SAFETY: every field is an integer or a `bool`, or made of them.
    const EMPTY: Self = unsafe { core::mem::zeroed() };

    fn load(
        &mut self,
        _: ProgramKind,
        length: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<(), Outcome> {
        self.clear();
        let body = self.body.as_bytes();
        fill(body.get_mut(..length).ok_or(Outcome::TooLarge)?);
        self.adopt_body(length).inspect_err(|_| self.clear())
    }

    fn channels(&self) -> &[u8] {
        &self.body.memory[..self.body.plan.channels.into()]
    }

    /// The clusters stay. The console may have missed some centres, so all are sent again.
    fn restart(&mut self) {
        self.watch.restart();
    }

    #[inline(never)]
    fn step(&mut self, readings: &[i16]) -> Step {
        self.place_sample(readings);
        let distance_to_centre = self.watch_sample();

        self.samples_since_round += 1;
        let had_round = if self.body.plan.is_window() {
            self.add_to_window()
        } else {
            self.add_to_summary(distance_to_centre)
        };

        let mut moved_centres = 0;
        if had_round || self.watch.must_send_all {
            self.samples_since_round = 0;
            self.renumber();
            moved_centres = self.take_moved_centres();
        }

        self.update_notes();
        let save_notes = self.is_time_to_save() && self.notes_fit_the_store();
        Step {
            part_moved: false,
            answer: self.answer(),
            moved_centres,
            save_notes,
        }
    }

    /// The centres change with every sample, so the scores are what does not: each reading's
    /// [`Axis::place`].
    fn probe(&self, readings: &[i16], first: u8, reply: &mut Scores) {
        reply.total = self.body.plan.channels;
        let readings = readings.get(first.into()..).unwrap_or_default();
        for (position, &reading) in (first..reply.total).zip(readings) {
            // The console asks again for the scores that do not fit.
            let _ = reply.scores.push(self.axis(position.into()).place(reading));
        }
    }

    fn centre(&self, cluster: u8) -> Readings {
        let mut readings = Readings::new();
        if cluster < self.body.plan.clusters {
            let row = self.sent_row(self.centre_row(cluster));
            for position in 0..self.body.plan.channels {
                // A plan has no more channels than `Readings` holds.
                let _ = readings.push(self.reading(row, position.into()));
            }
        }
        readings
    }

    fn notes(&self) -> &[u8] {
        &self.body.memory[self.notes_range()]
    }

    fn restore(&mut self, length: usize, fill: impl FnOnce(&mut [u8])) {
        let range = self.notes_range();
        if length == range.len() {
            fill(&mut self.body.memory[range]);
            self.adopt_notes();
        }
    }
}
