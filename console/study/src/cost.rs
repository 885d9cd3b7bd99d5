//! What a model costs in packets, bytes and battery life.

use itertools::Itertools;
use serde::Serialize;
use tacit_learn::score::Events;
use tacit_protocol::BoardSpec;
use tacit_recording::Target;

use crate::{Profile, Traffic};

/// Of one node, or of several together.
#[derive(Clone, Debug, Serialize)]
pub struct Cost {
    #[serde(flatten)]
    pub traffic: Traffic,
    /// All that the nodes transmit, history and retries included.
    pub packets_with_heartbeats: usize,
    /// All that the nodes and the sink transmit.
    pub packets_with_acknowledgements: usize,
    /// What one packet for each event would come to.
    pub ideal_packets: usize,
    /// The largest node's program.
    pub model_bytes: usize,
    /// The boards that hold it.
    pub fits: Vec<String>,
    /// Estimated, for the node that runs out first.
    #[serde(rename = "estimated_battery_days")]
    pub battery_days: f64,
    #[serde(rename = "estimated_current_ua")]
    pub current_ua: f64,
}

impl Cost {
    /// Of a node that powers `channels`.
    pub(crate) fn new(
        traffic: Traffic,
        ideal_packets: usize,
        model_bytes: usize,
        channels: &[String],
        profile: &Profile,
    ) -> Self {
        let current_ua = profile.current_ua(channels, &traffic);
        Self {
            traffic,
            packets_with_heartbeats: traffic.sent(),
            packets_with_acknowledgements: traffic.on_air(),
            ideal_packets,
            model_bytes,
            fits: boards_holding(model_bytes),
            battery_days: profile.battery_days(current_ua),
            current_ua,
        }
    }

    pub(crate) fn with_model_bytes(self, model_bytes: usize) -> Self {
        Self {
            model_bytes,
            fits: boards_holding(model_bytes),
            ..self
        }
    }

    /// Of the nodes of both.
    pub(crate) fn combine(self, other: Self) -> Self {
        let mut traffic = self.traffic;
        traffic += other.traffic;
        let model_bytes = self.model_bytes.max(other.model_bytes);
        Self {
            traffic,
            packets_with_heartbeats: traffic.sent(),
            packets_with_acknowledgements: traffic.on_air(),
            ideal_packets: self.ideal_packets + other.ideal_packets,
            model_bytes,
            fits: boards_holding(model_bytes),
            battery_days: self.battery_days.min(other.battery_days),
            current_ua: self.current_ua.max(other.current_ua),
        }
    }
}

fn boards_holding(model_bytes: usize) -> Vec<String> {
    BoardSpec::holding(model_bytes)
        .map(|board| board.name.to_lowercase())
        .collect()
}

/// What one packet for each event, or for each change of a number, would come to.
pub(crate) fn ideal_packets(target: &Target) -> usize {
    if !target.holds_numbers() {
        return Events::ideal_packets(&target.truth());
    }
    let known = target.numbers.iter().filter(|number| !number.is_nan());
    known.dedup().count()
}
