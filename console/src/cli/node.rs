//! `tacit node`

use std::path::Path;

use color_eyre::eyre::{OptionExt, Result};
use tacit_lab::{Lab, Roster, time};
use tacit_recording::time::{LabTime, Length};
use tacit_sink::{NodeState, NodeView, Role, Upload};

use super::node_removal::{RemoveArgs, list_removed, restore_request};
use super::output::table::{Table, left, or_dash, right};
use super::output::{self, Format};
use crate::collector::{Done, NodeEdit, Request, Session, Since, Snapshot};
use crate::{health, history, vitals};

const AUDIT_SUSPENDED: &str =
    "audit suspended: a sample was lost, so labels cannot be checked. Turn it off and on again";

/// List nodes, tell them apart, name, place, configure, replace and remove them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit node blink node-2
  tacit node set node-2 --name window --zone window
  tacit node set window --zone door --from 14:30    it was carried there at 14:30
  tacit node set window --zone door --always        it has stood there all along
  tacit node set --all --audit on
  tacit node set window --battery li-ion
  tacit node set window --history Light=10,Temp=0.1
  tacit node replace window node-5
  tacit node replace desk ttyUSB0 --channels Light=value2
  tacit node remove 'junk/*'")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the nodes, retired ones too. This is the default
    List {
        /// Those that were removed, and no others
        #[arg(long)]
        removed: bool,
    },
    /// Change a node's name, zone or settings
    Set {
        #[arg(required_unless_present = "all")]
        nodes: Vec<String>,

        /// Every node that is in use
        #[arg(long, conflicts_with = "nodes")]
        all: bool,

        #[command(flatten)]
        edit: Box<NodeEdit>,

        #[command(flatten)]
        since: SinceArgs,
    },
    /// Flash a board's LED, to find out which one it is
    Blink { node: String },
    /// Give a new board or device the name, zone, settings, samples and model of an old node
    ///
    /// This joins a live sensor to its imported past, and follows a device to another topic or
    /// port.
    Replace {
        old: String,
        new: String,

        /// Which channels are the same, where their names do not show it
        #[arg(long, value_name = "OLD=NEW", value_delimiter = ',', value_parser = parse_pair)]
        channels: Vec<(String, String)>,
    },
    /// Stop waiting for a node. Its samples stay
    Retire { node: String },
    /// Take nodes out of the lab, and ignore what they send. Their samples stay
    Remove(RemoveArgs),
    /// Take removed nodes back, with their samples and settings
    Restore {
        /// Names, in which * stands for any text
        #[arg(required = true)]
        nodes: Vec<String>,
    },
}

#[derive(clap::Args)]
#[group(multiple = false, requires = "zone")]
struct SinceArgs {
    /// It moved to the zone at this time, as in 14:30 or "2026-03-14 14:30"
    #[arg(long, value_name = "TIME")]
    from: Option<String>,

    /// It moved to the zone this long ago, as in 10m
    #[arg(long)]
    ago: Option<Length>,

    /// It has always stood in the zone, so all its samples take that zone's labels
    #[arg(long)]
    always: bool,
}

impl SinceArgs {
    fn parse(&self, session: &mut Session, folder: &Path) -> Result<Option<Since>> {
        let time = if let Some(text) = &self.from {
            let time_zone = Lab::open(folder)?.config.time_zone;
            time::parse(text, session.snapshot()?.now, &time_zone)?
        } else if let Some(length) = self.ago {
            session.snapshot()?.now - length
        } else {
            return Ok(self.always.then_some(Since::Always));
        };
        Ok(Some(Since::Time(time)))
    }
}

fn parse_pair(text: &str) -> Result<(String, String)> {
    let (old, new) = text
        .split_once('=')
        .ok_or_eyre("give both names, as in Light=value2")?;
    Ok((old.trim().to_owned(), new.trim().to_owned()))
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let mut session = Session::open(folder)?;
    let request = match args.action.unwrap_or(Action::List { removed: false }) {
        Action::List { removed: true } => {
            return list_removed(&Lab::open(folder)?.roster.removed, args.format);
        }
        Action::List { removed: false } => return list(&session.snapshot()?, args.format),
        // With --all there are no names, which the collector takes to mean all.
        Action::Set {
            nodes, edit, since, ..
        } => {
            let since = since.parse(&mut session, folder)?;
            let edit = NodeEdit { since, ..*edit };
            Request::EditNodes { nodes, edit }
        }
        Action::Blink { node } => Request::Blink(node),
        Action::Replace { old, new, channels } => Request::Replace { old, new, channels },
        Action::Retire { node } => Request::Retire(node),
        Action::Remove(removal) => {
            return removal.run(&mut session, &Lab::open(folder)?, args.format);
        }
        Action::Restore { nodes } => restore_request(&nodes, &Lab::open(folder)?.roster.removed)?,
    };
    let sets_history =
        matches!(&request, Request::EditNodes { edit, .. } if edit.history.is_some());
    let done = session.request(request)?;
    args.format.print_done(&done)?;
    if args.format.json {
        return Ok(());
    }
    match done {
        Done::EditedNodes(nodes) if sets_history => print_history(&session.snapshot()?, &nodes),
        Done::Placed(placed) if placed.moves.iter().any(|moved| moved.is_from_now) => print_line!(
            "If it moved earlier, add --from TIME. If it stood there all along, add --always."
        ),
        _ => {}
    }
    Ok(())
}

/// The nodes as the collector has them. The roster on the disk may lag behind.
pub fn roster_of(snapshot: Snapshot) -> Roster {
    Roster {
        nodes: snapshot.nodes.into_iter().map(|node| node.entry).collect(),
        ..Roster::default()
    }
}

fn print_history(snapshot: &Snapshot, names: &[String]) {
    let entries = snapshot.nodes.iter().map(|node| &node.entry);
    for sentence in history::describe_some(entries.filter(|node| names.contains(&node.name))) {
        print_line!("{sentence}");
    }
}

fn list(snapshot: &Snapshot, format: Format) -> Result<()> {
    if format.json {
        return output::print_json(&snapshot.nodes);
    }
    print_table(&snapshot.nodes, snapshot.now);
    Ok(())
}

pub fn print_table<'a>(nodes: impl IntoIterator<Item = &'a NodeView>, now: LabTime) {
    let mut table = Table::new([
        left("node"),
        left("zone"),
        left("state"),
        right("heard"),
        left("runs"),
        left("says"),
        right("samples"),
        right("packets"),
        right("supply"),
        right("signal"),
        left(""),
    ]);
    for node in nodes {
        let silence = node.last_heard.map(|heard| now - heard);
        let packets = if node.cannot_be_quiet() {
            node.traffic.sampled
        } else {
            node.traffic.scheme_packets() + node.traffic.streamed
        };
        table.add_row([
            node.entry.name.clone(),
            or_dash(node.entry.zone.as_ref()),
            node.state.name(),
            or_dash(silence.map(|length| length.roughly() + " ago")),
            or_dash(node.running_title.as_ref()),
            or_dash(node.belief.as_ref()),
            or_dash(node.samples()),
            or_dash(node.last_heard.and(Some(packets))),
            or_dash(vitals::supply(&node.entry)),
            or_dash(vitals::signal(&node.entry)),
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
    for concern in health::concerns(node) {
        remarks.push(concern);
    }
    remarks.extend(node.role.map(Role::describe));
    if node.state == NodeState::Quiet && history::needs_flashing(&node.entry) {
        remarks.push(history::NEEDS_FLASHING);
    }
    if node.state == NodeState::Auditing && node.traffic.is_audit_suspended {
        remarks.push(AUDIT_SUSPENDED);
    }
    remarks.join("; ")
}
