//! `tacit export`

mod destination;
mod edge_impulse;
mod header;
mod model;
mod spans;

use std::path::{Path, PathBuf};

use color_eyre::eyre::{OptionExt, Result, ensure};
use tacit_lab::check_destination;
use tacit_recording::{Recording, write_table, write_untimed_table};

use self::destination::Destination;
use self::header::Sketch;
use super::options::source::SourceArgs;

/// Write the samples, the sink's beliefs or the labels as a table, or a model as a C header
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit export -o week.csv                     this lab, for pandas or a spreadsheet
  tacit export history.csv > tidy.csv
  tacit export --beliefs -o beliefs.csv        what the sink believed, and when it did not know
  tacit export --edge-impulse -o samples       a file for each labelled stretch
  tacit export --c --node window -o window     its trained model, and an Arduino sketch
  tacit export --c --esp32 -o window           a sketch that reports to the console over MQTT
  tacit export --c log.csv -o room             train on a recording, and export that")]
pub struct Args {
    /// The file or folder to write [default: standard output]
    #[arg(short, long, alias = "out", value_name = "PATH")]
    output: Option<PathBuf>,

    /// What the sink believed of each zone and node: a row for each span that was known, stale or
    /// unknown. --label and --node choose among them
    #[arg(long, group = "spans", conflicts_with_all = ["edge_impulse", "c_header"])]
    beliefs: bool,

    /// A lab's labels: a row for each span, with who gave it
    #[arg(long = "labels", group = "spans", conflicts_with_all = ["edge_impulse", "c_header"])]
    label_spans: bool,

    /// Edge Impulse's layout: a folder of samples, or one table for its CSV Wizard if PATH ends
    /// in .csv
    #[arg(long)]
    edge_impulse: bool,

    /// A model as one C99 header: with an example sketch in a folder, or alone if PATH ends in .h
    #[arg(long = "c", conflicts_with = "edge_impulse")]
    c_header: bool,

    /// Make the sketch one for an ESP32, which publishes its label over MQTT as a quiet node
    #[arg(long, requires = "c_header")]
    esp32: bool,

    /// A file from `tacit train --save`, or an id from `tacit models`. For a recording, the kind to
    /// train, such as svm
    #[arg(long, value_name = "FILE|ID|KIND", requires = "c_header")]
    model: Option<String>,

    /// A lab's values as they were logged, without their calibrations. With --raw, error codes too
    #[arg(long, conflicts_with = "c_header")]
    uncalibrated: bool,

    /// Replace files that exist
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(mut args: Args, folder: &Path) -> Result<()> {
    args.source.uncalibrated = args.uncalibrated;
    let source = &args.source;
    if let Some(path) = &args.output {
        check_destination(path, source.protected_lab(folder))?;
    }
    let destination = Destination {
        path: args.output.clone(),
        may_replace: args.force,
        inputs: source.input_files(folder)?,
    };
    if args.beliefs || args.label_spans {
        export_spans(&args, folder, &destination)
    } else if args.c_header {
        export_model(&args, folder, &destination)
    } else if args.edge_impulse {
        // Edge Impulse takes the rate of sampling from the times, so none may be assumed.
        let recording = source.load(folder)?;
        check_samples(&recording)?;
        edge_impulse::export(&recording, &source.features, &destination)
    } else {
        export_table(source, folder, &destination)
    }
}

fn export_spans(args: &Args, folder: &Path, destination: &Destination) -> Result<()> {
    let lab = args.source.open_lab(folder)?.ok_or_eyre(
        "--beliefs and --labels are for a lab. A file's column of labels is named with --label",
    )?;
    let chosen = args.source.selection();
    if args.beliefs {
        spans::beliefs(&lab, &chosen, destination)
    } else {
        spans::labels(&lab, &chosen, destination)
    }
}

fn export_model(args: &Args, folder: &Path, destination: &Destination) -> Result<()> {
    ensure!(
        !args.esp32 || header::sketch_folder(destination).is_some(),
        "a sketch and its header need a folder. Name one with -o, as in -o window"
    );
    let sketch = if args.esp32 {
        Sketch::Esp32
    } else {
        Sketch::Printing
    };
    let chosen = model::choose(&args.source, args.model.as_deref(), folder)?;
    header::export(&chosen, sketch, destination)
}

fn export_table(source: &SourceArgs, folder: &Path, destination: &Destination) -> Result<()> {
    let (mut recording, findings) = source.load_even_untimed(folder)?;
    check_samples(&recording)?;
    let mut channels = recording.nodes.iter().flat_map(|node| &node.channels);
    if channels.any(|channel| !channel.history.is_empty()) {
        eprint_line!(
            "Some rows are history, and only as exact as `tacit inspect` says. \
             --exact leaves them out."
        );
    }
    recording.add_labels_of_moved_nodes();
    let rows = destination.write(|out| match findings.assumed_period {
        Some(_) => write_untimed_table(&recording, out),
        None => write_table(&recording, out),
    })?;
    if let Some(path) = &destination.path {
        print_line!("Wrote {rows} rows to {}.", path.display());
    }
    Ok(())
}

/// Fails if there are none, and says which channels are calibrated.
fn check_samples(recording: &Recording) -> Result<()> {
    ensure!(
        !recording.nodes.is_empty(),
        "there are no samples to export. Collect or import some first"
    );
    super::calibration::mention(recording);
    Ok(())
}
