//! Whether the labels show that a zone's models have stopped working.
//!
//! A model in a hard room errs now and then in every class. One whose room has changed errs in one
//! class nearly every time, as when a dimmer lamp leaves every busy hour looking empty.

use itertools::Itertools;
use tacit_learn::Belief;
use tacit_recording::time::LabTime;
use tacit_recording::{LabelNumber, Timeline};

use super::checks::Check;

/// How often a class must be wrong. Half the questions are hard, so a sound model errs often too.
#[derive(Clone, Copy)]
pub(super) struct Alarm {
    /// The share of its checks that may be.
    allowed: f64,
    /// By how many checks they must exceed that.
    excess: f64,
}

/// Two in a row, or three of five.
pub(super) const SUSPECTED: Alarm = Alarm {
    allowed: 1.0 / 3.0,
    excess: 1.2,
};

/// Five in a row, or eight of nine.
pub(super) const EVIDENT: Alarm = Alarm {
    allowed: 0.7,
    excess: 1.4,
};

/// When the errors began, if they still go on. A zone of numbers has the classes zero and the rest.
pub(super) fn start(checks: &[Check], beliefs: &Timeline<Belief>, alarm: Alarm) -> Option<LabTime> {
    let by_class = checks.iter().into_group_map_by(|&check| {
        let is_other_number = check.is_number && LabelNumber::value_of(&check.truth) != Some(0.0);
        (!is_other_number).then_some(&check.truth)
    });
    let starts = by_class
        .values()
        .filter_map(|checks| start_in_class(checks, beliefs, alarm));
    starts.min()
}

/// Page's test: of the runs of checks that end with the newest, the one with the most errors in
/// excess.
fn start_in_class(checks: &[&Check], beliefs: &Timeline<Belief>, alarm: Alarm) -> Option<LabTime> {
    let mut excess = 0.0;
    let mut most = alarm.excess;
    let mut start = None;
    for check in checks.iter().rev() {
        if let Some(share) = check.share_wrong(beliefs) {
            excess += check.weight().min(1.0) * (share - alarm.allowed);
        }
        if excess > most {
            most = excess;
            start = Some(check.start());
        }
    }
    start
}
