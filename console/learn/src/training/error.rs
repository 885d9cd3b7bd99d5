//! Why training may be refused.

use crate::quantise::QuantiseError;
use crate::{Kind, Scheme};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TrainError {
    #[error(
        "the labelled rows are all of one class, so there is nothing to tell apart. Label some \
         time in another"
    )]
    OneClass,

    #[error(
        "{0} is too large for a node, and runs only at the sink. Choose another model, such as svm"
    )]
    SinkOnly(Kind),

    #[error("under {0}, a node runs no classifier. Choose on-change, debounced or settled")]
    NoClassifier(Scheme),

    #[error(
        "on a node, only settled takes more than readings. Choose that scheme, or leave out --inputs"
    )]
    ReadingsOnly,

    #[error(
        "{0} is for classes, and these labels are numbers. Choose the model ridge, lasso or boost, \
         and the scheme dead-band or fused"
    )]
    OnlyForClasses(&'static str),

    #[error(
        "{0} is for numbers, and these labels are classes. Choose another, or read the labels as \
         numbers with --number"
    )]
    OnlyForNumbers(&'static str),

    #[error(
        "{0} does not add up over nodes here, so it cannot be fused. Choose lda, logistic or \
         boost, or svm for two classes"
    )]
    CannotFuse(Kind),

    #[error("no sensor tells anything of the label. Check the labels and their times")]
    NothingTells,

    #[error(transparent)]
    Unfit(#[from] QuantiseError),

    #[error("training was cancelled")]
    Cancelled,
}

impl TrainError {
    /// Refuses a kind of model that does not give what the labels are.
    pub fn check_kind(kind: Kind, holds_numbers: bool) -> Result<(), Self> {
        match holds_numbers {
            true if !kind.estimates_numbers() => Err(Self::OnlyForClasses(kind.name())),
            false if !kind.tells_classes() => Err(Self::OnlyForNumbers(kind.name())),
            _ => Ok(()),
        }
    }

    /// The same for a scheme.
    pub fn check_scheme(scheme: Scheme, holds_numbers: bool) -> Result<(), Self> {
        match (scheme, holds_numbers) {
            (Scheme::DeadBand, false) => Err(Self::OnlyForNumbers(scheme.name())),
            (Scheme::DeadBand | Scheme::Fused, true) | (_, false) => Ok(()),
            (_, true) => Err(Self::OnlyForClasses(scheme.name())),
        }
    }
}
