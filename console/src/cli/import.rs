use std::path::Path;

use color_eyre::eyre::{Result, ensure};
use tacit_lab::{Config, Lab, import};
use tacit_recording::ReadOptions;
use tacit_recording::time::{DAY, LabTime};

use super::output;
use super::source::SourceArgs;
use crate::collector::{Request, Session};

/// Add recordings to the lab, with their labels
///
/// Importing the same rows twice adds nothing, and an import that fails leaves the lab as it was. Times
/// without an offset are taken in the lab's time zone. A folder that is not a lab yet becomes one.
#[derive(clap::Args)]
#[command(
    arg_required_else_help = true,
    after_help = "Examples:
  tacit import desk.csv --node-name desk --label Occupancy
  tacit import logs/ --truth visits.csv --lab office"
)]
pub struct Args {
    /// The zone that the labels belong to [default: that of the lab's node of the same name, or the label column's name]
    #[arg(long, value_name = "NAME")]
    zone: Option<String>,
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    ensure!(!args.source.sources.is_empty(), "name the files to import");
    let config = if Lab::exists(folder) {
        Lab::open(folder)?.config
    } else {
        Config::for_folder(folder)
    };
    let options = args.source.options();
    // A lab keeps what was measured. Cleaning happens whenever it is read.
    let options = ReadOptions {
        raw: true,
        time_zone: options.time_zone.clone().or(Some(config.time_zone.clone())),
        ..options
    };
    let (mut recording, findings) = args.source.load_with(folder, &options)?;
    ensure!(
        recording
            .covered()
            .is_none_or(|span| span.start >= LabTime(0) + 365 * DAY)
            || options.date.is_some(),
        "this log has no dates, and a lab needs them. Give its first day, as in --date 2026-03-14"
    );
    findings
        .skipped
        .iter()
        .for_each(|skipped| note!("Skipped {skipped}"));
    super::open_or_make_lab(folder)?;
    let mut session = Session::open(folder)?;
    let lab = Lab::open(folder)?;
    import::choose_zones(&lab, &mut recording, args.zone.as_deref())?;
    let (staged, _files) = import::stage(&lab, &recording)?;
    output::done(&session.request(Request::Import(staged))?, args.json)
}
