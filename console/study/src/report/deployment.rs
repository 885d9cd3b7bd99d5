//! A deployment's tables and page.

use std::ops::Range;

use serde_json::json;
use tacit_learn::Belief;
use tacit_learn::fusion::class_label;
use tacit_protocol::Label;
use tacit_recording::time::LabTime;

use super::figures::{GREEN, INK, ORANGE};
use super::page::{Page, SIMULATED};
use super::strips::{self, Strip};
use super::{Grid, Report, ReportError};
use crate::deployment::{Deployment, NodeOutcome, Packets, TrackRecord, ZoneOutcome};
use crate::{Provenance, text};

/// What reached the sink from each node.
pub fn packet_grid(deployment: &Deployment) -> Grid {
    let line = |node: &NodeOutcome| {
        let Packets {
            changes,
            heartbeats,
            streamed,
            audit,
            lost,
        } = node.packets;
        let counts = [changes, heartbeats, streamed, audit, lost, node.resets].map(text::count);
        [node.name.clone(), node.models.join(", then ")]
            .into_iter()
            .chain(counts)
            .collect()
    };
    let header = [
        "node",
        "ran",
        "changes",
        "heartbeats",
        "streamed",
        "audit",
        "lost",
        "resets",
    ];
    Grid::new(2, &header, deployment.nodes.iter().map(line))
}

/// How the belief about each node and zone followed the labels.
pub fn record_grid(deployment: &Deployment) -> Grid {
    let line = |kind: &str, name: &str, record: &TrackRecord| {
        vec![
            kind.to_owned(),
            name.to_owned(),
            text::delay(Some(record.stale_s)),
            text::delay(Some(record.judged_s)),
            text::score(record.accuracy),
            text::score(record.macro_f1),
            format!("{}/{}", record.missed_events, record.events),
            text::count(record.false_changes),
            text::delay(record.median_delay_s),
            text::delay(record.worst_delay_s),
        ]
    };
    let header = [
        "",
        "name",
        "stale",
        "judged",
        "accuracy",
        "F1",
        "events\nmissed",
        "false\nchanges",
        "median\ndelay",
        "worst\ndelay",
    ];
    let nodes = deployment
        .nodes
        .iter()
        .map(|node| line("node", &node.name, &node.record));
    Grid::new(
        2,
        &header,
        nodes.chain(
            deployment
                .zones
                .iter()
                .map(|zone| line("zone", &zone.name, &zone.record)),
        ),
    )
}

pub fn of_deployment(
    deployment: &Deployment,
    provenance: &Provenance,
) -> Result<Report, ReportError> {
    let mut page = Page::new("deployment", "What did these nodes do?");
    page.paragraph("lead", &deployment.summary());
    if deployment.simulated {
        page.paragraph("note", SIMULATED);
    }
    page.section(
        "Packets",
        "As the sink received them. Samples sent for an audit stand apart: they are no cost of the scheme.",
    );
    page.table(&packet_grid(deployment));
    page.section(
        "Belief against the labels",
        "Accuracy and F1 are weighted by time, and judged while there was both a label and a fresh belief. An event \
         that passed while a node was stale counts as missed.",
    );
    page.table(&record_grid(deployment));
    for (number, zone) in (1..).zip(&deployment.zones) {
        page.section(
            &zone.name,
            &format!("Its nodes are combined by the rule \"{}\".", zone.rule),
        );
        let svg = strips::draw(
            &zone_strips(zone, &deployment.span),
            deployment.span.clone(),
            &deployment.time_zone,
            deployment.simulated,
        )?;
        page.figure(&format!("zone-{number}"), svg);
    }

    let node = |node: &NodeOutcome| {
        let mut fields = json!(node);
        for (name, count) in json!(node.packets).as_object().into_iter().flatten() {
            fields[name] = count.clone();
        }
        fields
    };
    page.attach(
        "nodes.csv",
        Grid::of_fields(&deployment.nodes.iter().map(node).collect::<Vec<_>>()).csv(),
    );
    page.attach(
        "zones.csv",
        Grid::of_fields(
            &deployment
                .zones
                .iter()
                .map(|zone| json!(zone))
                .collect::<Vec<_>>(),
        )
        .csv(),
    );
    Ok(page.finish(provenance))
}

fn zone_strips(zone: &ZoneOutcome, span: &Range<LabTime>) -> Vec<Strip> {
    let label_of = |class| class_label(&zone.classes, class);
    let believed = zone
        .belief
        .stretches(span.clone())
        .filter_map(|(stretch, belief)| Some((stretch, label_of(belief.class()?)?)));
    let labelled = zone
        .truth
        .stretches(span.clone())
        .filter_map(|(stretch, mark)| Some((stretch, label_of(mark.truth()?)?)));
    let mut strips = vec![
        Strip::of_classes(
            "the sink's belief".to_owned(),
            GREEN,
            &zone.classes,
            believed,
        ),
        Strip::of_classes("truth".to_owned(), INK, &zone.classes, labelled),
    ];
    if zone.record.stale_s > 0.0 {
        let staleness = zone.belief.pieces(span.clone()).map(|piece| {
            let is_stale = *zone.belief.at(piece.start) == Belief::Stale;
            (piece, Label(is_stale.into()))
        });
        let answers = ["no", "yes"].map(str::to_owned);
        strips.push(Strip::of_classes(
            "stale".to_owned(),
            ORANGE,
            &answers,
            staleness,
        ));
    }
    strips
}
