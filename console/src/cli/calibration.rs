//! `tacit calibration`

use std::path::Path;

use clap::{ArgGroup, Subcommand};
use color_eyre::eyre::Result;
use serde_json::{Value, json};
use tacit_lab::{CalibrationEntry, Lab, NodeEntry, names};
use tacit_recording::Recording;
use tacit_recording::time::LabTime;

use super::output::table::{Table, left, or_dash, right};
use super::output::{self, Format};
use crate::calibration::{self, ALWAYS, parse_number};
use crate::collector::{Request, Session};

/// List the channels' calibrations, or set or remove one
///
/// A calibrated value is raw * gain + offset. The log stays raw, and all that reads it is given
/// calibrated values. `tacit export --uncalibrated` gives the raw ones.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit calibration set desk Temp --offset -0.4                  it has always read too warm
  tacit calibration set desk Light --gain 1.8 --from 2026-03-14  it was shaded on that day
  tacit calibration remove desk Light")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    /// List them, as with no command
    List,
    /// Calibrate a channel from a time on, until its next calibration
    #[command(group = ArgGroup::new("values").required(true).multiple(true))]
    Set {
        node: String,
        channel: String,

        /// What the raw value is multiplied by [default: 1]
        #[arg(long, group = "values", value_parser = parse_number, allow_hyphen_values = true)]
        gain: Option<f64>,

        /// What is then added, in the channel's unit [default: 0]
        #[arg(long, group = "values", value_parser = parse_number, allow_hyphen_values = true)]
        offset: Option<f64>,

        /// As 2026-03-14, "2026-03-14 14:30" or now. It replaces one from the same time
        #[arg(long, value_name = "TIME", default_value = ALWAYS)]
        from: String,
    },
    /// Remove a channel's calibrations
    Remove {
        node: String,
        channel: String,

        /// Only the one that begins then, as it is listed
        #[arg(long, value_name = "TIME")]
        from: Option<String>,
    },
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let lab = Lab::open(folder)?;
    let since = |text: &str| {
        let now = Session::open(folder)?.snapshot()?.now;
        calibration::parse_since(text, now, &lab.config.time_zone)
    };
    let request = match args.action {
        None | Some(Action::List) => return list(&lab, args.format),
        Some(Action::Set {
            node,
            channel,
            gain,
            offset,
            from,
        }) => {
            let gain = gain.unwrap_or(1.0);
            let entry = calibration::entry(&channel, since(&from)?, gain, offset.unwrap_or(0.0));
            Request::SetCalibration { node, entry }
        }
        Some(Action::Remove {
            node,
            channel,
            from,
        }) => Request::RemoveCalibration {
            node,
            channel,
            since: from.as_deref().map(since).transpose()?,
        },
    };
    args.format
        .print_done(&Session::open(folder)?.request(request)?)
}

fn list(lab: &Lab, format: Format) -> Result<()> {
    let time_zone = &lab.config.time_zone;
    let mut all: Vec<(&NodeEntry, &CalibrationEntry)> = Vec::new();
    for node in &lab.roster.nodes {
        all.extend(node.calibrations.entries().iter().map(|own| (node, own)));
    }
    if format.json {
        let exact = |time: LabTime| time.rfc3339(time_zone).to_string();
        let rows = all.iter().map(|(node, entry)| {
            json!({
                "node": node.name,
                "channel": entry.channel,
                "from": entry.since.map(|_| exact(entry.start())),
                "to": node.calibrations.end_of(entry).map(exact),
                "gain": entry.gain,
                "offset": entry.offset,
            })
        });
        return output::print_json(&Value::from_iter(rows));
    }
    if all.is_empty() {
        print_line!("No channel is calibrated. See `tacit calibration --help`.");
        return Ok(());
    }

    let mut table = Table::new([
        left("node"),
        left("channel"),
        left("from"),
        left("to"),
        right("gain"),
        right("offset"),
    ]);
    for (node, entry) in all {
        let end = node.calibrations.end_of(entry);
        table.add_row([
            node.name.clone(),
            entry.channel.clone(),
            calibration::describe_since(entry, time_zone),
            or_dash(end.map(|end| end.readable(time_zone))),
            entry.gain.to_string(),
            entry.offset.to_string(),
        ]);
    }
    table.print();
    Ok(())
}

/// Says on standard error which of the channels are calibrated, if any are.
pub fn mention(recording: &Recording) {
    let mut calibrated = Vec::new();
    for node in &recording.nodes {
        let channels = node
            .channels
            .iter()
            .filter(|own| !own.calibration.is_none());
        calibrated.extend(channels.map(|channel| format!("{} of {}", channel.name, node.name)));
    }
    if !calibrated.is_empty() {
        let channels = names::listed(calibrated.iter().map(String::as_str));
        eprint_line!(
            "Calibrated: {channels}. --uncalibrated gives the values as they were logged."
        );
    }
}
