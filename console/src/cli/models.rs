use std::path::Path;

use color_eyre::eyre::Result;
use tacit_lab::{Lab, NodeEntry, names};
use tacit_recording::time::LabTime;

use super::output;

/// List the lab's stored models
#[derive(clap::Args)]
pub struct Args {
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let lab = Lab::open(folder)?;
    let models = lab.models()?;
    if args.json {
        return output::json(&models);
    }
    let rows = models.iter().map(|stored| {
        let users = |role: fn(&NodeEntry) -> &Option<String>| {
            let nodes = lab
                .roster
                .nodes
                .iter()
                .filter(|node| role(node).as_ref() == Some(&stored.id));
            names::listed(nodes.map(|node| node.name.as_str()))
        };
        vec![
            stored.id.clone(),
            LabTime::from(stored.created).readable(&lab.config.time_zone),
            stored.title(),
            names::listed(stored.model.inputs.iter().map(|input| input.name.as_str())),
            stored.model.program.len().to_string(),
            users(|node| &node.trained),
            users(|node| &node.model),
        ]
    });
    output::table(
        &[
            "id",
            "stored",
            "model",
            "reads",
            ">bytes",
            "chosen for",
            "uploaded to",
        ],
        rows,
    );
    Ok(())
}
