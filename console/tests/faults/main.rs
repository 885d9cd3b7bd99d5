//! A node and the sink, when things go wrong between them.

#[path = "../common/bench.rs"]
mod bench;
mod desk;
mod history;
mod outcome;
mod radio;
mod refused_upload;
mod simulation;
mod stale_node;
mod zone;

use desk::Desk;
use outcome::{HEARTBEAT, Outcome};

/// A slice of `scripts/bench faults`.
#[test]
fn the_sink_is_never_silently_wrong_on_a_bad_link() {
    let desk = Desk::new();
    // Seed 2 streams and never reboots, so a month wraps its sequence number.
    let days = |seed| if seed == 2 { 30 } else { 6 };
    let runs = (0..8).map(|seed| simulation::run(&desk, seed, days(seed)));
    let outcome = runs.fold(Outcome::default(), Outcome::merge);
    println!("{outcome:#?}");

    assert!(outcome.keeps_every_promise());
    assert!(outcome.uploads > 100);
    assert!(outcome.reboots > 50);
    assert!(outcome.outages > 50);
    assert!(outcome.wraps > 0);
    assert!(
        outcome.longest_error > HEARTBEAT / 2,
        "no outage hid a change"
    );
}
