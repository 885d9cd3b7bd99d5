use tacit_board::{Port, Session, XbeePair};
use tacit_protocol::downlink::Query;
use tacit_protocol::uplink::{Answer, Outcome, Reason, Uplink};
use tacit_protocol::xbee::Mode;
use tacit_protocol::{Label, Settings, frame};

use crate::{MINUTE, SECOND, image, light_model, next_answer, quiet_node};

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
        let baud = Session::start(&image(mhz), Session::SETTINGS).board.baud();
        assert!(
            (baud / f64::from(frame::BAUD) - 1.0).abs() < 0.002,
            "{baud}"
        );
    }
}

#[test]
fn a_command_sent_once_while_sensors_are_read_is_not_lost() {
    let mut session = Session::start(&image(8), Session::SETTINGS);
    // The second sample takes from 30 s to 34 s.
    session.listen(31 * SECOND);
    session.send(&Session::chunk(&[9; 100], 0));
    let is_progress =
        |packet: &Uplink| matches!(packet, Uplink::Progress(progress) if progress.received == 40);
    assert_eq!(session.listen(2 * SECOND), []);
    assert!(session.listen(2 * SECOND).iter().any(is_progress));
}

#[test]
fn a_sleeping_node_sends_only_changes_and_heartbeats() {
    let mut session = sleeping_node();
    let mut heard = session.listen(10 * MINUTE).to_vec();
    session.board.room.set_occupied(true);
    heard.extend_from_slice(session.listen(130 * MINUTE));
    let reports = heard.iter().map(|packet| match packet {
        Uplink::Report(report) => (report.stamp.reason, report.answer.label),
        other => panic!("{other:?}"),
    });
    assert_eq!(
        reports.collect::<Vec<_>>(),
        [
            (Reason::Change, Label(1)),
            (Reason::Heartbeat, Label(1)),
            (Reason::Heartbeat, Label(1))
        ]
    );
    let meter = session.board.take_meter();
    assert!(
        meter.radio_awake() < SECOND / 2 && meter.running() + meter.idle() < 2 * SECOND,
        "{meter:?}"
    );
}

#[test]
fn an_upload_to_a_sleeping_node_waits_until_it_speaks_and_survives_loss() {
    for mode in [Mode::Plain, Mode::Escaped] {
        let mut session = Session::start(
            &image(8),
            Settings {
                period_ms: 100_000,
                ..Session::SETTINGS
            },
        );
        session.move_to_radio(XbeePair::new(mode, 0.3));
        session.listen(4 * MINUTE);
        session.send(&Query { report: false });
        assert_eq!(session.listen(20 * SECOND), []);
        assert_eq!(session.upload(&light_model()), Outcome::Running);
        for is_occupied in [true, false, true, false] {
            session.board.room.set_occupied(is_occupied);
            while next_answer(&mut session) != Answer::of(Label(is_occupied.into())) {}
        }
        assert!(session.board.xbee.unwrap().lost > 2);
    }
}

#[test]
fn usb_wakes_a_sleeping_node_and_keeps_it_reachable() {
    let mut session = sleeping_node();
    session.port = Port::Usb;
    let plugged = session.board.now();
    assert!(session.status().settings.sleep);
    assert!(session.board.now() - plugged < 2 * SECOND);
    session.board.take_meter();
    session.listen(10 * MINUTE);
    let meter = session.board.take_meter();
    assert!(meter.powered_down().is_zero() && meter.radio_awake().is_zero());
}

#[test]
fn a_node_returns_to_its_radio_when_usb_stops_answering() {
    let mut session = sleeping_node();
    session.port = Port::Usb;
    session.status();
    session.port = Port::Coordinator;
    session.board.room.set_occupied(true);
    assert_eq!(next_answer(&mut session), Answer::of(Label(1)));
    session.board.take_meter();
    session.listen(MINUTE);
    assert!(session.board.take_meter().powered_down() > 58 * SECOND);
}
