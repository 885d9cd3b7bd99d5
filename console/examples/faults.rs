//! Runs the fault simulation for many node-days, and prints what it found as CSV.

#[path = "../tests/faults/radio.rs"]
mod radio;
#[path = "../tests/faults/simulation.rs"]
mod simulation;

use std::process::ExitCode;

use rayon::prelude::*;
use simulation::{Desk, HEARTBEAT, Outcome};
use tacit_recording::time::Length;

/// Long enough for a node's millisecond clock to wrap, which takes 50 days.
const DAYS_PER_RUN: u64 = 100;

fn main() -> ExitCode {
    let node_days: u64 = std::env::args()
        .nth(1)
        .map_or(10_000, |days| days.parse().expect("a number of node-days"));
    let (desk, runs) = (Desk::new(), node_days.div_ceil(DAYS_PER_RUN));
    let outcomes = (0..runs)
        .into_par_iter()
        .map(|seed| simulation::run(&desk, seed, DAYS_PER_RUN.cast_signed()));
    let outcome = outcomes.reduce(Outcome::default, Outcome::merge);
    let seconds = |length: Length| length.0.unsigned_abs().div_ceil(1_000);
    println!("figure,value,limit");
    for (figure, value, limit) in [
        ("node_days", runs * DAYS_PER_RUN, None),
        ("packets", outcome.packets, None),
        ("uploads", outcome.uploads, None),
        ("reboots", outcome.reboots, None),
        ("outages", outcome.outages, None),
        ("boots_that_wrapped", outcome.wraps, None),
        ("unsound_answers", outcome.unsound_answers, Some(0)),
        (
            "samples_logged_twice",
            outcome.samples_logged_twice,
            Some(0),
        ),
        ("unfinished_uploads", outcome.unfinished_uploads, Some(0)),
        (
            "longest_wrong_as_fresh_s",
            seconds(outcome.longest_error),
            Some(seconds(simulation::longest_allowed_error())),
        ),
        (
            "longest_recovery_s",
            seconds(outcome.longest_recovery),
            Some(seconds(HEARTBEAT)),
        ),
    ] {
        println!(
            "{figure},{value},{}",
            limit
                .map(|limit: u64| limit.to_string())
                .unwrap_or_default()
        );
    }
    if outcome.keeps_every_promise() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
