//! Which to believe when the system's clock steps: what it said before, or what it says now.

use serde::{Deserialize, Serialize};
use tacit_lab::Correction;
use tacit_recording::time::{LabTime, Length, MINUTE};

/// A smaller step is never more than a time service's doing. So is one of a thousandth of the time
/// since the clock was set, up to the larger limit.
const SMALLEST_STEP: Length = Length::seconds(2);
const LARGEST_DRIFT: Length = MINUTE;

/// A new setting must outlast the old one, or [`SETTLED_AFTER`], so that a clock that is wrong for
/// a moment changes no file. An old one that held for less than this was that moment.
const MOMENT: Length = Length::seconds(2);

/// A wrong clock is nearly always set within this time of a machine's start.
const SETTLED_AFTER: Length = Length::minutes(10);

#[derive(Clone, Copy)]
pub struct Reading {
    pub wall: LabTime,
    pub uptime: Length,
}

impl Reading {
    /// The wall time at an uptime of zero. It stays the same until the clock is set.
    fn origin(self) -> LabTime {
        self.wall - self.uptime
    }
}

/// What speaks for the system's clock, apart from its readings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    None,
    /// A time service keeps it.
    Synchronised,
    /// It is known to be right.
    Certain,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Keep,
    /// Both may be right: a virtual machine's uptime stands still while it is paused.
    Follow,
    /// The stretch was wrong from its start.
    Correct,
}

/// The latest part of a lab's time, all of it stamped in one boot by one setting of the clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    boot: Option<String>,
    /// The last time in the lab's files before it.
    floor: Option<LabTime>,
    first_shown: LabTime,
    setting: Setting,
    /// The one that `setting` replaced.
    previous: Option<Setting>,
    /// The system's setting, while it differs.
    rival: Option<Setting>,
    /// It counts on from the files, since the system's clock was behind them.
    pub is_guess: bool,
    /// It is those files that are wrong, and not the clock.
    pub files_are_wrong: bool,
    was_synchronised: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Setting {
    /// What the clock would have shown at an uptime of zero.
    origin: LabTime,
    /// The uptimes at which it was first and last seen.
    first_seen: Length,
    last_seen: Length,
}

impl Setting {
    fn new(origin: LabTime, uptime: Length) -> Self {
        Self {
            origin,
            first_seen: uptime,
            last_seen: uptime,
        }
    }

    fn held(self) -> Length {
        self.last_seen - self.first_seen
    }

    fn explains(self, reading: Reading) -> bool {
        let drift = (reading.uptime - self.first_seen) / 1_000;
        (reading.origin() - self.origin).abs() <= drift.clamp(SMALLEST_STEP, LARGEST_DRIFT)
    }
}

impl Stretch {
    /// A clock that is far behind the files may have lost its time in a power cut, so the lab
    /// counts on from its last row.
    pub fn begin(boot: Option<String>, floor: Option<LabTime>, reading: Reading) -> Self {
        let guess = floor.filter(|&floor| floor - reading.wall > LARGEST_DRIFT);
        let first_shown = floor.map_or(reading.wall, |floor| reading.wall.max(floor.just_after()));
        let shown = guess.map_or(reading.wall, LabTime::just_after);
        Self {
            boot,
            floor,
            first_shown,
            setting: Setting::new(shown - reading.uptime, reading.uptime),
            previous: None,
            rival: None,
            is_guess: guess.is_some(),
            files_are_wrong: false,
            was_synchronised: false,
        }
    }

    /// `None` if it is of another boot, or cannot have stamped the lab's last row.
    pub fn resumed(
        mut self,
        boot: Option<&str>,
        last_row: Option<LabTime>,
        reading: Reading,
    ) -> Option<Self> {
        let last_used = last_row.map_or(Length::ZERO, |time| time - self.setting.origin);
        if !self.is_of(boot) || last_used > reading.uptime + LARGEST_DRIFT {
            return None;
        }
        if self.rival.is_none() {
            self.setting.last_seen = self.setting.last_seen.max(last_used);
        }
        Some(self)
    }

    pub fn time(&self, reading: Reading) -> LabTime {
        if self.setting.explains(reading) {
            reading.wall
        } else {
            self.setting.origin + reading.uptime
        }
    }

    /// Whether the system's clock has stepped since this stretch began, in the same boot.
    pub fn is_disputed(&self, boot: Option<&str>, reading: Reading) -> bool {
        self.is_of(boot) && !self.is_guess && !self.setting.explains(reading)
    }

    fn is_of(&self, boot: Option<&str>) -> bool {
        boot.is_some() && boot == self.boot.as_deref()
    }

    pub fn disagreement(&self) -> Option<Length> {
        Some(self.rival?.origin - self.setting.origin)
    }

    /// It is no guess, and the system's clock contradicts it only if a time service has vouched for
    /// it.
    pub fn is_trusted(&self) -> bool {
        !self.is_guess && (self.rival.is_none() || self.was_synchronised)
    }

    pub fn judge(&mut self, reading: Reading, evidence: Evidence) -> Verdict {
        if self.setting.explains(reading) {
            self.setting.origin = reading.origin();
            self.setting.last_seen = reading.uptime;
            self.rival = None;
            self.is_guess = false;
            self.was_synchronised |= evidence == Evidence::Synchronised;
            return Verdict::Keep;
        }
        let known = self.rival.filter(|rival| rival.explains(reading));
        let rival = Setting {
            last_seen: reading.uptime,
            ..known.unwrap_or(Setting::new(reading.origin(), reading.uptime))
        };
        self.rival = Some(rival);
        self.choose(rival, reading, evidence)
    }

    fn choose(&self, rival: Setting, reading: Reading, evidence: Evidence) -> Verdict {
        let held = self.setting.held();
        let is_synchronised = evidence != Evidence::None;
        let is_forward = rival.origin > self.setting.origin;
        let is_settled = held >= SETTLED_AFTER;

        let may_overrun = is_synchronised || self.is_guess && self.files_are_wrong;
        if !may_overrun && !self.correction(reading).overrun().is_empty() {
            return Verdict::Keep;
        }
        let is_return = self
            .previous
            .is_some_and(|previous| previous.explains(reading) && previous.held() > held);
        let is_newly_synchronised = is_synchronised && !self.was_synchronised;
        if self.is_guess || is_return || is_newly_synchronised || held < MOMENT {
            return Verdict::Correct;
        }
        if is_settled && is_forward {
            return Verdict::Follow;
        }
        if evidence == Evidence::Certain {
            return Verdict::Correct;
        }
        // Setting a clock by hand ends its synchronisation.
        let is_set_by_hand = self.was_synchronised && !is_synchronised;
        let has_lasted = rival.held() >= held.min(SETTLED_AFTER);
        if has_lasted && !(is_settled && is_set_by_hand) {
            Verdict::Correct
        } else {
            Verdict::Keep
        }
    }

    pub fn correction(&self, reading: Reading) -> Correction {
        let start = self.floor.map_or(LabTime::MIN, LabTime::just_after);
        Correction {
            // A slewed clock is a little ahead.
            stamped: start..self.time(reading) + LARGEST_DRIFT,
            first_shown: self.first_shown,
            by: reading.origin() - self.setting.origin,
        }
    }

    pub fn corrected(&self, correction: &Correction, reading: Reading) -> Self {
        let undoubted = correction.overrun().start - Length::MILLISECOND;
        Self {
            boot: self.boot.clone(),
            floor: self.floor.map(|_| undoubted),
            first_shown: self.first_shown + correction.by,
            setting: Setting::new(self.setting.origin + correction.by, reading.uptime),
            previous: Some(self.setting).filter(|_| !self.is_guess),
            rival: None,
            is_guess: false,
            files_are_wrong: false,
            was_synchronised: false,
        }
    }

    /// The next stretch, after a gap that began at `last`.
    pub fn followed(&self, last: LabTime, reading: Reading) -> Self {
        Self {
            previous: Some(self.setting),
            ..Self::begin(self.boot.clone(), Some(last), reading)
        }
    }

    pub fn is_beyond_correction(&self, time: LabTime) -> bool {
        let is_doubtful = !self.was_synchronised && self.setting.held() < SETTLED_AFTER;
        let is_before = self.floor.is_some_and(|floor| time < floor - LARGEST_DRIFT);
        is_before && (is_doubtful || self.is_guess)
    }

    /// Whether a collector that resumed this one would judge as it would with `other`.
    pub fn is_as_good_as(&self, other: &Self) -> bool {
        let rival_since = |stretch: &Self| stretch.rival.map(|rival| rival.first_seen);
        self.first_shown == other.first_shown
            && (self.setting.origin - other.setting.origin).abs() < SMALLEST_STEP / 2
            && rival_since(self) == rival_since(other)
            && self.is_guess == other.is_guess
            && self.was_synchronised == other.was_synchronised
    }
}

#[cfg(test)]
mod tests;
