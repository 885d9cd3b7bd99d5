//! `tacit models`

use std::path::Path;

use color_eyre::eyre::Result;
use tacit_lab::{Lab, NodeEntry, names};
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
    for stored in &models {
        let id = Some(&stored.id);
        let mut users = lab
            .roster
            .nodes
            .iter()
            .filter(|node| node.trained.as_ref() == id || node.model.as_ref() == id);
        let outdated = users.find_map(|node| lab.outdated(stored, node, &labels));
        let inputs = stored.model.inputs.iter().map(|input| input.name.as_str());
        let clock = stored.model.reads_clock().then_some("the clock");
        table.add_row([
            stored.id.clone(),
            LabTime::from(stored.created).readable(&lab.config.time_zone),
            stored.title(),
            names::listed(inputs.chain(clock)),
            stored.model.program.len().to_string(),
            text::range_or_dash(stored.expected()),
            nodes_where(&lab, |node| node.trained.as_ref() == id),
            nodes_where(&lab, |node| node.model.as_ref() == id),
            outdated.map(|why| why.to_string()).unwrap_or_default(),
        ]);
    }
    table.print();
    Ok(())
}

fn nodes_where(lab: &Lab, is_wanted: impl Fn(&NodeEntry) -> bool) -> String {
    let nodes = lab.roster.nodes.iter().filter(|node| is_wanted(node));
    names::listed(nodes.map(|node| node.name.as_str()))
}
