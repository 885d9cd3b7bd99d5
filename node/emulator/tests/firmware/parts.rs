//! The nodes of a fused zone, on the real image.

use tacit_board::{Room, Sensor, Session, XbeePair};
use tacit_learn::Kind;
use tacit_learn::quantise::as_part;
use tacit_node::settle::Rule;
use tacit_protocol::program::IDLE;
use tacit_protocol::uplink::{Outcome, Part, Uplink};
use tacit_protocol::xbee::Mode;
use tacit_protocol::{Label, MISSING, ProgramId, Settings};

use crate::scores::{FedNode, load_on_host};
use crate::{EMPTY, MINUTE, SECOND, answer_in, images, light_model, next_answer, synthetic};

const DEAD_BAND: Rule = Rule::dead_band(200, 1);

fn part_in(packet: &Uplink) -> Option<Part> {
    match packet {
        Uplink::PartialScores(scores) => Some(scores.part.clone()),
        _ => None,
    }
}

#[track_caller]
fn next_score(session: &mut Session) -> i16 {
    session.wait_for(5 * MINUTE, part_in).expect("a part")[0]
}

#[test]
fn linear_and_boosted_parts_score_and_move_exactly_as_on_the_host() {
    let mut node = FedNode::start();
    for kind in [Kind::Logistic, Kind::Boost] {
        for classes in [2, 4] {
            let what = format!("{kind} of {classes} classes");
            let examples = synthetic::examples(3, classes);
            let program =
                as_part(&synthetic::settled_program(kind, &examples), &DEAD_BAND).unwrap();
            node.assert_same_scores(&what, &program, &examples);

            let mut stream = examples[..60].to_vec();
            for example in &mut stream[30..34] {
                example.features[0] = MISSING;
            }
            let mut host = load_on_host(&program);
            let mut expected = Vec::new();
            node.session.heard.clear();
            for (number, example) in (0..).zip(&stream) {
                if host.step_on_time(&example.features).part_moved {
                    expected.push(host.part());
                }
                node.session.feed(number, &example.features);
            }
            node.session.listen(SECOND);

            let heard = &node.session.heard;
            assert!((4..30).contains(&expected.len()), "{what}: {expected:?}");
            assert_eq!(
                Vec::from_iter(heard.iter().filter_map(part_in)),
                expected,
                "{what}"
            );
            let faults = heard.iter().filter_map(answer_in);
            assert_eq!(
                Vec::from_iter(faults.map(|answer| answer.failed_channel)),
                [1]
            );
        }
    }
}

#[test]
fn a_part_survives_a_power_cut_and_follows_its_sensor_over_the_radio() {
    let mut session = Session::start(&images::classifiers(8), Session::SETTINGS);
    let program = as_part(&light_model(), &DEAD_BAND).unwrap();
    assert_eq!(session.upload(&program), Outcome::Running);
    let in_the_dark = next_score(&mut session);
    assert!(in_the_dark < 0);

    session.move_to_radio(XbeePair::new(Mode::Escaped, 0.0));
    assert_eq!(next_score(&mut session), in_the_dark);
    assert_eq!(session.listen(3 * MINUTE), []);

    session.board.room = Room::OCCUPIED;
    assert!(next_score(&mut session) > 0);
}

#[test]
fn an_idle_node_powers_no_sensor_and_still_takes_a_model() {
    let settings = Settings {
        heartbeat_s: 120,
        analog_pins: 1,
        ..Session::SETTINGS
    };
    let mut session = Session::start(&images::classifiers(8), settings);
    assert_eq!(session.upload(&IDLE), Outcome::Running);
    session.board.press_reset();
    assert_eq!(next_answer(&mut session).label, Label::NONE);
    assert_eq!(session.status().program, ProgramId::of(&IDLE));

    session.board.take_meter();
    let heartbeats = session.listen(5 * MINUTE).iter().filter_map(answer_in);
    assert_eq!(heartbeats.count(), 2);
    let meter = session.board.take_meter();
    assert!(
        Sensor::ALL
            .iter()
            .all(|&sensor| meter.powered(sensor).is_zero())
    );
    assert!(meter.pins_powered().is_zero());

    assert_eq!(session.upload(&light_model()), Outcome::Running);
    assert_eq!(next_answer(&mut session), EMPTY);
}

#[test]
fn the_clustering_image_idles_but_refuses_a_part() {
    let mut session = Session::start(&images::clusters(8), Session::FED);
    let part = as_part(&light_model(), &DEAD_BAND).unwrap();
    assert_eq!(session.upload(&IDLE), Outcome::Running);
    assert_eq!(session.upload(&part), Outcome::Unsupported);
    assert_eq!(session.status().program, ProgramId::of(&IDLE));
}
