//! The real images on the virtual board, as `scripts/firmware avr` has built them.
//!
//! A session fails any test in which a data sheet's timing is broken.

mod clusters;
mod console;
mod energy;
mod history;
mod images;
mod links;
mod manual;
mod parts;
mod pulses;
mod resets;
mod scores;
mod sensors;
mod supply;
mod synthetic;
mod week_clock;

use std::time::Duration;

use tacit_board::{Session, models};
use tacit_protocol::Label;
use tacit_protocol::uplink::{Answer, Outcome, Uplink};
use tacit_sensors::id;

const SECOND: Duration = Duration::from_secs(1);
const MINUTE: Duration = Duration::from_secs(60);

// The answers of `light_model`.
const EMPTY: Answer = Answer::of(Label(0));
const OCCUPIED: Answer = Answer::of(Label(1));

const fn light_reading(lux: i16) -> i16 {
    lux - 30_000
}

fn light_model() -> Vec<u8> {
    models::threshold(id::LIGHT, light_reading(200))
}

/// A node on USB that runs [`light_model`] and has given its first answer.
fn quiet_node(mhz: u32) -> Session {
    let mut session = Session::start(&images::classifiers(mhz), Session::SETTINGS);
    assert_eq!(session.upload(&light_model()), Outcome::Running);
    assert_eq!(next_answer(&mut session), EMPTY);
    session
}

fn answer_in(packet: &Uplink) -> Option<Answer> {
    match packet {
        Uplink::Report(report) => Some(report.answer),
        _ => None,
    }
}

#[track_caller]
fn next_answer(session: &mut Session) -> Answer {
    session.wait_for(5 * MINUTE, answer_in).expect("a report")
}
