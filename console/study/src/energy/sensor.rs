//! What one kind of sensor draws, and for how long the firmware powers it.

use serde::{Deserialize, Serialize};

use super::profile::Amount;

/// The firmware leaves a sensor on if it would be powered for more than this share of the time.
const MAX_SWITCHED_SHARE: f64 = 0.25;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sensor {
    pub part: String,
    words: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub one_for_all_channels: bool,
    pub awake_ma: Amount,
    pub ms_per_sample: Amount,
    pub idle_ua: Amount,
    powered_ms: Option<Amount>,
    pub board_ms: Amount,
}

impl Sensor {
    pub fn measures(&self, channel: &str) -> bool {
        let channel = channel.to_lowercase();
        self.words
            .iter()
            .any(|word| channel.contains(&word.to_lowercase()))
    }

    /// From switching it on to its reading.
    pub fn wait_ms(&self) -> f64 {
        self.powered_ms.unwrap_or(self.ms_per_sample).0
    }

    /// The share of the time for which it is on.
    pub fn powered_share(&self, period_s: f64) -> f64 {
        let Some(Amount(powered_ms)) = self.powered_ms else {
            return 1.0;
        };
        let share = powered_ms / 1e3 / period_s;
        if share <= MAX_SWITCHED_SHARE {
            share
        } else {
            1.0
        }
    }
}
