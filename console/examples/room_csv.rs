//! Prints a simulated room's first desk as CSV: `room_csv ROOM.toml --start 2026-09-07 --days 60 --period 5min`.
//!
//! `scripts/bench deployed` uses it, with the rooms in `scripts/benchmarks/deployed/rooms`.

use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;

use clap::Parser;
use color_eyre::eyre::{OptionExt, Result, ensure};
use itertools::Itertools;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use tacit::sim::Room;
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
    let start = LabTime::day_start(args.start, &TimeZone::UTC)
        .ok_or_eyre("the start is off the calendar")?;
    let recording = room.record(start, args.days, TimeZone::UTC);
    let (node, zone) = (&recording.nodes[0], &recording.zones[0]);

    let mut out = BufWriter::new(stdout().lock());
    let names = node.channels.iter().map(|channel| &channel.name);
    writeln!(out, "time,{},occupied", names.format(","))?;
    let rows = node.times.iter().enumerate();
    for (row, &time) in rows.step_by((args.period / Room::PERIOD) as usize) {
        let values = node.channels.iter().map(|channel| channel.values[row]);
        let is_occupied = zone.at(time).is_some_and(|span| &*span.class == "occupied");
        let time = time.format(&TimeZone::UTC, "%Y-%m-%d %H:%M:%S");
        writeln!(
            out,
            "{time},{},{}",
            values.format(","),
            u8::from(is_occupied)
        )?;
    }
    Ok(out.flush()?)
}
