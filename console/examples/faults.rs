//! Runs the fault simulation for many node-days, and prints what it found as CSV.

#[path = "../tests/common/bench.rs"]
mod bench;
#[path = "../tests/faults/desk.rs"]
mod desk;
#[path = "../tests/faults/outcome.rs"]
mod outcome;
#[path = "../tests/faults/radio.rs"]
mod radio;
#[path = "../tests/faults/simulation.rs"]
mod simulation;

use std::process::ExitCode;

use clap::Parser;
use desk::Desk;
use outcome::{HEARTBEAT, Outcome, longest_allowed_error};
use rayon::prelude::*;
use tacit_recording::time::Length;

/// Long enough for a node's millisecond clock to wrap, which takes 50 days.
const DAYS_PER_RUN: u64 = 100;

#[derive(Parser)]
struct Args {
    #[arg(default_value_t = 10_000)]
    node_days: u64,
}

fn seconds(length: Length) -> u64 {
    length.0.unsigned_abs().div_ceil(1_000)
}

fn print(outcome: &Outcome, node_days: u64) {
    println!("figure,value,limit");
    println!("node_days,{node_days},");
    println!("packets,{},", outcome.packets);
    println!("uploads,{},", outcome.uploads);
    println!("reboots,{},", outcome.reboots);
    println!("outages,{},", outcome.outages);
    println!("boots_that_wrapped,{},", outcome.wraps);
    println!("unsound_answers,{},0", outcome.unsound_answers);
    println!("samples_logged_twice,{},0", outcome.samples_logged_twice);
    println!("unfinished_uploads,{},0", outcome.unfinished_uploads);
    println!(
        "longest_wrong_as_fresh_s,{},{}",
        seconds(outcome.longest_error),
        seconds(longest_allowed_error())
    );
    println!(
        "longest_recovery_s,{},{}",
        seconds(outcome.longest_recovery),
        seconds(HEARTBEAT)
    );
}

fn main() -> ExitCode {
    let runs = Args::parse().node_days.div_ceil(DAYS_PER_RUN);
    let desk = Desk::new();
    let outcome = (0..runs)
        .into_par_iter()
        .map(|seed| simulation::run(&desk, seed, DAYS_PER_RUN.cast_signed()))
        .reduce(Outcome::default, Outcome::merge);
    print(&outcome, runs * DAYS_PER_RUN);
    if outcome.keeps_every_promise() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
