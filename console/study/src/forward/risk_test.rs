//! Some rows of a dataset, on which any kind of model can be tried for its risks.

use std::collections::HashMap;
use std::sync::Mutex;

use tacit_learn::Kind;
use tacit_learn::features::Selection;
use tacit_learn::score::Risks;
use tacit_recording::Dataset;

use super::quiet_days::holiday_rows;
use crate::quick_test::QuickTest;

pub(super) struct RiskTest {
    selection: Selection,
    is_holiday: Vec<bool>,
    /// Several schemes ask about one kind.
    known_risks: Mutex<HashMap<Kind, Risks>>,
}

impl RiskTest {
    pub fn of(test: &QuickTest, dataset: &Dataset) -> Self {
        let is_holiday = holiday_rows(dataset);
        Self {
            selection: test.table.select_all(),
            is_holiday: test.folds.rows.iter().map(|&row| is_holiday[row]).collect(),
            known_risks: Mutex::default(),
        }
    }

    pub fn risks(&self, kind: Kind) -> Risks {
        let known = || self.known_risks.lock().expect("no holder panics");
        if let Some(&risks) = known().get(&kind) {
            return risks;
        }
        let risks = self.selection.risks(kind, |sample| self.is_holiday[sample]);
        known().insert(kind, risks);
        risks
    }
}
