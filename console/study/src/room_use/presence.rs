//! Whether anybody was there, by the labels and the sink's beliefs.

use std::str::FromStr;
use std::sync::Arc;

use tacit_learn::Belief;
use tacit_recording::{Mark, Origin, Timeline};

use super::{Evidence, Scope};

/// What the use of a room is taken from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Basis {
    /// The labels, and the sink's beliefs wherever there is no label.
    #[default]
    Both,
    Labels,
    Beliefs,
}

impl Basis {
    pub const ALL: [Self; 3] = [Self::Both, Self::Labels, Self::Beliefs];

    pub fn name(self) -> &'static str {
        match self {
            Self::Both => "both",
            Self::Labels => "labels",
            Self::Beliefs => "beliefs",
        }
    }
}

impl FromStr for Basis {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|basis| basis.name() == name);
        found.ok_or("choose labels, beliefs or both")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Presence {
    pub is_in_use: bool,
    /// `None` without a head count.
    pub people: Option<u32>,
    /// If not, a part of the room is unknown, and may hold more people.
    pub is_whole: bool,
    /// The whole room has none.
    pub class: Option<Arc<str>>,
    /// If not, it rests on a belief.
    pub is_labelled: bool,
}

impl Presence {
    pub(super) fn of_zone(zone: &Evidence, scope: &Scope) -> Timeline<Option<Self>> {
        let of_class = |class: &str, is_labelled| {
            let people = (zone.people)(class)?;
            Some(Self {
                is_in_use: people > 0,
                people: zone.has_head_count.then_some(people),
                is_whole: true,
                class: Some(class.into()),
                is_labelled,
            })
        };
        let mut presence = Timeline::default();
        if scope.basis != Basis::Labels {
            let believed = |belief: &Belief| of_class(belief.class()?, false);
            presence = zone.beliefs.map(scope.span.clone(), believed);
        }
        if scope.basis != Basis::Beliefs {
            for (stretch, mark) in zone.labels.stretches(scope.span.clone()) {
                match mark {
                    // It is about one moment, and would be a visit of its own or cut one in two.
                    Mark::Class(_, Origin::Answer) | Mark::Unknown => {}
                    Mark::Class(class, _) => presence.paint(stretch, of_class(class, true)),
                    // People exclude the times in which the sensors cannot be trusted.
                    Mark::Excluded => presence.paint(stretch, None),
                }
            }
        }
        presence
    }

    /// Of the whole room, at one time.
    pub(super) fn of_all(zones: &[&Option<Self>]) -> Option<Self> {
        let known = || zones.iter().copied().flatten();
        let is_whole = known().count() == zones.len();
        let is_in_use = known().any(|zone| zone.is_in_use);
        let people = known().map(|zone| zone.people.unwrap_or(zone.is_in_use.into()));
        (is_in_use || is_whole).then(|| Self {
            is_in_use,
            people: Some(people.fold(0, u32::saturating_add)),
            is_whole,
            class: None,
            is_labelled: if is_in_use {
                known().any(|zone| zone.is_in_use && zone.is_labelled)
            } else {
                known().all(|zone| zone.is_labelled)
            },
        })
    }
}
