//! What a caller asks of training, and why it may be refused.

use tacit_protocol::{BoardSpec, MAX_CHANNELS};
use tacit_recording::Dataset;
use tacit_recording::time::Length;

use crate::quantise::QuantiseError;
use crate::{Kind, Scheme};

/// What to make for a node. All else is chosen from the training rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub kind: Kind,
    pub scheme: Scheme,
    /// The whole program's.
    pub max_bytes: usize,
    /// The cap on the delay that settling adds. `None` is [`default_max_delay`].
    pub max_delay: Option<Length>,
    /// Whether to choose an SVM's penalty and a tree's minimum split.
    pub tune: bool,
}

impl Recipe {
    /// For an ATmega, with the usual delay and no tuning.
    pub fn new(kind: Kind, scheme: Scheme) -> Self {
        Self {
            kind,
            scheme,
            max_bytes: BoardSpec::ATMEGA328P.program_bytes,
            max_delay: None,
            tune: false,
        }
    }

    pub(super) fn check(&self, dataset: &Dataset) -> Result<(), TrainError> {
        if !self.kind.runs_on_node() {
            return Err(TrainError::SinkOnly(self.kind));
        }
        if !self.scheme.is_on_node() {
            return Err(TrainError::NoClassifier(self.scheme));
        }
        if dataset.target.classes.len() < 2 {
            return Err(TrainError::OneClass);
        }
        let channels = dataset.columns.len();
        if !(1..=MAX_CHANNELS).contains(&channels) {
            return Err(QuantiseError::Channels(channels).into());
        }
        Ok(())
    }

    /// The cap on delay, in samples.
    pub(super) fn max_delay_samples(&self, period: Length) -> u16 {
        let period = period.max(Length::MILLISECOND);
        let max_delay = self.max_delay.unwrap_or(default_max_delay(period));
        (max_delay / period).clamp(0, u16::MAX.into()) as u16
    }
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

    #[error("under {0}, a node runs no classifier. Choose on-change or settled")]
    NoClassifier(Scheme),

    #[error(transparent)]
    Unfit(#[from] QuantiseError),

    #[error("training was cancelled")]
    Cancelled,
}
