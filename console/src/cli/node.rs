//! `tacit node`

use std::path::Path;

use color_eyre::eyre::Result;
use tacit_recording::time::LabTime;
use tacit_sink::{NodeState, NodeView, Upload};

use super::output::table::{Table, left, or_dash, right};
use super::output::{self, Format};
use crate::collector::{NodeEdit, Request, Session, Snapshot};

const AUDIT_SUSPENDED: &str =
    "audit suspended: a sample was lost, so labels cannot be checked until the model restarts";

/// List nodes, tell them apart, name, place, configure and replace them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit node blink node-2
  tacit node set node-2 --name window --zone window
  tacit node set --all --audit on
  tacit node replace window node-5")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the nodes. This is the default
    List,
    /// Change a node's name, zone or settings
    Set {
        #[arg(required_unless_present = "all")]
        nodes: Vec<String>,

        /// Every node that is in use
        #[arg(long, conflicts_with = "nodes")]
        all: bool,

        #[command(flatten)]
        edit: NodeEdit,
    },
    /// Flash a board's LED, to find out which one it is
    Blink { node: String },
    /// Give a new board the name, zone, settings, samples and model of an old node
    Replace { old: String, new: String },
    /// Stop waiting for a node. Its samples stay
    Retire { node: String },
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let mut session = Session::open(folder)?;
    let request = match args.action.unwrap_or(Action::List) {
        Action::List => return list(&session.snapshot()?, args.format),
        // With --all there are no names, which the collector takes to mean all.
        Action::Set { nodes, edit, .. } => Request::EditNodes { nodes, edit },
        Action::Blink { node } => Request::Blink(node),
        Action::Replace { old, new } => Request::Replace { old, new },
        Action::Retire { node } => Request::Retire(node),
    };
    args.format.print_done(&session.request(request)?)
}

fn list(snapshot: &Snapshot, format: Format) -> Result<()> {
    if format.json {
        return output::print_json(&snapshot.nodes);
    }
    print_table(&snapshot.nodes, snapshot.now);
    Ok(())
}

pub fn print_table(nodes: &[NodeView], now: LabTime) {
    let mut table = Table::new([
        left("node"),
        left("zone"),
        left("state"),
        right("heard"),
        left("runs"),
        left("says"),
        right("samples"),
        right("packets"),
        left(""),
    ]);
    for node in nodes {
        let silence = node.last_heard.map(|heard| now - heard);
        let packets = node.traffic.scheme_packets() + node.traffic.streamed;
        table.add_row([
            node.entry.name.clone(),
            or_dash(node.entry.zone.as_ref()),
            node.state.name(),
            or_dash(silence.map(|length| length.roughly() + " ago")),
            or_dash(node.running_title.as_ref()),
            or_dash(node.belief.as_ref()),
            node.traffic.sampled.to_string(),
            packets.to_string(),
            remarks(node, now),
        ]);
    }
    table.print();
}

fn remarks(node: &NodeView, now: LabTime) -> String {
    if node.upload != Upload::Done {
        return node.upload.describe(now);
    }
    let mut remarks = Vec::from_iter(node.trouble.as_deref());
    if node.state == NodeState::Auditing && node.traffic.is_audit_suspended {
        remarks.push(AUDIT_SUSPENDED);
    }
    remarks.join("; ")
}
