//! From the classes that several nodes report to the class of their zone, and from zones to a
//! room's head count.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tacit_protocol::Label;
use tacit_recording::text::same_name;
use tacit_recording::{LabelNumber, class_count};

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

    /// The highest, the lowest or the median. The median of whole numbers is whole.
    fn combine_numbers(self, mut numbers: Vec<f64>) -> Option<f64> {
        numbers.sort_by(f64::total_cmp);
        let last = numbers.len().checked_sub(1)?;
        let median = numbers[last / 2].midpoint(numbers[last.div_ceil(2)]);
        Some(match self {
            Self::Any => numbers[last],
            Self::All => numbers[0],
            Self::Majority if numbers.iter().all(|number| number.fract() == 0.0) => median.round(),
            Self::Majority => median,
        })
    }

    /// What it is called in a zone of numbers.
    pub fn name_for_numbers(self) -> &'static str {
        match self {
            Self::Any => "highest",
            Self::All => "lowest",
            Self::Majority => "median",
        }
    }

    /// What to believe of a zone with these `classes`, given its nodes. Stale nodes have no say. A
    /// zone without classes holds numbers.
    pub fn zone_belief(self, classes: &[String], nodes: &[&Belief]) -> Belief {
        let answers = nodes.iter().filter_map(|belief| belief.class());
        let combined = if classes.is_empty() {
            let number = self.combine_numbers(answers.filter_map(LabelNumber::value_of).collect());
            number.and_then(|number| Some(LabelNumber::new(number).ok()?.to_string()))
        } else {
            let labels = answers.filter_map(|class| class_label(classes, class));
            let position = self.combine(&Vec::from_iter(labels.map(Label::index)));
            position.map(|position| classes[position].clone())
        };
        match combined {
            Some(answer) => Belief::of_class(&answer),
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
    fn numbers_give_their_median_and_what_is_no_number_has_no_say() {
        let believe = |rule: Rule, answers: &[&str]| {
            let beliefs = Vec::from_iter(answers.iter().copied().map(Belief::of_class));
            let nodes = Vec::from_iter(beliefs.iter().chain([&Belief::Stale]));
            rule.zone_belief(&[], &nodes)
        };
        for (rule, answers, expected) in [
            (Rule::Majority, &["40", "9", "10", "cluster 1"][..], "10"),
            (Rule::Majority, &["4", "9"], "7"),
            (Rule::Majority, &["0.1", "0.2"], "0.15"),
            (Rule::Any, &["9", "10"], "10"),
            (Rule::All, &["9", "10"], "9"),
        ] {
            assert_eq!(believe(rule, answers), Belief::of_class(expected));
        }
        assert_eq!(believe(Rule::Majority, &["occupied"]), Belief::Stale);
    }

    #[test]
    fn no_node_gives_no_class() {
        for rule in Rule::ALL {
            assert_eq!(rule.combine(&[]), None);
        }
    }
}
