//! What testing forward found of a model, and of the baselines that it should beat.

use serde::Serialize;
use tacit_learn::features::Features;
use tacit_learn::score::{Expected, Risks};

use crate::{Cost, Interval};

/// How a model did on rows that came after all that it had learned from.
#[derive(Clone, Debug, Serialize)]
pub struct Outlook {
    #[serde(rename = "inputs")]
    pub features: Features,
    #[serde(rename = "macro_f1_forward")]
    pub macro_f1: f64,
    #[serde(rename = "accuracy_forward")]
    pub accuracy: f64,
    /// From the worst starting point to the best. `None` if there was only one.
    pub f1_over_starts: Option<Interval>,
    #[serde(flatten)]
    pub risks: Risks,
    /// `None` if the days are too few to tell.
    pub expected: Option<Expected>,
    /// `None` if every day kept to the timetable.
    pub off_routine: Option<OffRoutine>,
}

/// The days on which the timetable was far out, such as holidays. Such a day may have only one
/// class, so it has no macro F1.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct OffRoutine {
    pub days: usize,
    pub accuracy: f64,
}

/// Something simpler than a model, tested in the same way.
#[derive(Clone, Debug, Serialize)]
pub struct Baseline {
    pub name: String,
    pub macro_f1: f64,
    pub accuracy: f64,
    pub f1_over_starts: Option<Interval>,
    pub off_routine: Option<OffRoutine>,
    /// `None` if it needs no node.
    pub packets: Option<usize>,
}

impl Baseline {
    pub(crate) const COMMONEST: &str = "commonest class";
    pub(crate) const TIMETABLE: &str = "timetable";

    pub(crate) fn of_model(name: String, outlook: &Outlook, cost: &Cost) -> Self {
        Self {
            name,
            macro_f1: outlook.macro_f1,
            accuracy: outlook.accuracy,
            f1_over_starts: outlook.f1_over_starts,
            off_routine: outlook.off_routine,
            packets: Some(cost.traffic.packets),
        }
    }
}
