//! Unshuffled folds.
//!
//! Every row belongs to a fold, labelled or not, so that a scheme can run along the true time line
//! with some model always in force.

mod forward;

use std::ops::Range;

pub use forward::{ForwardFolds, MIN_EVENTFUL_DAYS, MIN_NUMBER_ROWS, missing_days};
use tacit_protocol::Label;
use tacit_recording::Dataset;
use tacit_recording::time::LabTime;

/// The paper's number of folds.
pub const PAPER_FOLDS: usize = 10;

/// With fewer labelled days, leaving one out leaves too little to learn from.
pub const MIN_DAYS: usize = 3;

/// With more labelled days, [`PAPER_FOLDS`] blocks of whole days are left out in turn.
pub const MAX_DAYS: usize = 31;

/// A row's fold takes one byte.
const MAX_FOLDS: usize = u8::MAX as usize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    count: usize,
    fold_of_row: Vec<u8>,
    /// Whether a row is kept from its own fold's model.
    is_held_out: Vec<bool>,
}

impl Folds {
    /// The paper's ten folds, or `None` if fewer than two rows can be tested on.
    pub fn paper(dataset: &Dataset) -> Option<Self> {
        Self::stratified(&dataset.target.truth(), PAPER_FOLDS)
    }

    /// The assignment of scikit-learn's `StratifiedKFold` without shuffling: each class is cut into
    /// consecutive blocks. A class with fewer rows than folds is missing from some, and there are
    /// never more folds than rows with truth. A row without truth goes with the last that had it.
    pub fn stratified(truth: &[Option<Label>], count: usize) -> Option<Self> {
        let rows_with_truth = truth.iter().flatten().count();
        let count = count.min(rows_with_truth).min(MAX_FOLDS);
        if count < 2 {
            return None;
        }

        // Dealing the rows out like cards, class after class, gives the size of each block.
        let mut assigned = vec![None; truth.len()];
        let mut dealer = (0..count as u8).cycle();
        for rows in rows_by_class(truth) {
            let mut folds: Vec<_> = dealer.by_ref().take(rows.len()).collect();
            folds.sort_unstable();
            for (row, fold) in rows.into_iter().zip(folds) {
                assigned[row] = Some(fold);
            }
        }
        Some(Self {
            count,
            fold_of_row: carried_forward(&assigned),
            is_held_out: truth.iter().map(Option::is_some).collect(),
        })
    }

    /// One fold for each day with truth, in the dataset's time zone. `None` under [`MIN_DAYS`], or
    /// if leaving one out leaves a single class, from which no model could learn.
    pub fn by_day(dataset: &Dataset) -> Option<Self> {
        let truth = dataset.target.truth();
        let mut days = days(dataset);
        days.retain(|day| truth[day.clone()].iter().any(Option::is_some));
        let count = match days.len() {
            ..MIN_DAYS => return None,
            MIN_DAYS..=MAX_DAYS => days.len(),
            _ => PAPER_FOLDS,
        };

        let mut assigned = vec![None; truth.len()];
        for (position, day) in days.iter().enumerate() {
            let fold = position * count / days.len();
            assigned[day.clone()].fill(Some(fold as u8));
        }
        let folds = Self {
            count,
            fold_of_row: carried_forward(&assigned),
            is_held_out: assigned.iter().map(Option::is_some).collect(),
        };

        let labels = &dataset.target.labels;
        let can_learn = |fold| has_several_classes(labels, &folds.training(fold, labels));
        (0..count).all(can_learn).then_some(folds)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// For each row, the fold whose model answers for it.
    pub fn of_rows(&self) -> &[u8] {
        &self.fold_of_row
    }

    /// The rows that the model of `fold` learns from, given every label there is, proposed ones
    /// included. A rare class may be missing from them.
    pub fn training(&self, fold: usize, labels: &[Option<Label>]) -> Vec<usize> {
        (0..labels.len())
            .filter(|&row| labels[row].is_some())
            .filter(|&row| !(self.is_held_out[row] && self.is_in(fold, row)))
            .collect()
    }

    /// The rows that the model of `fold` answers for, with truth or without.
    pub fn answered(&self, fold: usize) -> impl Iterator<Item = usize> {
        (0..self.fold_of_row.len()).filter(move |&row| self.is_in(fold, row))
    }

    fn is_in(&self, fold: usize, row: usize) -> bool {
        usize::from(self.fold_of_row[row]) == fold
    }
}

/// The rows of each calendar day that has any.
pub fn days(dataset: &Dataset) -> Vec<Range<usize>> {
    let mut days = Vec::new();
    let mut start = 0;
    while let Some(&first_time) = dataset.times.get(start) {
        let midnight = first_time
            .next_midnight(&dataset.time_zone)
            .unwrap_or(LabTime::MAX);
        let end = dataset
            .times
            .partition_point(|&time| time < midnight)
            .max(start + 1);
        days.push(start..end);
        start = end;
    }
    days
}

pub(crate) fn has_several_classes(labels: &[Option<Label>], rows: &[usize]) -> bool {
    rows.iter().any(|&row| labels[row] != labels[rows[0]])
}

/// The rows of each class, with the classes in the order of their first rows.
fn rows_by_class(truth: &[Option<Label>]) -> Vec<Vec<usize>> {
    let mut classes = vec![Vec::new(); Label::NONE.index() + 1];
    for (row, label) in truth.iter().enumerate() {
        if let Some(label) = label {
            classes[label.index()].push(row);
        }
    }
    classes.retain(|rows| !rows.is_empty());
    classes.sort_by_key(|rows| rows[0]);
    classes
}

/// A row without a fold goes with the row before it, or else into the first fold.
fn carried_forward(assigned: &[Option<u8>]) -> Vec<u8> {
    let mut folds = Vec::with_capacity(assigned.len());
    let mut latest = 0;
    for fold in assigned {
        latest = fold.unwrap_or(latest);
        folds.push(latest);
    }
    folds
}

#[cfg(test)]
mod tests {
    use jiff::tz::{TimeZone, offset};
    use tacit_recording::Target;
    use tacit_recording::time::HOUR;

    use super::*;
    use crate::test_labels::truth as labels;

    fn digits(folds: &Folds) -> String {
        folds.of_rows().iter().map(u8::to_string).collect()
    }

    /// One row every six hours from midnight UTC. A `p` is a proposed 1.
    fn dataset(text: &str, time_zone: TimeZone) -> Dataset {
        Dataset {
            times: (0..text.len() as i64)
                .map(|row| LabTime::default() + row * 6 * HOUR)
                .collect(),
            columns: Vec::new(),
            target: Target {
                labels: labels(&text.replace('p', "1")),
                proposed: text.chars().map(|class| class == 'p').collect(),
                weights: Vec::new(),
                classes: vec!["0".into(), "1".into()],
                numbers: Vec::new(),
            },
            period: 6 * HOUR,
            time_zone,
        }
    }

    #[test]
    fn stratified_folds_are_those_of_scikit_learn() {
        let folds = Folds::stratified(&labels("22200100002221000022"), 4).unwrap();
        assert_eq!(digits(&folds), "00100201111223223333");
    }

    #[test]
    fn rows_without_truth_get_a_model_and_proposed_ones_are_always_trained_on() {
        let dataset = dataset("-00-p11-", TimeZone::UTC);
        let folds = Folds::stratified(&dataset.target.truth(), 2).unwrap();
        assert_eq!(digits(&folds), "00111011");
        assert_eq!(folds.training(0, &dataset.target.labels), [2, 4, 6]);
        assert_eq!(folds.training(1, &dataset.target.labels), [1, 4, 5]);
    }

    #[test]
    fn there_are_no_more_folds_than_rows() {
        assert_eq!(Folds::stratified(&labels("0-10"), 10).unwrap().count(), 3);
        assert_eq!(Folds::stratified(&labels("-1-"), 10), None);
    }

    #[test]
    fn days_begin_at_local_midnight() {
        let days = |zone| digits(&Folds::by_day(&dataset("010101010101", zone)).unwrap());
        assert_eq!(days(TimeZone::UTC), "000011112222");
        assert_eq!(days(TimeZone::fixed(offset(7))), "000111122223");
    }

    #[test]
    fn a_day_without_truth_is_no_fold() {
        assert_eq!(Folds::by_day(&dataset("0101pppp0101", TimeZone::UTC)), None);
        let dataset = dataset("0p01pppp0101---0", TimeZone::UTC);
        let folds = Folds::by_day(&dataset).unwrap();
        assert_eq!(digits(&folds), "0000000011112222");
        assert_eq!(
            folds.training(0, &dataset.target.labels),
            [4, 5, 6, 7, 8, 9, 10, 11, 15]
        );
    }

    #[test]
    fn days_are_no_folds_if_only_one_has_the_second_class() {
        assert_eq!(Folds::by_day(&dataset("010100000000", TimeZone::UTC)), None);
    }

    fn forward_starts(text: &str) -> Option<Vec<usize>> {
        let dataset = dataset(text, TimeZone::UTC);
        let folds = ForwardFolds::of(&dataset)?;
        Some(
            (0..folds.count())
                .map(|fold| folds.start(fold, &dataset))
                .collect(),
        )
    }

    #[test]
    fn forward_folds_start_at_midnights_between_eventful_days() {
        assert_eq!(
            forward_starts(&"0100".repeat(7)),
            Some(vec![8, 12, 16, 20, 24])
        );
        // Nothing happens on the first two days, nor on the last.
        assert_eq!(
            forward_starts(&format!("00000000{}0000", "0100".repeat(4))),
            Some(vec![16, 20])
        );
    }

    #[test]
    fn with_few_days_forward_folds_start_within_spans_or_not_at_all() {
        assert_eq!(forward_starts("001100011000"), Some(vec![5, 8]));
        assert_eq!(forward_starts("000111000"), None);
    }

    #[test]
    fn a_forward_fold_learns_from_proposed_labels_and_is_not_tested_on_them() {
        let dataset = dataset("01p0010001000-p1", TimeZone::UTC);
        let folds = ForwardFolds::of(&dataset).unwrap();
        assert_eq!(folds.training(0, &dataset), Vec::from_iter(0..8));
        assert_eq!(Vec::from_iter(folds.tested(1, &dataset)), [12, 15]);
    }

    #[test]
    fn many_days_are_left_out_in_blocks() {
        let folds = Folds::by_day(&dataset(&"0101".repeat(40), TimeZone::UTC)).unwrap();
        assert_eq!(
            folds.answered(1).collect::<Vec<_>>(),
            (16..32).collect::<Vec<_>>()
        );
    }
}
