//! One input's day, set against the days that the model learned from.

use itertools::Itertools;
use tacit_protocol::MISSING;

use super::baseline::Baseline;
use super::day::{
    Day, Extent, FEWEST_DAYS, NIGHT_BEGINS, NIGHT_ENDS, SLOTS_PER_HOUR, Seen, is_comparable,
};
use super::finding::{Drift, Shift};
use super::known::Known;
use crate::median::median;

/// Unknown readings count once they have filled this many slots of a day.
const UNKNOWN_SLOTS: usize = 6;

/// A jump counts if it is this many times the largest that the model learned.
const JUMP_FACTOR: f64 = 2.0;

/// A floor, a peak or a rest is judged on no fewer slots than this.
const FEWEST_SLOTS: usize = 3 * SLOTS_PER_HOUR;

/// A shorter rest counts only in hours that always held half of the day's swing.
const LONG_REST_SLOTS: usize = 8 * SLOTS_PER_HOUR;

/// A day on which nobody comes may pass the earlier ones by this share of the usual swing.
const IDLE_LEEWAY: f64 = 0.2;

/// History moves a channel once it is a tolerance from its level, so one that swings by more than
/// two must move.
const SURE_MOVE: f64 = 3.0;

pub struct Comparison<'a> {
    pub baseline: &'a Baseline,
    pub known: &'a Known,
    pub today: &'a Day,
    pub input: usize,
    /// How far today's readings may be from the sensor's, in steps.
    pub tolerance: f64,
}

/// What an input has read from some slot on, and what it should have. Both are in steps.
struct Departure {
    first_slot: usize,
    reading: f64,
    expected: f64,
}

impl Comparison<'_> {
    /// The day's extent is known only by the evening.
    pub fn drift(&self, is_evening: bool) -> Option<Drift> {
        let of_peak = || self.lowered_peak().filter(|_| !self.looks_idle());
        let of_extent = || self.raised_floor().or_else(of_peak);
        (self.unknown_readings())
            .or_else(|| self.jump())
            .or_else(|| is_evening.then(of_extent)?)
    }

    /// Today's mean distance from the known readings, as a share of their range.
    pub fn strangeness(&self) -> Option<f64> {
        let seen = self.seen();
        let total: f64 = seen
            .iter()
            .map(|own| self.known.distance(own.reading))
            .sum();
        (total > 0.0).then(|| total / seen.len() as f64 / self.known.range().max(1.0))
    }

    /// History rests for hours when all is well, so only the time of day tells that from a fault.
    /// Less will do if the answers are known to be implausible.
    pub fn is_stuck(&self, are_answers_implausible: bool) -> bool {
        let seen = self.seen();
        let rests = seen.chunk_by(|one, other| one.reading == other.reading);
        let rest = rests.last().unwrap_or_default();
        // After the last person has left, every channel may rest.
        let is_busy = |seen: &Seen| self.today.is_busy_in(seen.slot);
        let is_long = rest.len() >= LONG_REST_SLOTS;
        let is_suspect = rest.len() == seen.len() || (is_long && rest.iter().all(is_busy));
        let may_be_holiday = self.today.is_idle() && self.extents(rest, Day::is_idle).is_empty();
        if !is_suspect || may_be_holiday || self.baseline.harmful_shifts[self.input].is_none() {
            return false;
        }

        let usual = self.extents(rest, |day| match self.today.is_working {
            true => self.today.is_idle() || !day.is_idle(),
            false => !day.is_working,
        });
        let sure_move = SURE_MOVE * self.tolerance.max(1.0);
        let least_move = match (are_answers_implausible, is_long) {
            (true, _) => sure_move / 10.0,
            (false, true) => sure_move,
            (false, false) => sure_move.max(self.known.usual_swing / 2.0),
        };
        usual.len() >= FEWEST_DAYS && usual.iter().all(|day| day.swing() > least_move)
    }

    fn seen(&self) -> Vec<Seen> {
        self.today.seen(self.input).collect()
    }

    /// A stray reading and the history's error are seldom both at their worst.
    fn margin(&self) -> f64 {
        self.known.margin.hypot(self.tolerance)
    }

    /// Readings far from all that the model learned, whether beyond them or between.
    fn unknown_readings(&self) -> Option<Drift> {
        let mut far = self.seen();
        far.retain(|&Seen { slot, reading }| {
            // More sun or more people than ever only make the busy hours look busier.
            let is_busy = |day: &Day| day.is_busy_in(slot);
            let is_fuller = self.known.is_exceeded_by(reading)
                && is_busy(self.today)
                && self.baseline.days.iter().any(is_busy);
            let leeway = if is_fuller {
                self.known.usual_swing / 2.0
            } else {
                0.0
            };
            self.known.distance(reading) > self.margin().max(leeway)
        });
        if far.len() < UNKNOWN_SLOTS {
            return None;
        }
        let typical = median(far.iter().map(|seen| seen.reading).collect())?;
        let departure = Departure {
            first_slot: far[0].slot,
            reading: typical.into(),
            expected: self.known.nearest(typical),
        };
        self.beyond(self.margin(), Shift::Unknown, departure)
    }

    /// A model that follows trends shrugs off a season, but is wrong for days after a sudden step.
    fn jump(&self) -> Option<Drift> {
        if self.known.largest_jump == 0.0 {
            return None;
        }
        let exact_limit = (JUMP_FACTOR * self.known.largest_jump).max(self.known.usual_swing);
        let limit = exact_limit + 2.0 * self.tolerance;
        let jumps = self.today.jumps(self.input);
        let mut outwards = jumps.filter(|jump| self.known.distance(jump.to as i16) > limit / 2.0);
        outwards.find_map(|jump| {
            let departure = Departure {
                first_slot: jump.slot,
                reading: jump.to,
                expected: jump.from,
            };
            self.beyond(limit, Shift::Jump, departure)
        })
    }

    fn raised_floor(&self) -> Option<Drift> {
        let seen = self.seen();
        let usual = self.extents(&seen, |_| true);
        let highest = usual.iter().map(|day| day.floor).reduce(f64::max)?;
        let floor = Extent::of(seen.iter().map(|own| own.reading))?.floor;
        // Someone who stays late must not be taken for a light that never goes out.
        let has_night = seen.first()?.slot <= NIGHT_ENDS || seen.last()?.slot >= NIGHT_BEGINS;
        if usual.len() < FEWEST_DAYS || floor < highest || !has_night {
            return None;
        }
        let departure = Departure {
            first_slot: seen[0].slot,
            reading: floor,
            expected: highest,
        };
        self.beyond(self.margin(), Shift::RaisedFloor, departure)
    }

    /// Lower than when the room was in use, as it also is on a holiday.
    pub fn lowered_peak(&self) -> Option<Drift> {
        let seen = self.seen();
        let usual = self.extents(&seen, |day| day.is_working && !day.is_idle());
        let lowest = usual.iter().map(|day| day.peak).reduce(f64::min)?;
        let peak = Extent::of(seen.iter().map(|own| own.reading))?.peak;
        if usual.len() < FEWEST_DAYS || !self.today.is_working || peak > lowest {
            return None;
        }
        let departure = Departure {
            first_slot: seen[0].slot,
            reading: peak,
            expected: lowest,
        };
        self.beyond(self.margin(), Shift::LoweredPeak, departure)
    }

    /// Whether the input has gone, hour by hour, as on the days when nobody came.
    fn looks_idle(&self) -> bool {
        let leeway = self.tolerance.max(IDLE_LEEWAY * self.known.usual_swing);
        let is_unlike = |&Seen { slot, reading }: &Seen| {
            let idle_days = self.baseline.days.iter().filter(|day| day.is_idle());
            let others = idle_days.map(|day| day.readings[self.input][slot]);
            let highest = others.filter(|&other| other != MISSING).max();
            highest.is_none_or(|other| f64::from(reading) - f64::from(other) > leeway)
        };
        self.today.seen(self.input).filter(is_unlike).count() <= SLOTS_PER_HOUR / 2
    }

    /// Of the baseline's days, in the slots of `seen`.
    fn extents(&self, seen: &[Seen], is_alike: impl Fn(&Day) -> bool) -> Vec<Extent> {
        let extent_of = |day: &Day| {
            let readings = seen.iter().map(|own| day.readings[self.input][own.slot]);
            let shared = readings.filter(|&reading| reading != MISSING).collect_vec();
            let is_enough = seen.len() >= FEWEST_SLOTS && is_comparable(shared.len(), seen.len());
            Extent::of(shared).filter(|_| is_enough)
        };
        let days = self.baseline.days.iter().filter(|day| is_alike(day));
        days.filter_map(extent_of).collect()
    }

    /// A drift, if the reading is further than `limit` from the expected one.
    fn beyond(&self, limit: f64, shift: Shift, departure: Departure) -> Option<Drift> {
        let excess = (departure.reading - departure.expected).abs() / limit;
        let encoding = self.baseline.inputs[self.input].encoding;
        (excess > 1.0).then(|| Drift {
            input: self.input,
            since: self.today.time_of(departure.first_slot),
            shift,
            value: encoding.value(departure.reading as i16),
            expected: encoding.value(departure.expected as i16),
            excess,
        })
    }
}
