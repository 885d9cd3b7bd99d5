//! Which key gives which answer in a zone.

use itertools::Itertools;
use tacit_lab::Zone;
use tacit_recording::time::LabTime;
use tacit_recording::{LabelNumber, Mark, Timeline};

use crate::ui::keys;
use crate::workflow::questions::meaning_of_yes;

pub enum AnswerKeys {
    YesOrNo,
    /// Each key with its class.
    Classes(Vec<(char, String)>),
    /// A digit is the count. `n` types a larger one.
    Digits,
    /// In a zone whose numbers have had more than one digit, the first must not answer.
    Typing,
}

impl AnswerKeys {
    /// `labels` are all that the zone has had.
    pub fn of(zone: &Zone, labels: &Timeline<Mark>) -> Self {
        if let Some(scale) = &zone.number {
            let mut labels = labels.stretches(LabTime::ALWAYS);
            let is_long = |class: &str| class.len() > 1 && LabelNumber::value_of(class).is_some();
            let had_long = labels.any(|(_, mark)| mark.class().is_some_and(|class| is_long(class)));
            return if scale.count && !had_long {
                Self::Digits
            } else {
                Self::Typing
            };
        }
        if meaning_of_yes(zone).is_some() {
            return Self::YesOrNo;
        }
        let classes = zone.classes.iter();
        let digits: Option<Vec<_>> = classes.map(|class| keys::as_digit(class)).collect();
        let keys = digits.unwrap_or_else(|| Vec::from_iter('1'..='9'));
        Self::Classes(keys.into_iter().zip(zone.classes.clone()).collect())
    }

    pub fn meaning(self, pressed: char, zone: &Zone) -> Option<String> {
        match self {
            Self::YesOrNo => match pressed {
                'n' => Some(zone.classes[0].clone()),
                'y' => Some(zone.classes[1].clone()),
                _ => None,
            },
            Self::Classes(keys) => Some(keys.into_iter().find(|(key, _)| *key == pressed)?.1),
            Self::Digits => pressed.is_ascii_digit().then(|| pressed.to_string()),
            Self::Typing => None,
        }
    }

    /// With the keys in backticks.
    pub fn help(&self) -> String {
        match self {
            Self::YesOrNo => "`y` yes  `n` no".to_owned(),
            Self::Classes(keys) => {
                let entry = |(key, class): &(char, String)| match class.parse() == Ok(*key) {
                    true => format!("`{key}`"),
                    false => format!("`{key}` {class}"),
                };
                keys.iter().map(entry).join("  ")
            }
            Self::Digits => "`0-9` that many  `n` type a number".to_owned(),
            Self::Typing => "`enter` gives the number".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use tacit_lab::Scale;

    use super::*;

    fn meaning(zone: &Zone, earlier_label: &str, key: char) -> Option<String> {
        let mut labels = Timeline::default();
        labels.paint(LabTime::ALWAYS, Mark::answer(earlier_label));
        AnswerKeys::of(zone, &labels).meaning(key, zone)
    }

    #[test]
    fn a_digit_is_a_class_by_its_place_unless_the_classes_are_digits() {
        let mut zone = Zone::new("desk");
        for (classes, meant) in [
            (["empty", "reading", "talking"], "reading"),
            (["0", "1", "2"], "2"),
        ] {
            zone.set_classes(classes.map(str::to_owned).into());
            assert_eq!(meaning(&zone, "", '2').as_deref(), Some(meant));
            assert_eq!(meaning(&zone, "", '4'), None);
        }
    }

    #[test]
    fn a_digit_is_a_whole_count_only_where_none_has_had_two() {
        let mut zone = Zone::new("hall");
        zone.set_scale(Scale::head_count());
        assert_eq!(meaning(&zone, "7", '2').as_deref(), Some("2"));
        assert_eq!(meaning(&zone, "23", '2'), None);
    }
}
