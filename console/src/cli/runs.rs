//! `tacit runs`

use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, bail};
use serde_json::json;
use tacit_lab::Lab;
use tacit_study::report::runs::{Block, list_grid, of_comparison, of_run, tables_of};
use tacit_study::runs::{Comparison, Subject};
use tacit_study::text;

use super::output::{self, Format};
use crate::workflow::runs::{self, Kept, Listing};

/// List, show, compare and remove the lab's trainings and studies
///
/// A lab keeps each one with its settings and figures, whether a command or the screen made it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit runs
  tacit runs show 3 --report out    with its table as CSV and LaTeX
  tacit runs compare 3 5
  tacit runs compare                the last two")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the runs, the oldest first. This is the default
    List,
    /// Show a run's settings and all its figures
    Show {
        run: u32,

        /// Write its table into this folder, as CSV and as LaTeX
        #[arg(long, value_name = "DIR")]
        report: Option<PathBuf>,
    },
    /// Show the settings that differed between two runs, and their figures side by side
    Compare {
        /// [default: the last but one]
        first: Option<u32>,
        /// [default: the last]
        second: Option<u32>,
    },
    /// Remove runs. The models that they stored stay
    Remove {
        #[arg(required = true)]
        runs: Vec<u32>,
    },
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let lab = Lab::open(folder)?;
    match args.action.unwrap_or(Action::List) {
        Action::List => list(&lab, args.format),
        Action::Show { run, report } => show(&lab, run, report.as_deref(), args.format),
        Action::Compare { first, second } => compare(&lab, first, second, args.format),
        Action::Remove { runs } => remove(&lab, runs, args.format),
    }
}

fn list(lab: &Lab, format: Format) -> Result<()> {
    let Listing { runs, unreadable } = runs::list(lab);
    for error in unreadable {
        eprint_line!("{error}");
    }
    if format.json {
        return output::print_json(&runs);
    }
    if runs.is_empty() {
        print_line!("The lab has no runs. It keeps each `tacit train` and `tacit study`.");
    } else {
        print_blocks(&[Block::Table(list_grid(&runs, &lab.config.time_zone))]);
    }
    Ok(())
}

fn show(lab: &Lab, number: u32, report: Option<&Path>, format: Format) -> Result<()> {
    let run = runs::read(lab, number)?;
    if let Some(folder) = report {
        tacit_lab::check_destination(folder, lab.folder())?;
        write_tables(
            &format!("run-{number}"),
            &run.subjects,
            run.simulated,
            folder,
        )?;
    }
    if format.json {
        return output::print_json(&run);
    }
    print_blocks(&of_run(&run, &lab.config.time_zone));
    Ok(())
}

fn compare(lab: &Lab, first: Option<u32>, second: Option<u32>, format: Format) -> Result<()> {
    // Those that are not named are the latest.
    let mut others = lab.run_numbers();
    others.retain(|&number| Some(number) != first);
    let second = second.or_else(|| others.pop());
    let Some((first, second)) = first.or_else(|| others.pop()).zip(second) else {
        bail!("it takes two runs to compare. Train or study again, with other settings");
    };

    let (first, second) = (runs::read(lab, first)?, runs::read(lab, second)?);
    let comparison = Comparison::of(&first, &second);
    if format.json {
        return output::print_json(&comparison);
    }
    print_blocks(&of_comparison(&comparison, &lab.config.time_zone));
    Ok(())
}

fn remove(lab: &Lab, mut numbers: Vec<u32>, format: Format) -> Result<()> {
    numbers.sort_unstable();
    numbers.dedup();
    lab.remove_runs(&numbers)?;
    if format.json {
        return output::print_json(&json!({ "removed": numbers }));
    }
    print_line!("Removed {}.", text::counted(numbers.len(), "run"));
    Ok(())
}

fn print_blocks(blocks: &[Block]) {
    let texts = blocks.iter().map(|block| match block {
        Block::Heading(text) => format!("{text}\n{}", "-".repeat(text.chars().count())),
        Block::Paragraph(text) | Block::Warning(text) => text.clone(),
        Block::Table(grid) => grid.to_string().trim_end().to_owned(),
    });
    print_line!("{}", Vec::from_iter(texts).join("\n\n"));
}

/// Writes the figures of `subjects` into `folder`, as LaTeX and as CSV files called `name`.
pub fn write_tables(
    name: &str,
    subjects: &[Subject],
    is_simulated: bool,
    folder: &Path,
) -> Result<()> {
    let tables = tables_of(name, subjects, is_simulated);
    eprint_line!("Wrote {}, and its CSV", tables.write(folder)?.display());
    Ok(())
}

/// The run's number for `--json`, if the lab has kept it.
pub fn number_of(kept: &Kept) -> Option<u32> {
    kept.as_ref()?.as_ref().ok().copied()
}

/// A lab that cannot be written to is no reason to lose the result, so this is never an error.
pub fn print_kept(kept: &Kept) {
    match kept {
        Some(Ok(number)) => eprint_line!("Kept as run {number}. See `tacit runs`."),
        Some(Err(error)) => eprint_line!("Warning: {error:#}"),
        None => {}
    }
}
