//! What a deployment really did, from the lab's reports and labels.

mod alerts;
mod outages;
mod packets;
mod records;
mod trials;
mod zone_answers;

use std::collections::BTreeSet;
use std::ops::Range;

use color_eyre::eyre::Result;
use serde_json::{Value, json};
use tacit_lab::{Event, FULL, Lab, NodeEntry, ReportRow};
use tacit_recording::ZoneLog;
use tacit_recording::time::{DAY, LabTime, Length};
use tacit_study::Provenance;
use tacit_study::deployment::{AlertOutcome, Deployment, ZoneOutcome, ZoneRecord};

use self::records::node_record;
pub(super) use self::records::{belief_record, zone_records};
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
    let rows = rows_for(lab, &wanted)?;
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
    let alerts = alerts::during(lab, &span, &rows)?.into_iter();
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
    let rows = rows_for(lab, &span)?;
    let record = |node| belief_record(lab, node, &rows, &span);
    let entries = lab.roster.nodes.iter();
    let answering = entries.filter(|node| node.model.is_some() || node.previous.is_some());
    let nodes = Vec::from_iter(answering.map(record));
    let zones = zone_records(lab, &rows, &span, now)?;
    let outcome = |zone| ZoneOutcome::new(&span, &lab.config.time_zone, zone, &nodes);
    Ok(zones.iter().map(outcome).collect())
}

/// The rows of `span` and of the day before. No heartbeat is longer than a day, so that day holds
/// what each node last said.
pub(super) fn rows_for(lab: &Lab, span: &Range<LabTime>) -> Result<Vec<ReportRow>> {
    Ok(lab.reports(span.start - DAY..span.end)?)
}

/// A retired node took part only if it has a row.
fn nodes_that_took_part<'a>(lab: &'a Lab, rows: &[ReportRow]) -> Vec<&'a NodeEntry> {
    let has_row = |node: &NodeEntry| rows.iter().any(|row| row.node == Some(node.number));
    let nodes = lab.roster.nodes.iter();
    nodes
        .filter(|node| !node.retired || has_row(node))
        .collect()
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
