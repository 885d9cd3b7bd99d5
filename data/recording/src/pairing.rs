//! Which channels of two logs of one sensor are the same, though they are spelled differently.

use itertools::Itertools;

use crate::names::{is_one_of, key, words};
use crate::quantity::Quantity;
use crate::unit::Conversion;

/// How much two names must have in common, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Identical,
    /// As `Temperature` and `temperature`.
    Spelling,
    /// As `lux` and `illuminance`.
    Synonym,
    /// As `AM2301.Temperature` and `Temp`.
    Quantity,
    /// One is only a number, as `column2` and `value1` are, so they are taken in their order.
    Position,
}

/// A name and a unit.
type Heading<'a> = (&'a str, &'a str);

/// For each of `new`, its position among `old`. No two get the same position, and none gets one
/// that another could have as well, or whose unit it cannot be converted to.
pub fn pair_channels(old: &[Heading], new: &[Heading], least: Likeness) -> Vec<Option<usize>> {
    let mut pairs = vec![None; new.len()];
    for likeness in Likeness::ALL.into_iter().filter(|&own| own <= least) {
        let old_left = (0..old.len())
            .filter(|&one| !pairs.contains(&Some(one)) && likeness.applies_to(old[one]));
        let new_left =
            (0..new.len()).filter(|&one| pairs[one].is_none() && likeness.applies_to(new[one]));
        let mut candidates = likeness.candidates(old_left.collect(), new_left.collect());
        candidates.retain(|pair| likeness.holds(old[pair.old], new[pair.new]));

        for pair in &candidates {
            let shares_channel = |other: &&Pair| other.old == pair.old || other.new == pair.new;
            if candidates.iter().filter(shares_channel).count() == 1 {
                pairs[pair.new] = Some(pair.old);
            }
        }
    }
    pairs
}

/// Positions among the old channels and the new.
struct Pair {
    old: usize,
    new: usize,
}

impl Likeness {
    const ALL: [Self; 5] = [
        Self::Identical,
        Self::Spelling,
        Self::Synonym,
        Self::Quantity,
        Self::Position,
    ];

    /// Link details have no place in the order of the readings.
    fn applies_to(self, (name, _): Heading) -> bool {
        self != Self::Position || !crate::is_link_detail(name)
    }

    /// The pairs that are worth comparing.
    fn candidates(self, old: Vec<usize>, new: Vec<usize>) -> Vec<Pair> {
        let pair = |(old, new)| Pair { old, new };
        match self {
            Self::Position if old.len() != new.len() => Vec::new(),
            Self::Position => old.into_iter().zip(new).map(pair).collect(),
            _ => old.into_iter().cartesian_product(new).map(pair).collect(),
        }
    }

    fn holds(self, (one, one_unit): Heading, (other, other_unit): Heading) -> bool {
        let is_same_quantity = || {
            let quantity = Quantity::named(one).filter(|&quantity| quantity != Quantity::Other);
            quantity.is_some() && quantity == Quantity::named(other)
        };
        let is_bare = |name: &str| words(name).len() == 1 && !name.ends_with(char::is_numeric);
        let are_alike = match self {
            Self::Identical => one == other,
            Self::Spelling => key(one) == key(other),
            Self::Synonym => is_bare(one) && is_bare(other) && is_same_quantity(),
            Self::Quantity => {
                let (one, other) = (words(one), words(other));
                is_same_quantity() || one.ends_with(&other) || other.ends_with(&one)
            }
            Self::Position => is_only_numbered(one) || is_only_numbered(other),
        };
        are_alike && Conversion::between(other_unit, one_unit).is_some()
    }
}

fn is_only_numbered(name: &str) -> bool {
    is_one_of(
        key(name).trim_end_matches(char::is_numeric),
        "column value field",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The old name for each new one. A unit follows a colon.
    fn paired(old: &str, new: &str, least: Likeness) -> String {
        let [old, new] = [old, new].map(|names| {
            Vec::from_iter(
                names
                    .split(' ')
                    .map(|name| name.split_once(':').unwrap_or((name, ""))),
            )
        });
        let pairs = pair_channels(&old, &new, least).into_iter();
        Vec::from_iter(pairs.map(|pair| pair.map_or("-", |one| old[one].0))).join(" ")
    }

    #[test]
    fn the_closest_names_pair_first_and_a_doubtful_one_never() {
        for (old, new, expected) in [
            (
                "Temperature lux",
                "illuminance temperature lqi",
                "lux Temperature -",
            ),
            ("Temp:°C", "AM2301.Temperature:°F", "Temp"),
            ("temp", "indoor_temp outdoor_temp", "- -"),
            ("temp Temp", "Temp temp", "Temp temp"),
            ("column2 column3", "value1 rssi value2", "column2 - column3"),
            ("column2 column3", "value1 value2 value3", "- - -"),
            ("light:lx co2", "light:% noise", "- -"),
        ] {
            assert_eq!(paired(old, new, Likeness::Position), expected);
        }
        assert_eq!(
            paired("temp column2", "cpu_temp value1", Likeness::Synonym),
            "- -"
        );
    }
}
