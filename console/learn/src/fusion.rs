//! From the classes that several nodes report to the class of their zone.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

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
