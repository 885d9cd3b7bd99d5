//! What a caller asks of training, and why it may be refused.

use tacit_protocol::{BoardSpec, MAX_CHANNELS};
use tacit_recording::Dataset;
use tacit_recording::time::Length;

use super::rule::Firmness;
use crate::features::Features;
use crate::quantise::QuantiseError;
use crate::{Kind, Scheme};

/// A model of a few hundred bytes learns nothing more from more rows.
pub const MAX_NODE_ROWS: usize = 50_000;

/// What to make for a node. All else is chosen from the training rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub kind: Kind,
    pub scheme: Scheme,
    /// The whole program's.
    pub max_bytes: usize,
    /// More training rows are thinned to this many.
    pub max_rows: usize,
    /// The cap on the delay that settling adds. `None` is [`default_max_delay`].
    pub max_delay: Option<Length>,
    /// Whether to choose a penalty, or a tree's minimum split.
    pub tune: bool,
    /// Under `settled` and `dead-band`. The other schemes take the readings alone.
    pub features: Features,
    /// `None` leaves it to the training rows, on which a model flickers less than it will later.
    pub firmness: Option<Firmness>,
}

impl Recipe {
    /// For an ATmega, with the usual delay and no tuning.
    pub fn new(kind: Kind, scheme: Scheme) -> Self {
        Self {
            kind,
            scheme,
            max_bytes: BoardSpec::ATMEGA328P.program_bytes,
            max_rows: MAX_NODE_ROWS,
            max_delay: None,
            tune: false,
            features: Features::READINGS,
            firmness: None,
        }
    }

    /// Whether it can be trained on that many of the dataset's columns.
    pub(super) fn check(&self, dataset: &Dataset, columns: usize) -> Result<(), TrainError> {
        let holds_numbers = dataset.target.holds_numbers();
        TrainError::check_kind(self.kind, holds_numbers)?;
        TrainError::check_scheme(self.scheme, holds_numbers)?;
        if !holds_numbers && !self.kind.runs_on_node() {
            return Err(TrainError::SinkOnly(self.kind));
        }
        if !self.scheme.is_on_node() && self.scheme != Scheme::DeadBand {
            return Err(TrainError::NoClassifier(self.scheme));
        }
        if dataset.target.classes.len() < 2 {
            return Err(TrainError::OneClass);
        }
        let channels = columns + usize::from(self.features().reads_clock());
        if !(1..=MAX_CHANNELS).contains(&channels) {
            return Err(QuantiseError::Channels(channels).into());
        }
        Ok(())
    }

    /// Those that its scheme allows.
    pub fn features(&self) -> Features {
        if self.has_memory() {
            self.features
        } else {
            Features::READINGS
        }
    }

    pub(super) fn has_memory(&self) -> bool {
        matches!(self.scheme, Scheme::Settled | Scheme::DeadBand)
    }
}

/// The cap on delay, in samples. `None` is [`default_max_delay`].
pub(crate) fn max_delay_samples(max_delay: Option<Length>, period: Length) -> u16 {
    let period = period.max(Length::MILLISECOND);
    let max_delay = max_delay.unwrap_or(default_max_delay(period));
    (max_delay / period).clamp(0, u16::MAX.into()) as u16
}

/// The samples by which smoothing may lag: half of the delay. What it leaves goes to evidence.
pub fn max_lag(max_delay: Option<Length>, period: Length) -> u16 {
    max_delay_samples(max_delay, period) / 2
}

/// Ten minutes, or three samples if those take longer.
pub fn default_max_delay(period: Length) -> Length {
    (3 * period).max(Length::minutes(10))
}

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
