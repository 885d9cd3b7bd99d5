//! A model that reads the clock, on the real image.

use tacit_board::{Session, XbeePair};
use tacit_protocol::uplink::{Outcome, Uplink};
use tacit_protocol::xbee::Mode;
use tacit_protocol::{CLOCK_CHANNEL, MINUTES_PER_WEEK, NO_TIME, Settings, TimeOfWeek};
use tacit_sensors::id;

use crate::{EMPTY, MINUTE, OCCUPIED, SECOND, answer_in, images, next_answer};

/// Occupied from Sunday 23:58 to the end of the week.
#[rustfmt::skip]
const LAST_MINUTES: [u8; 20] = [
    2, 2,                        // a classifier in format 2
    0x32, 2, 0, 0,               // trees for two classes, two channels, no traces, no rule
    id::HUMIDITY, CLOCK_CHANNEL, // the DHT22 is the sensor that minds being read again at once
    0, 1, 1, 7, 0,               // the gain, and one tree of seven bytes
    2, 0x27, 0x5D, 1, 0,         // skip a byte if the clock is above 10,077
    0xE0, 0xA0,                  // the leaves
];

/// A node that runs [`LAST_MINUTES`], and has not been told the time.
fn node(mhz: u32, settings: Settings) -> Session {
    let mut session = Session::start(&images::classifiers(mhz), settings);
    assert_eq!(session.upload(&LAST_MINUTES), Outcome::Running);
    assert_eq!(next_answer(&mut session), EMPTY);
    session
}

/// In the acknowledgement of the next report only, which is the first after a reset.
fn tell_after_reset(session: &mut Session, minute: i16) {
    session.time = Some(TimeOfWeek {
        minute,
        ms_into_minute: 0,
    });
    assert_eq!(next_answer(session), EMPTY);
    session.time = None;
}

#[test]
fn a_sleeping_node_keeps_the_time_into_the_next_week() {
    let mut session = node(8, Session::SETTINGS);
    session.move_to_radio(XbeePair::new(Mode::Escaped, 0.0));
    tell_after_reset(&mut session, MINUTES_PER_WEEK - 6);
    let told = session.board.now();

    for (answer, due) in [(OCCUPIED, 4 * MINUTE), (EMPTY, 6 * MINUTE)] {
        assert_eq!(next_answer(&mut session), answer);
        let waited = session.board.now() - told;
        assert!(waited.abs_diff(due) < 45 * SECOND, "{waited:?}");
    }
}

#[test]
fn an_audited_node_samples_again_when_it_learns_the_time_and_says_what_its_clock_read() {
    let audit = Settings {
        audit: true,
        ..Session::SETTINGS
    };
    let mut session = node(16, audit);
    session.heard.clear();
    session.board.press_reset();
    tell_after_reset(&mut session, MINUTES_PER_WEEK - 2);
    assert_eq!(session.wait_for(10 * SECOND, answer_in), Some(OCCUPIED));

    let minutes = session.heard.iter().filter_map(|packet| match packet {
        Uplink::SampleWithTime(sample) => Some(sample.minute),
        _ => None,
    });
    assert_eq!(Vec::from_iter(minutes), [NO_TIME, MINUTES_PER_WEEK - 2]);
}
