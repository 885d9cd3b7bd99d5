//! What a lab's reports say of each node and zone, in the form that a study scores.

use std::ops::Range;

use color_eyre::eyre::Result;
use itertools::Itertools;
use tacit_lab::{Event, FULL, Lab, NodeEntry, ReportRow, Zone, names};
use tacit_learn::Belief;
use tacit_learn::score::Promise;
use tacit_recording::time::LabTime;
use tacit_recording::{Placement, Timeline};
use tacit_study::deployment::{NodeRecord, VitalsRecord, ZoneRecord};
use tacit_study::text;

use super::{outages, packets, trials, zone_answers};

pub fn zone_records<'a>(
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

pub fn node_record(
    lab: &Lab,
    node: &NodeEntry,
    all_rows: &[ReportRow],
    span: &Range<LabTime>,
) -> Result<NodeRecord> {
    let rows = rows_of_node(node, all_rows);
    let rows_in_span = || rows.iter().copied().filter(|row| span.contains(&row.heard));
    let resets = rows_in_span().filter(|row| row.event == Event::Reset);
    Ok(NodeRecord {
        packets: packets::count(lab, &rows, &lab.collected_times(node, span)?, span),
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
pub fn belief_record(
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

/// The models that `rows` name, each once and in order, with its title if the lab has it.
fn models_run<'a>(lab: &Lab, rows: impl Iterator<Item = &'a ReportRow>) -> Vec<String> {
    let ids = rows.map(|row| &row.model).filter(|id| !id.is_empty());
    ids.unique().map(|id| describe_model(lab, id)).collect()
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
