//! What a user can choose.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;
use tacit_recording::time::{HOUR, Length};

/// A month is long beside a week's rhythm, and short beside a season.
const NODE_HALF_LIFE: Length = Length::days(30);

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
    pub drift_after: Length,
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
    HalfLife(Length),
}

impl Forgetting {
    pub fn half_life(self, on_node: bool) -> Option<Length> {
        match self {
            Self::OnNodes => on_node.then_some(NODE_HALF_LIFE),
            Self::Off => None,
            Self::HalfLife(half_life) => Some(half_life),
        }
    }
}

impl FromStr for Forgetting {
    type Err = tacit_recording::time::LengthError;

    fn from_str(text: &str) -> Result<Self, tacit_recording::time::LengthError> {
        if text == "off" {
            Ok(Self::Off)
        } else {
            text.parse::<Length>().map(Self::HalfLife)
        }
    }
}
