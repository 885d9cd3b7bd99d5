//! A deployment's part of a lab's page.

use serde_json::{Value, json};

use super::figures::{supply_svg, zone_history_svg};
use super::files::ReportError;
use super::grid::Grid;
use super::page::Page;
use super::tables::{day_grid, number_record_grid, packet_grid, record_grid, vitals_grid};
use crate::deployment::{Deployment, NodeOutcome, ZoneOutcome};

pub(super) fn add_deployment(page: &mut Page, deployment: &Deployment) -> Result<(), ReportError> {
    add_health(page, deployment);
    page.section(
        "Packets",
        "As the sink received them. Samples sent for an audit stand apart: they are no cost of the \
         scheme.",
    );
    page.table(&packet_grid(deployment));

    add_scores(page, deployment);
    add_days(page, deployment);
    add_vitals(page, deployment)?;

    for (number, zone) in (1..).zip(&deployment.zones) {
        let rule = if zone.record.is_of_numbers {
            format!(
                "Its number is the {} of its nodes'.",
                zone.rule.name_for_numbers()
            )
        } else {
            format!("Its nodes are combined by the rule \"{}\".", zone.rule)
        };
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
    Ok(())
}

fn add_health(page: &mut Page, deployment: &Deployment) {
    if deployment.health.is_empty() {
        return;
    }
    page.section("Health", "The alerts of this time, which need no labels.");
    for alert in &deployment.health {
        page.paragraph(&alert.sentence());
    }
    let alerts = deployment.health.iter().map(|alert| json!(alert));
    page.attach("health.csv", Grid::of_json(alerts).csv());
}

fn add_scores(page: &mut Page, deployment: &Deployment) {
    let of_classes = record_grid(deployment);
    if !of_classes.rows.is_empty() {
        page.section(
            "Belief against the labels",
            "Accuracy and F1 are weighted by time, and judged while there was both a label and a fresh \
             belief. An event that passed while a node was stale counts as missed.",
        );
        page.table(&of_classes);
    }
    let of_numbers = number_record_grid(deployment);
    if !of_numbers.rows.is_empty() {
        page.section(
            "Numbers against the labels",
            "The mean absolute error is weighted by time, and judged while there was both a label \
             and a fresh belief. The best constant is the truth's median in that time, which is \
             known only afterwards.",
        );
        page.table(&of_numbers);
    }
    for warning in deployment
        .zones
        .iter()
        .filter_map(ZoneOutcome::constant_sentence)
    {
        page.note(&warning);
    }
}

fn add_days(page: &mut Page, deployment: &Deployment) {
    let grid = day_grid(deployment);
    if grid.rows.is_empty() {
        return;
    }
    page.section(
        "Day by day",
        "Against the labels where there are any, and in the questions that were drawn at random. A \
         number is right if it is within 1. An estimate's range holds nine times in ten, whatever \
         the skipped questions would have shown.",
    );
    page.table(&grid);
    for sentence in deployment
        .zones
        .iter()
        .filter_map(ZoneOutcome::estimate_sentence)
    {
        page.paragraph(&sentence);
    }
    let days = deployment.zones.iter().flat_map(|zone| {
        zone.days.iter().map(|day| {
            let mut fields = json!(day);
            fields["zone"] = json!(zone.name);
            fields
        })
    });
    page.attach("days.csv", Grid::of_json(days).csv());
}

fn add_vitals(page: &mut Page, deployment: &Deployment) -> Result<(), ReportError> {
    let grid = vitals_grid(deployment);
    if grid.rows.is_empty() {
        return Ok(());
    }
    page.section(
        "Supply and signal",
        "As the nodes' reports gave them. An ATmega's voltage may be off by a tenth, always the same \
         way. The trend is that since the battery was last changed, and takes a day to show.",
    );
    page.table(&grid);
    if let Some(svg) = supply_svg(deployment)? {
        page.figure("supply", svg);
    }
    Ok(())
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
