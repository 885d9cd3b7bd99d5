//! How a channel's values vary, and the tolerance that this suggests.

use itertools::Itertools;

use super::Sensor;

/// The first tolerance is at least this share of a channel's range, and the last at most that.
const FINEST_SHARE: f64 = 0.01;
const COARSEST_SHARE: f64 = 0.25;

/// A channel with no more values than this has states, such as a door's, and no noise.
const MOST_STATES: f64 = 8.0;

/// Of the step between two states. The grid then has a level on each, and one between.
pub const SHARE_OF_STATE: f64 = 0.32;

/// In the channel's own unit. All zeros if its values never change.
#[derive(Default)]
pub struct Variation {
    /// Without the rarest extremes.
    range: f64,
    /// Three changes in four, from one sample to the next, are no larger.
    usual_change: f64,
    smallest_change: f64,
}

impl Variation {
    pub fn of(sensor: &Sensor) -> Self {
        let is_finite = |value: &f64| value.is_finite();
        let mut values = sensor
            .values
            .iter()
            .copied()
            .filter(is_finite)
            .collect_vec();
        let mut changes = changes_in(sensor.values).filter(is_finite).collect_vec();
        let moves = changes_in(&values).filter(|&change| change > 0.0);
        let Some(smallest_change) = moves.reduce(f64::min) else {
            return Self::default();
        };
        Self {
            range: quantile(&mut values, 0.999) - quantile(&mut values, 0.001),
            usual_change: quantile(&mut changes, 0.75),
            smallest_change,
        }
    }

    pub fn coarsest_tolerance(&self) -> f64 {
        self.range * COARSEST_SHARE
    }

    pub fn first_tolerance(&self) -> f64 {
        if self.range <= self.smallest_change * MOST_STATES {
            return to_two_digits(self.smallest_change * SHARE_OF_STATE);
        }
        // For normal noise, that is three standard deviations.
        let noise = (2.0 * self.usual_change).max(self.smallest_change);
        to_two_digits(noise.clamp(self.range * FINEST_SHARE, self.coarsest_tolerance()))
    }
}

/// The size of each step from one value to the next.
fn changes_in(values: &[f64]) -> impl Iterator<Item = f64> {
    values.array_windows().map(|[one, next]| (next - one).abs())
}

fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else {
        return 0.0;
    };
    let place = (last as f64 * share).round() as usize;
    let (_, value, _) = values.select_nth_unstable_by(place, f64::total_cmp);
    *value
}

/// Tolerances are rounded, since people read them.
pub fn to_two_digits(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}
