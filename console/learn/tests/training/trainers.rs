//! The floating-point trainers, against known answers, smartcore and scikit-learn's scores.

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
use tacit_learn::{Fitted, Kind, MAX_RBF_ROWS, Model, Plane, Rows, fit};
use tacit_protocol::Label;

use crate::recordings::{Recordings, columns};
use crate::simulated::normal;

fn every_kind() -> impl Iterator<Item = Kind> {
    Kind::ON_NODE.into_iter().chain([Kind::SvmRbf])
}

fn rows_of<const WIDTH: usize>(
    classes: usize,
    rows: impl IntoIterator<Item = ([f64; WIDTH], u8)>,
) -> Rows {
    let mut all = Rows::new(WIDTH, classes);
    rows.into_iter()
        .for_each(|(values, label)| all.push(values, label));
    all
}

/// Overlapping clouds of different sizes, whose features have about zero mean and unit variance.
fn clouds(classes: u8, count: usize) -> Rows {
    let random = &mut Rng::with_seed(1);
    let cloud = |row: usize| {
        let class = (row % usize::from(classes)) as u8;
        let (sine, cosine) =
            (1.0 + std::f64::consts::TAU * f64::from(class) / f64::from(classes)).sin_cos();
        let spread = 0.6 + 0.1 * f64::from(class);
        (
            [
                sine + spread * normal(random),
                cosine + spread * normal(random),
                normal(random),
            ],
            class,
        )
    };
    rows_of(classes.into(), (0..count).map(cloud))
}

fn for_smartcore(rows: &Rows) -> (DenseMatrix<f64>, Vec<u32>) {
    let values: Vec<_> = rows.iter().map(|(row, _)| row.to_vec()).collect();
    (
        DenseMatrix::from_2d_vec(&values).unwrap(),
        rows.labels().iter().map(|&label| label.into()).collect(),
    )
}

fn agreement(model: &Model, rows: &Rows, labels: impl IntoIterator<Item = u32>) -> f64 {
    let same = rows
        .iter()
        .zip(labels)
        .filter(|((row, _), label)| u32::from(model.predict(row)) == *label);
    same.count() as f64 / rows.len() as f64
}

fn accuracy(model: &Model, rows: &Rows) -> f64 {
    agreement(model, rows, rows.labels().iter().map(|&label| label.into()))
}

fn svm_plane(rows: &Rows) -> Plane {
    let Model::Plain(Fitted::Pairwise { mut planes, .. }) = fit(Kind::Svm, rows, false) else {
        panic!()
    };
    planes.remove(0)
}

#[test]
fn naive_bayes_logistic_regression_and_the_tree_agree_with_smartcore() {
    let rows = clouds(3, 1500);
    let (values, labels) = for_smartcore(&rows);
    let penalised = LogisticRegressionParameters::default().with_alpha(1.0);
    let coarse = DecisionTreeClassifierParameters::default().with_min_samples_split(50);
    let peers = [
        (
            Kind::Gnb,
            GaussianNB::fit(&values, &labels, Default::default())
                .unwrap()
                .predict(&values),
            0.999,
        ),
        (
            Kind::Logistic,
            LogisticRegression::fit(&values, &labels, penalised)
                .unwrap()
                .predict(&values),
            0.997,
        ),
        (
            Kind::Tree,
            DecisionTreeClassifier::fit(&values, &labels, coarse)
                .unwrap()
                .predict(&values),
            0.98,
        ),
    ];
    for (kind, theirs, least) in peers {
        let agreement = agreement(&fit(kind, &rows, false), &rows, theirs.unwrap());
        assert!(agreement >= least, "{kind}: {agreement}");
    }
}

#[test]
fn both_svms_agree_with_smartcore() {
    let rows = clouds(2, 500);
    let (values, labels) = for_smartcore(&rows);
    let signs: Vec<i32> = labels.iter().map(|&label| 2 * label as i32 - 1).collect();
    for (kind, kernel) in [
        (Kind::Svm, Kernels::linear()),
        (Kind::SvmRbf, Kernels::rbf().with_gamma(1.0 / 3.0)),
    ] {
        let parameters = SVCParameters::default()
            .with_c(1.0)
            .with_kernel(kernel)
            .with_seed(Some(1));
        let theirs = SVC::fit(&values, &signs, &parameters)
            .unwrap()
            .predict(&values)
            .unwrap();
        let agreement = agreement(
            &fit(kind, &rows, false),
            &rows,
            theirs.iter().map(|&sign| u32::from(sign > 0.0)),
        );
        assert!(agreement >= 0.985, "{kind}: {agreement}");
    }
}

#[test]
fn the_svm_takes_the_widest_margin_however_unbalanced_the_classes() {
    let crowd = (0..3000).map(|row| ([100.0 - f64::from(row % 100) / 100.0], 0));
    let plane = svm_plane(&rows_of(
        2,
        crowd.chain([([110.0], 1), ([111.0], 1), ([140.0], 1)]),
    ));
    assert!(
        (plane.score(&[100.0]) + 1.0).abs() < 0.03 && (plane.score(&[110.0]) - 1.0).abs() < 0.03,
        "{plane:?}"
    );
}

#[test]
fn qda_sees_a_difference_in_correlation_alone() {
    let random = &mut Rng::with_seed(2);
    let row = |row: u32| {
        let (class, along) = ((row % 2) as u8, normal(random));
        (
            [
                along,
                along * (2.0 * f64::from(class) - 1.0) + 0.05 * normal(random),
            ],
            class,
        )
    };
    let rows = rows_of(2, (0..2000).map(row));
    assert!(accuracy(&fit(Kind::Qda, &rows, false), &rows) > 0.97);
    assert!(accuracy(&fit(Kind::Lda, &rows, false), &rows) < 0.6);
}

#[test]
fn a_tree_splits_between_repeated_values() {
    let rows = rows_of(
        2,
        [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]
            .map(|value| [value])
            .into_iter()
            .zip([0, 0, 1, 1, 1, 1]),
    );
    let tree = fit(Kind::Tree, &rows, false);
    assert_eq!([0.0, 1.0].map(|value| tree.predict(&[value])), [0, 1]);
}

#[test]
fn constant_and_duplicate_channels_and_rare_and_absent_classes_train() {
    let random = &mut Rng::with_seed(3);
    let mut row = |class: u8| {
        // The first class is the night, when light does not vary at all.
        let light = if class == 1 {
            0.0
        } else {
            1e4 * (f64::from(class) + 0.05 * normal(random))
        };
        (
            [
                light,
                light,
                0.1,
                1e-3 * (f64::from(class) + 0.05 * normal(random)),
            ],
            class,
        )
    };
    let rows = rows_of(
        8,
        [vec![1; 2000], vec![7; 3], vec![3; 200]]
            .concat()
            .into_iter()
            .map(&mut row),
    );
    for (kind, tune) in every_kind().flat_map(|kind| [(kind, false), (kind, true)]) {
        let model = fit(kind, &rows, tune);
        assert_eq!(accuracy(&model, &rows), 1.0, "{kind}");
        assert!(
            (0..8).all(|class| [1, 3, 7].contains(&model.predict(&row(class).0))),
            "{kind}"
        );
        assert_eq!(model, fit(kind, &rows, tune), "{kind}");
    }
}

#[test]
fn a_single_class_is_the_answer_to_everything() {
    for (kind, count) in every_kind().flat_map(|kind| [(kind, 1), (kind, 100)]) {
        let model = fit(
            kind,
            &rows_of(3, (0..count).map(|row| ([f64::from(row)], 1))),
            true,
        );
        assert_eq!(
            [-1e3, 0.0, 1e3].map(|value| model.predict(&[value])),
            [1; 3],
            "{kind}"
        );
    }
}

#[test]
fn tuning_finds_a_finer_tree_where_one_is_needed() {
    let stripes = rows_of(
        2,
        (0..900_u32)
            .map(|row| row * 7 % 45)
            .map(|at| ([f64::from(at)], (at % 2) as u8)),
    );
    assert!(accuracy(&fit(Kind::Tree, &stripes, false), &stripes) < 1.0);
    assert_eq!(accuracy(&fit(Kind::Tree, &stripes, true), &stripes), 1.0);
}

#[test]
fn tuning_raises_the_penalty_where_the_margin_is_thin() {
    let random = &mut Rng::with_seed(5);
    let row = |row: u32| {
        let (class, along) = ((row % 2) as u8, normal(random));
        ([along, along + 0.02 * f64::from(class)], class)
    };
    let rows = rows_of(2, (0..600).map(row));
    assert!(
        accuracy(&fit(Kind::Svm, &rows, true), &rows)
            > accuracy(&fit(Kind::Svm, &rows, false), &rows) + 0.1
    );
}

#[test]
fn the_rbf_svm_says_when_it_subsamples() {
    let steps = |count| {
        rows_of(
            2,
            (0..count).map(|row: usize| ([row as f64], u8::from(row < 3000))),
        )
    };
    assert_eq!(fit(Kind::SvmRbf, &steps(4000), false).subsampled_to(), None);
    let model = fit(Kind::SvmRbf, &steps(3 * MAX_RBF_ROWS), false);
    assert_eq!(model.subsampled_to(), Some(MAX_RBF_ROWS / 2));
    assert!(accuracy(&model, &steps(3 * MAX_RBF_ROWS)) > 0.995);
}

#[test]
fn the_public_recordings_score_as_in_scikit_learn() {
    let Some(Recordings { office, room }) = Recordings::read() else {
        return;
    };
    // What `scripts/bench study` gets from scikit-learn, in the order of `Kind::AT_SINK`.
    let tasks = [
        (
            columns(&room, &["Temp", "Light"]),
            [0.9290, 0.9224, 0.7086, 0.9358, 0.8837, 0.9492, 0.9183],
        ),
        (
            columns(&office, &["Temperature", "Humidity", "Light"]),
            [0.9710, 0.9691, 0.9510, 0.9833, 0.9289, 0.9652, 0.9525],
        ),
    ];
    for (dataset, scores) in tasks {
        let folds = Folds::paper(&dataset).unwrap();
        for (kind, theirs) in Kind::AT_SINK.into_iter().zip(scores) {
            let mut confusion = Confusion::default();
            for fold in 0..folds.count() {
                let model = fit(
                    kind,
                    &Rows::of_dataset(&dataset, folds.training(fold, &dataset.target.labels)),
                    false,
                );
                for (row, class) in Rows::of_dataset(&dataset, folds.answered(fold)).iter() {
                    confusion.add(Label(class as u8), Label(model.predict(row)), 1);
                }
            }
            let tolerance = if matches!(kind, Kind::Tree | Kind::Forest) {
                0.03
            } else {
                0.002
            };
            assert!(
                confusion.macro_f1() > theirs - tolerance,
                "{kind}: {}",
                confusion.macro_f1()
            );
        }
    }
}
