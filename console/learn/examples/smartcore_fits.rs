//! Times smartcore beside our trainers wherever both have one, for `scripts/bench numbers`:
//! `smartcore_fits FILE LABEL`, where the label is a count. Classifiers learn whether it is above its median.
//!
//! It prints CSV. Ridge and lasso are smartcore's on both sides: on all the rows, and as we call it.

#[path = "../tests/support/mod.rs"]
mod support;

use std::hint::black_box;
use std::time::Instant;

use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linear::lasso::{Lasso, LassoParameters};
use smartcore::linear::logistic_regression::{LogisticRegression, LogisticRegressionParameters};
use smartcore::linear::ridge_regression::RidgeRegression;
use smartcore::naive_bayes::gaussian::GaussianNB;
use smartcore::tree::decision_tree_classifier::{
    DecisionTreeClassifier, DecisionTreeClassifierParameters,
};
use tacit_learn::{Kind, Rows, fit};

const TIMED_FITS: usize = 5;

fn main() {
    let [_, file, label] = &Vec::from_iter(std::env::args())[..] else {
        panic!("usage: smartcore_fits FILE LABEL")
    };
    let dataset = support::read_numbers(file, label);

    let labelled = dataset.target.labelled_rows();
    let rows = Rows::of_dataset(&dataset, labelled.iter().copied());
    let numbers = Vec::from_iter(labelled.iter().map(|&row| dataset.target.numbers[row]));
    let number_rows = rows.clone().with_leads(numbers.clone());
    let values = Vec::from_iter(rows.labelled().map(|(row, _)| row.to_vec()));
    let values = DenseMatrix::from_2d_vec(&values).expect("rows of one width");
    let classes = Vec::from_iter(rows.labels().iter().map(|label| label.0));

    println!("model,rows,features,fit_ms,smartcore_fit_ms");
    let compare = |kind: Kind, rows: &Rows, theirs: &dyn Fn() -> bool| {
        let ours = least_ms(|| drop(black_box(fit(kind, rows))));
        let theirs = least_ms(|| assert!(theirs(), "smartcore's {kind} failed"));
        println!(
            "{kind},{},{},{ours:.2},{theirs:.2}",
            rows.len(),
            rows.width()
        );
    };
    compare(Kind::Ridge, &number_rows, &|| {
        RidgeRegression::fit(&values, &numbers, Default::default()).is_ok()
    });
    compare(Kind::Lasso, &number_rows, &|| {
        Lasso::fit(
            &values,
            &numbers,
            LassoParameters::default().with_alpha(0.02),
        )
        .is_ok()
    });
    compare(Kind::Gnb, &rows, &|| {
        GaussianNB::fit(&values, &classes, Default::default()).is_ok()
    });
    compare(Kind::Logistic, &rows, &|| {
        let penalised = LogisticRegressionParameters::default().with_alpha(1.0);
        LogisticRegression::fit(&values, &classes, penalised).is_ok()
    });
    compare(Kind::Tree, &rows, &|| {
        let coarse = DecisionTreeClassifierParameters::default().with_min_samples_split(50);
        DecisionTreeClassifier::fit(&values, &classes, coarse).is_ok()
    });
}

fn least_ms(work: impl Fn()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        work();
        1e3 * start.elapsed().as_secs_f64()
    };
    (0..TIMED_FITS).map(time).fold(f64::INFINITY, f64::min)
}
