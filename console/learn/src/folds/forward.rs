//! Folds that learn from the past, and are tested on all that follows.

use std::ops::Range;

use itertools::Itertools;
use tacit_protocol::Label;
use tacit_recording::Dataset;
use tacit_recording::time::LabTime;

use super::days;
use crate::thinning::commonest_class;

/// Two to learn from, and two to compare. A day is *eventful* if it is not all of the commonest
/// class.
pub const MIN_EVENTFUL_DAYS: usize = 4;
const EVENTFUL_DAYS_TO_LEARN_FROM: usize = 2;

/// With too few days, the folds start within spans of one label, if there are this many.
const MIN_SPANS: usize = 5;

/// With too few spans of a number, they start anywhere, if each then has two rows of its own.
pub const MIN_NUMBER_ROWS: usize = 14;

/// How far through the days, or the spans, the folds start.
const STARTS: [f64; 5] = [2.0 / 7.0, 3.0 / 7.0, 4.0 / 7.0, 5.0 / 7.0, 6.0 / 7.0];

/// ```text
///          Mon Tue Wed Thu Fri Sat Sun
/// fold 0   learn   test ──────────────
/// fold 1   learn ──────    test ──────
/// fold 2   learn ──────────────    test
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ForwardFolds {
    /// When each fold's test starts. They rise.
    starts: Vec<LabTime>,
    starts_at_midnights: bool,
}

impl ForwardFolds {
    /// `None` if there is too little past to learn from, or too little future to test on.
    pub fn of(dataset: &Dataset) -> Option<Self> {
        Self::before(dataset, dataset.times.len())
    }

    /// The same, as if the dataset ended before the row `end`.
    pub fn before(dataset: &Dataset, end: usize) -> Option<Self> {
        let truth = &dataset.target.truth()[..end];
        let days = LabelledDay::all(dataset, truth);
        let starts_at_midnights = missing_days_among(&days) == 0;
        let first_rows = if starts_at_midnights {
            starts_of_days(&days)
        } else if dataset.target.holds_numbers() {
            starts_within_spans(truth).or_else(|| starts_among_rows(truth))?
        } else {
            starts_within_spans(truth)?
        };
        Some(Self {
            starts: first_rows
                .into_iter()
                .map(|row| dataset.times[row])
                .collect(),
            starts_at_midnights,
        })
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// Whether the tests are of whole days, and enough of them to tell what others will bring.
    pub fn tests_whole_days(&self) -> bool {
        self.starts_at_midnights
    }

    /// The first row that `fold` is tested on. The dataset may be another node's.
    pub fn start(&self, fold: usize, dataset: &Dataset) -> usize {
        let start = self.starts[fold];
        dataset.times.partition_point(|&time| time < start)
    }

    /// The labelled rows that the model of `fold` learns from.
    pub fn training(&self, fold: usize, dataset: &Dataset) -> Vec<usize> {
        let rows = 0..self.start(fold, dataset);
        rows.filter(|&row| dataset.target.labels[row].is_some())
            .collect()
    }

    /// The rows with truth that it is tested on. It is not blamed for a class that it never saw,
    /// but it is for any number.
    pub fn tested(&self, fold: usize, dataset: &Dataset) -> impl Iterator<Item = usize> {
        let is_tested = self.is_tested(fold, dataset);
        let rows = self.start(fold, dataset)..dataset.times.len();
        rows.filter(move |&row| is_tested(row))
    }

    /// Tells whether a row is one of those.
    pub fn is_tested(&self, fold: usize, dataset: &Dataset) -> impl Fn(usize) -> bool {
        let target = &dataset.target;
        let start = self.start(fold, dataset);
        let was_seen = |class: usize| {
            target.holds_numbers() || target.labels[..start].contains(&Some(Label(class as u8)))
        };
        let was_seen: Vec<_> = (0..target.classes.len()).map(was_seen).collect();
        move |row| {
            let truth = target.truth_of(row);
            row >= start && truth.is_some_and(|label| was_seen[label.index()])
        }
    }

    /// Given something for each fold and row, that of the newest model on each row.
    pub fn newest<T: Clone>(&self, by_fold: &[Vec<T>], dataset: &Dataset) -> Vec<T> {
        let own = |fold: usize| &by_fold[fold][self.newest_on(fold, dataset)];
        (0..self.count()).flat_map(own).cloned().collect()
    }

    /// The rows on which the model of `fold` is the newest. The first also takes those before it.
    pub fn newest_on(&self, fold: usize, dataset: &Dataset) -> Range<usize> {
        let start = match fold {
            0 => 0,
            _ => self.start(fold, dataset),
        };
        if fold + 1 < self.count() {
            start..self.start(fold + 1, dataset)
        } else {
            start..dataset.times.len()
        }
    }
}

/// How many more eventful days must be labelled before anything can be promised.
pub fn missing_days(dataset: &Dataset) -> usize {
    missing_days_among(&LabelledDay::all(dataset, &dataset.target.truth()))
}

struct LabelledDay {
    first_row: usize,
    is_eventful: bool,
}

impl LabelledDay {
    fn all(dataset: &Dataset, truth: &[Option<Label>]) -> Vec<Self> {
        let commonest = commonest_class(truth.iter().flatten().copied());
        let mut labelled = Vec::new();
        for rows in days(dataset) {
            let truth_from_day = truth.get(rows.start..).unwrap_or_default();
            let mut classes = truth_from_day.iter().take(rows.len()).flatten().peekable();
            if classes.peek().is_some() {
                labelled.push(Self {
                    first_row: rows.start,
                    is_eventful: classes.any(|&class| class != commonest),
                });
            }
        }
        labelled
    }
}

fn missing_days_among(days: &[LabelledDay]) -> usize {
    let eventful = days.iter().filter(|day| day.is_eventful).count();
    MIN_EVENTFUL_DAYS.saturating_sub(eventful)
}

/// Every fold has eventful days to learn from, and at least one to be tested on.
fn starts_of_days(days: &[LabelledDay]) -> Vec<usize> {
    let eventful: Vec<_> = days.iter().positions(|day| day.is_eventful).collect();
    let earliest = eventful[EVENTFUL_DAYS_TO_LEARN_FROM - 1] + 1;
    let latest = eventful[eventful.len() - 1];
    STARTS
        .iter()
        .map(|share| (share * days.len() as f64).round() as usize)
        .map(|day| days[day.clamp(earliest, latest)].first_row)
        .dedup()
        .collect()
}

/// A number may rise and fall only once, and still teach much. `None` if too few rows are labelled.
fn starts_among_rows(truth: &[Option<Label>]) -> Option<Vec<usize>> {
    let rows: Vec<_> = truth.iter().positions(Option::is_some).collect();
    let start = |share: f64| rows[(share * rows.len() as f64) as usize];
    (rows.len() >= MIN_NUMBER_ROWS).then(|| STARTS.map(start).into())
}

/// A fold starts in the middle of a span, since a start at a change would give the label away. It
/// must have every class behind it, and every class ahead.
fn starts_within_spans(truth: &[Option<Label>]) -> Option<Vec<usize>> {
    let rows: Vec<_> = truth.iter().positions(Option::is_some).collect();
    let spans: Vec<_> = rows.chunk_by(|&a, &b| truth[a] == truth[b]).collect();
    if spans.len() < MIN_SPANS {
        return None;
    }

    let class_count = |spans: &[&[usize]]| spans.iter().map(|span| truth[span[0]]).unique().count();
    let all_classes = class_count(&spans);
    let starts: Vec<_> = STARTS
        .iter()
        .map(|share| (share * spans.len() as f64) as usize)
        .dedup()
        .filter(|&span| class_count(&spans[..span]) == all_classes)
        .filter(|&span| class_count(&spans[span..]) == all_classes)
        .map(|span| spans[span][spans[span].len() / 2])
        .collect();
    (!starts.is_empty()).then_some(starts)
}
