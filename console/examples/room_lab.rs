//! Makes a lab with so many labelled days of the simulated room, up to last midnight: `room_lab FOLDER DAYS`.
//!
//! Benchmarks use it. A year is four nodes at 30 s, or 4.2 million samples.

use std::path::PathBuf;

use clap::Parser;
use tacit::collector::{Request, Session};
use tacit::sim::Room;
use tacit_lab::{Config, Lab, import};
use tacit_recording::time::{DAY, LabTime};

#[derive(Parser)]
struct Args {
    folder: PathBuf,
    days: u32,
}

fn main() -> color_eyre::Result<()> {
    let Args { folder, days } = Args::parse();
    let lab = Lab::create(&folder, Config::for_folder(&folder))?;
    let mut session = Session::open(&folder)?;
    let zone = lab.config.time_zone.clone();
    let start = (LabTime::wall_clock() - i64::from(days) * DAY).midnight(&zone);
    let recording = Room::built_in().record(start, days, zone);
    let (staged, _files) = import::stage(&lab, &recording)?;
    eprintln!("{}", session.request(Request::Import(staged))?);
    Ok(())
}
