//! `tacit inspect`

use std::path::Path;

use color_eyre::eyre::Result;
use tacit_recording::inspect;
use tacit_recording::time::SECOND;

use super::options::source::SourceArgs;
use super::output::{self, Format};

/// Say what is in a lab or a recording, how it was understood, and what was skipped
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit inspect log.csv
  tacit inspect monday.csv tuesday.csv --label Occupancy --json
  tacit inspect plotter.txt --period 2s")]
pub struct Args {
    /// A lab's values as they were logged, without their calibrations
    #[arg(long)]
    uncalibrated: bool,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(mut args: Args, folder: &Path) -> Result<()> {
    args.source.uncalibrated = args.uncalibrated;
    let mut options = args.source.read_options();
    options.as_reported = true;
    options.assumed_period = Some(SECOND);
    let (recording, findings) = args.source.read(folder, &options)?;

    super::calibration::mention(&recording);
    let inspection = inspect(&recording, findings);
    if args.format.json {
        return output::print_json(&inspection);
    }
    print_line!("{}", inspection.to_string().trim_end());
    Ok(())
}
