//! `tacit models`

use std::path::Path;

use color_eyre::eyre::Result;
use tacit_lab::{Lab, Labels, NodeEntry, StoredModel, StoredZoneModel, names};
use tacit_learn::score::Promise;
use tacit_recording::time::LabTime;
use tacit_study::text;

use super::output::table::{Table, left, right};
use super::output::{self, Format};

/// List the lab's stored models
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let lab = Lab::open(folder)?;
    let models = lab.models()?;
    if args.format.json {
        return output::print_json(&models);
    }

    let mut table = Table::new([
        left("id"),
        left("stored"),
        left("model"),
        left("reads"),
        right("bytes"),
        left("F1 to expect"),
        left("chosen for"),
        left("uploaded to"),
        left(""),
    ]);
    let labels = lab.labels()?;
    for stored in models.iter().filter(|stored| stored.zone.is_none()) {
        table.add_row(node_row(&lab, &labels, stored));
    }
    for stored in lab.zone_models()? {
        table.add_row(zone_row(&lab, &stored));
        for node_model in stored.node_models() {
            let mut row = node_row(&lab, &labels, &node_model);
            let [id, created, ..] = &mut row;
            id.insert_str(0, "  ");
            created.clear();
            table.add_row(row);
        }
    }
    table.print();
    Ok(())
}

fn node_row(lab: &Lab, labels: &Labels, stored: &StoredModel) -> [String; 9] {
    let id = Some(&stored.id);
    let is_chosen_for = |node: &NodeEntry| node.trained.as_ref() == id;
    let is_uploaded_to = |node: &NodeEntry| node.model.as_ref() == id;
    let nodes = lab.roster.nodes.iter();
    let mut users = nodes.filter(|node| is_chosen_for(node) || is_uploaded_to(node));
    let outdated = users.find_map(|node| lab.outdated(stored, node, labels));
    let inputs = stored.model.inputs.iter().map(|input| input.name.as_str());
    let clock = stored.model.reads_clock().then_some("the clock");
    [
        stored.id.clone(),
        LabTime::from(stored.created).readable(&lab.config.time_zone),
        stored.title(),
        names::listed(inputs.chain(clock)),
        stored.model.program.len().to_string(),
        promise_cell(stored.expected()),
        nodes_where(lab, is_chosen_for),
        nodes_where(lab, is_uploaded_to),
        outdated.map(|why| why.to_string()).unwrap_or_default(),
    ]
}

/// The rows of its nodes' programs follow it.
fn zone_row(lab: &Lab, stored: &StoredZoneModel) -> [String; 9] {
    [
        stored.id.clone(),
        LabTime::from(stored.created).readable(&lab.config.time_zone),
        stored.title(),
        names::counted(stored.zone_model.members.len(), "node"),
        String::new(),
        promise_cell(stored.expected()),
        format!("the zone {}", names::printable(&stored.zone)),
        String::new(),
        String::new(),
    ]
}

/// The column is headed F1, so the promise of a model of numbers says that it is an error.
fn promise_cell(promise: Option<Promise>) -> String {
    match promise {
        Some(promise @ Promise::Error(_)) => text::promise(promise),
        _ => text::range_or_dash(promise.and_then(Promise::f1)),
    }
}

fn nodes_where(lab: &Lab, is_wanted: impl Fn(&NodeEntry) -> bool) -> String {
    let nodes = lab.roster.nodes.iter().filter(|node| is_wanted(node));
    names::listed(nodes.map(|node| node.name.as_str()))
}
