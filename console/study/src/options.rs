//! What to compare, and under which conditions.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tacit_learn::features::Features;
use tacit_learn::fusion::Rule;
use tacit_learn::history::Tolerances;
use tacit_learn::{Kind, Scheme, max_lag};
use tacit_protocol::{BoardSpec, Settings};
use tacit_recording::time::Length;

use crate::{Profile, Thresholds};

#[derive(Clone, Debug, Serialize)]
pub struct Options {
    /// Empty means all.
    pub models: Vec<Kind>,
    /// Empty means all in a study. In training it means `settled`, and for a zone of several nodes
    /// also `fused` and `shewhart`.
    pub schemes: Vec<Scheme>,
    /// The names that the user chose channels by, if any. Thresholds may follow their order.
    pub features: Vec<String>,
    /// What a model is shown of its channels. `None` leaves that to forward validation.
    pub inputs: Option<Features>,
    /// Training drops no channel.
    pub keep_channels: bool,
    /// Empty means four sets derived from the data.
    pub thresholds: Vec<Thresholds>,
    /// Choose penalties and minimum splits inside the training folds.
    pub tune: bool,
    /// The most delay that settling may add, in place of its default.
    #[serde(rename = "max_delay_ms")]
    pub max_delay: Option<Length>,
    /// The largest program that each node holds, by its name. Any other node's board is unknown.
    pub max_bytes: BTreeMap<String, usize>,
    /// The nodes that lack our firmware, and so cannot hold samples back under Shewhart.
    #[serde(skip)]
    pub always_streaming: BTreeSet<String>,
    /// The nodes that have only a past, in zones where others run. No zone's model may need them.
    #[serde(skip)]
    pub unplugged: BTreeSet<String>,
    /// How the nodes of each zone are combined, by its name. Any other takes the majority.
    pub rules: BTreeMap<String, Rule>,
    pub heartbeat_s: u16,
    /// How each quiet node keeps its history, by its name. Any other has `auto`.
    pub history: BTreeMap<String, Tolerances>,
    /// The share of packets that is lost, in each direction.
    pub loss: f64,
    /// How much macro F1 a recommendation may give up for battery life.
    pub tolerance: f64,
    pub profile: Profile,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            models: Vec::new(),
            schemes: Vec::new(),
            features: Vec::new(),
            inputs: None,
            keep_channels: false,
            thresholds: Vec::new(),
            tune: true,
            max_delay: None,
            max_bytes: BTreeMap::new(),
            always_streaming: BTreeSet::new(),
            unplugged: BTreeSet::new(),
            rules: BTreeMap::new(),
            heartbeat_s: Settings::FACTORY.heartbeat_s,
            history: BTreeMap::new(),
            loss: 0.0,
            tolerance: 0.01,
            profile: Profile::default(),
        }
    }
}

impl Options {
    /// What the costs rest on, in sentences.
    pub fn conditions(&self) -> String {
        let heartbeat = self.heartbeat();
        let loss = if self.loss > 0.0 {
            // As an f32, 7% does not print as 7.000000000000001%.
            let percent = (self.loss * 100.0) as f32;
            format!(", and a simulated loss of {percent}% each way")
        } else {
            String::new()
        };
        format!(
            "Packets are replayed with a heartbeat every {heartbeat}{loss}. Battery life is an \
             estimate from the profile \"{}\": {}.",
            self.profile.name, self.profile.description
        )
    }

    pub(crate) fn heartbeat(&self) -> Length {
        Length::seconds(self.heartbeat_s.into())
    }

    /// The most samples by which settling may delay a change, at this sampling `period`.
    pub(crate) fn max_lag(&self, period: Length) -> u16 {
        max_lag(self.max_delay, period)
    }

    pub(crate) fn rule_of(&self, zone: &str) -> Rule {
        self.rules.get(zone).copied().unwrap_or_default()
    }

    /// The largest program that is sure to fit `node`. An unknown board is taken for the smallest.
    pub(crate) fn program_bytes(&self, node: &str) -> usize {
        let known = self.max_bytes.get(node).copied();
        known.unwrap_or(BoardSpec::ATMEGA328P.program_bytes)
    }

    pub(crate) fn allows_scheme(&self, scheme: Scheme) -> bool {
        self.schemes.is_empty() || self.schemes.contains(&scheme)
    }

    pub(crate) fn allows_model(&self, kind: Kind) -> bool {
        self.models.is_empty() || self.models.contains(&kind)
    }

    pub(crate) fn allows_sink_scheme(&self) -> bool {
        self.allows_scheme(Scheme::Full) || self.allows_scheme(Scheme::Shewhart)
    }
}
