//! The range of an axis, and round values along it.

use crate::ui::format;

/// The cells that a tick's label may take.
pub const LABEL_WIDTH: usize = 7;

/// What floating-point error may move a value by, in steps.
const ROUNDING_SLACK: f64 = 1e-6;

/// The lowest and the highest of some values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
}

pub struct Tick {
    pub value: f64,
    pub label: String,
}

impl Bounds {
    /// Of the values that are finite.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let finite = values.into_iter().filter(|value| value.is_finite());
        finite.map(Self::only).reduce(Self::union)
    }

    pub fn only(value: f64) -> Self {
        Self {
            low: value,
            high: value,
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    /// Where `value` lies among `places`, from the low end. One outside is put at the edge.
    pub fn place(self, value: f64, places: usize) -> usize {
        let share = if self.high > self.low {
            (value - self.low) / (self.high - self.low)
        } else {
            0.5
        };
        (share.clamp(0.0, 1.0) * places.saturating_sub(1) as f64).round() as usize
    }

    /// Round values within it, about `count` of them and evenly spaced.
    pub fn ticks(self, count: u16) -> Vec<Tick> {
        let least_step = (self.high - self.low) / f64::from(count.max(2));
        if !least_step.is_normal() {
            return vec![Tick {
                value: self.low,
                label: format::number(self.low),
            }];
        }
        let step = round_step(least_step);
        // The extra hundredth keeps a step such as 0.1 from falling just below its power of ten.
        let decimals = (-(1.01 * step).log10().floor()).max(0.0) as usize;
        let first = (self.low / step - ROUNDING_SLACK).ceil() as i64;
        let last = (self.high / step + ROUNDING_SLACK).floor() as i64;
        (first..=last)
            .map(|steps| Tick::new(steps as f64 * step, decimals))
            .collect()
    }
}

/// The first of 1, 2, 5, 10, 20 and so on that comes within a hundredth of `least`.
fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
    steps
        .find(|&step| step >= 0.99 * least)
        .unwrap_or(10.0 * power)
}

impl Tick {
    fn new(value: f64, decimals: usize) -> Self {
        let mut label = format!("{value:.decimals$}");
        if label.len() > LABEL_WIDTH {
            label = format::number(value);
        }
        Self { value, label }
    }
}
