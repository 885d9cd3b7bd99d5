//! `tacit report`

use std::path::{Path, PathBuf};

use color_eyre::eyre::Result;
use tacit_recording::time::Length;
use tacit_study::account::Account;
use tacit_study::deployment::{AlertOutcome, Deployment, ZoneOutcome};
use tacit_study::report::{
    DAY_LEGEND, day_grid, heat_map, note_grid, number_record_grid, of_account, packet_grid,
    record_grid, use_day_grid, use_grid, visit_grid, vitals_grid,
};
use tacit_study::room_use::{Basis, RoomUse};

use super::output::{self, Format};
use crate::collector::open_up_to_date;
use crate::workflow::room_use::Query;
use crate::workflow::span::SpanArgs;
use crate::workflow::{account, report};

/// Show what happened in the room, and what the nodes really did
///
/// Use by hour and weekday, visits, and each day's first arrival and last departure. The notes.
/// Packets received and lost, stale time, F1 and delay or the error of a number, for each node and
/// zone. Each node's supply and signal.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit report
  tacit report --zone window --join-visits 5m
  tacit report --from 2026-03-14 --to 2026-03-21 --out week")]
pub struct Args {
    /// As 14:30, 2026-03-14 or "2026-03-14 14:30" [default: the start]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,

    /// Up to, and not including [default: now]
    #[arg(long, value_name = "TIME")]
    to: Option<String>,

    /// Show the use of these zones, each in full
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    zone: Vec<String>,

    /// What use is taken from. With both, a label outranks the sink's belief
    #[arg(long, value_name = "labels|beliefs|both", default_value = "both")]
    basis: Basis,

    /// Count two visits as one if the absence between them is no longer than this, as in 5m
    #[arg(long, value_name = "LENGTH")]
    join_visits: Option<Length>,

    /// Write a page, its figures and its tables into this folder
    #[arg(long, visible_alias = "report", value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    format: Format,
}

/// A month of a flickering link would bury the tables.
const MOST_ALERTS: usize = 20;
const MOST_DAYS: usize = 31;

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
    let wanted = span.parse(now, &lab.config.time_zone)?;
    let query = Query {
        basis: args.basis,
        zones: args.zone,
        longest_break: args.join_visits.unwrap_or_default(),
        latest: None,
    };
    let (account, provenance) = account::run(&lab, &query, &wanted, now)?;

    if let Some(folder) = &args.out {
        let page = of_account(&account, &provenance)?;
        eprint_line!("Wrote {}", page.write(folder)?.display());
    }
    if args.format.json {
        return output::print_json(&provenance.added_to(&account.to_json()));
    }
    print_account(&account, !query.zones.is_empty());
    Ok(())
}

fn print_account(account: &Account, are_zones_named: bool) {
    let mut parts = Vec::new();
    parts.extend(account.deployment.iter().flat_map(deployment_parts));
    if let Some(room_use) = &account.room_use {
        parts.extend(use_parts(room_use, are_zones_named));
    }
    if !account.notes.is_empty() {
        parts.push(note_grid(&account.notes).to_string());
    }
    let parts = Vec::from_iter(parts.iter().map(|part| part.trim_end()));
    print_line!("{}", parts.join("\n\n"));
    if let Some(deployment) = &account.deployment {
        print_alerts(&deployment.health);
    }
}

/// The latest [`MOST_ALERTS`], and any earlier one that is still open.
fn print_alerts(alerts: &[AlertOutcome]) {
    if alerts.is_empty() {
        return;
    }
    print_line!("\nAlerts:");
    let (earlier, latest) = alerts.split_at(alerts.len().saturating_sub(MOST_ALERTS));
    let is_open = |alert: &AlertOutcome| alert.until.is_none();
    for alert in earlier.iter().filter(|alert| is_open(alert)).chain(latest) {
        print_line!("{}", alert.sentence());
    }
    if !earlier.iter().all(is_open) {
        print_line!("--json and --out have the earlier ones too.");
    }
}

/// The deployment's sentences and tables.
fn deployment_parts(deployment: &Deployment) -> Vec<String> {
    let mut parts = vec![deployment.summary(), packet_grid(deployment).to_string()];
    let grids = [record_grid, number_record_grid, vitals_grid, day_grid].map(|of| of(deployment));
    let filled = grids.iter().filter(|grid| !grid.rows.is_empty());
    parts.extend(filled.map(|grid| grid.to_string()));
    let zones = || deployment.zones.iter();
    parts.extend(zones().filter_map(ZoneOutcome::constant_sentence));
    parts.extend(zones().filter_map(ZoneOutcome::estimate_sentence));
    parts
}

/// A row for each zone, and then in full the whole room, or each zone if they were named.
fn use_parts(room_use: &RoomUse, are_zones_named: bool) -> Vec<String> {
    let mut parts = vec![room_use.summary(), use_grid(room_use).to_string()];
    parts.extend(room_use.remarks.clone());
    let known = room_use
        .places()
        .filter(|place| place.total.share().is_some());
    for place in known.take(if are_zones_named { usize::MAX } else { 1 }) {
        parts.push(format!("{}, by hour:\n{}", place.name, heat_map(place)));
        parts.extend(place.class_sentence());
        parts.extend(place.people_sentence());
        parts.push(format!("{}\n{}", place.visit_sentence(), visit_grid(place)));

        let (days, has_more) = use_day_grid(place, &room_use.scope.time_zone, MOST_DAYS);
        let more = if has_more {
            "\n--json and --out have the earlier days too."
        } else {
            ""
        };
        parts.push(format!("{days}{DAY_LEGEND}{more}"));
    }
    if room_use.room.is_some() && !are_zones_named {
        parts.push("--zone shows the same for one zone.".to_owned());
    }
    parts
}
