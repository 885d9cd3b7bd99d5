//! What a zone's model answered, from the lab's reports.

use tacit_lab::{Event, Lab, ReportRow, names};
use tacit_learn::Belief;
use tacit_recording::Timeline;
use tacit_recording::time::LabTime;
use tacit_study::deployment::ModelAnswer;

use super::outages;

/// Without the answers that it gave while none of its nodes had sound inputs.
pub fn scored(lab: &Lab, zone: &str, rows: &[ReportRow]) -> Timeline<Option<ModelAnswer>> {
    let mut answers = of_zone(zone, rows);
    if answers.last_change().is_some() {
        for outage in outages::of_zone(lab, zone, rows) {
            // The nodes' vote then decides, and they have no answers either.
            answers.paint(outage, None);
        }
    }
    answers
}

/// Like a node's belief, it counts from when it was heard. `None` while the nodes' vote decides.
fn of_zone(zone: &str, rows: &[ReportRow]) -> Timeline<Option<ModelAnswer>> {
    let mut answers = Timeline::default();
    for row in rows {
        let is_own = row.event.is_of_zone() && names::same(&row.name, zone);
        if !is_own && row.event != Event::Stop {
            continue;
        }
        let answer = match row.event {
            Event::Zone => Some(ModelAnswer::Whole(Belief::of_class(&row.class))),
            Event::Degraded if row.class.is_empty() => Some(ModelAnswer::Silent),
            Event::Degraded => Some(ModelAnswer::Degraded(Belief::of_class(&row.class))),
            _ => None,
        };
        answers.paint(row.heard..LabTime::MAX, answer);
    }
    answers
}
