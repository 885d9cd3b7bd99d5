//! What a user can choose.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;
use tacit_node::cluster::{ATMEGA_BYTES, ESP32_BYTES, FIXED_BYTES};
use tacit_protocol::uplink::BoardKind;
use tacit_recording::{DurationError, Millis, parse_duration};

const HOUR: Millis = 3_600_000;

/// A month is long beside a week's rhythm, and short beside a season.
const NODE_HALF_LIFE: Millis = 30 * 24 * HOUR;

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub k: usize,
    pub method: Method,
    pub scaling: Scaling,
    /// `summary`: all the memory that it may take. By default 768 for up to three channels and ten
    /// clusters, and more beyond that.
    pub bytes: Option<usize>,
    /// `summary`.
    pub forgetting: Forgetting,
    /// `window`: W.
    pub window: usize,
    /// `window`: p.
    pub evict: usize,
    /// `window`.
    pub seeding: Seeding,
    /// `window`: seed every round anew, and not from the last round's centres.
    pub fresh: bool,
    /// Another cluster must be the nearest for this many samples in a row to be reported.
    pub settle: u8,
    /// A sample is an anomaly beyond this many typical distances from every centre.
    pub anomaly_radii: u8,
    /// How long the stream must stay away from its clusters to have drifted.
    pub drift_after: Millis,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            k: 5,
            method: Method::Summary,
            scaling: Scaling::Standard,
            bytes: None,
            forgetting: Forgetting::OnNodes,
            window: 256,
            evict: 15,
            seeding: Seeding::PlusPlus,
            fresh: false,
            settle: 3,
            anomaly_radii: 4,
            drift_after: 6 * HOUR,
        }
    }
}

macro_rules! choices {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant),*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.pad(self.name())
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                let found = Self::ALL.iter().find(|choice| choice.name().eq_ignore_ascii_case(word));
                found.copied().ok_or_else(|| format!("choose {}", [$($word),*].join(" or ")))
            }
        }
    };
}

choices! {
    Method {
        /// Weighted points that stand for the whole stream.
        Summary = "summary",
        /// Cérin and Sow's algorithm 1.
        Window = "window",
    }
}

choices! {
    Seeding { PlusPlus = "k-means++", Uniform = "k-means" }
}

choices! {
    /// What makes distances along different channels comparable.
    Scaling {
        /// Each channel is divided by its standard deviation.
        Standard = "standard",
        /// All channels have one unit, and are taken as they are.
        Raw = "raw",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forgetting {
    /// Off for a recording or a stream of points, and a half-life of 30 days on a node that senses.
    OnNodes,
    Off,
    HalfLife(Millis),
}

impl Forgetting {
    pub fn half_life(self, on_node: bool) -> Option<Millis> {
        match self {
            Self::OnNodes => on_node.then_some(NODE_HALF_LIFE),
            Self::Off => None,
            Self::HalfLife(half_life) => Some(half_life),
        }
    }
}

impl FromStr for Forgetting {
    type Err = DurationError;

    fn from_str(text: &str) -> Result<Self, DurationError> {
        if text == "off" {
            Ok(Self::Off)
        } else {
            parse_duration(text).map(Self::HalfLife)
        }
    }
}

/// Where a clustering is to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub board: BoardKind,
    /// Its memory for clustering.
    pub bytes: usize,
}

impl Target {
    pub const ATMEGA: Self = Self {
        board: BoardKind::Atmega328p,
        bytes: ATMEGA_BYTES + FIXED_BYTES,
    };
    pub const ESP32: Self = Self {
        board: BoardKind::Esp32c3,
        bytes: ESP32_BYTES + FIXED_BYTES,
    };
    /// The console on a recording or a stream of points.
    pub const CONSOLE: Self = Self {
        board: BoardKind::StandIn,
        bytes: 65_000,
    };
    /// The console in the place of a board without our firmware.
    pub const SHADOW: Self = Self {
        board: BoardKind::StandIn,
        bytes: 16_384,
    };

    /// A node, by the `cluster_bytes` that it announced. With none, it is an ATmega that lacks the cluster
    /// image yet, or a board that has not been heard, which is taken for the smallest.
    pub fn announcing(bytes: u16) -> Self {
        match usize::from(bytes) {
            0 => Self::ATMEGA,
            bytes if bytes <= Self::ATMEGA.bytes => Self {
                bytes,
                ..Self::ATMEGA
            },
            bytes if bytes == Self::ESP32.bytes => Self::ESP32,
            bytes => Self {
                bytes,
                ..Self::SHADOW
            },
        }
    }

    pub fn name(&self) -> &'static str {
        match self.board {
            BoardKind::Atmega328p => "the ATmega328P",
            BoardKind::Esp32c3 => "the ESP32-C3",
            BoardKind::StandIn => "the console",
        }
    }
}
