//! Unshuffled folds.
//!
//! Every row belongs to a fold, labelled or not, so that a scheme can run along the true time line with
//! some model always in force.

use std::ops::Range;

use tacit_protocol::Label;
use tacit_recording::Dataset;
use tacit_recording::time::LabTime;

/// The paper's number of folds.
pub const PAPER_FOLDS: usize = 10;

/// With fewer labelled days, leaving one out leaves too little to learn from.
pub const MIN_DAYS: usize = 3;

/// With more labelled days, [`PAPER_FOLDS`] blocks of whole days are left out in turn.
pub const MAX_DAYS: usize = 31;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    count: usize,
    of_row: Vec<u8>,
    /// Whether a row is kept from its own fold's model.
    held_out: Vec<bool>,
}

impl Folds {
    /// The paper's ten folds, or `None` if fewer than two rows can be tested on.
    pub fn paper(dataset: &Dataset) -> Option<Self> {
        Self::stratified(&dataset.target.truth(), PAPER_FOLDS)
    }

    /// The assignment of scikit-learn's `StratifiedKFold` without shuffling: each class is cut into
    /// consecutive blocks. A class with fewer rows than folds is missing from some, and there are never
    /// more folds than rows with truth. A row without truth goes with the last row that had it.
    pub fn stratified(truth: &[Option<Label>], count: usize) -> Option<Self> {
        let mut rows_of = [0; 256];
        let mut by_first_row = Vec::new();
        for class in truth.iter().flatten().map(|&class| class.index()) {
            if rows_of[class] == 0 {
                by_first_row.push(class);
            }
            rows_of[class] += 1;
        }
        let count = count.min(rows_of.iter().sum()).min(u8::MAX.into());
        if count < 2 {
            return None;
        }

        // Dealing the rows out like cards, class after class, gives the size of each block.
        let mut blocks = vec![Vec::new(); rows_of.len()];
        let mut dealt = 0;
        for class in by_first_row {
            blocks[class] = (dealt..dealt + rows_of[class])
                .map(|card| (card % count) as u8)
                .collect();
            blocks[class].sort_unstable_by(|a, b| b.cmp(a));
            dealt += rows_of[class];
        }
        let of_row = truth.iter().scan(0, |fold, class| {
            *fold = class
                .and_then(|class| blocks[class.index()].pop())
                .unwrap_or(*fold);
            Some(*fold)
        });
        Some(Self {
            count,
            of_row: of_row.collect(),
            held_out: truth.iter().map(Option::is_some).collect(),
        })
    }

    /// One fold for each day with truth, in the dataset's time zone, or `None` under [`MIN_DAYS`] or if
    /// leaving one out leaves a single class, from which no model could learn.
    pub fn by_day(dataset: &Dataset) -> Option<Self> {
        let truth = dataset.target.truth();
        let mut days = days(dataset);
        days.retain(|day| truth[day.clone()].iter().any(Option::is_some));
        if days.len() < MIN_DAYS {
            return None;
        }
        let count = if days.len() > MAX_DAYS {
            PAPER_FOLDS
        } else {
            days.len()
        };
        let mut folds = Self {
            count,
            of_row: vec![0; truth.len()],
            held_out: vec![false; truth.len()],
        };
        for (index, day) in days.iter().enumerate() {
            let next = days.get(index + 1).map_or(truth.len(), |next| next.start);
            folds.of_row[day.start..next].fill((index * count / days.len()) as u8);
            folds.held_out[day.clone()].fill(true);
        }
        let can_learn = |fold| {
            let rows = folds.training(fold, &dataset.target.labels);
            rows.iter()
                .any(|&row| dataset.target.labels[row] != dataset.target.labels[rows[0]])
        };
        (0..count).all(can_learn).then_some(folds)
    }

    /// Only the `kept` folds, with the same training rows. Their models answer for the other folds' rows too,
    /// having learned from them, so those answers are no test.
    pub fn only(&self, kept: &[usize]) -> Self {
        let position = |fold: u8| kept.iter().position(|&kept| kept == usize::from(fold));
        let rows = self
            .of_row
            .iter()
            .zip(&self.held_out)
            .scan(0, |last, (&fold, &held_out)| {
                *last = position(fold).unwrap_or(*last);
                Some((*last as u8, held_out && position(fold).is_some()))
            });
        let (of_row, held_out) = rows.unzip();
        Self {
            count: kept.len(),
            of_row,
            held_out,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// For each row, the fold whose model answers for it.
    pub fn of_rows(&self) -> &[u8] {
        &self.of_row
    }

    /// The rows that the model of `fold` learns from, given every label there is, proposed ones included.
    /// A rare class may be missing from them.
    pub fn training(&self, fold: usize, labels: &[Option<Label>]) -> Vec<usize> {
        let is_held_out = |row: usize| self.held_out[row] && usize::from(self.of_row[row]) == fold;
        (0..labels.len())
            .filter(|&row| labels[row].is_some() && !is_held_out(row))
            .collect()
    }

    /// The rows that the model of `fold` answers for, with truth or without.
    pub fn answered(&self, fold: usize) -> impl Iterator<Item = usize> {
        (0..self.of_row.len()).filter(move |&row| usize::from(self.of_row[row]) == fold)
    }
}

/// The rows of each calendar day that has any.
pub fn days(dataset: &Dataset) -> Vec<Range<usize>> {
    let (mut days, mut start) = (Vec::new(), 0);
    while let Some(&first) = dataset.times.get(start) {
        let midnight = first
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

    /// One row every six hours from midnight UTC.
    fn dataset(text: &str, time_zone: TimeZone) -> Dataset {
        Dataset {
            times: (0..text.len() as i64)
                .map(|row| LabTime(0) + row * 6 * HOUR)
                .collect(),
            columns: Vec::new(),
            target: Target {
                labels: labels(&text.replace('p', "1")),
                proposed: text.chars().map(|class| class == 'p').collect(),
                classes: vec!["0".into(), "1".into()],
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
    fn some_folds_train_on_what_they_did_among_all() {
        let labels = labels("0000111100-11");
        let folds = Folds::stratified(&labels, 4).unwrap();
        let some = folds.only(&[1, 3]);
        assert_eq!(some.training(0, &labels), folds.training(1, &labels));
        assert_eq!(some.training(1, &labels), folds.training(3, &labels));
        assert!(folds.answered(3).all(|row| some.of_rows()[row] == 1));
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

    #[test]
    fn many_days_are_left_out_in_blocks() {
        let folds = Folds::by_day(&dataset(&"0101".repeat(40), TimeZone::UTC)).unwrap();
        assert_eq!(
            folds.answered(1).collect::<Vec<_>>(),
            (16..32).collect::<Vec<_>>()
        );
    }
}
