use std::path::Path;
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, ensure};
use serde_json::json;
use tacit_lab::names;
use tacit_recording::time::Length;
use tacit_sink::{NodeView, Upload};

use super::output::{self, cell};
use crate::collector::{Request, Session};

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
    let (mut session, nodes) = (Session::open(lab)?, args.nodes.clone());
    let request = if args.rollback {
        Request::Rollback(nodes)
    } else {
        Request::Upload {
            nodes,
            model: args.model.clone(),
        }
    };
    note!("{}", session.request(request)?);
    let is_meant = |node: &NodeView| {
        let has_news = node.entry.model.is_some() || node.upload != Upload::Done;
        let is_named = args
            .nodes
            .iter()
            .any(|name| names::same(name, &node.entry.name));
        if args.nodes.is_empty() {
            has_news && !node.entry.retired
        } else {
            is_named
        }
    };
    let is_over = |node: &NodeView| {
        matches!(
            node.upload,
            Upload::Done | Upload::Failed { .. } | Upload::Waiting { expected: Some(_) }
        )
    };
    let start = Instant::now();
    let snapshot = loop {
        let mut snapshot = session.snapshot()?;
        snapshot.nodes.retain(is_meant);
        if snapshot.process.is_none()
            || snapshot.nodes.iter().all(is_over)
            || Length::from(start.elapsed()) >= args.wait
        {
            break snapshot;
        }
        std::thread::sleep(Duration::from_millis(20 + snapshot.nodes.len() as u64 / 4));
    };
    if args.json {
        let report = |node: &NodeView| json!({ "name": node.entry.name, "model": node.entry.model, "verified": node.entry.verified, "upload": node.upload });
        output::json(&json!({ "nodes": snapshot.nodes.iter().map(report).collect::<Vec<_>>() }))?;
    } else {
        let row = |node: &NodeView| {
            vec![
                node.entry.name.clone(),
                cell(node.entry.model.as_ref()),
                node.upload.describe(snapshot.now),
            ]
        };
        output::table(&["node", "model", "upload"], snapshot.nodes.iter().map(row));
    }
    let count = |is_counted: &dyn Fn(&NodeView) -> bool| {
        snapshot
            .nodes
            .iter()
            .filter(|node| is_counted(node))
            .count()
    };
    let (failed, silent) = (
        count(&|node| matches!(node.upload, Upload::Failed { .. })),
        count(&|node| !is_over(node)),
    );
    ensure!(
        failed == 0,
        "the upload failed on {failed} of {} nodes",
        snapshot.nodes.len()
    );
    ensure!(
        silent == 0 || args.wait == Length::ZERO || snapshot.process.is_none(),
        "{silent} of {} nodes have not finished. The collector keeps trying; see `tacit status`",
        snapshot.nodes.len()
    );
    Ok(())
}
