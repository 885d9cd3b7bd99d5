//! What the models of one dataset are shown, and what they risk by it.

use tacit_learn::features::Features;
use tacit_learn::score::Risks;
use tacit_learn::{Kind, Scheme, max_lag};
use tacit_recording::Dataset;

use super::judge::best_features;
use super::sample::Sample;
use crate::Options;
use crate::quick_test::QuickTest;

/// What a model is shown.
pub(crate) struct Inputs {
    pub features: Features,
    /// Of some rows, if they have several classes.
    sample: Option<Sample>,
}

impl Inputs {
    /// Those that `options` name, or else those that are likely to do best on the days after `dataset`.
    pub fn choose(dataset: &Dataset, options: &Options) -> Self {
        let features = options.inputs.or_else(|| best_features(dataset, options));
        Self::of(features.unwrap_or(Features::READINGS), dataset, options)
    }

    fn of(features: Features, dataset: &Dataset, options: &Options) -> Self {
        let max_lag = max_lag(options.max_delay, dataset.period);
        let test = QuickTest::new(dataset, dataset.times.len(), features, max_lag);
        Self {
            features,
            sample: test.map(|test| Sample::of(&test, dataset)),
        }
    }

    pub fn risks(&self, kind: Kind) -> Risks {
        self.sample
            .as_ref()
            .map(|sample| sample.risks(kind))
            .unwrap_or_default()
    }
}

/// What a node's model is shown under each scheme.
pub(crate) struct SchemeInputs {
    /// Under `dead-band` too. `None` if neither is wanted.
    settled: Option<Inputs>,
    others: Inputs,
}

impl SchemeInputs {
    pub fn choose(dataset: &Dataset, options: &Options) -> Self {
        let is_settled_wanted =
            options.allows_scheme(Scheme::Settled) || options.allows_scheme(Scheme::DeadBand);
        Self {
            settled: is_settled_wanted.then(|| Inputs::choose(dataset, options)),
            others: Inputs::of(Features::READINGS, dataset, options),
        }
    }

    pub fn under(&self, scheme: Scheme) -> &Inputs {
        match &self.settled {
            Some(settled) if matches!(scheme, Scheme::Settled | Scheme::DeadBand) => settled,
            _ => &self.others,
        }
    }
}
