//! A day of a node's life, as one reading and one answer for each quarter of an hour.

use std::ops::Range;

use itertools::Itertools;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_protocol::MISSING;
use tacit_recording::time::{DAY, LabTime, Length};

pub const SLOT: Length = Length::minutes(15);
pub const SLOTS_PER_HOUR: usize = 4;
pub const SLOTS: usize = 24 * SLOTS_PER_HOUR;

/// History is up to an hour late, and a day should be judged before it is over.
pub const NIGHT_BEGINS: usize = 22 * SLOTS_PER_HOUR;
pub const NIGHT_ENDS: usize = 4 * SLOTS_PER_HOUR;

/// It takes this many days to show what is usual.
pub const FEWEST_DAYS: usize = 2;

pub fn slot_of(time: LabTime, zone: &TimeZone) -> usize {
    (time.time_of_week(zone) % DAY / SLOT) as usize
}

/// The times in `span` at which a slot is filled.
pub fn slot_times(span: Range<LabTime>) -> impl Iterator<Item = LabTime> {
    LabTime::every(SLOT, span.start.rounded_up(SLOT)..span.end)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Day {
    pub midnight: LabTime,
    /// Monday to Friday.
    pub is_working: bool,
    /// By input and slot, as the model reads them. Those that were not seen are [`MISSING`].
    pub readings: Vec<Vec<i16>>,
    /// By slot, whether the model gave another answer than its commonest.
    pub busy: Vec<Option<bool>>,
}

/// One input's reading in one slot.
#[derive(Clone, Copy)]
pub struct Seen {
    pub slot: usize,
    pub reading: i16,
}

impl Day {
    /// The day of `time`, with nothing seen yet.
    pub fn blank(time: LabTime, zone: &TimeZone, inputs: usize) -> Self {
        Self {
            midnight: time.midnight(zone),
            is_working: time.is_working_day(zone),
            readings: vec![vec![MISSING; SLOTS]; inputs],
            busy: vec![None; SLOTS],
        }
    }

    pub fn fill(&mut self, slot: usize, readings: impl Iterator<Item = i16>, busy: Option<bool>) {
        for (own, reading) in self.readings.iter_mut().zip(readings) {
            own[slot] = reading;
        }
        self.busy[slot] = busy;
    }

    pub fn has_shape(&self, inputs: usize) -> bool {
        self.busy.len() == SLOTS
            && self.readings.len() == inputs
            && self.readings.iter().all(|own| own.len() == SLOTS)
    }

    pub fn time_of(&self, slot: usize) -> LabTime {
        self.midnight + SLOT * slot as i64
    }

    /// The slots in which `input` had a reading.
    pub fn seen(&self, input: usize) -> impl Iterator<Item = Seen> + Clone {
        let readings = self.readings[input].iter().enumerate();
        readings
            .map(|(slot, &reading)| Seen { slot, reading })
            .filter(|seen| seen.reading != MISSING)
    }

    /// Whether every input was seen for half of it.
    pub fn is_well_seen(&self) -> bool {
        (0..self.readings.len()).all(|input| self.seen(input).count() >= SLOTS / 2)
    }

    pub fn jumps(&self, input: usize) -> impl Iterator<Item = Jump> {
        let windows = self.readings[input].windows(Jump::SLOTS).enumerate();
        windows.filter_map(|(first_slot, readings)| Jump::within(readings, first_slot))
    }

    pub fn busy_slots(&self) -> impl Iterator<Item = usize> {
        (0..SLOTS).filter(|&slot| self.is_busy_in(slot))
    }

    pub fn is_busy_in(&self, slot: usize) -> bool {
        self.busy[slot] == Some(true)
    }

    /// Less than half an hour's activity may be a cleaner, or the model's own mistake.
    pub fn is_idle(&self) -> bool {
        self.busy_slots().count() < SLOTS_PER_HOUR / 2
    }
}

/// Whether a day that has `shared` of another's `slots` can be compared with it.
pub fn is_comparable(shared: usize, slots: usize) -> bool {
    shared * 4 >= slots * 3
}

/// The lowest and the highest of some readings, but for one stray at each end.
#[derive(Clone, Copy)]
pub struct Extent {
    pub floor: f64,
    pub peak: f64,
}

impl Extent {
    pub fn of(readings: impl IntoIterator<Item = i16>) -> Option<Self> {
        let sorted = Vec::from_iter(readings.into_iter().sorted_unstable());
        let inner = sorted.get(1..sorted.len().checked_sub(1)?)?;
        Some(Self {
            floor: f64::from(*inner.first()?),
            peak: f64::from(*inner.last()?),
        })
    }

    pub fn swing(self) -> f64 {
        self.peak - self.floor
    }
}

/// The gap between the readings of the half hour before `slot` and those of the hour from it on.
pub struct Jump {
    pub slot: usize,
    pub from: f64,
    pub to: f64,
}

impl Jump {
    const SLOTS_BEFORE: usize = SLOTS_PER_HOUR / 2;
    const SLOTS: usize = Self::SLOTS_BEFORE + SLOTS_PER_HOUR;

    /// `None` if the two overlap.
    fn within(readings: &[i16], first_slot: usize) -> Option<Self> {
        let (before, after) = readings.split_at(Self::SLOTS_BEFORE);
        let (low_before, high_before) = before.iter().minmax().into_option()?;
        let (low_after, high_after) = after.iter().minmax().into_option()?;
        let (&from, &to) = if low_after > high_before {
            (high_before, low_after)
        } else if high_after < low_before {
            (low_before, high_after)
        } else {
            return None;
        };
        (!readings.contains(&MISSING)).then(|| Self {
            slot: first_slot + Self::SLOTS_BEFORE,
            from: from.into(),
            to: to.into(),
        })
    }

    pub fn size(&self) -> f64 {
        (self.to - self.from).abs()
    }
}
