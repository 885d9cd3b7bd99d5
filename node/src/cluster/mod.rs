//! Clustering a stream in integers and fixed memory. [`Plan`] gives the program's format.

mod kmeans;
mod magnitude;
mod plan;
mod rows;
mod summary;
mod view;
mod watch;
mod window;

use tacit_protocol::program::{MAX_BYTES, ProgramKind};
use tacit_protocol::uplink::{Limits, Outcome, Scores};
use tacit_protocol::{BoardSpec, Readings};

use self::magnitude::Dice;
pub use self::magnitude::Magnitude;
use self::plan::NOTES_HEAD;
pub use self::plan::{Axis, FIXED_BYTES, MAX_POINTS, PLAN_BYTES, Plan};
use self::rows::Row;
pub use self::view::Weighted;
use self::watch::Watch;
use crate::store::MAX_NOTES;
use crate::{Inference, Step};

/// The longest program, header included, that leaves an EEPROM's slot room for the notes.
pub const MAX_PROGRAM_BYTES: usize = 240;

/// The `BYTES` of the [`Clusterer`] on this board.
pub const fn memory_bytes(board: BoardSpec) -> usize {
    board.cluster_bytes - FIXED_BYTES
}

/// Clusters the samples that it is given. It takes `BYTES + FIXED_BYTES` of memory, and `BYTES` is from 256
/// to 65,000. Its answers depend on its program and its samples alone, whatever the chip and `BYTES`.
// The ATmega reaches the first 64 bytes of a struct in one instruction, so the memory comes last.
#[derive(Clone)]
#[repr(C)]
pub struct Clusterer<const BYTES: usize> {
    dice: Dice,
    watch: Watch,
    /// The squared error that merging has added to the summary: in all, and since its last new point.
    merge_error: Magnitude,
    debt: Magnitude,
    /// The centres' squared error: after the last round, and on the samples since.
    round_error: Magnitude,
    new_error: Magnitude,
    since_fading: u16,
    since_round: u16,
    /// The first centre, and how many bytes all of them take.
    centres: Row,
    span: Row,
    /// The first point, the row after the last, and where that is when there is room for no more.
    points: Row,
    sample: Row,
    full: Row,
    row_bytes: u8,
    zoom: u8,
    /// Whether the last assignment gave a point to another cluster.
    has_changed: bool,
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
        const { assert!(cfg!(target_endian = "little") && core::mem::offset_of!(Self, memory) == 24) };
        // SAFETY: the plan is 24 bytes of integers, which the memory follows without padding, and any bytes
        // are a valid value of both.
        unsafe {
            core::slice::from_raw_parts_mut(core::ptr::from_mut(self).cast(), PLAN_BYTES + BYTES)
        }
    }
}

impl<const BYTES: usize> Clusterer<BYTES> {
    /// Checks a body of `length` bytes, and lays the memory out for it.
    #[inline(never)]
    fn adopt_body(&mut self, length: usize) -> Result<(), Outcome> {
        let plan = &self.body.plan;
        if !plan.is_sound() {
            return Err(Outcome::Invalid);
        }
        if plan.state_bytes() > BYTES + FIXED_BYTES {
            return Err(Outcome::TooLarge);
        }
        self.row_bytes = plan.row_bytes() as u8;
        self.span = Row::from(plan.clusters) * Row::from(self.row_bytes);
        self.centres = (plan.notes_at() + NOTES_HEAD) as Row;
        self.points = self.centres + 3 * self.span;
        self.full = self.points + plan.points * Row::from(self.row_bytes);
        let is_whole = [plan.notes_at(), (self.centres + self.span).into()]
            .contains(&length.wrapping_sub(PLAN_BYTES));
        if !is_whole || (0..plan.channels).any(|position| self.axis(position.into()).gain <= 0) {
            return Err(Outcome::Invalid);
        }
        self.adopt_notes();
        Ok(())
    }

    /// Starts from the notes in the memory. All zeros are a start from nothing.
    #[inline(never)]
    fn adopt_notes(&mut self) {
        let head = self.notes_row();
        self.zoom = self.word(head) as u8 % 32;
        self.watch.spread = self.weight(head + 2);
        self.watch.age = self.word(head + 4).cast_unsigned();
        self.sample = self.points;
        for cluster in 0..self.body.plan.clusters {
            let centre = self.centre_row(cluster);
            self.set_label(centre, cluster);
            if !self.body.plan.is_window() && self.weight(centre) != Magnitude::ZERO {
                self.copy_row(centre, self.sample);
                self.sample += Row::from(self.row_bytes);
            }
        }
        self.copy_centres(self.span);
        self.copy_centres(2 * self.span);
        self.restart();
    }

    fn notes_row(&self) -> Row {
        self.centres - NOTES_HEAD as Row
    }

    fn notes_range(&self) -> core::ops::Range<usize> {
        self.notes_row().into()..(self.centres + self.span).into()
    }

    #[inline(never)]
    fn clear(&mut self) {
        *self = Self::EMPTY;
    }
}

impl<const BYTES: usize> Inference for Clusterer<BYTES> {
    const LIMITS: Limits = {
        assert!(256 <= BYTES && BYTES <= BoardSpec::LARGEST.cluster_bytes);
        Limits {
            schemes: ProgramKind::Clusters.bit(),
            program_bytes: if BYTES <= memory_bytes(BoardSpec::ATMEGA328P) {
                MAX_PROGRAM_BYTES
            } else {
                MAX_BYTES
            } as u16,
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
        fill(
            self.body
                .as_bytes()
                .get_mut(..length)
                .ok_or(Outcome::TooLarge)?,
        );
        self.adopt_body(length).inspect_err(|_| self.clear())
    }

    fn channels(&self) -> &[u8] {
        &self.body.memory[..self.body.plan.channels.into()]
    }

    /// The clusters stay. The console may have missed some centres, so all are sent again.
    fn restart(&mut self) {
        (self.watch.settled, self.watch.tells_all) = (0, true);
    }

    #[inline(never)]
    fn step(&mut self, readings: &[i16]) -> Step {
        self.place(readings);
        let distance = self.judge();
        self.since_round += 1;
        let had_round = if self.body.plan.is_window() {
            self.add_to_window()
        } else {
            self.add_to_summary(distance)
        };
        let mut moved_centres = 0;
        if had_round || self.watch.tells_all {
            self.since_round = 0;
            self.renumber();
            moved_centres = self.take_moved_centres();
        }
        let head = self.notes_row();
        self.set_word(head, self.zoom.into());
        self.set_weight(head + 2, self.watch.spread);
        self.set_word(head + 4, self.watch.age.cast_signed());
        let save_notes = self.is_time_to_save() && self.span <= MAX_NOTES - NOTES_HEAD as Row;
        Step {
            answer: self.answer(),
            moved_centres,
            save_notes,
        }
    }

    /// The centres change with every sample, so the scores are what does not: each reading's [`Axis::place`].
    fn probe(&self, readings: &[i16], first: u8, reply: &mut Scores) {
        reply.total = self.body.plan.channels;
        for (position, &reading) in
            (first..reply.total).zip(readings.get(first.into()..).unwrap_or_default())
        {
            // The console asks again for the scores that do not fit.
            let _ = reply.scores.push(self.axis(position.into()).place(reading));
        }
    }

    /// As it was when last reported moved.
    fn centre(&self, cluster: u8) -> Readings {
        let mut readings = Readings::new();
        if cluster < self.body.plan.clusters {
            for position in 0..self.body.plan.channels {
                // A plan has no more channels than `Readings` holds.
                let _ = readings
                    .push(self.reading(self.centre_row(cluster) + self.span, position.into()));
            }
        }
        readings
    }

    fn notes(&self) -> &[u8] {
        &self.body.memory[self.notes_range()]
    }

    fn restore(&mut self, length: usize, fill: impl FnOnce(&mut [u8])) {
        let notes = self.notes_range();
        if length == notes.len() {
            fill(&mut self.body.memory[notes]);
            self.adopt_notes();
        }
    }
}
