//! The floating-point trainers, against known answers, smartcore and scikit-learn's scores.

use std::f64::consts::TAU;

use fastrand::Rng;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linear::logistic_regression::{LogisticRegression, LogisticRegressionParameters};
use smartcore::naive_bayes::gaussian::GaussianNB;
use smartcore::svm::Kernels;
use smartcore::svm::svc::{SVC, SVCParameters};
use smartcore::tree::decision_tree_classifier::{
    DecisionTreeClassifier, DecisionTreeClassifierParameters,
};
use tacit_learn::folds::Folds;
use tacit_learn::score::Confusion;
use tacit_learn::{Fitted, Kind, MAX_RBF_ROWS, Model, Rows, fit, fit_tuned};
use tacit_protocol::Label;
use tacit_recording::Dataset;

use crate::support::{normal, public_office, public_room};
use crate::tasks::with_channels;

/// Overlapping clouds of different sizes, whose features have about zero mean and unit variance.
fn clouds(classes: u8, count: usize) -> Rows {
    let random = &mut Rng::with_seed(1);
    let mut rows = Rows::new(3, classes.into());
    for class in (0..classes).cycle().take(count) {
        let angle = 1.0 + TAU * f64::from(class) / f64::from(classes);
        let spread = 0.6 + 0.1 * f64::from(class);
        let x = angle.sin() + spread * normal(random);
        let y = angle.cos() + spread * normal(random);
        rows.push([x, y, normal(random)], Label(class));
    }
    rows
}

fn smartcore_matrix(rows: &Rows) -> DenseMatrix<f64> {
    let values = rows.labelled().map(|(row, _)| row.to_vec()).collect();
    DenseMatrix::from_2d_vec(&values).unwrap()
}

fn smartcore_classes(rows: &Rows) -> Vec<u8> {
    rows.labels().iter().map(|&Label(class)| class).collect()
}

/// The share of `rows` to which `model` gives these labels.
fn agreement(model: &Model, rows: &Rows, labels: &[Label]) -> f64 {
    let agreed = (0..rows.len()).filter(|&row| model.predict(rows.row(row)) == labels[row]);
    agreed.count() as f64 / rows.len() as f64
}

fn accuracy(model: &Model, rows: &Rows) -> f64 {
    agreement(model, rows, rows.labels())
}

fn assert_agrees(kind: Kind, rows: &Rows, their_classes: Vec<u8>, least_agreement: f64) {
    let theirs: Vec<_> = their_classes.into_iter().map(Label).collect();
    let agreement = agreement(&fit(kind, rows), rows, &theirs);
    assert!(agreement >= least_agreement, "{kind}: {agreement}");
}

#[test]
fn naive_bayes_logistic_regression_and_the_tree_agree_with_smartcore() {
    let rows = clouds(3, 1500);
    let values = smartcore_matrix(&rows);
    let classes = smartcore_classes(&rows);

    let bayes = GaussianNB::fit(&values, &classes, Default::default()).unwrap();
    assert_agrees(Kind::Gnb, &rows, bayes.predict(&values).unwrap(), 0.999);

    let penalised = LogisticRegressionParameters::default().with_alpha(1.0);
    let logistic = LogisticRegression::fit(&values, &classes, penalised).unwrap();
    assert_agrees(
        Kind::Logistic,
        &rows,
        logistic.predict(&values).unwrap(),
        0.997,
    );

    let coarse = DecisionTreeClassifierParameters::default().with_min_samples_split(50);
    let tree = DecisionTreeClassifier::fit(&values, &classes, coarse).unwrap();
    assert_agrees(Kind::Tree, &rows, tree.predict(&values).unwrap(), 0.98);
}

#[test]
fn both_svms_agree_with_smartcore() {
    let rows = clouds(2, 500);
    let values = smartcore_matrix(&rows);
    let classes = smartcore_classes(&rows).into_iter();
    let signs: Vec<_> = classes.map(|class| 2 * i32::from(class) - 1).collect();
    for (kind, kernel) in [
        (Kind::Svm, Kernels::linear()),
        (Kind::SvmRbf, Kernels::rbf().with_gamma(1.0 / 3.0)),
    ] {
        let parameters = SVCParameters::default()
            .with_c(1.0)
            .with_kernel(kernel)
            .with_seed(Some(1));
        let svm = SVC::fit(&values, &signs, &parameters).unwrap();
        let their_signs = svm.predict(&values).unwrap().into_iter();
        let theirs = their_signs.map(|sign| if sign > 0.0 { 1 } else { 0 });
        assert_agrees(kind, &rows, theirs.collect(), 0.985);
    }
}

#[test]
fn the_svm_takes_the_widest_margin_however_unbalanced_the_classes() {
    let mut rows = Rows::new(1, 2);
    for row in 0..3000 {
        rows.push([100.0 - f64::from(row % 100) / 100.0], Label(0));
    }
    for value in [110.0, 111.0, 140.0] {
        rows.push([value], Label(1));
    }

    let Model::Plain(Fitted::Pairwise { planes, .. }) = fit(Kind::Svm, &rows) else {
        panic!("an SVM has a plane for each pair")
    };
    assert!((planes[0].score(&[100.0]) + 1.0).abs() < 0.03, "{planes:?}");
    assert!((planes[0].score(&[110.0]) - 1.0).abs() < 0.03, "{planes:?}");
}

#[test]
fn qda_sees_a_difference_in_correlation_alone() {
    let random = &mut Rng::with_seed(2);
    let mut rows = Rows::new(2, 2);
    for (class, slope) in [(0, -1.0), (1, 1.0)].repeat(1000) {
        let x = normal(random);
        rows.push([x, x * slope + 0.05 * normal(random)], Label(class));
    }
    assert!(accuracy(&fit(Kind::Qda, &rows), &rows) > 0.97);
    assert!(accuracy(&fit(Kind::Lda, &rows), &rows) < 0.6);
}

#[test]
fn a_tree_splits_between_repeated_values() {
    let mut rows = Rows::new(1, 2);
    for (value, class) in [(0.0, 0), (0.0, 0), (0.0, 1), (1.0, 1), (1.0, 1), (1.0, 1)] {
        rows.push([value], Label(class));
    }
    let tree = fit(Kind::Tree, &rows);
    assert_eq!(tree.predict(&[0.0]), Label(0));
    assert_eq!(tree.predict(&[1.0]), Label(1));
}

/// A large channel, its duplicate, a constant and a tiny one.
fn awkward_row(class: u8, random: &mut Rng) -> [f64; 4] {
    let mut level = || f64::from(class) + 0.05 * normal(random);
    // Class 1 is the night, when light does not vary at all.
    let light = if class == 1 { 0.0 } else { 1e4 * level() };
    [light, light, 0.1, 1e-3 * level()]
}

#[test]
fn constant_and_duplicate_channels_and_rare_and_absent_classes_train() {
    let random = &mut Rng::with_seed(3);
    let mut rows = Rows::new(4, 8);
    for (class, count) in [(1, 2000), (7, 3), (3, 200)] {
        for _ in 0..count {
            rows.push(awkward_row(class, random), Label(class));
        }
    }

    for kind in Kind::all() {
        for fit_model in [fit, fit_tuned] {
            let model = fit_model(kind, &rows);
            assert_eq!(accuracy(&model, &rows), 1.0, "{kind}");
            for class in 0..8 {
                let answer = model.predict(&awkward_row(class, random));
                assert!(rows.labels().contains(&answer), "{kind}");
            }
            assert_eq!(model, fit_model(kind, &rows), "{kind}");
        }
    }
}

#[test]
fn a_single_class_is_the_answer_to_everything() {
    for count in [1, 100] {
        let mut rows = Rows::new(1, 3);
        for row in 0..count {
            rows.push([f64::from(row)], Label(1));
        }
        for kind in Kind::all() {
            let model = fit_tuned(kind, &rows);
            for value in [-1e3, 0.0, 1e3] {
                assert_eq!(model.predict(&[value]), Label(1), "{kind}");
            }
        }
    }
}

#[test]
fn tuning_finds_a_finer_tree_where_one_is_needed() {
    let mut stripes = Rows::new(1, 2);
    for row in 0..900_u32 {
        let stripe = (row * 7 % 45) as u8;
        stripes.push([f64::from(stripe)], Label(stripe % 2));
    }
    assert!(accuracy(&fit(Kind::Tree, &stripes), &stripes) < 1.0);
    assert_eq!(accuracy(&fit_tuned(Kind::Tree, &stripes), &stripes), 1.0);
}

#[test]
fn tuning_raises_the_penalty_where_the_margin_is_thin() {
    let random = &mut Rng::with_seed(5);
    let mut rows = Rows::new(2, 2);
    for class in [0, 1].repeat(300) {
        let x = normal(random);
        rows.push([x, x + 0.02 * f64::from(class)], Label(class));
    }
    let standard = accuracy(&fit(Kind::Svm, &rows), &rows);
    let tuned = accuracy(&fit_tuned(Kind::Svm, &rows), &rows);
    assert!(tuned > standard + 0.1);
}

/// A rising value, whose first 3,000 rows are of class 1.
fn ramp(count: usize) -> Rows {
    let mut rows = Rows::new(1, 2);
    for row in 0..count {
        let class = if row < 3000 { 1 } else { 0 };
        rows.push([row as f64], Label(class));
    }
    rows
}

#[test]
fn the_rbf_svm_says_when_it_subsamples() {
    assert_eq!(fit(Kind::SvmRbf, &ramp(4000)).subsampled_to(), None);

    let many = ramp(3 * MAX_RBF_ROWS);
    let model = fit(Kind::SvmRbf, &many);
    assert_eq!(model.subsampled_to(), Some(MAX_RBF_ROWS / 2));
    assert!(accuracy(&model, &many) > 0.995);
}

fn f1_on_the_papers_folds(kind: Kind, dataset: &Dataset) -> f64 {
    let folds = Folds::paper(dataset).unwrap();
    let mut confusion = Confusion::default();
    for fold in 0..folds.count() {
        let training = Rows::of_dataset(dataset, folds.training(fold, &dataset.target.labels));
        let model = fit(kind, &training);
        for (row, truth) in Rows::of_dataset(dataset, folds.answered(fold)).labelled() {
            confusion.add(truth, model.predict(row), 1);
        }
    }
    confusion.macro_f1()
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn the_public_recordings_score_as_in_scikit_learn() {
    let room = with_channels(&public_room(), &["Temp", "Light"]);
    let office = with_channels(&public_office(), &["Temperature", "Humidity", "Light"]);
    // What `scripts/bench study` gets from scikit-learn for those two, and our tolerance.
    let theirs = [
        (Kind::Lda, 0.9290, 0.9710, 0.002),
        (Kind::Qda, 0.9224, 0.9691, 0.002),
        (Kind::Gnb, 0.7086, 0.9510, 0.002),
        (Kind::Svm, 0.9358, 0.9833, 0.002),
        (Kind::Tree, 0.8837, 0.9289, 0.03),
        (Kind::SvmRbf, 0.9492, 0.9652, 0.002),
        (Kind::Forest, 0.9183, 0.9525, 0.03),
    ];
    for (kind, in_room, in_office, tolerance) in theirs {
        let f1 = f1_on_the_papers_folds(kind, &room);
        assert!(f1 > in_room - tolerance, "{kind} in the room: {f1}");
        let f1 = f1_on_the_papers_folds(kind, &office);
        assert!(f1 > in_office - tolerance, "{kind} in the office: {f1}");
    }
}
