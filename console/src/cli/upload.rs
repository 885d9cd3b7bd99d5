use std::path::Path;

use color_eyre::eyre::{Result, ensure};
use serde_json::json;
use tacit_recording::time::Length;
use tacit_sink::NodeView;

use super::output::{self, cell};
use crate::collector::{Request, Session, UploadOrder};
use crate::workflow;

/// Send nodes their trained models, and verify that they score as the console does
///
/// The lab remembers what each node should run, so one that is asleep or unplugged gets it when it next speaks.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit upload                      each node gets what `tacit train` chose for it
  tacit upload window --rollback
  tacit upload --model full         stream every sample again")]
pub struct Args {
    /// The nodes [default: all]
    nodes: Vec<String>,
    /// A stored model's id from `tacit models`, or `full`
    #[arg(long, value_name = "ID")]
    model: Option<String>,
    /// Return to the model before
    #[arg(long, conflicts_with = "model")]
    rollback: bool,
    /// How long to wait for the nodes. 0s returns at once
    #[arg(long, default_value = "60s", value_parser = parse_wait)]
    wait: Length,
    #[arg(long)]
    json: bool,
}

fn parse_wait(text: &str) -> Result<Length, tacit_recording::time::LengthError> {
    if matches!(text, "0" | "0s") {
        Ok(Length(0))
    } else {
        text.parse()
    }
}

pub fn run(args: Args, lab: &Path) -> Result<()> {
    let nodes = args.nodes;
    let order = match args.model {
        Some(model) => UploadOrder::Model { nodes, model },
        None if args.rollback => UploadOrder::Previous { nodes },
        None => UploadOrder::Trained { nodes },
    };
    let mut session = Session::open(lab)?;
    note!("{}", session.request(Request::Upload(order.clone()))?);
    let status = workflow::upload::wait(&mut session, &order, args.wait)?;
    if args.json {
        let report = |node: &NodeView| json!({ "name": node.entry.name, "model": node.entry.model, "verified": node.entry.verified, "upload": node.upload });
        output::json(&json!({ "nodes": status.nodes.iter().map(report).collect::<Vec<_>>() }))?;
    } else {
        let row = |node: &NodeView| {
            vec![
                node.entry.name.clone(),
                cell(node.entry.model.as_ref()),
                node.upload.describe(status.now),
            ]
        };
        output::table(&["node", "model", "upload"], status.nodes.iter().map(row));
    }
    let total = status.nodes.len();
    ensure!(
        status.failed() == 0,
        "the upload failed on {} of {total} nodes",
        status.failed()
    );
    ensure!(
        status.unfinished() == 0 || args.wait == Length::ZERO || !status.is_collecting,
        "{} of {total} nodes have not finished. The collector keeps trying; see `tacit status`",
        status.unfinished()
    );
    Ok(())
}
