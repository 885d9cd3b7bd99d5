//! `tacit predict`

mod classes;
mod numbers;
mod summary;
mod wording;

use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, ensure};
use tacit_study::model_file::ModelFile;
use tacit_study::predict::{Prediction, Rename};
use tacit_study::text;

use super::options::source::{SourceArgs, print_assumed_period, print_skipped};
use super::output::{self, Format};
use crate::workflow::predict::Job;
use crate::workflow::saved_models;
use crate::workflow::span::SpanArgs;

/// Run saved models on a recording or a lab, and score them if it has labels
///
/// They run in the node's own integer code. The source is read with the options that training
/// had, unless you give others.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit predict room.json october.csv -o labels.csv    a file from `tacit train --save`
  tacit predict room.json other.csv --rename lux=Light    does it work in another room?
  tacit predict current --from 2026-04-01    how this lab's models have done since")]
pub struct Args {
    /// A file from `tacit train --save`. In a lab also a model's id or name, a node, or `current`
    #[arg(value_name = "FILE")]
    models: PathBuf,

    /// Write a label for each of the source's times. `-` is standard output
    #[arg(short, long, alias = "out", value_name = "OUT.csv")]
    output: Option<PathBuf>,

    /// A node or channel that the source calls otherwise than the models do, as in lux=Light
    #[arg(long, value_name = "THEIRS=OURS", value_delimiter = ',')]
    rename: Vec<Rename>,

    /// Read a head count as empty or occupied
    #[arg(long, conflicts_with = "number")]
    presence: bool,

    #[command(flatten)]
    span: SpanArgs,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let source = &args.source;
    let lab_folder = source.protected_lab(folder);
    let is_piped = args.output.as_deref() == Some(Path::new("-"));
    ensure!(
        !(is_piped && args.format.json),
        "the labels and --json would both go to standard output. Name a file with -o"
    );
    let output_file = args.output.as_deref().filter(|_| !is_piped);
    let models = saved_models::find(&args.models, lab_folder)?;
    if let Some(path) = output_file {
        let inputs = source.input_files(folder)?;
        output::check_replaceable(
            path,
            lab_folder,
            &inputs,
            "predictions",
            Prediction::could_have_written,
        )?;
    }

    let job = args.load_job(models, folder)?;
    let prediction = job.run(&args.rename, args.presence)?;

    if is_piped {
        for note in &prediction.notes {
            eprint_line!("{note}");
        }
        return output::print_with(|out| prediction.write_labels(out));
    }
    if let Some(path) = output_file {
        output::write_file(path, |out| prediction.write_labels(out))?;
        eprint_line!(
            "Wrote {} to {}.",
            text::counted(prediction.rows, "row"),
            path.display()
        );
    }
    if args.format.json {
        return output::print_json(&prediction);
    }
    summary::print(&prediction);
    Ok(())
}

impl Args {
    fn load_job(&self, models: ModelFile, folder: &Path) -> Result<Job> {
        let source = &self.source;
        let mut job = match source.open_lab(folder)? {
            Some(lab) => Job::of_lab(models, &lab, source.selection())?,
            None => Job::of_files(models, &source.files()?, &source.read_options())?,
        };
        print_skipped(&job.skipped);
        print_assumed_period(job.assumed_period);
        if self.span.is_given() {
            let span = self.span.within(&job.source.recording)?;
            self.span.trim(&mut job.source.recording)?;
            job.keep_empty_rows_in(&span);
        }
        Ok(job)
    }
}
