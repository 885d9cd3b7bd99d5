//! The steps from a lesson to programs: each model, and then its rule.

use rayon::prelude::*;
use tacit_node::model::Model;
use tacit_node::settle::Rule;
use tacit_protocol::MAX_CLASSES;

use super::budget::fit_within;
use super::lesson::Lesson;
use super::recipe::{Recipe, max_delay_samples};
use super::rule::{Firmness, Ladder};
use super::trials::{Trials, Truth};
use crate::Scheme;
use crate::excerpt::excerpt;
use crate::features::smoothing_lag;
use crate::quantise::{QuantiseError, parse, traces_to_bytes, with_rule};

/// A program that has no rule yet, and the rules that it could have.
pub struct Unsettled {
    program: Vec<u8>,
    pub ladder: Ladder,
}

impl Unsettled {
    /// One for each of `recipes`.
    pub fn train_each(lesson: &Lesson, recipes: &[Recipe]) -> Vec<Result<Self, QuantiseError>> {
        let train = |recipe| Self::train(lesson, recipe);
        recipes.par_iter().map(train).collect()
    }

    fn train(lesson: &Lesson, recipe: &Recipe) -> Result<Self, QuantiseError> {
        let samples = lesson.samples;
        let rule_bytes = match recipe.scheme {
            Scheme::OnChange => 0,
            // A rule ends in a weight for each class, and those of unused classes are left out.
            _ => Rule::BYTES - MAX_CLASSES + samples.classes(),
        };
        let program = fit_within(lesson, recipe, rule_bytes)?;

        let model = parse(&program)?;
        let delay = max_delay_samples(recipe.max_delay, samples.dataset.period);
        let patience = delay - smoothing_lag(model.traces());
        let ladder = match &lesson.dwell {
            Some(dwell) if patience > 0 => Ladder::of_evidence(lesson, &model, dwell, patience),
            _ if recipe.scheme == Scheme::Debounced => Ladder::of_hold_times(patience),
            _ => Ladder::on_change(),
        };
        Ok(Self { program, ladder })
    }

    /// As [`Trials`] take it.
    pub fn model_and_rules(&self) -> (Model<'_>, &[Rule]) {
        let model = parse(&self.program).expect("it was parsed in training");
        (model, self.ladder.rules())
    }

    pub fn settled(&self, firmness: Firmness) -> Result<Vec<u8>, QuantiseError> {
        with_rule(&self.program, self.ladder.rule(firmness))
    }
}

/// For each of `recipes`, the program of `unsettled` with the recipe's firmness, or else with the
/// one that does best on the lesson's training `rows`.
pub fn settle_each(
    lesson: &Lesson,
    rows: &[usize],
    recipes: &[Recipe],
    unsettled: Vec<Result<Unsettled, QuantiseError>>,
) -> Vec<Result<Vec<u8>, QuantiseError>> {
    let known_firmness = |recipe: &Recipe, own: &Unsettled| {
        let has_one_rule = own.ladder.rules().len() == 1;
        recipe
            .firmness
            .or(has_one_rule.then_some(Firmness { rung: 0 }))
    };
    let trained = recipes.iter().zip(&unsettled);
    let open: Vec<_> = trained
        .filter_map(|(recipe, own)| {
            own.as_ref()
                .ok()
                .filter(|own| known_firmness(recipe, own).is_none())
        })
        .collect();
    let mut best = best_firmness(lesson, rows, &open).into_iter();

    let settle = |(recipe, own): (_, Result<Unsettled, _>)| {
        let own = own?;
        let firmness = known_firmness(recipe, &own).or_else(|| best.next());
        own.settled(firmness.expect("each open one was tried"))
    };
    recipes.iter().zip(unsettled).map(settle).collect()
}

/// One for each of `models`.
fn best_firmness(lesson: &Lesson, rows: &[usize], models: &[&Unsettled]) -> Vec<Firmness> {
    if models.is_empty() {
        return Vec::new();
    }
    let samples = lesson.samples;
    let rows = excerpt(rows, |row| samples.label(row));
    let mut trials = Trials::new(samples, models.iter().map(|own| own.model_and_rules()));
    let traces = traces_to_bytes(&lesson.design.traces);
    samples.skim_features(&traces, &rows, |row, features| trials.step(row, features));

    let truth = Truth::on(samples.dataset, rows.iter().copied());
    let best = |by_rule: Vec<Vec<_>>| {
        Firmness::best_in_training(by_rule.iter().map(|changes| truth.merit(changes)))
    };
    trials.changes().map(best).collect()
}
