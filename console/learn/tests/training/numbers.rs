//! Models of a number: the trainers against known answers, and their programs.

use fastrand::Rng;
use tacit_learn::features::Features;
use tacit_learn::folds::ForwardFolds;
use tacit_learn::quantise::{parse, quantise};
use tacit_learn::score::ForwardDeviation;
use tacit_learn::{
    Fitted, Kind, Lasso, Model, Plane, Recipe, Ridge, Rows, Scheme, Timetable, TrainError, Trainer,
    fit, fit_tuned, forward_numbers, train,
};
use tacit_node::settle::Rule;
use tacit_protocol::Label;

use crate::support::{hall, normal};

/// `row` gives a row's features and its lead.
fn rows_of(count: usize, mut row: impl FnMut(usize) -> (Vec<f64>, f64)) -> Rows {
    let (features, leads): (Vec<_>, Vec<_>) = (0..count).map(&mut row).unzip();
    let mut rows = Rows::new(features[0].len(), 2);
    for values in features {
        rows.push(values, Label(0));
    }
    rows.with_leads(leads)
}

fn plane_of(model: Model) -> Plane {
    let Model::Plain(Fitted::Linear(mut planes)) = model else {
        panic!("it is linear")
    };
    planes.remove(1)
}

fn worst_error(model: &Model, rows: &Rows) -> f64 {
    let error = |row: usize| (model.lead(rows.row(row)).unwrap() - rows.leads()[row]).abs();
    let errors: Vec<_> = (0..rows.len()).map(error).collect();
    assert!(errors.iter().all(|error| error.is_finite()));
    errors.into_iter().fold(0.0, f64::max)
}

#[test]
fn on_unrelated_features_ridge_shrinks_each_weight_and_lasso_cuts_it() {
    // Each feature is 1 or -1, and the lead's variance is 0.64 + 0.36.
    let rows = rows_of(800, |row| {
        let signs = [1, 2, 4].map(|bit| if row & bit == 0 { 1.0 } else { -1.0 });
        (signs.into(), 3.0 + 0.8 * signs[0] - 0.6 * signs[1])
    });
    let ridge = plane_of(Ridge { penalty: 1.0 }.fit(&rows));
    let lasso = plane_of(Lasso { penalty: 0.7 }.fit(&rows));

    for (plane, expected) in [(&ridge, [0.4, -0.3, 0.0]), (&lasso, [0.1, 0.0, 0.0])] {
        assert!((plane.bias - 3.0).abs() < 1e-6, "{plane:?}");
        for (weight, expected) in plane.weights.iter().zip(expected) {
            assert!((weight - expected).abs() < 1e-3, "{plane:?}");
        }
    }
    assert_eq!(lasso.weights[1..], [0.0, 0.0]);
}

#[test]
fn constant_duplicate_and_collinear_features_do_no_harm() {
    let random = &mut Rng::with_seed(1);
    let rows = rows_of(500, |_| {
        let [one, other] = [normal(random), normal(random)];
        let features = vec![30_000.0, one, one, 30_000.0 + other, 1e-3 * (one + other)];
        (features, 2.0 * one - other)
    });
    for model in [
        Ridge { penalty: 1e-4 }.fit(&rows),
        Lasso { penalty: 1e-4 }.fit(&rows),
    ] {
        assert!(worst_error(&model, &rows) < 0.02);
        assert_eq!(plane_of(model).weights[0], 0.0);
    }
}

#[test]
fn too_few_rows_or_one_number_still_give_a_model() {
    let random = &mut Rng::with_seed(1);
    for count in 1..6 {
        let mut features = || Vec::from_iter((0..8).map(|_| normal(random)));
        let few = rows_of(count, |row| (features(), row as f64));
        let flat = rows_of(count, |_| (features(), -16.0));
        for kind in Kind::FOR_NUMBERS {
            assert!(worst_error(&fit_tuned(kind, &few), &few) < 4.0, "{kind}");
            assert!(worst_error(&fit_tuned(kind, &flat), &flat) < 1e-9, "{kind}");
        }
    }
}

#[test]
fn boosting_finds_medians_where_a_few_labels_are_wild() {
    let rows = rows_of(1000, |row| {
        let usual = if row < 500 { -12.0 } else { -4.0 };
        (
            vec![(row / 500) as f64],
            if row % 10 == 0 { 16.0 } else { usual },
        )
    });
    let model = fit(Kind::Boost, &rows);
    // The means are -9.2 and -2.
    assert!((model.lead(&[0.0]).unwrap() + 12.0).abs() < 1.0);
    assert!((model.lead(&[1.0]).unwrap() + 4.0).abs() < 1.0);
}

#[test]
fn the_nodes_integers_give_the_leads_of_the_floating_point_model() {
    let random = &mut Rng::with_seed(1);
    let rows = rows_of(1000, |_| {
        let features = [random.i16(0..9000), random.i16(0..=1)].map(f64::from);
        (
            features.into(),
            features[0] / 600.0 + 14.0 * features[1] - 15.0,
        )
    });
    let readings = rows.labelled().flat_map(|(row, _)| row);
    let readings: Vec<_> = readings.map(|&value| value as i16).collect();
    for kind in Kind::FOR_NUMBERS {
        let Model::Plain(fitted) = fit(kind, &rows) else {
            panic!("a node runs it")
        };
        let program = quantise(&fitted, &[1, 2], &[], &Rule::ON_CHANGE, &readings).unwrap();
        for (row, readings) in readings.chunks(2).enumerate() {
            let score = parse(&program).unwrap().judge(readings).part()[0];
            let error = f64::from(score) / 256.0 - fitted.lead(rows.row(row)).unwrap();
            assert!(error.abs() < 0.03, "{kind}: {error}");
        }
    }
}

#[test]
fn every_kind_counts_a_hall_forward_in_time_and_is_silent_while_it_is_empty() {
    let dataset = hall(7, |people| people);
    let folds = ForwardFolds::of(&dataset).unwrap();
    let columns = vec![vec![0, 1, 2]; folds.count()];
    let error = |numbers: &[Vec<f64>]| {
        let score = ForwardDeviation::of_numbers(&dataset, &folds, numbers);
        score.deviation().mean_absolute_error()
    };
    let constant = Timetable::constant(&dataset, &folds.training(0, &dataset)).labels(&dataset);
    let of_constant = error(&vec![constant; folds.count()]);

    for kind in Kind::FOR_NUMBERS {
        let recipe = Recipe {
            tune: true,
            ..Recipe::new(kind, Scheme::DeadBand)
        };
        let run = forward_numbers(&dataset, &recipe, &folds, &columns, &|_| true).unwrap();
        assert!(error(&run.numbers) < of_constant / 4.0, "{kind}");

        let truth = &dataset.target.numbers;
        let stays_empty = |&row: &usize| truth[row - 4..=row] == [0.0; 5];
        let empty_rows: Vec<_> = (4..truth.len()).filter(stays_empty).collect();
        let sent = empty_rows.iter().filter(|&&row| run.sends[0][row]).count();
        assert!(sent * 20 < empty_rows.len(), "{kind}: {sent}");
    }
}

#[test]
fn later_labels_change_nothing_that_a_fold_answers() {
    let dataset = hall(7, |people| people);
    let folds = ForwardFolds::of(&dataset).unwrap();
    let mut altered = dataset.clone();
    for number in &mut altered.target.numbers[folds.start(0, &dataset)..] {
        *number *= 3.0;
    }
    let columns = vec![vec![0, 1, 2]; folds.count()];
    for kind in Kind::FOR_NUMBERS {
        let mut recipe = Recipe {
            tune: true,
            features: "trends".parse::<Features>().unwrap(),
            ..Recipe::new(kind, Scheme::DeadBand)
        };
        let run = forward_numbers(&dataset, &recipe, &folds, &columns, &|_| true).unwrap();
        recipe.firmness = Some(run.firmness);
        let other = forward_numbers(&altered, &recipe, &folds, &columns, &|_| true).unwrap();
        assert_eq!(run.numbers[0], other.numbers[0], "{kind}");
    }
}

#[test]
fn a_model_or_scheme_for_the_other_kind_of_label_is_refused_by_name() {
    let numbers = hall(1, |people| people);
    let classes = numbers.clone().without_numbers();
    for (dataset, kind, scheme, expected) in [
        (
            &numbers,
            Kind::Lda,
            Scheme::DeadBand,
            TrainError::OnlyForClasses("lda"),
        ),
        (
            &numbers,
            Kind::Boost,
            Scheme::Settled,
            TrainError::OnlyForClasses("settled"),
        ),
        (
            &classes,
            Kind::Ridge,
            Scheme::Settled,
            TrainError::OnlyForNumbers("ridge"),
        ),
        (
            &classes,
            Kind::Boost,
            Scheme::DeadBand,
            TrainError::OnlyForNumbers("dead-band"),
        ),
    ] {
        assert_eq!(train(dataset, &Recipe::new(kind, scheme)), Err(expected));
    }
}
