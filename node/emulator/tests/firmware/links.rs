//! The UART, the XBee, and moving between the two.

use tacit_board::{Port, Session, XbeePair};
use tacit_protocol::downlink::Query;
use tacit_protocol::uplink::{Outcome, Reason, Uplink};
use tacit_protocol::xbee::Mode;
use tacit_protocol::{Settings, frame};

use crate::{EMPTY, MINUTE, OCCUPIED, SECOND, images, light_model, next_answer, quiet_node};

/// A quiet node behind an XBee, past the minutes in which it listens often.
fn sleeping_node() -> Session {
    let mut session = quiet_node(8);
    session.move_to_radio(XbeePair::new(Mode::Escaped, 0.0));
    session.listen(4 * MINUTE);
    session.board.take_meter();
    session
}

#[test]
fn the_baud_rate_is_accurate_at_both_clocks() {
    for mhz in [8, 16] {
        let mut session = Session::start(&images::classifiers(mhz), Session::SETTINGS);
        let baud = session.board.baud();
        let error = baud / f64::from(frame::BAUD) - 1.0;
        assert!(error.abs() < 0.002, "{baud}");
    }
}

#[test]
fn a_command_sent_once_while_sensors_are_read_is_not_lost() {
    let mut session = Session::start(&images::classifiers(8), Session::SETTINGS);
    // The second sample takes from 30 s to 34 s.
    session.listen(31 * SECOND);
    session.send(&Session::chunk(&[9; 100], 0));
    assert_eq!(session.listen(2 * SECOND), []);

    let received = session.wait_for(2 * SECOND, |packet| match packet {
        Uplink::Progress(progress) => Some(progress.received),
        _ => None,
    });
    assert_eq!(received, Some(40));
}

#[test]
fn a_sleeping_node_sends_only_changes_and_heartbeats() {
    let mut session = sleeping_node();
    session.heard.clear();
    session.listen(10 * MINUTE);
    session.board.room.set_occupied(true);
    session.listen(130 * MINUTE);

    let mut reasons = Vec::new();
    for packet in &session.heard {
        let Uplink::Report(report) = packet else {
            panic!("{packet:?}");
        };
        assert_eq!(report.answer.label, OCCUPIED.label);
        reasons.push(report.stamp.reason);
    }
    assert_eq!(
        reasons,
        [Reason::Change, Reason::Heartbeat, Reason::Heartbeat]
    );

    let meter = session.board.take_meter();
    assert!(meter.radio_awake() < SECOND / 2, "{meter:?}");
    assert!(meter.awake() < 2 * SECOND, "{meter:?}");
}

#[test]
fn an_upload_to_a_sleeping_node_waits_until_it_speaks_and_survives_loss() {
    let settings = Settings {
        period_ms: 100_000,
        ..Session::SETTINGS
    };
    for mode in [Mode::Plain, Mode::Escaped] {
        let mut session = Session::start(&images::classifiers(8), settings);
        session.move_to_radio(XbeePair::new(mode, 0.3));
        session.listen(4 * MINUTE);

        session.send(&Query { report: false });
        assert_eq!(session.listen(20 * SECOND), []);

        assert_eq!(session.upload(&light_model()), Outcome::Running);
        for answer in [OCCUPIED, EMPTY, OCCUPIED, EMPTY] {
            session.board.room.set_occupied(answer == OCCUPIED);
            while next_answer(&mut session) != answer {}
        }
        assert!(session.board.xbee.unwrap().packets_lost() > 2);
    }
}

#[test]
fn usb_wakes_a_sleeping_node_and_keeps_it_reachable() {
    let mut session = sleeping_node();
    session.port = Port::Usb;
    let plugged_in = session.board.now();
    assert!(session.status().settings.sleep);
    assert!(session.board.now() - plugged_in < 2 * SECOND);

    session.board.take_meter();
    session.listen(10 * MINUTE);
    let meter = session.board.take_meter();
    assert!(meter.powered_down().is_zero());
    assert!(meter.radio_awake().is_zero());
}

#[test]
fn a_node_returns_to_its_radio_when_usb_stops_answering() {
    let mut session = sleeping_node();
    session.port = Port::Usb;
    session.status();

    session.port = Port::Coordinator;
    session.board.room.set_occupied(true);
    assert_eq!(next_answer(&mut session), OCCUPIED);

    session.board.take_meter();
    session.listen(MINUTE);
    assert!(session.board.take_meter().powered_down() > 58 * SECOND);
}
