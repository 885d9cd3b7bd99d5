//! A part of a room that is labelled as one, and its classes or its kind of number.

mod empty;
mod error;
mod learning;
mod wording;

pub use empty::EmptyClass;
pub use error::ZoneError;
use serde::{Deserialize, Serialize};
use tacit_learn::fusion::Rule;
use tacit_protocol::MAX_CLASSES;
use tacit_recording::LabelNumber;

use crate::names;
use crate::scale::{Scale, ScaleError};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "WrittenZone")]
pub struct Zone {
    pub name: String,
    /// The one for [`nobody`](Self::nobody) comes first. A zone of numbers has none.
    pub classes: Vec<String>,
    #[serde(skip_serializing_if = "EmptyClass::is_usual")]
    pub empty: EmptyClass,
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
    empty: EmptyClass,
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
        let mut zone = Self {
            name: written.name,
            classes: written.classes.unwrap_or(usual_classes),
            empty: written.empty,
            rule: written.rule,
            number: written.number,
        };
        zone.follow_words();
        zone
    }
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
            empty: EmptyClass::Usual,
            rule: Rule::default(),
            number: None,
        }
    }

    pub fn set_classes(&mut self, classes: Vec<String>) {
        if self.empty != EmptyClass::Stated || self.classes.first() != classes.first() {
            self.empty = EmptyClass::Usual;
        }
        self.classes = classes;
        self.number = None;
        self.follow_words();
    }

    pub fn set_scale(&mut self, scale: Scale) {
        self.classes.clear();
        self.empty = EmptyClass::Usual;
        self.number = Some(scale);
    }

    /// Whether it has a say in the room's head count, as a temperature has not.
    pub fn counts_people(&self) -> bool {
        self.number.as_ref().is_none_or(|scale| scale.count)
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
}

fn count_in(text: &str) -> Option<LabelNumber> {
    text.parse()
        .ok()
        .filter(|number: &LabelNumber| number.is_count())
}
