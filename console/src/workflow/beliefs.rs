//! What the sink believed of each zone and node, from the lab's reports.

use std::ops::Range;

use color_eyre::eyre::Result;
use tacit_lab::{Event, Lab};
use tacit_learn::Belief;
use tacit_recording::Timeline;
use tacit_recording::time::LabTime;

use super::report;

pub struct Beliefs {
    /// From the first report on. It is empty if there was none.
    pub span: Range<LabTime>,
    /// In the order of the lab's zones, and of its nodes.
    pub zones: Vec<Timeline<Belief>>,
    pub nodes: Vec<Timeline<Belief>>,
}

/// During `wanted`, but not after `now`. It reads no samples, and so is quick.
pub fn read(lab: &Lab, wanted: &Range<LabTime>, now: LabTime) -> Result<Beliefs> {
    let rows = report::rows_for(lab, wanted)?;
    let end = wanted.end.min(now);
    let span = wanted.start.max(rows.first().map_or(end, |row| row.heard))..end;

    let entries = lab.roster.nodes.iter();
    let nodes = Vec::from_iter(entries.map(|node| report::belief_record(lab, node, &rows, &span)));
    let zones = report::zone_records(lab, &rows, &span, now)?;

    // While the machine slept, nobody listened.
    let pauses = rows
        .iter()
        .filter(|row| row.event == Event::Gap && row.node.is_none());
    let pauses = Vec::from_iter(pauses.map(|row| row.time..row.heard));
    let while_listening = |beliefs: &Timeline<Belief>| {
        let mut beliefs = beliefs.map(span.clone(), Belief::clone);
        for pause in &pauses {
            beliefs.paint(pause.clone(), Belief::Unknown);
        }
        beliefs
    };
    let of_zones = zones
        .iter()
        .map(|zone| while_listening(&zone.belief(&span, &nodes)));
    let of_nodes = nodes.iter().map(|node| while_listening(&node.beliefs));
    Ok(Beliefs {
        zones: of_zones.collect(),
        nodes: of_nodes.collect(),
        span,
    })
}
