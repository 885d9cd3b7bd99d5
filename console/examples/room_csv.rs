//! Prints a simulated room's first desk as CSV: `room_csv ROOM.toml --start 2026-09-07 --days 60 --period 5min`.
//!
//! `scripts/bench deployed`, `numbers` and `zones` use it, with the files in their `rooms` folders.

use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;

use clap::Parser;
use color_eyre::eyre::{OptionExt, Result, ensure};
use itertools::Itertools;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use tacit::sim::Room;
use tacit_recording::class_count;
use tacit_recording::time::{LabTime, Length};

#[derive(Parser)]
struct Args {
    room: PathBuf,
    /// In place of the file's own
    #[arg(long)]
    seed: Option<u64>,
    #[arg(long, default_value = "2026-09-07")]
    start: Date,
    #[arg(long, default_value_t = 28)]
    days: u32,
    #[arg(long, default_value = "1min")]
    period: Length,
    /// Every desk's channels, as DESK_channel, with the number of desks in use
    #[arg(long)]
    all_desks: bool,
    /// Count the people at the desks, and not the desks in use
    #[arg(long)]
    count: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    ensure!(
        args.period % Room::PERIOD == Length::ZERO,
        "the period must be a multiple of {}",
        Room::PERIOD
    );
    let mut room = Room::parse(&tacit_lab::read_text(&args.room)?)?;
    room.seed = args.seed.unwrap_or(room.seed);
    room.count_people(args.count);
    let start = LabTime::day_start(args.start, &TimeZone::UTC)
        .ok_or_eyre("the start is off the calendar")?;
    let recording = room.record(start, args.days, TimeZone::UTC);
    let desks = if args.all_desks {
        recording.nodes.len()
    } else {
        1
    };
    let (nodes, zones) = (&recording.nodes[..desks], &recording.zones[..desks]);
    let channels = || {
        nodes
            .iter()
            .flat_map(|node| node.channels.iter().map(move |channel| (node, channel)))
    };

    let mut out = BufWriter::new(stdout().lock());
    if args.all_desks {
        let names = channels().map(|(node, channel)| format!("{}_{}", node.name, channel.name));
        writeln!(out, "time,{},people", names.format(","))?;
    } else {
        let heading = if args.count { "people" } else { "occupied" };
        writeln!(
            out,
            "time,{},{heading}",
            channels().map(|(_, channel)| &channel.name).format(",")
        )?;
    }
    let rows = nodes[0].times.iter().enumerate();
    for (row, &time) in rows.step_by((args.period / Room::PERIOD) as usize) {
        let values = channels().map(|(_, channel)| channel.values[row]);
        let spans = zones.iter().filter_map(|zone| zone.at(time));
        let count: u32 = spans.filter_map(|span| class_count(&span.class)).sum();
        let time = time.format(&TimeZone::UTC, "%Y-%m-%d %H:%M:%S");
        writeln!(out, "{time},{},{count}", values.format(","))?;
    }
    Ok(out.flush()?)
}
