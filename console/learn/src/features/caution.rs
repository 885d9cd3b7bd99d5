//! How a model with many features is kept from trusting the accidents of a few days.
//!
//! In training, the clock and every sensor that may drift now and then tell of another row. So the
//! model learns that a working day can be a holiday, and that one sensor alone can be wrong.

use std::ops::Range;

use fastrand::Rng;
use tacit_protocol::Label;
use tacit_recording::{Target, class_count};

use super::Features;
use crate::thinning::commonest_class;
use crate::{
    Boost, Kind, Lda, LinearSvm, Logistic, NaiveBayes, Qda, Rows, Trainer, standard_trainer,
};

/// A model that reads the clock learns from this many rows of made-up holidays for each busy row.
const HOLIDAY_SHARE: f64 = 0.5;
/// They take the place of at most one empty row in this many.
const LEAST_HOLIDAY_STRIDE: usize = 3;

/// One row in this many of a quiet day, with its daylight and heating, passes for a working day's.
/// With weekends of two days, that makes one working day in eleven a holiday.
const QUIET_DAY_STRIDE: usize = 4;

/// A sensor that may drift is wrong on one training row in this many.
const WRONG_SENSOR_STRIDE: usize = 20;

/// Thousands of rows tell of a few dozen events, so a linear model is penalised as if it had only
/// this many.
const INDEPENDENT_ROWS: f64 = 100.0;

/// Trends of one channel are much alike, so a Gaussian model trusts their covariance less.
const SHRINKAGE: f64 = 0.03;

/// Boosted trees of one split each add their features up, and so learn no coincidence of two.
const CAUTIOUS_DEPTH: usize = 1;

/// The class of a room with nobody in it: the one that is named so, or else the commonest.
pub fn empty_class(target: &Target) -> Label {
    let mut classes = target.classes.iter();
    match classes.position(|class| class_count(class) == Some(0)) {
        Some(position) => Label(position as u8),
        None => commonest_class(target.labels.iter().flatten().copied()),
    }
}

/// Which features of some rows may mislead.
pub(super) struct Caution {
    pub clock_features: Range<usize>,
    /// The one of those that is 1 on the quiet days of the week.
    pub weekday_feature: Option<usize>,
    /// The features of each sensor that has no true zero.
    pub drifting_sensors: Vec<Vec<usize>>,
    pub empty: Label,
}

impl Caution {
    pub fn apply_to(&self, mut rows: Rows) -> Rows {
        let counts = rows.class_counts();
        let sizes: Vec<_> = (0..rows.classes())
            .map(|class| counts[class] as f64 * rows.weights[class])
            .collect();
        let total: f64 = sizes.iter().sum();

        self.make_working_days(&mut rows, QUIET_DAY_STRIDE);
        let empty_size = sizes[self.empty.index()];
        let holiday_stride = (empty_size / (HOLIDAY_SHARE * (total - empty_size))) as usize;
        self.add_holidays(&mut rows, holiday_stride.max(LEAST_HOLIDAY_STRIDE));
        for (sensor, features) in self.drifting_sensors.iter().enumerate() {
            // A lone sensor has nothing to be checked against.
            if features.len() < rows.width() {
                self.make_sensor_wrong(&mut rows, sensor, WRONG_SENSOR_STRIDE);
            }
        }

        if rows.teach_number() {
            return rows;
        }

        // Macro F1 counts every class alike, and accuracy every row. This is halfway between.
        let even_size = total / sizes.len() as f64;
        for (weight, size) in rows.weights.iter_mut().zip(sizes) {
            *weight *= (even_size / size.max(1.0)).sqrt();
        }
        rows
    }

    /// Moves one row in `stride` to the same time on a working day.
    pub fn make_working_days(&self, rows: &mut Rows, stride: usize) {
        if let Some(feature) = self.weekday_feature {
            for row in (0..rows.len()).step_by(stride) {
                rows.row_mut(row)[feature] = 0.0;
            }
        }
    }

    /// Gives one empty row in `stride` the clock of a busy row, as if nobody had come that day.
    pub fn add_holidays(&self, rows: &mut Rows, stride: usize) {
        let is_empty = |&row: &usize| rows.labels()[row] == self.empty;
        let (empty_rows, busy_rows): (Vec<_>, Vec<_>) = (0..rows.len()).partition(is_empty);
        let changed = empty_rows.into_iter().step_by(stride);
        let features = Vec::from_iter(self.clock_features.clone());
        borrow_features(rows, changed, &features, &busy_rows, 0);
    }

    /// Gives one row in `stride` what one of the drifting sensors read at another time.
    pub fn make_sensor_wrong(&self, rows: &mut Rows, sensor: usize, stride: usize) {
        let changed = (sensor % stride..rows.len()).step_by(stride);
        let lenders = Vec::from_iter(0..rows.len());
        let features = &self.drifting_sensors[sensor];
        borrow_features(rows, changed, features, &lenders, sensor as u64);
    }
}

/// Gives each of the `changed` rows the `features` of one of the `lenders`. The choice is seeded,
/// so that training is deterministic.
fn borrow_features(
    rows: &mut Rows,
    changed: impl Iterator<Item = usize>,
    features: &[usize],
    lenders: &[usize],
    seed: u64,
) {
    let mut random = Rng::with_seed(seed);
    let mut borrowed = Vec::new();
    for row in changed {
        if let Some(&lender) = random.choice(lenders) {
            borrowed.extend(
                features
                    .iter()
                    .map(|&feature| (row, feature, rows.row(lender)[feature])),
            );
        }
    }
    for (row, feature, value) in borrowed {
        rows.row_mut(row)[feature] = value;
    }
}

/// The standard trainer for plain readings, and a cautious one for any other `features`. Trees have
/// limits of their own.
pub fn trainer_for(features: Features, kind: Kind, rows: &Rows) -> Box<dyn Trainer> {
    if features == Features::READINGS {
        return standard_trainer(kind);
    }
    let weights = rows
        .labels()
        .iter()
        .map(|label| rows.weights[label.index()]);
    let penalty = INDEPENDENT_ROWS / weights.sum::<f64>().max(1.0);
    let shrinkage = SHRINKAGE;
    match kind {
        Kind::Lda => Box::new(Lda { shrinkage }),
        Kind::Qda => Box::new(Qda { shrinkage }),
        Kind::Gnb => Box::new(NaiveBayes { shrinkage }),
        Kind::Svm => Box::new(LinearSvm { penalty }),
        Kind::Logistic => Box::new(Logistic { penalty }),
        Kind::Boost => Box::new(boost_for(features, usize::MAX)),
        Kind::Tree | Kind::Forest | Kind::SvmRbf | Kind::Ridge | Kind::Lasso => {
            standard_trainer(kind)
        }
    }
}

/// The trainer of boosted trees on `features`, for a kernel that may take `max_bytes`.
pub fn boost_for(features: Features, max_bytes: usize) -> Boost {
    let mut boost = Boost::within(max_bytes);
    if features != Features::READINGS {
        boost.depth = CAUTIOUS_DEPTH;
    }
    boost
}
