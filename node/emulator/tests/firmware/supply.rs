//! The supply, measured against the bandgap. simavr's is exactly 1.1 V, and needs no time to settle.

use tacit_board::{Session, XbeePair};
use tacit_protocol::Settings;
use tacit_protocol::xbee::Mode;

use crate::{EMPTY, OCCUPIED, images, next_answer, quiet_node};

#[track_caller]
fn assert_reports_its_supply(session: &Session) {
    let vitals = session.vitals.unwrap();
    let reported_mv = vitals.supply_mv().unwrap();
    let true_mv = session.board.supply_mv;
    assert!(
        reported_mv.abs_diff(true_mv) <= true_mv / 100,
        "{reported_mv} for {true_mv}"
    );
    assert!(!vitals.is_from_pin());
}

#[test]
fn every_image_reports_its_supply_with_each_heartbeat() {
    for mhz in [8, 16] {
        for image in [images::classifiers(mhz), images::clusters(mhz)] {
            let settings = Settings {
                heartbeat_s: 2,
                ..Session::FED
            };
            let mut session = Session::start(&image, settings);
            next_answer(&mut session);
            for supply_mv in [5_500, 5_000, 4_200, 3_300, 2_700, 1_800] {
                session.board.supply_mv = supply_mv;
                next_answer(&mut session);
                assert_reports_its_supply(&session);
            }
        }
    }
}

#[test]
fn a_sleeping_node_reports_it_with_a_change_too_and_turns_the_converter_off() {
    let mut session = quiet_node(8);
    session.move_to_radio(XbeePair::new(Mode::Escaped, 0.0));
    assert_eq!(next_answer(&mut session), EMPTY);

    session.board.supply_mv = 2_900;
    session.board.room.set_occupied(true);
    assert_eq!(next_answer(&mut session), OCCUPIED);
    assert_reports_its_supply(&session);
    assert!(!session.board.is_converter_on());
}
