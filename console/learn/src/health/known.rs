//! What a baseline's days say of one input. All is in steps of its readings.

use itertools::Itertools;

use super::baseline::Baseline;
use super::day::{Day, Extent};

/// The share of a harmful shift that is let pass. It is counted from the nearest known reading, and
/// a shift has used up some of its size before it leaves those.
const HARMLESS_SHARE: f64 = 0.5;

/// No season takes a sensor this many times its whole range away.
const MOST_RANGES: f64 = 4.0;

pub struct Known {
    /// Rising, and each once.
    readings: Vec<i16>,
    /// How far a reading may stray.
    pub margin: f64,
    /// From a day's floor to its peak, on the median day.
    pub usual_swing: f64,
    pub largest_jump: f64,
}

impl Known {
    pub fn of(baseline: &Baseline, input: usize) -> Self {
        let readings_of = |day: &Day| Vec::from_iter(day.seen(input).map(|seen| seen.reading));
        let days = || baseline.days.iter();
        let extents = days().filter_map(|day| Extent::of(readings_of(day)));
        let swings = Vec::from_iter(extents.map(Extent::swing).sorted_by(f64::total_cmp));
        let jumps = days().flat_map(|day| day.jumps(input));
        let mut known = Self {
            readings: days().flat_map(readings_of).sorted().dedup().collect(),
            margin: f64::INFINITY,
            usual_swing: swings.get(swings.len() / 2).copied().unwrap_or(0.0),
            largest_jump: jumps.map(|jump| jump.size()).fold(0.0, f64::max),
        };
        if let Some(harmful) = baseline.harmful_shifts[input] {
            known.margin = HARMLESS_SHARE * harmful;
        }
        if known.usual_swing > 0.0 {
            known.margin = known.margin.min(MOST_RANGES * known.range());
        }
        known
    }

    pub fn range(&self) -> f64 {
        let ends = self.readings.first().zip(self.readings.last());
        ends.map_or(0.0, |(low, &high)| low.abs_diff(high).into())
    }

    pub fn is_exceeded_by(&self, reading: i16) -> bool {
        self.readings.last().is_some_and(|&high| high < reading)
    }

    pub fn nearest(&self, reading: i16) -> f64 {
        let above = self.readings.partition_point(|&known| known < reading);
        let around = self.readings.iter().skip(above.saturating_sub(1)).take(2);
        let nearest = around.min_by_key(|known| known.abs_diff(reading));
        f64::from(*nearest.unwrap_or(&reading))
    }

    pub fn distance(&self, reading: i16) -> f64 {
        (f64::from(reading) - self.nearest(reading)).abs()
    }
}
