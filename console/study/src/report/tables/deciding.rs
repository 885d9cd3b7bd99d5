//! The columns of scores that choices go by, which models and baselines share.

use crate::{Baseline, OffRoutine, Score, text};

/// F1, headed by its test, and then only the columns that this test can fill.
pub(super) struct DecidingColumns {
    f1_heading: String,
    has_expected: bool,
    has_unusual_days: bool,
}

impl DecidingColumns {
    /// For models that were all tested as the one with this `score` was.
    pub fn like(score: Option<&Score>) -> Self {
        let f1_heading = match score {
            Some(score) => format!("F1 {}", score.deciding_test().replacen(' ', "\n", 1)),
            None => "F1".to_owned(),
        };
        Self {
            f1_heading,
            has_expected: score.and_then(Score::expected).is_some(),
            has_unusual_days: score.and_then(Score::off_routine).is_some(),
        }
    }

    /// A table of baselines alone has no use for that column.
    pub fn without_expected(self) -> Self {
        Self {
            has_expected: false,
            ..self
        }
    }

    /// These columns' headings, and then `others`.
    pub fn headings_before<'a>(&'a self, others: &[&'a str]) -> Vec<&'a str> {
        let mut headings = self.present(
            self.f1_heading.as_str(),
            "F1 to\nexpect",
            "accuracy on\nunusual days",
        );
        headings.extend(others);
        headings
    }

    pub fn of_model(&self, score: Option<&Score>) -> Vec<String> {
        self.present(
            text::score(score.map(Score::deciding_f1)),
            text::range_or_dash(score.and_then(Score::expected)),
            accuracy_cell(score.and_then(Score::off_routine)),
        )
    }

    pub fn of_baseline(&self, baseline: &Baseline) -> Vec<String> {
        self.present(
            text::score(Some(baseline.macro_f1)),
            String::new(),
            accuracy_cell(baseline.off_routine),
        )
    }

    fn present<T>(&self, f1: T, expected: T, unusual_days: T) -> Vec<T> {
        let mut cells = vec![f1];
        cells.extend(self.has_expected.then_some(expected));
        cells.extend(self.has_unusual_days.then_some(unusual_days));
        cells
    }
}

fn accuracy_cell(off_routine: Option<OffRoutine>) -> String {
    text::score(off_routine.map(|days| days.accuracy))
}
