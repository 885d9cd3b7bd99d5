use std::path::Path;

use color_eyre::eyre::Result;
use tacit_lab::{Clock, Lab};

use super::output::{self, cell};
use crate::collector::{Session, Snapshot};

/// Show the collector, its links, and every node and zone
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tacit status --json | jq '.zones[] | {name, belief}'")]
pub struct Args {
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let snapshot = Session::open(folder)?.snapshot()?;
    if args.json {
        return output::json(&snapshot);
    }
    let simulated = if snapshot.simulated {
        " (simulated)"
    } else {
        ""
    };
    let collector = snapshot.process.map_or("not collecting".to_owned(), |id| {
        format!("collecting, as process {id}")
    });
    say!("{}{simulated}: {collector}", snapshot.name);
    if snapshot.clock == Clock::Replay {
        say!(
            "The replay's time is {}",
            snapshot.now.readable(&Lab::open(folder)?.config.time_zone)
        );
    }
    snapshot.alerts.iter().for_each(|alert| say!("! {alert}"));
    if !snapshot.links.is_empty() {
        say!("");
        let rows = snapshot.links.iter().map(|link| {
            let state = if link.is_up { "up" } else { "down" };
            let counts = [link.received, link.refused].map(|count| count.to_string());
            [
                [&link.name, &link.kind, state].map(str::to_owned).to_vec(),
                counts.to_vec(),
                vec![cell(link.last_refusal.as_ref())],
            ]
            .concat()
        });
        output::table(
            &[
                "link",
                "kind",
                "state",
                ">received",
                ">refused",
                "last refused",
            ],
            rows,
        );
    }
    for (is_empty, print) in [
        (snapshot.nodes.is_empty(), print_nodes as fn(&Snapshot)),
        (snapshot.zones.is_empty(), print_zones),
    ] {
        if !is_empty {
            say!("");
            print(&snapshot);
        }
    }
    Ok(())
}

pub fn print_nodes(snapshot: &Snapshot) {
    let rows = snapshot.nodes.iter().map(|node| {
        let upload =
            (node.upload != tacit_sink::Upload::Done).then(|| node.upload.describe(snapshot.now));
        vec![
            node.entry.name.clone(),
            cell(node.entry.zone.as_ref()),
            node.state.name(),
            cell(
                node.last_heard
                    .map(|heard| (snapshot.now - heard).roughly() + " ago"),
            ),
            cell(node.running_title.as_ref()),
            cell(node.belief.as_ref()),
            node.traffic.sampled.to_string(),
            (node.traffic.scheme_packets() + node.traffic.streamed).to_string(),
            upload.or_else(|| node.trouble.clone()).unwrap_or_default(),
        ]
    });
    output::table(
        &[
            "node", "zone", "state", ">heard", "runs", "says", ">samples", ">packets", "",
        ],
        rows,
    );
}

pub fn print_zones(snapshot: &Snapshot) {
    let rows = snapshot.zones.iter().map(|zone| {
        vec![
            zone.name.clone(),
            zone.classes.join(","),
            zone.nodes.to_string(),
            cell(zone.truth.as_ref()),
            cell(zone.belief.as_ref()),
            cell(zone.score.map(|score| format!("{:.3}", score.accuracy))),
            cell(zone.score.map(|score| format!("{:.3}", score.macro_f1))),
            if zone.is_doubtful {
                "is that label still right? Give it again to confirm it"
            } else {
                ""
            }
            .to_owned(),
        ]
    });
    output::table(
        &[
            "zone",
            "classes",
            ">nodes",
            "truth",
            "belief",
            ">accuracy",
            ">F1",
            "",
        ],
        rows,
    );
}
