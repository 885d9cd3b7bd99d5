//! What the models of one dataset are shown, and what they risk by it.

use tacit_learn::features::Features;
use tacit_learn::score::Risks;
use tacit_learn::{Kind, Recipe, Scheme};
use tacit_protocol::MAX_CHANNELS;
use tacit_recording::Dataset;

use super::judge::best_features;
use super::risk_test::RiskTest;
use crate::Options;
use crate::channels::{MAX_COLUMNS, narrowed};
use crate::node_choice::Purpose;
use crate::quick_test::QuickTest;

/// What a model is shown.
pub(crate) struct Inputs {
    pub features: Features,
    /// `None` if its rows would have only one class.
    risk_test: Option<RiskTest>,
}

impl Inputs {
    /// Those that `options` name, or else those likely to do best on the days after `dataset`.
    pub fn choose(dataset: &Dataset, options: &Options) -> Self {
        Self::choose_within(dataset, usize::MAX, options)
    }

    /// No trial learns from more than `max_rows`.
    fn choose_within(dataset: &Dataset, max_rows: usize, options: &Options) -> Self {
        // What suits the most telling channels will do for the rest.
        let best = || best_features(&narrowed(dataset, MAX_CHANNELS), max_rows, options);
        let features = options.inputs.or_else(best);
        Self::of(
            features.unwrap_or(Features::READINGS),
            dataset,
            max_rows,
            options,
        )
    }

    fn of(features: Features, dataset: &Dataset, max_rows: usize, options: &Options) -> Self {
        let dataset = &narrowed(dataset, MAX_COLUMNS);
        let max_lag = options.max_lag(dataset.period);
        let test = QuickTest::within(dataset, max_rows, features, max_lag);
        Self {
            features,
            risk_test: test.map(|test| RiskTest::of(&test, dataset)),
        }
    }

    pub fn risks(&self, kind: Kind) -> Risks {
        self.risk_test
            .as_ref()
            .map(|risk_test| risk_test.risks(kind))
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
    pub fn choose(dataset: &Dataset, purpose: Purpose, options: &Options) -> Self {
        let max_rows = purpose.max_rows();
        let is_settled_wanted =
            options.allows_scheme(Scheme::Settled) || options.allows_scheme(Scheme::DeadBand);
        Self {
            settled: is_settled_wanted.then(|| Inputs::choose_within(dataset, max_rows, options)),
            others: Inputs::of(Features::READINGS, dataset, max_rows, options),
        }
    }

    /// `recipe` with the features for its scheme.
    pub fn added_to(&self, recipe: Recipe) -> Recipe {
        Recipe {
            features: self.under(recipe.scheme).features,
            ..recipe
        }
    }

    pub fn under(&self, scheme: Scheme) -> &Inputs {
        match &self.settled {
            Some(settled) if matches!(scheme, Scheme::Settled | Scheme::DeadBand) => settled,
            _ => &self.others,
        }
    }
}
