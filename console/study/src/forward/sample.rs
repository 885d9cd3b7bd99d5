//! Some rows of a dataset, on which any kind of model can be tried for its risks.

use tacit_learn::Kind;
use tacit_learn::features::Selection;
use tacit_learn::score::Risks;
use tacit_recording::Dataset;

use super::quiet_days::holiday_rows;
use crate::quick_test::QuickTest;

pub(super) struct Sample {
    selection: Selection,
    is_holiday: Vec<bool>,
}

impl Sample {
    pub fn of(test: &QuickTest, dataset: &Dataset) -> Self {
        let is_holiday = holiday_rows(dataset);
        Self {
            selection: test.table.select_all(),
            is_holiday: test.folds.rows.iter().map(|&row| is_holiday[row]).collect(),
        }
    }

    pub fn risks(&self, kind: Kind) -> Risks {
        self.selection.risks(kind, |sample| self.is_holiday[sample])
    }
}
