//! What a user can choose.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;
use tacit_recording::time::{HOUR, Length, LengthError};

#[derive(Clone, Debug, PartialEq)]
pub struct ClusterOptions {
    /// How many clusters to find.
    pub k: usize,
    pub method: Method,
    pub scaling: Scaling,
    /// For `summary`: all the memory that it may take. By default 768 for up to three channels and
    /// ten clusters, and more beyond that.
    pub bytes: Option<usize>,
    /// For `summary`.
    pub forgetting: Forgetting,
    /// For `window`: W, the points that it holds.
    pub window: usize,
    /// For `window`: p, the points that a round replaces.
    pub evict: usize,
    /// For `window`.
    pub seeding: Seeding,
    /// For `window`: seed every round anew, and not from the last round's centres.
    pub fresh: bool,
    /// Another cluster must be the nearest for this many samples in a row to be reported.
    pub settle: u8,
    /// A sample is an anomaly beyond this many typical distances from every centre.
    pub anomaly_radii: u8,
    /// How long the stream must stay away from its clusters to have drifted.
    pub drift_after: Length,
}

impl Default for ClusterOptions {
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

/// A word that names no [`Method`], [`Seeding`] or [`Scaling`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("choose {}", .choices.join(" or "))]
pub struct UnknownChoice {
    pub choices: &'static [&'static str],
}

/// An enum whose variants each have one word, on the command line and in JSON alike.
macro_rules! choices {
    (
        $(#[$enum_doc:meta])*
        $name:ident {
            $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)*
        }
    ) => {
        $(#[$enum_doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.pad(self.name())
            }
        }

        impl FromStr for $name {
            type Err = UnknownChoice;

            fn from_str(word: &str) -> Result<Self, UnknownChoice> {
                Self::ALL
                    .iter()
                    .copied()
                    .find(|choice| choice.name().eq_ignore_ascii_case(word))
                    .ok_or(UnknownChoice { choices: &[$($word),*] })
            }
        }
    };
}

choices! {
    /// What a node keeps of its stream.
    Method {
        /// Weighted points that stand for the whole stream.
        Summary = "summary",
        /// Cérin and Sow's algorithm 1.
        Window = "window",
    }
}

choices! {
    /// How the window method picks its first centres.
    Seeding {
        PlusPlus = "k-means++",
        Uniform = "k-means",
    }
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

impl FromStr for Forgetting {
    type Err = LengthError;

    fn from_str(text: &str) -> Result<Self, LengthError> {
        match text {
            "off" => Ok(Self::Off),
            _ => text.parse().map(Self::HalfLife),
        }
    }
}
