//! Injects faults into the later rows of a recording, and prints as CSV what each cost and when it
//! was reported: `health MODEL_FILE RECORDING.csv TRAINING_ROWS`. `scripts/bench health` runs it.

mod faults;
mod room;
mod watched;

use std::path::PathBuf;

use clap::Parser;
use color_eyre::eyre::Result;
use itertools::Itertools;
use tacit_recording::time::LabTime;

use crate::room::Room;
use crate::watched::Alarm;

#[derive(Parser)]
struct Args {
    model_file: PathBuf,
    recording: PathBuf,
    training_rows: usize,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let room = Room::open(&args.model_file, &args.recording, args.training_rows)?;
    let show = |time: Option<LabTime>| time.map(|time| time.format(room.zone(), "%FT%R"));
    let print = |fault: &str, cost: f64, matters: Option<LabTime>, alarm: Option<&Alarm>| {
        let [matters, raised] = [matters, alarm.map(|alarm| alarm.raised)].map(show);
        let what = alarm.map(|alarm| alarm.what.clone());
        let cells = [matters, raised, what].map(Option::unwrap_or_default);
        let days = room.node_days();
        println!("{fault},{days:.2},{cost:.3},{}", cells.iter().format(","));
    };

    println!("fault,node_days,cost,matters,raised,alarm");
    let sound = room.answers(&room.later)?;
    let false_alarms = room.alarms(&room.later, &sound);
    print("none", 0.0, None, None);
    for alarm in &false_alarms {
        print("none", 0.0, None, Some(alarm));
    }
    for fault in faults::all(&room) {
        let logs = fault.applied_to(&room.later);
        let answers = room.answers(&logs)?;
        let cost = room.macro_f1(&sound, fault.onset) - room.macro_f1(&answers, fault.onset);
        // An alarm that would have come anyway says nothing of the fault.
        let is_of_fault = |alarm: &&Alarm| {
            let is_same = |other: &Alarm| other.raised == alarm.raised && other.what == alarm.what;
            alarm.node == room.later[fault.member].name && !false_alarms.iter().any(is_same)
        };
        let alarms = room.alarms(&logs, &answers);
        let matters = room.first_harmed_day(&sound, &answers);
        print(&fault.name, cost, matters, alarms.iter().find(is_of_fault));
    }
    Ok(())
}
