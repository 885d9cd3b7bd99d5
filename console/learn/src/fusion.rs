//! From the classes that several nodes report to the class of their zone, and from zones to a room's head count.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tacit_protocol::Label;
use tacit_recording::class_count;
use tacit_recording::text::same_name;

use crate::Belief;

/// How a zone with several nodes makes up its mind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    /// The highest class that any node reports.
    Any,
    /// The highest class that all nodes reach.
    All,
    /// The class that most nodes report, and the higher one on a tie.
    #[default]
    Majority,
}

impl Rule {
    pub const ALL: [Self; 3] = [Self::Any, Self::All, Self::Majority];

    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "any",
            Self::All => "all",
            Self::Majority => "majority",
        }
    }

    /// `classes` are positions among the zone's, of which the first means that nobody is there.
    pub fn combine(self, classes: &[usize]) -> Option<usize> {
        let votes = |class: usize| classes.iter().filter(|&&other| other == class).count();
        let classes = classes.iter().copied();
        match self {
            Self::Any => classes.max(),
            Self::All => classes.min(),
            Self::Majority => classes.max_by_key(|&class| (votes(class), class)),
        }
    }

    /// What to believe of a zone with these `classes`, given its nodes. Stale nodes have no say.
    pub fn zone_belief(self, classes: &[String], nodes: &[&Belief]) -> Belief {
        let named = nodes
            .iter()
            .filter_map(|belief| class_label(classes, belief.class()?));
        let positions: Vec<_> = named.map(Label::index).collect();
        match self.combine(&positions) {
            Some(position) => Belief::of_class(&classes[position]),
            None if nodes.contains(&&Belief::Stale) => Belief::Stale,
            None => Belief::Unknown,
        }
    }
}

/// Where `class` stands among `classes`, in any letter case.
pub fn class_label(classes: &[String], class: &str) -> Option<Label> {
    let position = classes.iter().position(|known| same_name(known, class))?;
    u8::try_from(position).ok().map(Label)
}

/// The people in a room whose zones have these classes. `None` if any is unknown, or is no count.
pub fn head_count<'a>(zones: impl IntoIterator<Item = Option<&'a str>>) -> Option<u32> {
    zones
        .into_iter()
        .try_fold(0_u32, |sum, class| sum.checked_add(class_count(class?)?))
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let named = Self::ALL
            .into_iter()
            .find(|rule| rule.name().eq_ignore_ascii_case(name));
        named.ok_or_else(|| format!("the rules are {}", Self::ALL.map(Self::name).join(", ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_combine_classes() {
        let all = |classes: &[usize]| Rule::ALL.map(|rule| rule.combine(classes));
        assert_eq!(all(&[0, 0, 1]), [Some(1), Some(0), Some(0)]);
        assert_eq!(all(&[2, 1]), [Some(2), Some(1), Some(2)]);
        assert_eq!(all(&[]), [None; 3]);
    }
}
