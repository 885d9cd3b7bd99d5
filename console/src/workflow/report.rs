//! What a deployment really did, from the lab's reports and labels.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use color_eyre::eyre::Result;
use serde_json::{Value, json};
use tacit_lab::{Event, FULL, Lab, NodeEntry, ReportRow, Zone, names};
use tacit_learn::Belief;
use tacit_learn::score::Promise;
use tacit_protocol::ProgramId;
use tacit_recording::time::{DAY, LabTime, Length};
use tacit_recording::{Placement, Timeline, ZoneLog};
use tacit_study::deployment::{
    AlertOutcome, Deployment, NodeRecord, Packets, VitalsRecord, ZoneOutcome, ZoneRecord,
};
use tacit_study::{Provenance, text};

use super::{alert_log, outages, trials, zone_answers};
use crate::collector::Client;

pub struct Reported {
    pub deployment: Deployment,
    pub provenance: Provenance,
}

/// The latest time that a report can cover: the collector's present, or else the last row's.
pub fn latest_time(lab: &Lab) -> Result<LabTime> {
    let Some(last_row) = lab.last_report()? else {
        return Ok(LabTime::wall_clock());
    };
    match Client::attach(lab.folder())? {
        Some(mut collector) => Ok(collector.snapshot()?.now.max(last_row.heard)),
        // A collector that was killed wrote samples after its last row.
        None => Ok(lab
            .last_collected_of_any()?
            .map_or(last_row.heard, |last| last.max(last_row.heard))),
    }
}

/// Judges the part of `wanted` that lies between the first packet and `now`, if any does.
pub fn run(lab: &Lab, wanted: Range<LabTime>, now: LabTime) -> Result<Option<Reported>> {
    // No heartbeat is longer than a day, so the day before holds what each node last said.
    let rows = lab.reports(wanted.start - DAY..wanted.end)?;
    let first_heard = rows.first().map_or(now, |row| row.heard);
    let span = wanted.start.max(first_heard)..wanted.end.min(now.just_after());
    if rows.is_empty() || span.is_empty() {
        return Ok(None);
    }

    let entries = nodes_that_took_part(lab, &rows);
    let nodes = entries
        .iter()
        .map(|node| node_record(lab, node, &rows, &span))
        .collect::<Result<Vec<_>>>()?;
    let zones = zone_records(lab, &rows, &span, now)?;

    let provenance = Provenance::new(
        vec![lab.config.name.clone()],
        &labels_within(&zones, &span),
        settings(lab, &entries, &rows),
    );
    let alerts = alert_log::during(lab, &span, &rows)?.into_iter();
    let deployment = Deployment {
        health: alerts
            .map(|alert| AlertOutcome::new(alert, &lab.config.time_zone))
            .collect(),
        simulated: entries.iter().any(|node| node.simulated),
        collector_off_s: time_not_collecting(&rows, &span).as_seconds(),
        ..Deployment::new(span, lab.config.time_zone.clone(), &nodes, &zones)
    };
    Ok(Some(Reported {
        deployment,
        provenance,
    }))
}

/// Only the zones, from `start` until `now`. It reads no samples, and so is quick.
pub fn of_zones(lab: &Lab, start: LabTime, now: LabTime) -> Result<Vec<ZoneOutcome>> {
    let span = start..now.just_after();
    let rows = lab.reports(start - DAY..span.end)?;
    let record = |node| belief_record(lab, node, &rows, &span);
    let answering = lab
        .roster
        .nodes
        .iter()
        .filter(|node| node.model.is_some() || node.previous.is_some());
    let nodes = Vec::from_iter(answering.map(record));
    let zones = zone_records(lab, &rows, &span, now)?;
    let outcome = |zone| ZoneOutcome::new(&span, &lab.config.time_zone, zone, &nodes);
    Ok(zones.iter().map(outcome).collect())
}

/// A retired node took part only if it has a row.
fn nodes_that_took_part<'a>(lab: &'a Lab, rows: &[ReportRow]) -> Vec<&'a NodeEntry> {
    let has_row = |node: &NodeEntry| rows.iter().any(|row| row.node == Some(node.number));
    let nodes = lab.roster.nodes.iter();
    nodes
        .filter(|node| !node.retired || has_row(node))
        .collect()
}

pub(super) fn zone_records<'a>(
    lab: &'a Lab,
    rows: &[ReportRow],
    span: &Range<LabTime>,
    now: LabTime,
) -> Result<Vec<ZoneRecord>> {
    let labels = lab.labels()?;
    let questions = lab.questions()?;
    let rows_of = |zone: &'a Zone| {
        let rows = rows.iter().filter(|row| span.contains(&row.heard));
        rows.filter(|row| row.event.is_of_zone() && names::same(&row.name, &zone.name))
    };
    let records = lab.config.zones.iter().map(|zone| ZoneRecord {
        name: zone.name.clone(),
        truth: labels.timeline(&zone.name).clone(),
        classes: zone.classes.clone(),
        rule: zone.rule,
        models: models_run(lab, rows_of(zone)),
        model_answers: zone_answers::scored(lab, &zone.name, rows),
        trials: trials::of_zone(zone, &questions, &labels, span, now),
    });
    Ok(records.collect())
}

fn node_record(
    lab: &Lab,
    node: &NodeEntry,
    all_rows: &[ReportRow],
    span: &Range<LabTime>,
) -> Result<NodeRecord> {
    let rows = rows_of_node(node, all_rows);
    let rows_in_span = || rows.iter().copied().filter(|row| span.contains(&row.heard));
    let resets = rows_in_span().filter(|row| row.event == Event::Reset);
    Ok(NodeRecord {
        packets: count_packets(lab, &rows, &lab.collected_times(node, span)?, span),
        resets: resets.count(),
        models: models_run(lab, rows_in_span()),
        vitals: VitalsRecord {
            supply_mv: rows_in_span()
                .filter_map(|row| Some((row.heard, row.supply_mv?)))
                .collect(),
            signal_dbm: rows_in_span().filter_map(|row| row.signal_dbm).collect(),
            is_simulated: node.vitals.is_some_and(|vitals| vitals.is_simulated),
        },
        ..belief_record(lab, node, all_rows, span)
    })
}

/// Only where the node stood and what it said, for which no sample is read.
pub(super) fn belief_record(
    lab: &Lab,
    node: &NodeEntry,
    rows: &[ReportRow],
    span: &Range<LabTime>,
) -> NodeRecord {
    NodeRecord {
        name: node.name.clone(),
        placement: placement(lab, node, span),
        beliefs: scored_beliefs(lab, node, rows),
        ..NodeRecord::default()
    }
}

/// A collector's stop concerns every node.
fn rows_of_node<'a>(node: &NodeEntry, rows: &'a [ReportRow]) -> Vec<&'a ReportRow> {
    let is_own = |row: &&ReportRow| row.node == Some(node.number) || row.event == Event::Stop;
    rows.iter().filter(is_own).collect()
}

/// In the lab's spelling of its zones.
fn placement(lab: &Lab, node: &NodeEntry, span: &Range<LabTime>) -> Placement {
    let placement = node.placement().map(LabTime::ALWAYS, |name| {
        Some(lab.config.zone(name.as_ref()?).ok()?.name.clone())
    });
    placement.during(span.clone())
}

fn scored_beliefs(lab: &Lab, node: &NodeEntry, rows: &[ReportRow]) -> Timeline<Belief> {
    let mut beliefs = beliefs(&rows_of_node(node, rows));
    outages::forget_answers(&mut beliefs, &outages::of_node(lab, node, rows));
    beliefs
}

/// The sink's belief counts from when it heard, so a delay includes the link's.
fn beliefs(rows: &[&ReportRow]) -> Timeline<Belief> {
    let mut beliefs = Timeline::default();
    for row in rows {
        let (start, belief) = match row.event {
            event if event.is_answer() => (row.heard, Belief::of_class(&row.class)),
            Event::Gap if *beliefs.last() == Belief::Stale => (row.heard, Belief::Unknown),
            Event::Stale => (row.time, Belief::Stale),
            Event::Stop => (row.time, Belief::Unknown),
            _ => continue,
        };
        let last_change = beliefs.last_change().unwrap_or(LabTime::MIN);
        beliefs.paint(start.max(last_change)..LabTime::MAX, belief);
    }
    beliefs
}

/// Samples are counted in their own files, which hold those since the node's last row too.
fn count_packets(
    lab: &Lab,
    rows: &[&ReportRow],
    samples: &[LabTime],
    span: &Range<LabTime>,
) -> Packets {
    let ids: BTreeSet<_> = rows.iter().map(|row| &row.model).collect();
    // A zone's model may want every sample too.
    let streams = |id: &&String| {
        lab.model(id)
            .is_ok_and(|stored| stored.model.id() == ProgramId::FULL)
    };
    let streaming: BTreeSet<_> = ids.into_iter().filter(streams).collect();
    let mut runs_model = Timeline::default();
    for row in rows.iter().filter(|row| !row.model.is_empty()) {
        // A sample that came with the row was sent before it.
        runs_model.paint(
            row.heard.just_after()..LabTime::MAX,
            !streaming.contains(&row.model),
        );
    }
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

/// Like a heartbeat, a first report without a class says nothing new of the room.
fn is_upkeep(row: &ReportRow) -> bool {
    match row.event {
        Event::Heartbeat => true,
        Event::First => row.class.is_empty(),
        _ => false,
    }
}

/// Each once and in order, with its title if the lab has it.
fn models_run<'a>(lab: &Lab, rows: impl Iterator<Item = &'a ReportRow>) -> Vec<String> {
    let mut ids = Vec::new();
    for row in rows {
        if !row.model.is_empty() && !ids.contains(&&row.model) {
            ids.push(&row.model);
        }
    }
    ids.into_iter().map(|id| describe_model(lab, id)).collect()
}

fn describe_model(lab: &Lab, id: &str) -> String {
    if let Ok(model) = lab.model(id)
        && id != FULL
    {
        title_and_promise(id, &model.title(), model.expected())
    } else if let Ok(model) = lab.zone_model(id) {
        title_and_promise(id, &model.title(), model.expected())
    } else {
        id.to_owned()
    }
}

/// The promise stands beside what the model then delivered.
fn title_and_promise(id: &str, title: &str, expected: Option<Promise>) -> String {
    match expected {
        Some(expected) => format!("{id} ({title}; expected {})", text::promise(expected)),
        None => format!("{id} ({title})"),
    }
}

/// The time in `span` between each of the collector's stops and the next row.
fn time_not_collecting(rows: &[ReportRow], span: &Range<LabTime>) -> Length {
    let mut total = Length::ZERO;
    for (index, row) in rows.iter().enumerate() {
        if row.event == Event::Stop {
            let stopped = row.time.max(span.start);
            let resumed = rows.get(index + 1).map_or(span.end, |next| next.heard);
            total += (resumed - stopped).max(Length::ZERO);
        }
    }
    total
}

fn labels_within(zones: &[ZoneRecord], span: &Range<LabTime>) -> Vec<ZoneLog> {
    let logs = zones.iter().map(|zone| ZoneLog {
        name: zone.name.clone(),
        spans: zone.truth.spans(span.clone()),
        holds_numbers: zone.classes.is_empty(),
        empty: None,
    });
    logs.collect()
}

/// How the nodes and zones are set up, and where each model that ran came from.
fn settings(lab: &Lab, nodes: &[&NodeEntry], rows: &[ReportRow]) -> Value {
    let node_settings: serde_json::Map<_, _> = nodes
        .iter()
        .map(|node| (node.name.clone(), json!(node.settings())))
        .collect();

    let model_ids: BTreeSet<_> = rows
        .iter()
        .map(|row| &row.model)
        .filter(|id| !id.is_empty() && *id != FULL)
        .collect();
    let models: Vec<_> = model_ids
        .into_iter()
        .filter_map(|id| lab.model(id).ok())
        .map(|model| {
            json!({
                "id": model.id,
                "tacit": model.tacit,
                "created": model.created,
                "about": model.about,
            })
        })
        .collect();

    json!({ "nodes": node_settings, "zones": lab.config.zones, "models": models })
}
