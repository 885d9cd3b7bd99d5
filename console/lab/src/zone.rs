//! A part of a room that is labelled as one, and its classes.

use serde::{Deserialize, Serialize};
use tacit_learn::fusion::Rule;
use tacit_protocol::MAX_CLASSES;
use tacit_recording::class_count;

use crate::names::{self, NameError};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Zone {
    pub name: String,
    /// The first means that nobody is there.
    #[serde(default = "presence_classes")]
    pub classes: Vec<String>,
    #[serde(default)]
    pub rule: Rule,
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
    #[error("zone `{zone}` has {count} classes, and the most is {MAX_CLASSES}")]
    TooManyClasses { zone: String, count: usize },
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
        }
    }

    pub fn check(&self) -> Result<(), ZoneError> {
        names::check("zone", &self.name)?;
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

    /// The zone's own spelling of `class`.
    pub fn class(&self, class: &str) -> Result<&str, ZoneError> {
        match self.position(class) {
            Some(position) => Ok(&self.classes[position]),
            None => Err(ZoneError::UnknownClass {
                zone: self.name.clone(),
                class: class.to_owned(),
                known: self.classes.join(", "),
            }),
        }
    }

    /// Takes in a class that a recording has. Counts stay in order, and "nobody" stays first.
    pub fn learn_class(&mut self, class: &str) {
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
