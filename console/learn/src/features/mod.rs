//! What a model is shown of its channels, and how that is chosen from the training rows.
//!
//! A [`Design`] is the choice for one node. A [`FeatureMap`] makes the same features for a model
//! that runs in the console, from any number of channels.

mod caution;
mod clock;
mod design;
mod gain;
mod lasting;
mod map;
mod memory;
mod separating;
mod table;
mod trends;
mod trials;

use std::fmt;
use std::str::FromStr;

pub use caution::empty_class;
pub(crate) use caution::{boost_for, trainer_for};
pub(crate) use design::{Design, DesignRows};
pub use gain::match_gains;
pub use map::FeatureMap;
pub(crate) use memory::smoothing_lag;
use serde::{Serialize, Serializer};
pub use table::{FeatureTable, Selection};

/// One of the sets of features that training compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Features {
    pub senses: Senses,
    pub clock: Clock,
}

/// What a model is shown of its sensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Senses {
    /// Their readings, smoothed where they are rough.
    Readings,
    /// Those, and their trends from minutes to a day.
    ReadingsAndTrends,
    /// The trends, and the reading only of a sensor that has a true zero. Other levels move with
    /// the season.
    Trends,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clock {
    Unread,
    TimeOfDay,
    /// The time of day, and whether the day is one on which little happens.
    TimeOfWeek,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the inputs are readings, trends and readings+trends, and each may end in +time or +week")]
pub struct UnknownFeatures;

impl Senses {
    pub const ALL: [Self; 3] = [Self::Readings, Self::ReadingsAndTrends, Self::Trends];
}

impl Clock {
    pub const ALL: [Self; 3] = [Self::Unread, Self::TimeOfDay, Self::TimeOfWeek];
}

impl Features {
    pub const READINGS: Self = Self::of(Senses::Readings);

    pub const fn of(senses: Senses) -> Self {
        Self {
            senses,
            clock: Clock::Unread,
        }
    }

    pub fn reads_clock(self) -> bool {
        self.clock != Clock::Unread
    }
}

impl fmt::Display for Features {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let senses = match self.senses {
            Senses::Readings => "readings",
            Senses::ReadingsAndTrends => "readings+trends",
            Senses::Trends => "trends",
        };
        let clock = match self.clock {
            Clock::Unread => "",
            Clock::TimeOfDay => "+time",
            Clock::TimeOfWeek => "+week",
        };
        formatter.pad(&format!("{senses}{clock}"))
    }
}

impl FromStr for Features {
    type Err = UnknownFeatures;

    fn from_str(name: &str) -> Result<Self, UnknownFeatures> {
        let name = name.replace(' ', "").replace(',', "+");
        itertools::iproduct!(Senses::ALL, Clock::ALL)
            .map(|(senses, clock)| Self { senses, clock })
            .find(|features| features.to_string().eq_ignore_ascii_case(&name))
            .ok_or(UnknownFeatures)
    }
}

impl Serialize for Features {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
