//! From a dataset to a node's program, and its out-of-fold labels.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;
use jiff::tz::TimeZone;
use tacit_learn::folds::{Folds, ForwardFolds};
use tacit_learn::quantise::{QuantiseError, parse};
use tacit_learn::score::Confusion;
use tacit_learn::{
    Kind, Recipe, SavedModel, Scheme, TrainError, forward_runs, out_of_fold, train, train_each,
};
use tacit_protocol::{BoardSpec, Label};
use tacit_recording::Dataset;
use tacit_recording::time::{HOUR, LabTime, Length};

use crate::comparison::{out_of_fold_labels, roomy_recipe};
use crate::simulated;
use crate::support::{column, labelled_dataset, normal};

fn every_recipe() -> impl Iterator<Item = Recipe> {
    Kind::on_node().flat_map(|kind| Scheme::ON_NODE.map(|scheme| roomy_recipe(kind, scheme)))
}

/// What the node's own code says, from a boot at the first row.
fn replay(model: &SavedModel, dataset: &Dataset) -> Vec<Label> {
    let mut node = model.runner(&TimeZone::UTC).unwrap();
    let mut labels = Vec::new();
    for (row, &time) in dataset.times.iter().enumerate() {
        let readings: Vec<_> = dataset
            .columns
            .iter()
            .map(|column| column.encoding.reading(column.values[row]))
            .collect();
        labels.push(node.step(time, &readings).answer.label);
    }
    labels
}

/// Three days, with an hour's gap within each and one between them.
fn office_with_gaps() -> Dataset {
    let mut dataset = simulated::office(1, 120, 3, 2);
    for (row, time) in dataset.times.iter_mut().enumerate() {
        let gaps_before = row as i64 / 360;
        *time = LabTime(time.0 / 24 * 22) + gaps_before * HOUR;
    }
    assert_eq!(dataset.runs().len(), 6);
    dataset
}

fn assert_a_days_labels_are_those_of_a_node_trained_without_it(dataset: &Dataset) {
    let folds = Folds::by_day(dataset).unwrap();
    let mut other_days = dataset.clone();
    for row in folds.answered(1) {
        other_days.target.labels[row] = None;
    }

    for mut recipe in every_recipe() {
        recipe.tune = true;
        let tested = out_of_fold_labels(dataset, &recipe, &folds);
        let on_node = replay(&train(&other_days, &recipe).unwrap(), dataset);
        for row in folds.answered(1) {
            assert_eq!(tested[row], on_node[row], "row {row}, {recipe:?}");
        }
    }
}

#[test]
fn out_of_fold_labels_are_a_nodes_across_gaps() {
    assert_a_days_labels_are_those_of_a_node_trained_without_it(&office_with_gaps());
}

#[test]
fn out_of_fold_labels_are_a_nodes_across_missed_readings() {
    let mut dataset = office_with_gaps();
    for row in 0..dataset.times.len() {
        let is_lone_miss = row % 37 == 5;
        let is_in_fault = (50..53).contains(&(row % 101));
        if is_lone_miss || is_in_fault {
            dataset.columns[2].values[row] = f64::NAN;
            dataset.target.labels[row] = None;
        }
    }
    assert_a_days_labels_are_those_of_a_node_trained_without_it(&dataset);
}

#[test]
fn every_kind_fits_an_atmega_and_learns() {
    let dataset = simulated::office(2, 60, 4, 3);
    for mut recipe in every_recipe() {
        recipe.max_bytes = BoardSpec::ATMEGA328P.program_bytes;
        recipe.tune = true;
        let model = train(&dataset, &recipe).unwrap();

        assert!(model.program.len() <= recipe.max_bytes, "{recipe:?}");
        let f1 = Confusion::of(&dataset.target.labels, &replay(&model, &dataset)).macro_f1();
        assert!(f1 > 0.65, "{recipe:?}: {f1}");
        assert_eq!(model.probes.len(), 2 * dataset.target.classes.len());
        assert_eq!(model, train(&dataset, &recipe).unwrap());
    }
}

#[test]
fn a_tight_budget_costs_traces_and_branches_before_it_fails() {
    let features = |model: &SavedModel| parse(&model.program).unwrap().features();
    let dataset = simulated::office(3, 60, 3, 1);
    for kind in Kind::on_node() {
        let mut recipe = roomy_recipe(kind, Scheme::Settled);
        let roomiest = train(&dataset, &recipe).unwrap();

        let mut last_size = roomiest.program.len();
        let error = loop {
            recipe.max_bytes = (last_size - 1).min(recipe.max_bytes * 3 / 4);
            match train(&dataset, &recipe) {
                Ok(model) => last_size = model.program.len(),
                Err(error) => break error,
            }
            assert!(last_size <= recipe.max_bytes, "{recipe:?}");
        };
        let TrainError::Unfit(QuantiseError::TooBig { bytes, limit }) = error else {
            panic!("{error}")
        };
        assert_eq!(limit, recipe.max_bytes);
        assert!(bytes > limit, "{error}");

        recipe.max_bytes = bytes;
        let at_stated_size = train(&dataset, &recipe).unwrap();
        assert!(features(&at_stated_size) < features(&roomiest), "{kind}");
    }
}

/// Few rows, some unlabelled, and channels that are tiny, huge, equal, flat or give the class away.
fn awkward_dataset(row_limit: usize, random: &mut Rng) -> Dataset {
    let rows = random.usize(2..row_limit);
    let class_count = usize::from(random.u8(2..=8));
    let span = random.usize(1..rows);
    let classes: Vec<_> = (0..rows)
        .map(|row| (row / span % class_count) as u8)
        .collect();

    let size = 10_f64.powi(random.i32(-6..9));
    let exact: Vec<_> = classes.iter().copied().map(f64::from).collect();
    let signal: Vec<_> = exact
        .iter()
        .map(|class| size * (class + normal(random)))
        .collect();
    let mut channels = vec![
        ("signal", signal.clone()),
        ("twin", signal),
        ("flat", vec![0.1; rows]),
        ("exact", exact),
    ];
    random.shuffle(&mut channels);
    channels.truncate(random.usize(1..=4));
    let columns = (1..)
        .zip(channels)
        .map(|(id, (name, values))| column(id, name, values));

    let period = Length(random.i64(1..600_000));
    let mut dataset = labelled_dataset(period, columns.collect(), &classes);
    for row in 1..rows {
        // The first rows of the first two classes keep their labels.
        if row != span && random.u8(..5) == 0 {
            dataset.target.labels[row] = None;
        }
    }
    dataset
}

#[test]
fn awkward_datasets_give_a_label_for_every_row() {
    let mut random = Rng::with_seed(4);
    for case in 0..60 {
        let dataset = awkward_dataset([5, 40, 400][case % 3], &mut random);
        let folds = Folds::paper(&dataset).unwrap();
        for mut recipe in every_recipe() {
            recipe.tune = case % 2 == 0;
            let labels = out_of_fold_labels(&dataset, &recipe, &folds);
            assert_eq!(labels.len(), dataset.times.len());
            let is_known = |&label: &Label| dataset.target.labels.contains(&Some(label));
            assert!(labels.iter().all(is_known), "case {case}, {recipe:?}");
        }
    }
}

#[test]
fn recipes_that_share_their_work_give_what_each_gives_alone() {
    let dataset = simulated::office(5, 300, 3, 1);
    let recipes = itertools::iproduct!(Scheme::ON_NODE, Kind::on_node());
    let recipes = Vec::from_iter(recipes.map(|(scheme, kind)| Recipe::new(kind, scheme)));
    let folds = ForwardFolds::of(&dataset).unwrap();
    let columns = vec![Vec::from_iter(0..dataset.columns.len()); folds.count()];
    let test = |recipes: &[Recipe]| forward_runs(&dataset, recipes, &folds, &columns, &|_| true);

    let together = test(&recipes)
        .into_iter()
        .zip(train_each(&dataset, &recipes));
    for (&recipe, (run, model)) in recipes.iter().zip(together) {
        assert_eq!([Ok(run.unwrap())], test(&[recipe])[..], "{recipe:?}");
        assert_eq!(
            model.unwrap(),
            train(&dataset, &recipe).unwrap(),
            "{recipe:?}"
        );
    }
}

#[test]
fn progress_is_reported_and_can_cancel() {
    let dataset = simulated::office(5, 300, 3, 1);
    let recipe = roomy_recipe(Kind::Lda, Scheme::Settled);
    let folds = Folds::paper(&dataset).unwrap();

    let folds_done = AtomicUsize::new(0);
    let count_fold = |recipes| folds_done.fetch_add(recipes, Relaxed) < 10;
    out_of_fold(&dataset, &[recipe], &folds, &count_fold)
        .remove(0)
        .unwrap();
    assert_eq!(folds_done.into_inner(), 10);

    let cancelled = out_of_fold(&dataset, &[recipe], &folds, &|_| false);
    assert_eq!(cancelled, [Err(TrainError::Cancelled)]);
}

#[test]
fn what_no_node_can_learn_is_refused() {
    let refusal =
        |dataset: &_, kind| train(dataset, &roomy_recipe(kind, Scheme::Settled)).unwrap_err();
    let mut dataset = simulated::office(5, 300, 3, 1);
    assert_eq!(
        refusal(&dataset, Kind::SvmRbf),
        TrainError::SinkOnly(Kind::SvmRbf)
    );

    dataset.target.labels.fill(Some(Label(1)));
    assert_eq!(refusal(&dataset, Kind::Lda), TrainError::OneClass);

    dataset.columns = vec![dataset.columns[0].clone(); 17];
    assert_eq!(
        refusal(&dataset, Kind::Lda),
        QuantiseError::Channels(17).into()
    );
}
