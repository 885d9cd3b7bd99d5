//! `tacit import`

use std::path::Path;

use color_eyre::eyre::{Result, ensure};
use tacit_lab::import::TypedNames;
use tacit_lab::{Config, Lab, import};
use tacit_recording::Recording;
use tacit_recording::time::{LabTime, Length};

use super::options::source::SourceArgs;
use super::output::Format;
use super::{empty_class, lab_folder};
use crate::collector::{Done, Request, Session};
use crate::joining;

/// A log without dates is read as if it began on the first day of 1970.
const END_OF_1970: LabTime = LabTime(Length::days(365).0);

/// Add recordings to the lab, with their labels
///
/// Importing the same rows twice adds nothing, and an import that fails leaves the lab as it was.
/// Times without an offset are taken in the lab's time zone. A folder that is not a lab yet
/// becomes one.
#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
#[command(after_help = "Examples:
  tacit import desk.csv --node-name desk --label Occupancy
  tacit import logs/ --truth visits.csv --lab office")]
pub struct Args {
    /// The zone that the labels belong to [default: that of the lab's node of the same name, or
    /// the label column's name]
    #[arg(long, value_name = "NAME")]
    zone: Option<String>,

    /// The class which means that nobody is there, where its name does not show that
    #[arg(long, value_name = "CLASS", conflicts_with = "number")]
    empty: Option<String>,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(mut args: Args, folder: &Path) -> Result<()> {
    ensure!(!args.source.sources.is_empty(), "name the files to import");
    args.source.uncalibrated = true;
    // The source is read first, so that a bad file leaves no empty lab behind.
    let mut recording = read_as_measured(&args.source, folder)?;
    if let Some(class) = &args.empty {
        recording.set_empty_class(class)?;
    }
    import::check_node_count(recording.nodes.len())?;
    let node_name = args.source.read_options().name;
    lab_folder::open_or_create(folder)?;

    let mut session = Session::open(folder)?;
    let lab = Lab::open(folder)?;
    let typed = TypedNames {
        node: node_name.as_deref(),
        zone: args.zone.as_deref(),
    };
    let (staged, _staging_folder) = import::stage_as(&lab, &recording, typed)?;
    let done = session.request(Request::Import(staged))?;
    let after = Lab::open(folder)?;
    say_which_zones_became_numbers(&lab.config, &after.config);
    args.format.print_done(&done)?;
    for sentence in joining::suggestions(&after.roster.nodes) {
        eprint_line!("{sentence}");
    }
    let zones = after.config.zones.iter();
    let changed = zones.filter(|zone| !lab.config.zones.contains(zone));
    empty_class::settle(changed, &mut session)
}

fn say_which_zones_became_numbers(before: &Config, after: &Config) {
    for zone in &after.zones {
        if zone.number.is_some() && !before.zones.contains(zone) {
            eprint_line!(
                "{} `tacit zone set` changes that.",
                Done::SetZone(zone.clone())
            );
        }
    }
}

/// A lab keeps what was measured. Cleaning happens whenever it is read.
fn read_as_measured(source: &SourceArgs, folder: &Path) -> Result<Recording> {
    let config = match lab_folder::open_if_present(folder)? {
        Some(lab) => lab.config,
        None => Config::for_folder(folder),
    };
    let mut options = source.read_options();
    options.raw = true;
    options.time_zone.get_or_insert(config.time_zone);
    let (recording, findings) = source.read(folder, &options)?;

    let covered = recording.covered();
    let is_undated = covered.is_some_and(|span| span.start < END_OF_1970);
    ensure!(
        !is_undated || options.date.is_some(),
        "this log has no dates, and a lab needs them. Give its first day, as in --date 2026-03-14"
    );
    for skipped in &findings.skipped {
        eprint_line!("Skipped {skipped}");
    }
    Ok(recording)
}
