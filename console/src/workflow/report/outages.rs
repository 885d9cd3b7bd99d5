//! The times in which a node's model read a sensor that was dead or stuck. They are not scored.

use std::collections::HashMap;
use std::ops::Range;

use tacit_lab::{AlertKind, Lab, NodeEntry, ReportRow};
use tacit_learn::Belief;
use tacit_recording::Timeline;
use tacit_recording::time::LabTime;

/// Each outage counts from its start, although its alert came later. `rows` may be of any nodes.
pub fn of_node(lab: &Lab, node: &NodeEntry, rows: &[ReportRow]) -> Timeline<bool> {
    let is_input = |model: Option<&str>, channel: Option<&str>| {
        let both = model.and_then(|id| lab.model(id).ok()).zip(channel);
        both.is_some_and(|(stored, channel)| stored.model.reads(channel))
    };
    let own_rows = rows.iter().filter(|row| row.node == Some(node.number));
    let mut outages = Timeline::default();
    let mut raised_at = HashMap::new();
    for row in own_rows {
        if let Some(alert) = row.raised_alert() {
            raised_at.insert((alert.kind, alert.channel), row.time);
        } else if let Some(alert) = row.ended_alert()
            && is_outage(alert.kind)
            && is_input(Some(&row.model), alert.channel)
        {
            // If it was raised before these rows, the row of its end says when.
            let start = raised_at.get(&(alert.kind, alert.channel));
            outages.paint(*start.unwrap_or(&row.time)..row.heard, true);
        }
    }
    for alert in &node.alerts {
        if alert.kind.is_outage() && is_input(node.model.as_deref(), alert.channel.as_deref()) {
            outages.paint(alert.since..LabTime::MAX, true);
        }
    }
    outages
}

/// `kind` is as a report's row names it.
fn is_outage(kind: &str) -> bool {
    kind == AlertKind::Fault.name() || kind == AlertKind::Stuck.name()
}

/// When all of the zone's nodes that run a model had an outage at once.
pub fn of_zone(lab: &Lab, zone: &str, rows: &[ReportRow]) -> Vec<Range<LabTime>> {
    let nodes = lab.roster.nodes.iter();
    let members = nodes.filter(|node| node.is_in(zone) && node.assigned_model().is_some());
    let outages = Vec::from_iter(members.map(|node| of_node(lab, node, rows)));
    Timeline::where_all(&Vec::from_iter(&outages))
}

/// Takes the answers in `outages` out of `beliefs`. A node that was stale then stays so.
pub fn forget_answers(beliefs: &mut Timeline<Belief>, outages: &Timeline<bool>) {
    for outage in Timeline::where_all(&[outages]) {
        let stretches = beliefs.stretches(outage);
        let answered = stretches.filter(|(_, belief)| belief.class().is_some());
        for span in Vec::from_iter(answered.map(|(span, _)| span)) {
            beliefs.paint(span, Belief::Unknown);
        }
    }
}
