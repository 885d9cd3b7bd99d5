//! `tacit export`

mod edge_impulse;
mod header;
mod spans;
mod writer;

use std::path::{Path, PathBuf};

use color_eyre::eyre::{OptionExt, Result, ensure};
use tacit_lab::check_destination;
use tacit_recording::{Findings, write_table, write_untimed_table};

use self::header::Sketch;
use self::writer::Writer;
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
    let output = args.output.as_deref();
    let lab = args.source.lab_folder(folder).unwrap_or(folder);
    if let Some(path) = output {
        check_destination(path, lab)?;
    }
    let writer = Writer {
        may_replace: args.force,
        inputs: args.source.input_files(folder)?,
    };
    if args.beliefs || args.label_spans {
        let lab = args.source.open_lab(folder)?.ok_or_eyre(
            "--beliefs and --labels are for a lab. A file's column of labels is named with --label",
        )?;
        let export = if args.beliefs {
            spans::beliefs
        } else {
            spans::labels
        };
        return export(&lab, &args.source.selection(), output, &writer);
    }
    if args.c_header {
        ensure!(
            !args.esp32 || header::sketch_folder(output).is_some(),
            "a sketch and its header need a folder. Name one with -o, as in -o window"
        );
        let sketch = if args.esp32 {
            Sketch::Esp32
        } else {
            Sketch::Printing
        };
        let model = header::choose_model(&args.source, args.model.as_deref(), folder)?;
        return header::export(&model, sketch, output, &writer);
    }

    // Edge Impulse takes the rate of sampling from the times.
    let (mut recording, findings) = match args.edge_impulse {
        true => (args.source.load(folder)?, Findings::default()),
        false => args.source.load_even_untimed(folder)?,
    };
    ensure!(
        !recording.nodes.is_empty(),
        "there are no samples to export. Collect or import some first"
    );
    super::calibration::mention(&recording);
    if args.edge_impulse {
        return edge_impulse::export(&recording, &args.source.features, output, &writer);
    }
    let mut channels = recording.nodes.iter().flat_map(|node| &node.channels);
    if channels.any(|channel| !channel.history.is_empty()) {
        eprint_line!(
            "Some rows are history, and only as exact as `tacit inspect` says. --exact leaves them out."
        );
    }
    recording.add_labels_of_moved_nodes();
    let rows = writer.write(output, |out| match findings.assumed_period {
        Some(_) => write_untimed_table(&recording, out),
        None => write_table(&recording, out),
    })?;
    if let Some(path) = output {
        print_line!("Wrote {rows} rows to {}.", path.display());
    }
    Ok(())
}
