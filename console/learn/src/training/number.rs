//! A node's model of a number, and the dead band that trades its error against packets.

use std::iter::repeat_n;

use itertools::iproduct;
use rayon::prelude::*;
use tacit_node::Next;
use tacit_node::model::Model;
use tacit_node::settle::{DeadBand, Rule};
use tacit_protocol::uplink::Part;
use tacit_recording::Dataset;

use super::budget::fit_within;
use super::error::TrainError;
use super::lesson::Lesson;
use super::merit::{cost_of_packets, number_quality};
use super::recipe::{Recipe, max_delay_samples};
use super::rule::Firmness;
use crate::belief::factory_heartbeat;
use crate::features::smoothing_lag;
use crate::folds::ForwardFolds;
use crate::quantise::{QuantiseError, as_part, magnified, parse};
use crate::samples::Samples;
use crate::score::Deviation;
use crate::{NumberScale, Usual};

/// The widths to try, as shares of the labels' range, and the patiences, as shares of the longest.
const WIDTHS: [f64; 7] = [0.004, 0.008, 0.016, 0.032, 0.064, 0.125, 0.25];
const PATIENCES: [f64; 3] = [0.0, 0.5, 1.0];

#[derive(Clone, Debug, PartialEq)]
pub struct NumberRun {
    /// For each fold, what the sink holds on every row. It is NaN in a fault, and before the fold's
    /// model is [the newest](ForwardFolds::newest_on).
    pub numbers: Vec<Vec<f64>>,
    /// Likewise, whether the node sends its number.
    pub sends: Vec<Vec<bool>>,
    /// The recipe's, or else the one that did best over all the folds.
    pub firmness: Firmness,
}

/// As [`forward_runs`](super::forward_runs), for one recipe and a dataset that holds numbers.
pub fn forward_numbers(
    dataset: &Dataset,
    recipe: &Recipe,
    folds: &ForwardFolds,
    columns: &[Vec<usize>],
    carry_on: &(dyn Fn(usize) -> bool + Sync),
) -> Result<NumberRun, TrainError> {
    let train_fold = |fold: usize| {
        recipe.check(dataset, columns[fold].len())?;
        let samples = Samples::new(dataset, &columns[fold], recipe.features().reads_clock());
        let training = folds.training(fold, dataset);
        let first_row = folds.newest_on(fold, dataset).start;
        let lesson = Lesson::new(&samples, &training, recipe);
        let model = Unbanded::train(&lesson, &training, recipe, first_row)?;
        let tested = Vec::from_iter(folds.tested(fold, dataset));
        let trials = model.trials(dataset, &training, &tested);
        carry_on(1)
            .then_some((model, trials))
            .ok_or(TrainError::Cancelled)
    };
    let tested = (0..folds.count()).into_par_iter().map(train_fold);
    let (models, trials): (Vec<_>, Vec<_>) = tested.collect::<Result<_, _>>()?;

    let firmness = recipe.firmness.unwrap_or_else(|| best_rung(&trials));
    let (numbers, sends) = models.iter().map(|model| model.run(firmness)).unzip();
    Ok(NumberRun {
        numbers,
        sends,
        firmness,
    })
}

/// Looks at no label but those of `rows`.
pub(super) fn train_program(
    lesson: &Lesson,
    rows: &[usize],
    recipe: &Recipe,
) -> Result<(Vec<u8>, NumberScale), QuantiseError> {
    let dataset = lesson.samples.dataset;
    // With its firmness known, it need judge no row.
    let first_row = recipe.firmness.map_or(0, |_| dataset.times.len());
    let model = Unbanded::train(lesson, rows, recipe, first_row)?;
    let on_training_rows = || best_rung(&[model.trials(dataset, rows, rows)]);
    let firmness = recipe.firmness.unwrap_or_else(on_training_rows);
    let program = as_part(&model.program, &model.rules[firmness.rung])?;
    Ok((program, model.scale))
}

/// A program that has no dead band yet, and what it makes of each row.
struct Unbanded {
    program: Vec<u8>,
    scale: NumberScale,
    /// From the quickest to the firmest.
    rules: Vec<Rule>,
    first_row: usize,
    /// From `first_row` on.
    rows: Vec<ScoredRow>,
}

struct ScoredRow {
    action: Next,
    /// 0 where the model does not run.
    score: i16,
}

/// One rule on the rows of one fold.
#[derive(Clone, Copy)]
struct Trial {
    deviation: Deviation,
    of_constant: Deviation,
    /// With the usual heartbeats, beside which a few packets more or less do not matter.
    packets: usize,
}

impl Unbanded {
    /// It learns from the `training` rows, and judges those from `first_row` on.
    fn train(
        lesson: &Lesson,
        training: &[usize],
        recipe: &Recipe,
        first_row: usize,
    ) -> Result<Self, QuantiseError> {
        let samples = lesson.samples;
        let Dataset { period, target, .. } = samples.dataset;
        let (program, factor) = magnified(&fit_within(lesson, recipe, Rule::DEAD_BAND_BYTES)?)?;
        let scale = NumberScale::of(target, training)
            .expect("the recipe was checked")
            .times(factor);

        let model = parse(&program)?;
        let rows = score_rows(samples, &model, first_row);

        let patience = max_delay_samples(recipe.max_delay, *period) - smoothing_lag(model.traces());
        let rule = |(width, share): (f64, f64)| {
            let width = width * 2.0 * f64::from(scale.reach);
            Rule::dead_band(width as u16, (share * f64::from(patience)) as u16)
        };
        Ok(Self {
            rules: iproduct!(WIDTHS, PATIENCES).map(rule).collect(),
            program,
            scale,
            first_row,
            rows,
        })
    }

    /// For each row, the number that the sink holds and whether the node sent it just then.
    fn run(&self, firmness: Firmness) -> (Vec<f64>, Vec<bool>) {
        let before = repeat_n((f64::NAN, false), self.first_row);
        before.chain(self.answers(firmness)).unzip()
    }

    /// The same from its first row on.
    fn answers(&self, firmness: Firmness) -> impl Iterator<Item = (f64, bool)> {
        let rule = &self.rules[firmness.rung];
        let mut band = DeadBand::EMPTY;
        let mut held = f64::NAN;
        self.rows.iter().map(move |&ScoredRow { action, score }| {
            if action == Next::Fault || action.follows_break() {
                band.restart();
                held = f64::NAN;
            }
            let sends = action.runs_model() && band.step(rule, &Part::from_array([score]));
            if sends {
                held = self.scale.number(score.into()).value();
            }
            (held, sends)
        })
    }

    /// One for each rule, on the `tested` rows.
    fn trials(&self, dataset: &Dataset, training: &[usize], tested: &[usize]) -> Vec<Trial> {
        let truth = &dataset.target.numbers;
        let constant = f64::among(dataset, training.iter().copied());
        let of_constant = Deviation::by_rows(tested.iter().map(|&row| (truth[row], constant)));
        let heartbeats = (tested.len() as i64 * dataset.period / factory_heartbeat()) as usize;
        let trial = |rung: usize| {
            let mut trial = Trial {
                deviation: Deviation::default(),
                of_constant,
                packets: heartbeats,
            };
            let mut waiting = tested.iter().peekable();
            for (row, (number, sends)) in (self.first_row..).zip(self.answers(Firmness { rung })) {
                if waiting.next_if_eq(&&row).is_some() {
                    trial.deviation.add(truth[row], number, 1);
                    trial.packets += usize::from(sends);
                }
            }
            trial
        };
        (0..self.rules.len()).map(trial).collect()
    }
}

/// One for each row from `first_row` on.
fn score_rows(samples: &Samples, model: &Model, first_row: usize) -> Vec<ScoredRow> {
    let rows = first_row..samples.dataset.times.len();
    let unscored = |row| ScoredRow {
        action: samples.action(row),
        score: 0,
    };
    let mut scored = Vec::from_iter(rows.clone().map(unscored));
    let complete = Vec::from_iter(rows.filter(|&row| samples.is_complete(row)));
    samples.visit_features(model.traces(), &complete, |row, features| {
        scored[row - first_row].score = model.judge(features).part()[0];
    });
    scored
}

/// `trials` has, for each fold, one for each rung.
fn best_rung(trials: &[Vec<Trial>]) -> Firmness {
    let merit = |rung: usize| {
        let mut all = trials[0][rung];
        for trial in trials[1..].iter().map(|fold| fold[rung]) {
            all.deviation.merge(&trial.deviation);
            all.of_constant.merge(&trial.of_constant);
            all.packets += trial.packets;
        }
        number_quality(&all.deviation, &all.of_constant) - cost_of_packets(all.packets)
    };
    Firmness::with_highest((0..trials[0].len()).map(merit))
}
