//! Testing the sink's models forward in time, on the features that a node's model would get.

use rayon::prelude::*;
use tacit_learn::features::Features;
use tacit_learn::fusion::SinkFit;
use tacit_learn::score::ForwardScore;
use tacit_learn::{Kind, evenly_spread};

use crate::channels::{MAX_COLUMNS, most_telling_columns, with_columns};
use crate::forward::{ForwardTest, Inputs};
use crate::sink_traffic::{SinkExperiment, SinkFold};
use crate::study::context::StudyContext;
use crate::{Error, Outlook};

/// Neighbouring rows say much the same, so a fold is tested on this many.
const MAX_ROWS: usize = 4_000;

struct Fold {
    models: SinkFold,
    /// Those that its models read.
    columns: Vec<usize>,
}

/// For each of `models`, one for each of `experiments`.
pub(super) fn outlooks(
    context: &StudyContext,
    test: &ForwardTest,
    models: &[Kind],
    experiments: &[SinkExperiment],
) -> Result<Vec<Outlook>, Error> {
    let dataset = context.dataset;
    let inputs = Inputs::choose(dataset, context.options);
    // The same rows in every fold, so that a day weighs the same in each.
    let mut later_rows = dataset.target.labelled_rows();
    let first_start = test.folds.start(0, dataset);
    later_rows.retain(|&row| row >= first_start);
    let sampled = evenly_spread(&later_rows, MAX_ROWS);
    let folds = (0..test.folds.count())
        .into_par_iter()
        .map(|fold| train_fold(context, test, fold, inputs.features, models, &sampled))
        .collect::<Result<Vec<_>, _>>()?;

    let risks: Vec<_> = models.par_iter().map(|&kind| inputs.risks(kind)).collect();
    let mut outlooks = vec![Vec::new(); models.len()];
    for experiment in experiments {
        context.progress.check_cancelled()?;
        let held = experiment.held_readings(dataset);
        let answers: Vec<_> = folds
            .par_iter()
            .map(|fold| fold.models.answers(&with_columns(&held, &fold.columns)))
            .collect();
        for (model, outlooks) in outlooks.iter_mut().enumerate() {
            let score = ForwardScore::new(dataset, &test.folds, |fold| {
                let rows = folds[fold].models.asked.iter().copied();
                rows.zip(answers[fold][model].iter().copied())
            });
            outlooks.push(test.outlook(&score, inputs.features, risks[model]));
        }
    }
    Ok(outlooks.concat())
}

fn train_fold(
    context: &StudyContext,
    test: &ForwardTest,
    fold: usize,
    features: Features,
    kinds: &[Kind],
    sampled: &[usize],
) -> Result<Fold, Error> {
    let dataset = context.dataset;
    let training = test.folds.training(fold, dataset);
    let max_lag = context.options.max_lag(dataset.period);
    let columns = most_telling_columns(dataset, &training, MAX_COLUMNS);
    let fit = SinkFit::new(
        &with_columns(dataset, &columns),
        &training,
        features,
        max_lag,
    );
    let is_tested = test.folds.is_tested(fold, dataset);
    let tested = sampled
        .iter()
        .copied()
        .filter(|&row| is_tested(row))
        .collect();
    let models = SinkFold::train(fit, kinds, tested, || context.progress.advance(1))?;
    Ok(Fold { models, columns })
}
