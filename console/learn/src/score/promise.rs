//! What a model should score on days to come, whether it gives classes or a number.

use serde::{Deserialize, Serialize};

use super::{Expected, ExpectedError};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Promise {
    F1(Expected),
    Error(ExpectedError),
}

impl Promise {
    pub fn f1(self) -> Option<Expected> {
        match self {
            Self::F1(expected) => Some(expected),
            Self::Error(_) => None,
        }
    }
}
