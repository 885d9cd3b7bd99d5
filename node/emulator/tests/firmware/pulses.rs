//! Counting pulses between samples, awake and asleep.

use std::time::Duration;

use tacit_board::{Pace, Pulse, Session, XbeePair, models};
use tacit_protocol::Settings;
use tacit_protocol::uplink::Outcome;
use tacit_protocol::xbee::Mode;
use tacit_sensors::atmega::PULSE_PINS;
use tacit_sensors::id;

use crate::sensors::{EMPTY_READINGS, next_readings};
use crate::{EMPTY, MINUTE, OCCUPIED, SECOND, images, next_answer};

const MS: Duration = Duration::from_millis(1);
const BOUNCES: u32 = 12;

const BOTH_INPUTS: Settings = Settings {
    digital_pins: 0b11 << Settings::FIRST_PULSE_BIT,
    ..Session::SETTINGS
};

/// Just after a sample.
fn awake_node(mhz: u32) -> Session {
    let mut session = Session::start(&images::classifiers(mhz), BOTH_INPUTS);
    next_readings(&mut session);
    session
}

/// Past the minutes in which it listens for the console.
fn put_to_sleep(session: &mut Session) {
    session.move_to_radio(XbeePair::new(Mode::Plain, 0.0));
    session.listen(4 * MINUTE);
}

fn sleeping_node(mhz: u32) -> Session {
    let mut session = awake_node(mhz);
    put_to_sleep(&mut session);
    next_readings(&mut session);
    session
}

fn pulse(input: usize, after: Duration, length: Duration, bounces: u32) -> Pulse {
    Pulse {
        pin: PULSE_PINS[input],
        after,
        length,
        bounces,
    }
}

fn next_counts(session: &mut Session) -> Vec<i16> {
    let readings = next_readings(session);
    let (sensors, counts) = readings.split_at(EMPTY_READINGS.len());
    assert_eq!(sensors, EMPTY_READINGS);
    counts.to_vec()
}

#[test]
fn each_pulse_counts_once_however_it_bounces() {
    for mhz in [8, 16] {
        for mut session in [awake_node(mhz), sleeping_node(mhz)] {
            // The last of them come while it waits for its sensors.
            for second in 1..=28 {
                let short = pulse(0, second * SECOND, 5 * MS, 0);
                session.board.pulse(short);
            }
            for second in [2, 9, 26] {
                let door = pulse(1, second * SECOND, 2 * SECOND, BOUNCES);
                session.board.pulse(door);
            }
            assert_eq!(next_counts(&mut session), [28, 3], "{mhz} MHz");
            assert_eq!(next_counts(&mut session), [0, 0]);
        }
    }
}

#[test]
fn an_input_that_stays_high_reads_one_and_its_pin_still_reads_its_level() {
    let settings = Settings {
        digital_pins: (1 << Settings::FIRST_PULSE_BIT) | (1 << PULSE_PINS[0]),
        ..Session::SETTINGS
    };
    let mut session = Session::start(&images::classifiers(16), settings);
    let channels = session.channels();
    let names: Vec<_> = channels.iter().map(|pin| pin.name.to_string()).collect();
    assert_eq!(names[EMPTY_READINGS.len()..], ["d11", "pulses0"]);
    next_readings(&mut session);

    session.board.pulse(pulse(0, SECOND, SECOND, 0));
    session.board.pulse(pulse(0, 40 * SECOND, MINUTE, 0));
    let samples = [(); 4].map(|()| next_counts(&mut session));
    assert_eq!(samples, [[0, 1], [1, 1], [1, 1], [0, 0]]);
}

#[test]
fn a_chattering_contact_costs_neither_sleep_nor_time_nor_packets() {
    let mut session = awake_node(8);
    let never_reached = models::threshold(id::PULSES, 1_000);
    assert_eq!(session.upload(&never_reached), Outcome::Running);
    put_to_sleep(&mut session);

    session.board.take_meter();
    for step in 0..6_000 {
        session.board.pulse(pulse(0, step * 20 * MS, 10 * MS, 2));
    }
    assert_eq!(session.listen(2 * MINUTE), []);
    let meter = session.board.take_meter();
    assert!(meter.radio_awake().is_zero());
    assert!(meter.awake() < SECOND, "{:?}", meter.awake());

    let mut session = sleeping_node(8);
    let start = session.board.now();
    for step in 0..6_000 {
        session.board.pulse(pulse(0, step * 20 * MS, 10 * MS, 2));
    }
    for _ in 0..4 {
        next_counts(&mut session);
    }
    let error = (session.board.now() - start).abs_diff(2 * MINUTE);
    assert!(error < 300 * MS, "{error:?}");
}

#[test]
fn a_sleeping_model_reports_a_pulse_at_its_next_sample() {
    let mut session = awake_node(8);
    let any_pulse = models::threshold(id::PULSES + 1, 0);
    assert_eq!(session.upload(&any_pulse), Outcome::Running);
    put_to_sleep(&mut session);

    session.board.pulse(pulse(1, SECOND, 20 * MS, BOUNCES));
    assert_eq!(next_answer(&mut session), OCCUPIED);
    assert_eq!(next_answer(&mut session), EMPTY);
}

#[test]
fn pulses_spoil_no_reading_of_the_timed_buses() {
    for pace in [Pace::Fastest, Pace::Slowest] {
        let settings = Settings {
            period_ms: 1_000,
            ..BOTH_INPUTS
        };
        let mut session = Session::start(&images::classifiers(8), settings);
        session.board.pace = pace;
        next_readings(&mut session);
        // Each sample reads the buses in its last 20 ms. These sweep through them, bit by bit.
        for step in 0..150 {
            next_counts(&mut session);
            let after = 975 * MS + step * Duration::from_micros(167);
            session.board.pulse(pulse(0, after, 300 * MS, BOUNCES));
            session.board.pulse(pulse(1, after + MS, 300 * MS, BOUNCES));
        }
    }
}
