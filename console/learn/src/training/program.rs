//! The steps from training rows to a program: features, then the model, then its rule.

use tacit_node::settle::Rule;
use tacit_protocol::MAX_CLASSES;

use super::budget::fit_within;
use super::recipe::{Recipe, max_delay_samples, max_lag};
use super::rule::Ladder;
use crate::Scheme;
use crate::features::{Design, smoothing_lag};
use crate::quantise::{QuantiseError, parse, with_rule};
use crate::samples::Samples;

/// A program that has no rule yet, and the rules that it could have.
pub struct Unsettled {
    pub program: Vec<u8>,
    pub ladder: Ladder,
}

/// Looks at no label but those of `rows`.
pub fn train_program(
    samples: &Samples,
    rows: &[usize],
    recipe: &Recipe,
) -> Result<Vec<u8>, QuantiseError> {
    let Unsettled { program, ladder } = train_unsettled(samples, rows, recipe)?;
    let firmness = match recipe.firmness {
        Some(firmness) => firmness,
        None => ladder.best_on_training_rows(samples, rows, &parse(&program)?),
    };
    with_rule(&program, ladder.rule(firmness))
}

pub fn train_unsettled(
    samples: &Samples,
    rows: &[usize],
    recipe: &Recipe,
) -> Result<Unsettled, QuantiseError> {
    let period = samples.dataset.period;
    let design = match recipe.scheme {
        Scheme::Settled => Design::choose(
            samples,
            rows,
            recipe.features,
            max_lag(recipe.max_delay, period),
        ),
        _ => Design::plain(samples),
    };
    let rule_bytes = match recipe.scheme {
        Scheme::OnChange => 0,
        // A rule ends in a weight for each class, and those of unused classes are left out.
        _ => Rule::BYTES - MAX_CLASSES + samples.classes(),
    };
    let program = fit_within(samples, rows, &design, recipe, rule_bytes)?;

    let model = parse(&program)?;
    let patience = max_delay_samples(recipe.max_delay, period) - smoothing_lag(model.traces());
    let ladder = match recipe.scheme {
        Scheme::Settled if patience > 0 => {
            let dwell = samples.dwell(rows);
            Ladder::of_evidence(samples, rows, &model, &dwell, patience)
        }
        Scheme::Debounced => Ladder::of_hold_times(patience),
        _ => Ladder::on_change(),
    };
    Ok(Unsettled { program, ladder })
}
