//! `tacit upload`

use std::path::Path;

use color_eyre::eyre::{Result, ensure};
use serde_json::{Value, json};
use tacit_lab::Lab;
use tacit_recording::time::{Length, LengthError};

use super::output::table::{Table, left, or_dash};
use super::output::{self, Format};
use crate::collector::{Done, Request, Session, UploadOrder};
use crate::history;
use crate::workflow::saved_models;
use crate::workflow::upload::{self, UploadStatus};

/// Send nodes their trained models, and verify that they score as the console does
///
/// The lab remembers what each node should run, so one that is asleep or unplugged gets it when it
/// next speaks.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit upload                      each node gets what `tacit train` chose for it
  tacit upload window --rollback
  tacit upload --model z3f09a1c7    each node of a zone gets its part of that zone's model
  tacit upload --model full         stream every sample again")]
pub struct Args {
    /// The nodes [default: all]
    nodes: Vec<String>,

    /// A stored model's id from `tacit models`, a file from `tacit train --save`, or `full`
    #[arg(long, value_name = "ID|FILE")]
    model: Option<String>,

    /// Return to the model before
    #[arg(long, conflicts_with = "model")]
    rollback: bool,

    /// Upload a model even if its labels or its node's zone have changed since it was trained
    #[arg(long)]
    force: bool,

    /// How long to wait for the nodes. 0s returns at once
    #[arg(long, default_value = "60s", value_parser = parse_length_or_zero)]
    wait: Length,

    #[command(flatten)]
    format: Format,
}

fn parse_length_or_zero(text: &str) -> Result<Length, LengthError> {
    match text {
        "0" | "0s" => Ok(Length::ZERO),
        _ => text.parse(),
    }
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let order = args.order(folder)?;
    let mut session = Session::open(folder)?;
    let request = if args.force {
        Request::ForceUpload(order.clone())
    } else {
        Request::Upload(order.clone())
    };
    let done = session.request(request)?;
    ensure!(
        !matches!(done, Done::HeldBack { .. }),
        "{done} Run `tacit train` again, or add --force"
    );
    eprint_line!("{done}");

    let status = upload::wait(&mut session, &order, args.wait)?;
    if args.format.json {
        output::print_json(&to_json(&status))?;
    } else {
        print_table(&status);
        print_history(&status);
    }
    check_outcome(&status, args.wait)
}

impl Args {
    /// The models of a file are stored in the lab on the way.
    fn order(&self, folder: &Path) -> Result<UploadOrder> {
        let nodes = self.nodes.clone();
        Ok(match self.model.clone() {
            Some(file) if Path::new(&file).is_file() => {
                let models = saved_models::read(Path::new(&file))?;
                UploadOrder::Chosen(saved_models::store(&models, &nodes, &Lab::open(folder)?)?)
            }
            Some(model) => UploadOrder::Model { nodes, model },
            None if self.rollback => UploadOrder::Previous { nodes },
            None => UploadOrder::Trained { nodes },
        })
    }
}

/// A node that has not finished is a failure only if it was waited for.
fn check_outcome(status: &UploadStatus, wait: Length) -> Result<()> {
    let total = status.nodes.len();
    let failed = status.failed();
    ensure!(
        failed == 0,
        "the upload failed on {failed} of {total} nodes"
    );

    let unfinished = status.unfinished();
    let has_waited = status.is_collecting && wait > Length::ZERO;
    ensure!(
        unfinished == 0 || !has_waited,
        "{unfinished} of {total} nodes have not finished. \
         The collector keeps trying; see `tacit status`"
    );
    Ok(())
}

fn to_json(status: &UploadStatus) -> Value {
    let nodes = status.nodes.iter().map(|node| {
        json!({
            "name": node.entry.name,
            "model": node.entry.model,
            "verified": node.entry.verified,
            "upload": node.upload,
        })
    });
    json!({ "nodes": Value::from_iter(nodes) })
}

fn print_table(status: &UploadStatus) {
    let mut table = Table::new([left("node"), left("model"), left("upload")]);
    for node in &status.nodes {
        table.add_row([
            node.entry.name.clone(),
            or_dash(node.entry.model.as_ref()),
            node.upload.describe(status.now),
        ]);
    }
    table.print();
}

/// Says how closely the nodes keep their history under the model that they were given.
fn print_history(status: &UploadStatus) {
    let entries = status.nodes.iter().map(|node| &node.entry);
    let quiet = entries.filter(|node| node.history.chosen_for == node.model);
    for sentence in history::describe_some(quiet) {
        eprint_line!("{sentence}");
    }
}
