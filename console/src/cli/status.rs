//! `tacit status`

use std::path::Path;

use color_eyre::eyre::Result;
use tacit_lab::{Clock, Lab};
use tacit_study::text::counted;

use super::output::table::{Table, left, or_dash, right};
use super::output::{self, Format};
use super::{node, zone};
use crate::collector::{LinkView, Session, Snapshot};
use crate::{health, joining};

/// Show the collector, its links, and every node and zone
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit status --json | jq '.zones[] | {name, belief}'
  tacit status --check >report.txt || mail -s Tacit me <report.txt")]
pub struct Args {
    /// Exit with code 3 if anything needs you, or nothing collects
    #[arg(long)]
    check: bool,

    #[command(flatten)]
    format: Format,
}

/// What `--check` ends with. It is no failure of the command.
#[derive(Debug, thiserror::Error)]
#[error("the lab needs you")]
pub struct NeedsAttention;

impl NeedsAttention {
    pub const EXIT_CODE: u8 = 3;
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let snapshot = Session::open(folder)?.snapshot()?;
    let mut alerts = snapshot.alerts.clone();
    alerts.extend(snapshot.nodes.iter().filter_map(health::failed_upload));
    alerts.extend(snapshot.particulars());
    if args.format.json {
        output::print_json(&snapshot)?;
    } else {
        print(&snapshot, &alerts, folder)?;
    }
    if args.check && (!alerts.is_empty() || snapshot.process.is_none()) {
        return Err(NeedsAttention.into());
    }
    Ok(())
}

fn print(snapshot: &Snapshot, alerts: &[String], folder: &Path) -> Result<()> {
    print_headline(snapshot);
    if snapshot.clock == Clock::Replay {
        let time_zone = Lab::open(folder)?.config.time_zone;
        print_line!("The replay's time is {}", snapshot.now.readable(&time_zone));
    }
    for alert in alerts {
        print_line!("! {alert}");
    }
    for sentence in joining::suggestions(snapshot.nodes.iter().map(|node| &node.entry)) {
        print_line!("{sentence}");
    }
    if let Some(sentence) = health::blind_spots(&snapshot.nodes) {
        print_line!("{sentence}");
    }

    if !snapshot.links.is_empty() {
        print_line!();
        print_links(&snapshot.links);
    }
    let unretired = snapshot.unretired_nodes().count();
    if unretired > 0 {
        print_line!();
        node::print_table(snapshot.unretired_nodes(), snapshot.now);
    }
    if unretired < snapshot.nodes.len() {
        let retired = counted(snapshot.nodes.len() - unretired, "retired node");
        print_line!("`tacit node` also lists {retired}.");
    }
    if !snapshot.zones.is_empty() {
        print_line!();
        zone::print_table(&snapshot.zones);
    }
    Ok(())
}

fn print_headline(snapshot: &Snapshot) {
    let mut lab = snapshot.name.clone();
    if snapshot.simulated {
        lab += " (simulated)";
    }
    match snapshot.process {
        Some(process) => print_line!("{lab}: collecting, as process {process}"),
        None => print_line!("{lab}: not collecting"),
    }
}

fn print_links(links: &[LinkView]) {
    let mut table = Table::new([
        left("link"),
        left("kind"),
        left("state"),
        right("received"),
        right("refused"),
        left("last refused"),
    ]);
    for link in links {
        let state = if link.is_up { "up" } else { "down" };
        table.add_row([
            link.name.clone(),
            link.kind.clone(),
            state.to_owned(),
            link.received.to_string(),
            link.refused.to_string(),
            or_dash(link.last_refusal.as_ref()),
        ]);
    }
    table.print();
}
