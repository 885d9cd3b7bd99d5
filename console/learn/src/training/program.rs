//! The steps from training rows to a program: memory, then the model, then its rule.

use tacit_node::settle::Rule;
use tacit_protocol::MAX_CLASSES;

use super::budget::fit_within;
use super::dwell::Dwell;
use super::memory::{choose_traces, smoothing_lag};
use super::recipe::Recipe;
use super::rule::choose_rule;
use super::samples::Samples;
use crate::Scheme;
use crate::quantise::{QuantiseError, parse, with_rule};

/// Looks at no label but those of `rows`.
pub fn train_program(
    samples: &Samples,
    rows: &[usize],
    recipe: &Recipe,
) -> Result<Vec<u8>, QuantiseError> {
    if recipe.scheme == Scheme::OnChange {
        return fit_within(samples, rows, &[], recipe, 0);
    }

    // Half of the delay may go to smoothing, and what that leaves goes to evidence.
    let max_delay = recipe.max_delay_samples(samples.dataset.period);
    let dwell = Dwell::of(&samples.labels(rows));
    let traces = choose_traces(samples, rows, &dwell, max_delay / 2);

    // A rule ends in a weight for each class, and those of unused classes are left out.
    let rule_bytes = Rule::BYTES - MAX_CLASSES + samples.classes();
    let program = fit_within(samples, rows, &traces, recipe, rule_bytes)?;

    let model = parse(&program)?;
    let patience = max_delay - smoothing_lag(model.traces());
    let rule = choose_rule(samples, rows, &model, &dwell, patience);
    with_rule(&program, &rule)
}
