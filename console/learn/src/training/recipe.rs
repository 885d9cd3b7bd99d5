//! What a caller asks of training.

use tacit_protocol::{BoardSpec, MAX_CHANNELS};
use tacit_recording::Dataset;
use tacit_recording::time::Length;

use super::error::TrainError;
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
