//! What to compare, and under which conditions.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::Serialize;
use tacit_learn::Kind;
use tacit_learn::fusion::Rule;
use tacit_protocol::Settings;
use tacit_recording::{Millis, format_duration};

use crate::{Profile, Thresholds};

/// When a node transmits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scheme {
    Full,
    Shewhart,
    OnChange,
    Settled,
}

impl Scheme {
    pub const ALL: [Self; 4] = [Self::Full, Self::Shewhart, Self::OnChange, Self::Settled];

    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Shewhart => "shewhart",
            Self::OnChange => "on-change",
            Self::Settled => "settled",
        }
    }

    /// Whether the model runs on the node, and not at the sink.
    pub fn is_on_node(self) -> bool {
        matches!(self, Self::OnChange | Self::Settled)
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Scheme {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let named = Self::ALL
            .into_iter()
            .find(|scheme| scheme.name().eq_ignore_ascii_case(name.trim()));
        named.ok_or_else(|| format!("the schemes are {}", Self::ALL.map(Self::name).join(", ")))
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Options {
    /// None means all.
    pub models: Vec<Kind>,
    /// None means all in a study, and `settled` in training.
    pub schemes: Vec<Scheme>,
    /// The names that the user chose channels by, if any. Thresholds may follow their order.
    pub features: Vec<String>,
    /// Training drops no channel.
    pub keep_channels: bool,
    /// None means four sets derived from the data.
    pub thresholds: Vec<Thresholds>,
    /// Choose penalties and minimum splits inside the training folds.
    pub tune: bool,
    /// The most delay that settling may add, in place of its default.
    #[serde(rename = "max_delay_ms")]
    pub max_delay: Option<Millis>,
    /// The largest program that each node holds, by its name. Training takes any other for an ATmega328P.
    pub max_bytes: BTreeMap<String, usize>,
    /// How the nodes of each zone are combined, by its name. Any other takes the majority.
    pub rules: BTreeMap<String, Rule>,
    pub heartbeat_s: u16,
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
            keep_channels: false,
            thresholds: Vec::new(),
            tune: true,
            max_delay: None,
            max_bytes: BTreeMap::new(),
            rules: BTreeMap::new(),
            heartbeat_s: Settings::FACTORY.heartbeat_s,
            loss: 0.0,
            tolerance: 0.01,
            profile: Profile::default(),
        }
    }
}

impl Options {
    /// What the costs rest on, in sentences.
    pub fn conditions(&self) -> String {
        let heartbeat = format_duration(Millis::from(self.heartbeat_s) * 1_000);
        let loss = match self.loss > 0.0 {
            true => format!(
                ", and a simulated loss of {}% each way",
                (self.loss * 100.0) as f32
            ),
            false => String::new(),
        };
        let Profile {
            name, description, ..
        } = &self.profile;
        format!(
            "Packets are replayed with a heartbeat every {heartbeat}{loss}. Battery life is an estimate from the \
             profile \"{name}\": {description}."
        )
    }

    pub(crate) fn wants(&self, scheme: Scheme) -> bool {
        self.schemes.is_empty() || self.schemes.contains(&scheme)
    }

    pub(crate) fn kinds_on_node(&self) -> Vec<Kind> {
        Kind::ON_NODE
            .into_iter()
            .filter(|kind| self.models.is_empty() || self.models.contains(kind))
            .collect()
    }

    /// The paper's seven, and logistic regression if it is asked for.
    pub(crate) fn kinds_at_sink(&self) -> Vec<Kind> {
        if self.models.is_empty() {
            return Kind::AT_SINK.to_vec();
        }
        Kind::AT_SINK
            .into_iter()
            .chain([Kind::Logistic])
            .filter(|kind| self.models.contains(kind))
            .collect()
    }
}
