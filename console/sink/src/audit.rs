//! Checking an audited node's labels or parts against the console's own run of its model.
//!
//! After a lost sample the two runs differ, so the audit is suspended until the node's model has no
//! past. For most models the next gap or fault does that. One with lasting averages needs a
//! restart: a reboot, new settings or a long pause.

use tacit_learn::quantise::has_lasting_trace;
use tacit_learn::run::ModelRunner;
use tacit_learn::{SavedModel, Scheme};
use tacit_node::SHORT_PAUSE_MS;
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::Part;
use tacit_protocol::{Label, MISSING};
use tacit_recording::time::{LabTime, Length};

/// A pause that is long by the node's timer too, which may be an eighth slow.
const SURELY_LONG_PAUSE: Length = Length(SHORT_PAUSE_MS as i64 * 8 / 7);

/// A streamed sample, as the audit needs it.
pub struct AuditedSample {
    pub index: u32,
    pub time: LabTime,
    /// By the node's own clock, which drifts from the lab's.
    pub minute: i16,
    /// One for each of the model's inputs.
    pub readings: Vec<i16>,
    /// What the node answered.
    pub label: Label,
    /// The node has said that its model started afresh here.
    pub is_fresh_start: bool,
}

impl AuditedSample {
    pub fn is_complete(&self) -> bool {
        !self.readings.contains(&MISSING)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub checked: u64,
    pub disagreements: u64,
}

/// The console's run over an unbroken series of a node's samples.
pub struct Audit {
    runner: ModelRunner,
    scheme: Scheme,
    has_lasting_trace: bool,
    first_index: u32,
    last_index: u32,
    last_time: LabTime,
    /// The latest that the node's model can have run.
    last_run: LabTime,
    /// If not, the node's model has a past that the console did not see, and may rightly differ.
    is_in_step: bool,
    /// What has been found since the last [`Self::take_tally`].
    tally: Tally,
}

impl Audit {
    /// `None` for a model that this Tacit cannot run.
    pub fn starting_at(first: &AuditedSample, model: &SavedModel) -> Option<Self> {
        Some(Self {
            runner: ModelRunner::load(&model.program, model.period).ok()?,
            scheme: model.scheme,
            has_lasting_trace: has_lasting_trace(&model.program),
            first_index: first.index,
            last_index: first.index,
            last_time: first.time,
            last_run: first.time,
            is_in_step: false,
            tally: Tally::default(),
        })
    }

    pub fn is_followed_by(&self, sample: &AuditedSample) -> bool {
        self.last_index.wrapping_add(1) == sample.index
    }

    /// `period` is the node's own, by which it judges gaps.
    pub fn check(&mut self, sample: &AuditedSample, period: Length) {
        self.runner.period = period;
        if !self.is_in_step && self.leaves_no_past(sample) {
            self.runner.start_afresh();
            self.is_in_step = true;
            self.tally = Tally::default();
        }
        self.last_index = sample.index;
        self.last_time = sample.time;
        if sample.is_complete() {
            self.last_run = sample.time;
        }

        let step = self
            .runner
            .step_at_minute(sample.time, &sample.readings, sample.minute);
        if self.gives_labels() {
            self.count(step.answer.label == sample.label);
        }
    }

    /// A part is sent only when it moves and with heartbeats, just after the sample that it is of.
    pub fn check_part(&mut self, index: u32, part: &Part) {
        if index == self.last_index {
            self.count(self.runner.part() == *part);
        }
    }

    fn gives_labels(&self) -> bool {
        self.scheme.program_kind() != ProgramKind::Part
    }

    fn count(&mut self, agrees: bool) {
        self.tally.checked += 1;
        self.tally.disagreements += u64::from(!agrees);
    }

    /// Takes the news of a fresh start that came after its sample.
    pub fn hear_of_fresh_start(&mut self, index: u32) {
        self.is_in_step |= self.first_index == index;
    }

    /// `None` while out of step. The tally is kept, as news of a fresh start may yet make it count.
    pub fn take_tally(&mut self) -> Option<Tally> {
        self.is_in_step.then(|| std::mem::take(&mut self.tally))
    }

    /// Whether the node's model has no past at `sample`, so that the console's can join it.
    fn leaves_no_past(&self, sample: &AuditedSample) -> bool {
        let has_no_memory = self.scheme == Scheme::OnChange && sample.is_complete();
        let follows_gap = sample.time - self.last_time > self.runner.period.longest_step();
        // A part has no label at any time.
        let is_fault = sample.label == Label::NONE && self.gives_labels();
        let keeps_averages =
            self.has_lasting_trace && sample.time - self.last_run <= SURELY_LONG_PAUSE;
        has_no_memory || sample.is_fresh_start || ((follows_gap || is_fault) && !keeps_averages)
    }
}
