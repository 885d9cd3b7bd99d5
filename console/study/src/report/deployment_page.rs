//! A deployment's page.

use serde_json::{Value, json};

use super::figures::zone_history_svg;
use super::files::{Report, ReportError};
use super::grid::Grid;
use super::page::{Page, SIMULATED_NOTE};
use super::tables::{packet_grid, record_grid};
use crate::Provenance;
use crate::deployment::{Deployment, NodeOutcome};

pub fn of_deployment(
    deployment: &Deployment,
    provenance: &Provenance,
) -> Result<Report, ReportError> {
    let mut page = Page::new("deployment", "What did these nodes do?");
    page.lead(&deployment.summary());
    if deployment.simulated {
        page.note(SIMULATED_NOTE);
    }

    page.section(
        "Packets",
        "As the sink received them. Samples sent for an audit stand apart: they are no cost of the \
         scheme.",
    );
    page.table(&packet_grid(deployment));

    page.section(
        "Belief against the labels",
        "Accuracy and F1 are weighted by time, and judged while there was both a label and a fresh \
         belief. An event that passed while a node was stale counts as missed.",
    );
    page.table(&record_grid(deployment));

    for (number, zone) in (1..).zip(&deployment.zones) {
        let rule = format!("Its nodes are combined by the rule \"{}\".", zone.rule);
        page.section(&zone.name, &zone.model_sentence().unwrap_or(rule));
        page.figure(
            &format!("zone-{number}"),
            zone_history_svg(deployment, zone)?,
        );
    }

    let nodes = deployment.nodes.iter().map(node_fields);
    page.attach("nodes.csv", Grid::of_json(nodes).csv());
    let zones = deployment.zones.iter().map(|zone| json!(zone));
    page.attach("zones.csv", Grid::of_json(zones).csv());
    Ok(page.finish(provenance))
}

/// With each count of packets as a field of its own, since a cell holds no object.
fn node_fields(node: &NodeOutcome) -> Value {
    let mut fields = json!(node);
    if let Value::Object(counts) = json!(node.packets) {
        for (name, count) in counts {
            fields[name] = count;
        }
    }
    fields
}
