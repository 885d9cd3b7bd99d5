//! What a score does not show: how a model takes troubles that its recording may not have had.

use serde::Serialize;

/// The shares of its risks that a model is expected to lose in F1.
const SENSOR_WEAR: f64 = 0.25;
const HOLIDAY_WEAR: f64 = 0.15;

/// A model may read the clock only if a busy time fills no more than this share of the empty rows.
const MOST_FILLED_BY_THE_CLOCK: f64 = 0.25;

/// And only if it fills no more than this share of the holidays that it has learned from. It will
/// fill several times as much of others.
const MOST_FILLED_ON_HOLIDAY: f64 = 0.075;

/// Sensors that feel the sun or a heating timer fill holidays too, so the clock is blamed only if
/// it adds more than this share.
const MOST_ADDED_BY_THE_CLOCK: f64 = 0.02;
/// Beyond this share of the holidays, it is blamed whatever the sensors fill.
const MOST_EVER_FILLED: f64 = 0.5;

/// How a model may fail on days unlike those that it was tested on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Risks {
    /// The most macro F1 that it loses when one sensor that may drift tells nothing true.
    pub fragility: f64,
    /// The share of the busy hours of quiet days that it calls busy, if they were working days.
    pub filled_on_holiday: f64,
    /// The share of all empty rows that it calls busy, if the clock showed a busy time.
    #[serde(skip)]
    pub filled_by_the_clock: f64,
}

impl Risks {
    /// What is likely to be left of the `measured` macro F1 after some weeks.
    pub fn worn_f1(self, measured: f64) -> f64 {
        (measured - SENSOR_WEAR * self.fragility - HOLIDAY_WEAR * self.filled_on_holiday).max(0.0)
    }

    /// Whether a model that reads the clock leaves holidays empty enough, where others fill this
    /// share of them `anyway`.
    pub fn allow_the_clock(self, anyway: f64) -> bool {
        let allowed =
            (anyway + MOST_ADDED_BY_THE_CLOCK).clamp(MOST_FILLED_ON_HOLIDAY, MOST_EVER_FILLED);
        self.filled_on_holiday <= allowed && self.filled_by_the_clock <= MOST_FILLED_BY_THE_CLOCK
    }

    /// Of several models.
    pub fn mean(all: &[Self]) -> Self {
        let mean =
            |risk: fn(&Self) -> f64| all.iter().map(risk).sum::<f64>() / all.len().max(1) as f64;
        Self {
            fragility: mean(|risks| risks.fragility),
            filled_on_holiday: mean(|risks| risks.filled_on_holiday),
            filled_by_the_clock: mean(|risks| risks.filled_by_the_clock),
        }
    }
}
