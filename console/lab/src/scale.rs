//! What the numbers of a zone are: a head count, or a measure such as a temperature.

use std::fmt;

use serde::{Deserialize, Serialize};
use tacit_recording::{LabelNumber, NumberError, class_count};

use crate::names::{self, NameError};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Scale {
    /// Whole numbers from 0, of which 0 means that nobody is there. They add to the room's count.
    pub count: bool,
    /// What `+` adds and `-` takes away.
    pub step: LabelNumber,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub unit: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ScaleError {
    #[error("a count is whole and not below 0, so it cannot be {0}")]
    NotACount(LabelNumber),
    #[error("the step must be above 0, and whole for a count")]
    BadStep,
    #[error(transparent)]
    Number(#[from] NumberError),
    #[error(transparent)]
    Unit(#[from] NameError),
}

/// The way that `+` or `-` moves a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Up,
    Down,
}

impl Step {
    /// What stands for it in place of a label.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Up => "+",
            Self::Down => "-",
        }
    }

    pub fn of_sign(text: &str) -> Option<Self> {
        let mut steps = [Self::Up, Self::Down].into_iter();
        steps.find(|step| step.sign() == text)
    }
}

impl Default for Scale {
    fn default() -> Self {
        Self {
            count: false,
            step: LabelNumber::ONE,
            unit: String::new(),
        }
    }
}

impl Scale {
    pub fn head_count() -> Self {
        Self {
            count: true,
            ..Self::default()
        }
    }

    /// For a recording's labels. Whole numbers that never come down to 0 are more likely degrees
    /// than people.
    pub fn fitting(numbers: &[LabelNumber]) -> Self {
        let are_counts = numbers.iter().all(|number| number.is_count());
        Self {
            count: are_counts && numbers.contains(&LabelNumber::ZERO),
            ..Self::default()
        }
    }

    pub fn check(&self) -> Result<(), ScaleError> {
        if self.step <= LabelNumber::ZERO || (self.count && !self.step.is_count()) {
            return Err(ScaleError::BadStep);
        }
        if !self.unit.is_empty() {
            names::check("unit", &self.unit)?;
        }
        Ok(())
    }

    /// The number that `text` means here. In a count, `empty` is 0.
    pub fn number(&self, text: &str) -> Result<LabelNumber, ScaleError> {
        if self.count && class_count(text) == Some(0) {
            return Ok(LabelNumber::ZERO);
        }
        let number: LabelNumber = text.parse()?;
        if self.count && !number.is_count() {
            return Err(ScaleError::NotACount(number));
        }
        Ok(number)
    }

    /// A count stops at 0.
    pub fn stepped(&self, from: LabelNumber, step: Step) -> Result<LabelNumber, ScaleError> {
        let value = match step {
            Step::Up => from.value() + self.step.value(),
            Step::Down if self.count => (from.value() - self.step.value()).max(0.0),
            Step::Down => from.value() - self.step.value(),
        };
        Ok(LabelNumber::new(value)?)
    }
}

/// As in `a count` or `a number in °C, in steps of 0.5`.
impl fmt::Display for Scale {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.count, self.unit.as_str()) {
            (true, "") => write!(out, "a count")?,
            (true, unit) => write!(out, "a count of {unit}")?,
            (false, "") => write!(out, "a number")?,
            (false, unit) => write!(out, "a number in {unit}")?,
        }
        if self.step != LabelNumber::ONE {
            write!(out, ", in steps of {}", self.step)?;
        }
        Ok(())
    }
}
