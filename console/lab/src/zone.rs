//! A part of a room that is labelled as one, and its classes or its kind of number.

use serde::{Deserialize, Serialize};
use tacit_learn::fusion::Rule;
use tacit_protocol::MAX_CLASSES;
use tacit_recording::{LabelNumber, class_count};

use crate::names::{self, NameError};
use crate::scale::{Scale, ScaleError};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "WrittenZone")]
pub struct Zone {
    pub name: String,
    /// The first means that nobody is there. A zone of numbers has none.
    pub classes: Vec<String>,
    pub rule: Rule,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<Scale>,
}

/// What `lab.toml` may leave out.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenZone {
    name: String,
    classes: Option<Vec<String>>,
    #[serde(default)]
    rule: Rule,
    number: Option<Scale>,
}

impl From<WrittenZone> for Zone {
    fn from(written: WrittenZone) -> Self {
        let usual_classes = match written.number {
            Some(_) => Vec::new(),
            None => presence_classes(),
        };
        Self {
            name: written.name,
            classes: written.classes.unwrap_or(usual_classes),
            rule: written.rule,
            number: written.number,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ZoneError {
    #[error("there is no zone `{name}` (the lab has {known}). Add it with `tacit zone set`")]
    Unknown { name: String, known: String },
    #[error("zone `{zone}` has no class `{class}` (it has {known}). Add it with `tacit zone set`")]
    UnknownClass {
        zone: String,
        class: String,
        known: String,
    },
    #[error(
        "zone `{zone}` has no class `{count}` (it has {known}). `tacit zone set {zone} --count` \
         lets it take any count, and keeps its labels"
    )]
    UnknownCount {
        zone: String,
        count: LabelNumber,
        known: String,
    },
    #[error(
        "zone `{zone}` has {count} classes, and the most is {MAX_CLASSES}. If they are numbers, \
         use `tacit zone set {zone} --count` or `--number`"
    )]
    TooManyClasses { zone: String, count: usize },
    #[error(
        "zone `{zone}` would have {} classes ({}), and the most is {MAX_CLASSES}. \
         They cannot be numbers either, since `{word}` is none. Is that column really a label?",
        classes.len(),
        names::listed(classes.iter().map(String::as_str))
    )]
    TooManyToLearn {
        zone: String,
        classes: Vec<String>,
        word: String,
    },
    #[error(
        "zone `{zone}` has the class `{class}`, so it cannot take numbers. \
         Name another zone with --zone"
    )]
    NamesAndNumbers { zone: String, class: String },
    #[error("zone `{0}` has both classes and `number`. Take one of them out")]
    ClassesAndScale(String),
    #[error("zone `{zone}`: {cause}")]
    Scale { zone: String, cause: ScaleError },
    #[error(
        "zone `{zone}` is a count, which is whole and not below 0, so it cannot be {number}. \
         `tacit zone set {zone} --number` lets it take any number"
    )]
    NotACount { zone: String, number: LabelNumber },
    #[error("zone `{zone}` has the class `{class}` twice")]
    RepeatedClass { zone: String, class: String },
    #[error(transparent)]
    Name(#[from] NameError),
}

fn presence_classes() -> Vec<String> {
    vec!["empty".to_owned(), "occupied".to_owned()]
}

impl Zone {
    pub const DEFAULT_NAME: &str = "room";

    /// A zone that is empty or occupied.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            classes: presence_classes(),
            rule: Rule::default(),
            number: None,
        }
    }

    pub fn set_classes(&mut self, classes: Vec<String>) {
        self.classes = classes;
        self.number = None;
    }

    pub fn set_scale(&mut self, scale: Scale) {
        self.classes.clear();
        self.number = Some(scale);
    }

    /// Whether it has a say in the room's head count, as a temperature has not.
    pub fn counts_people(&self) -> bool {
        self.number.as_ref().is_none_or(|scale| scale.count)
    }

    /// The label which says that nobody is there.
    pub fn nobody(&self) -> Option<&str> {
        match &self.number {
            Some(scale) => scale.count.then_some("0"),
            None => self.classes.first().map(String::as_str),
        }
    }

    pub fn check(&self) -> Result<(), ZoneError> {
        names::check("zone", &self.name)?;
        if let Some(scale) = &self.number {
            scale.check().map_err(|cause| self.scale_error(cause))?;
            if !self.classes.is_empty() {
                return Err(ZoneError::ClassesAndScale(self.name.clone()));
            }
        }
        if self.classes.len() > MAX_CLASSES {
            return Err(ZoneError::TooManyClasses {
                zone: self.name.clone(),
                count: self.classes.len(),
            });
        }
        for (position, class) in self.classes.iter().enumerate() {
            names::check("class", class)?;
            if self.position(class) != Some(position) {
                return Err(ZoneError::RepeatedClass {
                    zone: self.name.clone(),
                    class: class.clone(),
                });
            }
        }
        Ok(())
    }

    pub fn position(&self, class: &str) -> Option<usize> {
        self.classes
            .iter()
            .position(|known| names::same(known, class))
    }

    /// The zone's own spelling of a class or a number.
    pub fn label(&self, text: &str) -> Result<String, ZoneError> {
        if let Some(scale) = &self.number {
            let number = scale
                .number(text)
                .map_err(|cause| self.scale_error(cause))?;
            return Ok(number.to_string());
        }
        if let Some(position) = self.position(text) {
            return Ok(self.classes[position].clone());
        }
        let zone = self.name.clone();
        let known = self.classes.join(", ");
        Err(match count_in(text) {
            Some(count) if self.classes.iter().all(|class| count_in(class).is_some()) => {
                ZoneError::UnknownCount { zone, count, known }
            }
            _ => ZoneError::UnknownClass {
                zone,
                class: text.to_owned(),
                known,
            },
        })
    }

    fn scale_error(&self, cause: ScaleError) -> ZoneError {
        let zone = self.name.clone();
        match cause {
            ScaleError::NotACount(number) => ZoneError::NotACount { zone, number },
            cause => ZoneError::Scale { zone, cause },
        }
    }

    /// Makes room for a recording's labels. Its classes give way to numbers if the labels
    /// `are_numbers` or are too many, as long as every class is one.
    pub fn learn_labels(&mut self, labels: &[&str], are_numbers: bool) -> Result<(), ZoneError> {
        if self.number.is_some() {
            return labels
                .iter()
                .try_for_each(|text| self.label(text).map(drop));
        }
        let mut classes = self.classes.clone();
        if are_numbers {
            classes.extend(labels.iter().map(|&label| label.to_owned()));
        } else {
            labels.iter().for_each(|class| self.learn_class(class));
            if self.classes.len() <= MAX_CLASSES {
                return Ok(());
            }
            classes.clone_from(&self.classes);
        }

        let zone = self.name.clone();
        let numbers = classes
            .iter()
            .map(|class| class.parse().map_err(|_| class.clone()));
        match numbers.collect::<Result<Vec<LabelNumber>, _>>() {
            Ok(numbers) => self.set_scale(Scale::fitting(&numbers)),
            Err(class) if are_numbers => return Err(ZoneError::NamesAndNumbers { zone, class }),
            Err(word) => {
                return Err(ZoneError::TooManyToLearn {
                    zone,
                    classes,
                    word,
                });
            }
        }
        Ok(())
    }

    /// Counts stay in order, and "nobody" stays first.
    fn learn_class(&mut self, class: &str) {
        if self.position(class).is_some() {
            return;
        }
        let next = self
            .classes
            .iter()
            .position(|known| comes_before(class, known));
        let position = next.unwrap_or(self.classes.len());
        self.classes.insert(position, class.to_owned());
    }
}

fn count_in(text: &str) -> Option<LabelNumber> {
    text.parse()
        .ok()
        .filter(|number: &LabelNumber| number.is_count())
}

fn comes_before(class: &str, other: &str) -> bool {
    match (class_count(class), class_count(other)) {
        (Some(people), Some(other_people)) => people < other_people,
        (Some(0), None) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn learned(arrivals: &[&str]) -> Vec<String> {
        let mut zone = Zone::new("hall");
        zone.classes.clear();
        for class in arrivals {
            zone.learn_class(class);
        }
        zone.classes
    }

    #[test]
    fn the_class_for_nobody_comes_first_whatever_the_order_of_arrival() {
        assert_eq!(
            learned(&["cleaning", "empty", "busy"]),
            ["empty", "cleaning", "busy"]
        );
        assert_eq!(learned(&["occupied", "vacant"]), ["vacant", "occupied"]);
        assert_eq!(learned(&["7", "1", "3"]), ["1", "3", "7"]);
        assert_eq!(learned(&["still", "moving"]), ["still", "moving"]);
    }
}
