//! `tacit report`

use std::path::{Path, PathBuf};

use color_eyre::eyre::Result;
use tacit_study::deployment::{AlertOutcome, ZoneOutcome};
use tacit_study::report::{
    day_grid, number_record_grid, of_deployment, packet_grid, record_grid, vitals_grid,
};

use super::options::span::SpanArgs;
use super::output::{self, Format};
use crate::collector::open_up_to_date;
use crate::workflow::report::{self, Reported};

/// Show what a deployment really did
///
/// Packets received and lost, stale time, F1 and delay or the error of a number, for each node and zone.
/// Each node's supply and signal.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit report
  tacit report --from 2026-03-14 --to 2026-03-21 --out week")]
pub struct Args {
    /// As 14:30, 2026-03-14 or "2026-03-14 14:30" [default: the first packet]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,

    /// Up to, and not including [default: now]
    #[arg(long, value_name = "TIME")]
    to: Option<String>,

    /// Write a page, its figures and its tables into this folder
    #[arg(long, visible_alias = "report", value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    format: Format,
}

/// A month of a flickering link would bury the tables.
const MOST_ALERTS: usize = 20;

fn print_alerts(alerts: &[AlertOutcome]) {
    if alerts.is_empty() {
        return;
    }
    print_line!("\nAlerts:");
    let older = alerts.len().saturating_sub(MOST_ALERTS);
    let is_shown =
        |&(place, alert): &(usize, &AlertOutcome)| place >= older || alert.until.is_none();
    let shown = Vec::from_iter(alerts.iter().enumerate().filter(is_shown));
    for (_, alert) in &shown {
        print_line!("{}", alert.sentence());
    }
    if shown.len() < alerts.len() {
        print_line!("--json and --out have the earlier ones too.");
    }
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    if let Some(path) = &args.out {
        tacit_lab::check_destination(path, folder)?;
    }
    let lab = open_up_to_date(folder)?;
    let now = report::latest_time(&lab)?;
    let span = SpanArgs {
        from: args.from,
        to: args.to,
    };
    let Reported {
        deployment,
        provenance,
    } = report::run(&lab, span.parse(now, &lab.config.time_zone)?, now)?;

    if let Some(folder) = &args.out {
        let page = of_deployment(&deployment, &provenance)?;
        eprint_line!("Wrote {}", page.write(folder)?.display());
    }
    if args.format.json {
        return output::print_json(&provenance.added_to(&deployment));
    }
    print_line!("{}\n", deployment.summary());
    print_line!("{}", packet_grid(&deployment).to_string().trim_end());
    for grid in
        [record_grid, number_record_grid, vitals_grid, day_grid].map(|grid| grid(&deployment))
    {
        if !grid.rows.is_empty() {
            print_line!("\n{}", grid.to_string().trim_end());
        }
    }
    for warning in deployment
        .zones
        .iter()
        .filter_map(ZoneOutcome::constant_sentence)
    {
        print_line!("\n{warning}");
    }
    for estimate in deployment
        .zones
        .iter()
        .filter_map(ZoneOutcome::estimate_sentence)
    {
        print_line!("\n{estimate}");
    }
    print_alerts(&deployment.health);
    Ok(())
}
