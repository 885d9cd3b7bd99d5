//! From the classes that several nodes report to the class of their zone, and from zones to a
//! room's head count.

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the rules are {}", Rule::ALL.map(Rule::name).join(", "))]
pub struct UnknownRule;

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
        let positions: Vec<_> = nodes
            .iter()
            .filter_map(|belief| class_label(classes, belief.class()?))
            .map(Label::index)
            .collect();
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
    let mut people = 0_u32;
    for class in zones {
        people = people.checked_add(class_count(class?)?)?;
    }
    Some(people)
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Rule {
    type Err = UnknownRule;

    fn from_str(name: &str) -> Result<Self, UnknownRule> {
        Self::ALL
            .into_iter()
            .find(|rule| rule.name().eq_ignore_ascii_case(name))
            .ok_or(UnknownRule)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_takes_the_highest_class_and_all_the_lowest() {
        assert_eq!(Rule::Any.combine(&[0, 0, 1]), Some(1));
        assert_eq!(Rule::Any.combine(&[2, 1]), Some(2));
        assert_eq!(Rule::All.combine(&[0, 0, 1]), Some(0));
        assert_eq!(Rule::All.combine(&[2, 1]), Some(1));
    }

    #[test]
    fn the_majority_takes_the_higher_class_on_a_tie() {
        assert_eq!(Rule::Majority.combine(&[0, 0, 1]), Some(0));
        assert_eq!(Rule::Majority.combine(&[2, 1]), Some(2));
    }

    #[test]
    fn no_node_gives_no_class() {
        for rule in Rule::ALL {
            assert_eq!(rule.combine(&[]), None);
        }
    }
}
