//! How a number is carried by a model of two classes: as the lead of the second.
//!
//! So numbers need no kernel, message or quantiser of their own, and their parts add up as any do.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_node::settle::MARGIN_UNIT;
use tacit_recording::{LabelNumber, Target};

/// The lead of the highest number, in nats. That of the lowest is its negative. Between them
/// boosted trees have 512 points, and a part has room for eight times as much.
pub(crate) const HIGHEST_LEAD: f64 = 16.0;

/// A label has six decimals and nine digits.
const FINEST_EXPONENT: i8 = -6;
const COARSEST_EXPONENT: i8 = 8;

/// Scores are at least twice as fine as this.
const MOST_STEPS: i64 = 4096;

/// The numbers that a model can give, and their scores.
///
/// ```
/// use tacit_learn::NumberScale;
///
/// let people = NumberScale::spanning([0.0, 3.0, 20.0]);
/// assert_eq!(people.number(0).to_string(), "10");
/// // It gives nothing finer than it was taught, nor outside that range.
/// assert_eq!(people.number(500).to_string(), "11");
/// assert_eq!(people.number(-30_000).to_string(), "0");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NumberScale {
    /// A number is a whole count of steps, and a step is ten to this power.
    pub exponent: i8,
    /// In steps.
    pub lowest: i32,
    /// From the lowest number to the highest.
    pub steps: u16,
    /// The score of the highest number. That of the lowest is its negative.
    pub reach: u16,
}

impl NumberScale {
    /// For a model that learns from the labelled `rows`. `None` if the target is of classes.
    pub fn of(target: &Target, rows: &[usize]) -> Option<Self> {
        let numbers = rows.iter().map(|&row| target.numbers[row]);
        target.holds_numbers().then(|| Self::spanning(numbers))
    }

    /// In the longest steps, up to 1, that reach all of `numbers`, unless those are too many.
    pub fn spanning(numbers: impl IntoIterator<Item = f64>) -> Self {
        let numbers: Vec<_> = numbers.into_iter().dedup().collect();
        let ends = numbers.iter().copied().minmax().into_option();
        let (lowest, highest) = ends.unwrap_or_default();

        let reaches_all = |&exponent: &i8| {
            let is_reached =
                |&number: &f64| from_steps(to_steps(number, exponent), exponent) == number;
            numbers.iter().all(is_reached)
        };
        let exact = (FINEST_EXPONENT..=0).rfind(reaches_all);
        let within = |exponent| {
            let [lowest, highest] = [lowest, highest].map(|end| to_steps(end, exponent));
            let scale = Self {
                exponent,
                lowest: lowest.try_into().ok()?,
                steps: (highest - lowest).try_into().ok()?,
                reach: HIGHEST_LEAD as u16 * MARGIN_UNIT as u16,
            };
            scale.is_sound().then_some(scale)
        };
        let mut exponents = exact.unwrap_or(FINEST_EXPONENT)..=COARSEST_EXPONENT;
        let scale = exponents.find_map(within);
        scale.expect("any two labels are a few of the coarsest steps apart")
    }

    /// For a model whose scores are all `factor` times as large.
    pub(crate) fn times(self, factor: f64) -> Self {
        let reach = (f64::from(self.reach) * factor).round().max(1.0) as u16;
        Self { reach, ..self }
    }

    /// Whether training could have made it.
    pub fn is_sound(&self) -> bool {
        (FINEST_EXPONENT..=COARSEST_EXPONENT).contains(&self.exponent)
            && i64::from(self.steps) <= MOST_STEPS
            && self.lowest > i32::MIN
            && self.lowest.checked_add(self.steps.into()).is_some()
            && (1..=i16::MIN.unsigned_abs()).contains(&self.reach)
    }

    /// The number that a part's score, or the sum of several, stands for.
    pub fn number(&self, score: i32) -> LabelNumber {
        let number = from_steps(self.steps_at(score), self.exponent);
        let (lowest, highest) = LabelNumber::RANGE.into_inner();
        LabelNumber::new(number.clamp(lowest, highest)).unwrap_or_default()
    }

    /// The same in steps, by whole numbers alone, as the C header finds it.
    fn steps_at(&self, score: i32) -> i64 {
        let reach = i64::from(self.reach.max(1));
        let above_lowest = i64::from(score).clamp(-reach, reach) + reach;
        i64::from(self.lowest) + (above_lowest * i64::from(self.steps) + reach) / (2 * reach)
    }

    /// The number that a floating-point model means by this lead.
    pub fn number_at_lead(&self, nats: f64) -> LabelNumber {
        self.number((nats / HIGHEST_LEAD * f64::from(self.reach)).round() as i32)
    }

    /// The lead that a model should give for `number`, in nats.
    pub fn lead_of(&self, number: f64) -> f64 {
        let above_lowest = number / self.step() - f64::from(self.lowest);
        HIGHEST_LEAD * (2.0 * above_lowest / f64::from(self.steps.max(1)) - 1.0)
    }

    pub fn step(&self) -> f64 {
        from_steps(1, self.exponent)
    }

    pub fn ends(&self) -> [LabelNumber; 2] {
        [i32::MIN, i32::MAX].map(|score| self.number(score))
    }

    /// How far apart the numbers of two scores are, before rounding, if the scores are `width`
    /// apart.
    pub fn distance(&self, width: u16) -> f64 {
        let share = f64::from(width) / (2.0 * f64::from(self.reach));
        share * f64::from(self.steps) * self.step()
    }
}

fn to_steps(number: f64, exponent: i8) -> i64 {
    (number / from_steps(1, exponent)).round() as i64
}

/// Dividing gives the double nearest to a decimal, which multiplying by a tenth does not.
fn from_steps(steps: i64, exponent: i8) -> f64 {
    let power = 10_f64.powi(exponent.unsigned_abs().into());
    if exponent < 0 {
        steps as f64 / power
    } else {
        steps as f64 * power
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_are_those_of_the_labels_unless_that_makes_too_many() {
        let step_of = |numbers: [f64; 2]| NumberScale::spanning(numbers).step();
        assert_eq!(step_of([0.0, 20.0]), 1.0);
        assert_eq!(step_of([-3.5, 21.3]), 0.1);
        assert_eq!(step_of([0.000_001, 21.3]), 0.01);
        assert_eq!(step_of([-999_999_999.0, 999_999_999.0]), 1e6);
        assert_eq!(step_of([999_999_998.5, 999_999_999.0]), 1.0);
    }

    #[test]
    fn the_lead_of_a_label_gives_it_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let exponent = random.i8(FINEST_EXPONENT..=0);
            let lowest = random.i64(-100_000..100_000);
            let numbers = [(); 5].map(|()| from_steps(lowest + random.i64(0..4000), exponent));
            let scale = NumberScale::spanning(numbers);
            for number in numbers {
                assert_eq!(scale.number_at_lead(scale.lead_of(number)).value(), number);
            }
        }
    }
}
