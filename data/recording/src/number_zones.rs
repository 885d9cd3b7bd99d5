//! Which zones of a recording hold numbers.

use itertools::Itertools;
use tacit_protocol::MAX_CLASSES;

use crate::names::shown;
use crate::{LabelNumber, NumberError, Recording, ZoneLog};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the labels of {} cannot be read as numbers: {cause}, or leave out --number",
    shown(.zone)
)]
pub struct NotNumbers {
    pub zone: String,
    pub cause: NumberError,
}

impl ZoneLog {
    /// Takes its labels as numbers. If one is none, nothing changes.
    pub fn take_as_numbers(&mut self) -> Result<(), NotNumbers> {
        let numbers = self.spans.iter().map(|span| span.class.parse());
        let numbers: Result<Vec<LabelNumber>, _> = numbers.collect();
        let numbers = numbers.map_err(|cause| NotNumbers {
            zone: self.name.clone(),
            cause,
        })?;
        for (span, number) in self.spans.iter_mut().zip(numbers) {
            span.class = number.to_string().into();
        }
        self.holds_numbers = true;
        Ok(())
    }

    /// Whether it has more distinct labels than a node can tell apart as classes.
    pub fn has_too_many_classes(&self) -> bool {
        let classes = self.spans.iter().map(|span| &span.class);
        classes.unique().nth(MAX_CLASSES).is_some()
    }
}

impl Recording {
    /// Takes every zone's labels as numbers, however few they are.
    pub fn take_labels_as_numbers(&mut self) -> Result<(), NotNumbers> {
        self.zones.iter_mut().try_for_each(ZoneLog::take_as_numbers)
    }
}
