//! The lab's time. It is the system's, until that steps: then it goes on by the machine's uptime,
//! while a [`Stretch`] decides which of the two to believe.

mod stretch;

use std::fs;
use std::path::Path;

use color_eyre::eyre::Result;
use tacit_lab::time::RealTime;
use tacit_lab::{Clock, Correction, Lab, PRIVATE_FOLDER, machine_clock};
use tacit_recording::time::{LabTime, Length, MINUTE};
use tacit_sink::Now;

pub use self::stretch::Evidence;
use self::stretch::{Reading, Stretch, Verdict};

/// In the lab's private folder, so that the next collector can tell a step from a pause.
const STRETCH_FILE: &str = "clock.json";

/// After a drift's small step back, the lab's clock runs slower by one part in this many, until it
/// meets the system's.
const SLEW: i64 = 20;

pub struct LabClock {
    kind: Clock,
    stretch: Stretch,
    /// What [`STRETCH_FILE`] holds.
    stored: Option<Stretch>,
    /// The last time that needed no slewing, and the uptime then.
    anchor: Option<Now>,
    last: LabTime,
    has_begun: bool,
}

/// What the lab must do about a step of the system's clock.
pub enum Step {
    /// Time has really passed, or nobody can tell. The lab's clock has followed.
    Gap(Length),
    /// The lab's clock is wrong, until [`LabClock::correct`] is called.
    Correction(Correction),
}

fn read_machine() -> Reading {
    Reading {
        wall: LabTime::wall_clock(),
        uptime: machine_clock::uptime(),
    }
}

impl LabClock {
    /// `floor` is the last time in the lab's files, to which nothing has been added since they were
    /// opened.
    pub fn new(lab: &Lab, floor: Option<LabTime>) -> Self {
        let reading = read_machine();
        let boot = machine_clock::boot_id();
        let stored = read_stretch(lab.folder());
        let resumed = stored
            .clone()
            .and_then(|stretch| stretch.resumed(boot.as_deref(), floor, reading));
        let mut stretch = resumed.unwrap_or_else(|| Stretch::begin(boot, floor, reading));
        stretch.files_are_wrong |= stored.is_none() && stretch.is_guess && was_written_ahead(lab);
        Self {
            kind: lab.config.clock,
            stretch,
            stored,
            anchor: floor.map(|floor| Now {
                lab: floor.just_after(),
                real: RealTime(0) + reading.uptime,
            }),
            last: floor.unwrap_or(reading.wall),
            has_begun: floor.is_some(),
        }
    }

    pub fn now(&mut self) -> Now {
        let reading = read_machine();
        let real = RealTime(0) + reading.uptime;
        if self.is_wall() {
            self.advance(self.stretch.time(reading), real);
        }
        Now {
            lab: self.last,
            real,
        }
    }

    /// The lab's time never steps back by itself.
    fn advance(&mut self, wanted: LabTime, real: RealTime) {
        let slewed = self
            .anchor
            .map(|anchor| anchor.lab + (real - anchor.real) * (SLEW - 1) / SLEW);
        self.last = slewed
            .map_or(wanted, |slewed| slewed.max(wanted))
            .max(self.last);
        if self.last == wanted {
            self.anchor = Some(Now { lab: wanted, real });
        }
        self.has_begun = true;
    }

    /// Compares the system's clock with the uptime.
    pub fn look_for_step(&mut self, evidence: Evidence) -> Option<Step> {
        if !self.is_wall() {
            return None;
        }
        let last = self.now().lab;
        let reading = read_machine();
        match self.stretch.judge(reading, evidence) {
            Verdict::Keep => None,
            Verdict::Follow => {
                self.stretch = self.stretch.followed(last, reading);
                Some(Step::Gap(reading.wall - last))
            }
            Verdict::Correct => Some(Step::Correction(self.stretch.correction(reading))),
        }
    }

    /// Rewrites the lab's files, and goes on by the system's clock. Gives how many rows became
    /// untimed.
    pub fn correct(&mut self, lab: &mut Lab, correction: &Correction) -> Result<usize> {
        let stretch = self.stretch.corrected(correction, read_machine());
        let json = serde_json::to_vec(&stretch)?;
        let set_aside = lab.correct_times(correction, STRETCH_FILE, &json)?;
        self.stored = Some(stretch.clone());
        self.stretch = stretch;
        self.last += correction.by;
        self.anchor = None;
        Ok(set_aside)
    }

    /// Saves the stretch, which must be on the disk before the rows that it stamped are.
    pub fn store(&mut self, lab: &Lab) -> Result<()> {
        let is_stored = self
            .stored
            .as_ref()
            .is_some_and(|stored| stored.is_as_good_as(&self.stretch));
        if self.is_wall() && !is_stored {
            let path = lab.private_folder()?.join(STRETCH_FILE);
            tacit_lab::replace_file(&path, &serde_json::to_vec(&self.stretch)?)?;
            self.stored = Some(self.stretch.clone());
        }
        Ok(())
    }

    /// What [`Self::now`] last gave.
    pub fn last(&self) -> LabTime {
        self.last
    }

    pub fn is_wall(&self) -> bool {
        self.kind == Clock::Wall
    }

    /// Whether the lab has a time of its own yet.
    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    pub fn follow_replay(&mut self, time: LabTime) {
        self.kind = Clock::Replay;
        self.last = time;
        self.has_begun = true;
    }

    /// How far the system's clock is ahead, while the lab's does not follow it.
    pub fn disagreement(&self) -> Option<Length> {
        self.stretch.disagreement().filter(|_| self.is_wall())
    }

    /// Whether the lab began by counting on from its files, since the system's clock was behind
    /// them.
    pub fn is_guess(&self) -> bool {
        self.is_wall() && self.stretch.is_guess
    }

    /// Whether nodes may be told the lab's time.
    pub fn is_trusted(&self) -> bool {
        !self.is_wall() || self.stretch.is_trusted()
    }

    /// Whether a packet that has waited since `time` would be left wrong by a correction that may
    /// well come.
    pub fn is_beyond_correction(&self, time: LabTime) -> bool {
        self.is_wall() && self.stretch.is_beyond_correction(time)
    }
}

/// Format 1 kept no stretch, and stayed ahead of the system's clock once that had been wrong. Its
/// reports then claim times after the one at which their file was written.
fn was_written_ahead(lab: &Lab) -> bool {
    matches!(lab.lead_of_last_report(), Ok(Some(lead)) if lead > MINUTE)
}

/// Whether a collector that opened the lab now might have times to put right.
pub fn is_disputed(lab: &Path) -> bool {
    let boot = machine_clock::boot_id();
    read_stretch(lab).is_some_and(|stretch| stretch.is_disputed(boot.as_deref(), read_machine()))
}

/// A damaged file only means that a new stretch begins.
fn read_stretch(lab: &Path) -> Option<Stretch> {
    let path = lab.join(PRIVATE_FOLDER).join(STRETCH_FILE);
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
