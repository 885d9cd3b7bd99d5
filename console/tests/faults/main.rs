//! A slice of `scripts/bench faults`.

mod radio;
mod simulation;

use simulation::{Desk, Outcome};

#[test]
fn the_sink_is_never_silently_wrong_on_a_bad_link() {
    let desk = Desk::new();
    // Seed 2 streams and never reboots, so a month wraps its sequence number.
    let runs = (0..8).map(|seed| simulation::run(&desk, seed, if seed == 2 { 30 } else { 6 }));
    let outcome = runs.fold(Outcome::default(), Outcome::merge);
    assert!(outcome.keeps_every_promise(), "{outcome:#?}");
    assert!(
        outcome.uploads > 100 && outcome.reboots > 50 && outcome.outages > 50 && outcome.wraps > 0,
        "{outcome:#?}"
    );
    assert!(
        outcome.longest_error > simulation::HEARTBEAT / 2,
        "no outage hid a change: {outcome:#?}"
    );
}
