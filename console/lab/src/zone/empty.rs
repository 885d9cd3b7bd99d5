//! Which of a zone's classes means that nobody is there.

use serde::{Deserialize, Serialize};
use tacit_recording::{class_count, count_given_empty};

use super::{Zone, ZoneError};

/// What is known of a zone's first class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EmptyClass {
    /// Its words say that it is the empty one, or a person has listed it first.
    #[default]
    Usual,
    /// A person has named it as the empty one, whatever its words say.
    Stated,
    /// The classes came from a recording, in an order that means nothing.
    Unknown,
}

impl EmptyClass {
    /// Whether someone should say which of a zone's `classes` it is.
    pub fn is_in_doubt_among(self, classes: &[String]) -> bool {
        self == Self::Unknown && classes.len() > 1
    }

    pub(super) fn is_usual(&self) -> bool {
        *self == Self::Usual
    }
}

impl Zone {
    /// The label which says that nobody is there, if that is known.
    pub fn nobody(&self) -> Option<&str> {
        if let Some(scale) = &self.number {
            return scale.count.then_some("0");
        }
        let first = self.classes.first()?;
        let is_empty = match self.empty {
            EmptyClass::Usual => class_count(first).is_none_or(|people| people == 0),
            EmptyClass::Stated => true,
            EmptyClass::Unknown => false,
        };
        is_empty.then_some(first)
    }

    /// [`Self::nobody`], if its words alone would not tell.
    pub(crate) fn stated_nobody(&self) -> Option<&str> {
        self.nobody().filter(|class| class_count(class) != Some(0))
    }

    /// How many people one of its labels means.
    pub fn count_of(&self, label: &str) -> Option<u32> {
        match self.number {
            Some(_) => class_count(label),
            None => count_given_empty(label, self.nobody()),
        }
    }

    pub fn set_empty(&mut self, class: &str) -> Result<(), ZoneError> {
        let position = self
            .position(class)
            .ok_or_else(|| ZoneError::UnknownClass {
                zone: self.name.clone(),
                class: class.to_owned(),
                known: self.classes.join(", "),
            })?;
        self.classes[..=position].rotate_right(1);
        self.empty = EmptyClass::Stated;
        Ok(())
    }

    /// Why a label cannot say that nobody is there.
    pub fn no_empty_class(&self) -> ZoneError {
        ZoneError::NoEmptyClass {
            zone: self.name.clone(),
            known: self.classes.join(", "),
        }
    }

    /// Puts first a class whose words say that nobody is there, unless a person has named another.
    pub(super) fn follow_words(&mut self) {
        let mut classes = self.classes.iter();
        if let Some(position) = classes.position(|class| class_count(class) == Some(0))
            && self.empty != EmptyClass::Stated
        {
            self.classes[..=position].rotate_right(1);
            self.empty = EmptyClass::Usual;
        }
    }
}
