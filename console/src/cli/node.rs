use std::path::Path;

use color_eyre::eyre::Result;

use super::{output, status};
use crate::collector::{NodeEdit, Request, Session};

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
    #[arg(long, global = true)]
    json: bool,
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

pub fn run(args: Args, lab: &Path) -> Result<()> {
    let mut session = Session::open(lab)?;
    let request = match args.action.unwrap_or(Action::List) {
        Action::List if args.json => return output::json(&session.snapshot()?.nodes),
        Action::List => {
            return session
                .snapshot()
                .map(|snapshot| status::print_nodes(&snapshot));
        }
        Action::Set { nodes, edit, .. } => Request::EditNodes { nodes, edit },
        Action::Blink { node } => Request::Blink(node),
        Action::Replace { old, new } => Request::Replace { old, new },
        Action::Retire { node } => Request::Retire(node),
    };
    output::done(&session.request(request)?, args.json)
}
