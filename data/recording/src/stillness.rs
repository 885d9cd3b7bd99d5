//! A channel that has held one value for far longer than it ever did. It needs no model.

use jiff::tz::TimeZone;

use crate::extremes::Extremes;
use crate::time::{DAY, HOUR, LabTime, Length, MINUTE};

/// A channel that has moved less often may be a setting, or a switch.
const FEWEST_MOVES: u32 = 20;
/// So few equal readings are chance, however far apart.
const FEWEST_REPEATS: u32 = 10;

/// A noisy channel never repeats itself for longer than this.
const NOISY_REST: Length = Length::minutes(10);
/// A noisy channel is stuck after this many times its longest rest, on any day.
const NOISY_FACTOR: i64 = 10;
const LEAST_NOISY_LIMIT: Length = Length::minutes(45);

/// The same for any other channel. One may rest for a whole weekend, so only working days count.
const CALM_FACTOR: i64 = 3;

/// The ends of a channel's range are each this share of it.
const END_SHARE: f64 = 0.1;
/// Darkness and saturation lie within this many of a channel's finest steps of its extremes.
const EXTREME_STEPS: f64 = 2.5;

#[derive(Clone, Default)]
pub struct Stillness {
    rest: Option<Rest>,
    moves: u32,
    /// How long the channel was watched before the present rest.
    watched: Length,
    /// Of all values so far.
    ends: Option<Extremes>,
    finest_step: Option<f64>,
    /// A light rests in the dark for longer than at any other value.
    longest_at_end: Length,
    longest_between: Length,
    /// Rests between the ends that noise would not have allowed.
    long_rests: u32,
}

/// A run of equal readings.
#[derive(Clone, Copy)]
struct Rest {
    value: f64,
    since: LabTime,
    last: LabTime,
    repeats: u32,
    length: Length,
    on_working_days: Length,
    is_working_day: bool,
    /// The calendar is asked once a minute, and not for each sample.
    next_calendar_check: LabTime,
}

impl Stillness {
    /// Takes a reading, and says whether it differs from the last.
    pub fn note(&mut self, time: LabTime, value: f64, zone: &TimeZone) -> bool {
        let Some(rest) = &mut self.rest else {
            self.begin_rest(time, value);
            return false;
        };
        if time < rest.last {
            return false;
        }
        // Nothing is known of a gap. Sensors that a model does not use are read once an hour.
        let step = (time - rest.last).min(HOUR);
        if value == rest.value {
            rest.prolong(time, step, zone);
            return false;
        }
        let length = rest.length;
        let moved = (value - rest.value).abs();
        self.finest_step = Some(self.finest_step.map_or(moved, |finest| finest.min(moved)));
        self.long_rests += u32::from(length > NOISY_REST && !self.is_at_end());
        let longest = match self.is_at_end() {
            true => &mut self.longest_at_end,
            false => &mut self.longest_between,
        };
        *longest = length.max(*longest);
        self.watched += length + step;
        self.moves = self.moves.saturating_add(1);
        self.begin_rest(time, value);
        true
    }

    /// The last reading, and since when it has held.
    pub fn held(&self) -> Option<(f64, LabTime)> {
        self.rest.map(|rest| (rest.value, rest.since))
    }

    /// Only exact readings have noise, which history leaves out.
    pub fn is_stuck(&self, is_exact: bool) -> bool {
        let calm_limit = || (self.longest_rest().min(DAY) * CALM_FACTOR).max(DAY);
        let is_too_long = |rest: Rest| rest.on_working_days > calm_limit();
        self.significant_rest().is_some_and(is_too_long) || (is_exact && self.has_lost_its_noise())
    }

    /// The surer kind of being stuck, which no holiday explains.
    pub(crate) fn has_lost_its_noise(&self) -> bool {
        self.significant_rest().is_some_and(|rest| {
            // Until it has seen a night, a light that goes out looks like one that dies.
            let is_known = self.watched >= DAY || !(self.is_at_end() && self.is_at_extreme());
            let longest = self.longest_rest();
            let limit = (longest * NOISY_FACTOR).max(LEAST_NOISY_LIMIT);
            is_known && longest <= NOISY_REST && rest.length > limit
        })
    }

    /// Whether the channel rests by its nature, as a coarse sensor does, however lively its start.
    pub(crate) fn rests_often(&self) -> bool {
        self.long_rests > 3
    }

    /// Whether these readings ever rest for long enough. This is far quicker than noting each.
    pub(crate) fn could_lose_its_noise(readings: impl Iterator<Item = (LabTime, f64)>) -> bool {
        let mut held = f64::NAN;
        let mut since = LabTime::MIN;
        for (time, value) in readings {
            if value != held {
                held = value;
                since = time;
            } else if time - since > LEAST_NOISY_LIMIT {
                return true;
            }
        }
        false
    }

    /// The present rest, unless chance could explain it.
    fn significant_rest(&self) -> Option<Rest> {
        self.rest
            .filter(|rest| rest.repeats >= FEWEST_REPEATS && self.moves >= FEWEST_MOVES)
    }

    /// Of the earlier rests at values like the present.
    fn longest_rest(&self) -> Length {
        match self.is_at_end() {
            true => self.longest_at_end,
            false => self.longest_between,
        }
    }

    fn is_at_end(&self) -> bool {
        self.ends
            .is_some_and(|ends| self.is_within(END_SHARE * (ends.high - ends.low)))
    }

    fn is_at_extreme(&self) -> bool {
        self.is_within(EXTREME_STEPS * self.finest_step.unwrap_or_default())
    }

    /// Whether the present value is so near to the lowest or the highest.
    fn is_within(&self, distance: f64) -> bool {
        let (Some(rest), Some(ends)) = (self.rest, self.ends) else {
            return false;
        };
        (rest.value - ends.low).min(ends.high - rest.value) <= distance
    }

    fn begin_rest(&mut self, time: LabTime, value: f64) {
        self.ends = Some(Extremes {
            low: self.ends.map_or(value, |ends| ends.low.min(value)),
            high: self.ends.map_or(value, |ends| ends.high.max(value)),
        });
        self.rest = Some(Rest {
            value,
            since: time,
            last: time,
            repeats: 0,
            length: Length::ZERO,
            on_working_days: Length::ZERO,
            is_working_day: false,
            next_calendar_check: LabTime::MIN,
        });
    }
}

impl Rest {
    fn prolong(&mut self, time: LabTime, step: Length, zone: &TimeZone) {
        if time >= self.next_calendar_check {
            self.is_working_day = time.is_working_day(zone);
            self.next_calendar_check = time + MINUTE;
        }
        self.last = time;
        self.repeats = self.repeats.saturating_add(1);
        self.length += step;
        if self.is_working_day {
            self.on_working_days += step;
        }
    }
}
