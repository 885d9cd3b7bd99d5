//! Counting a node's packets by what they were for.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use tacit_lab::{Event, Lab, ReportRow};
use tacit_protocol::ProgramId;
use tacit_recording::Timeline;
use tacit_recording::time::LabTime;
use tacit_study::deployment::Packets;

/// `samples` are the times in the node's own files, which hold those since its last row too.
pub fn count(
    lab: &Lab,
    rows: &[&ReportRow],
    samples: &[LabTime],
    span: &Range<LabTime>,
) -> Packets {
    let runs_model = when_model_ran(lab, rows);
    // What Shewhart sends has a row of its own.
    let moved = rows.iter().filter(|row| row.event == Event::Moved);
    let moved: HashSet<_> = moved.map(|row| row.time).collect();

    let mut packets = Packets::default();
    for &time in samples.iter().filter(|time| !moved.contains(time)) {
        if *runs_model.at(time) {
            packets.audit += 1;
        } else {
            packets.streamed += 1;
        }
    }

    let mut lost = 0;
    for row in rows.iter().filter(|row| span.contains(&row.heard)) {
        if is_upkeep(row) {
            packets.heartbeats += 1;
        } else if row.event == Event::History {
            packets.history += 1;
        } else if row.event.is_packet() {
            packets.changes += 1;
        }
        lost += row.lost;
    }
    // A packet that turns up late counts as -1, and its loss may lie before the span.
    packets.lost = lost.max(0) as usize;
    packets
}

/// Whether the node ran a model at each time, and so sent a sample only for an audit.
fn when_model_ran(lab: &Lab, rows: &[&ReportRow]) -> Timeline<bool> {
    // A zone's model may want every sample too, so the program decides, and not the model's id.
    let streams = |id: &str| {
        lab.model(id)
            .is_ok_and(|stored| stored.model.id() == ProgramId::FULL)
    };
    let mut streaming: BTreeSet<_> = rows.iter().map(|row| row.model.as_str()).collect();
    streaming.retain(|id| streams(id));

    let mut runs_model = Timeline::default();
    for row in rows.iter().filter(|row| !row.model.is_empty()) {
        // A sample that came with the row was sent before it.
        let afterwards = row.heard.just_after()..LabTime::MAX;
        runs_model.paint(afterwards, !streaming.contains(row.model.as_str()));
    }
    runs_model
}

/// Like a heartbeat, a first report without a class says nothing new of the room.
fn is_upkeep(row: &ReportRow) -> bool {
    match row.event {
        Event::Heartbeat => true,
        Event::First => row.class.is_empty(),
        _ => false,
    }
}
