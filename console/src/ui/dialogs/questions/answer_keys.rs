//! Which key gives which answer in a zone.

use itertools::Itertools;
use tacit_lab::Zone;
use tacit_recording::LabelNumber;
use tacit_recording::time::LabTime;

use crate::ui::shared::Shared;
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
    pub fn of(zone: &Zone, shared: &Shared) -> Self {
        if let Some(scale) = &zone.number {
            let mut labels = shared.labels.of_zone(&zone.name).stretches(LabTime::ALWAYS);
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
        let own_digit = |class: &String| class.parse().ok().filter(char::is_ascii_digit);
        let digits: Option<Vec<_>> = zone.classes.iter().map(own_digit).collect();
        let keys = digits.unwrap_or_else(|| Vec::from_iter('1'..='9'));
        Self::Classes(keys.into_iter().zip(zone.classes.clone()).collect())
    }

    pub fn meaning(self, pressed: char, zone: &Zone) -> Option<String> {
        match self {
            Self::YesOrNo => Some(zone.classes["ny".find(pressed)?].clone()),
            Self::Classes(keys) => Some(keys.into_iter().find(|(key, _)| *key == pressed)?.1),
            Self::Digits => pressed.is_ascii_digit().then(|| pressed.to_string()),
            Self::Typing => None,
        }
    }

    /// With the keys in backticks.
    pub fn help(&self) -> String {
        match self {
            Self::YesOrNo => "`y` yes  `n` no".to_owned(),
            Self::Classes(keys) => keys
                .iter()
                .map(|(key, class)| format!("`{key}` {class}"))
                .join("  "),
            Self::Digits => "`0-9` that many  `n` type a number".to_owned(),
            Self::Typing => "`enter` gives the number".to_owned(),
        }
    }
}
