use std::path::Path;

use color_eyre::eyre::Result;
use tacit_recording::{ReadOptions, inspect};

use super::output;
use super::source::SourceArgs;

/// Say what is in a lab or a recording, how it was understood, and what was skipped
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit inspect log.csv
  tacit inspect monday.csv tuesday.csv --label Occupancy --json
  tacit inspect plotter.txt --period 2s")]
pub struct Args {
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(Args { json, source }: Args, lab: &Path) -> Result<()> {
    let (recording, findings) = source.load_with(
        lab,
        &ReadOptions {
            as_reported: true,
            ..source.options()
        },
    )?;
    let inspection = inspect(&recording, findings);
    if json {
        return output::json(&inspection);
    }
    say!("{}", inspection.to_string().trim_end());
    Ok(())
}
