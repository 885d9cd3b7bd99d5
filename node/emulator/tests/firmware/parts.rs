//! The nodes of a fused zone and those that give a number, on the real image.

use std::collections::BTreeSet;

use tacit_board::{Room, Sensor, Session, XbeePair};
use tacit_learn::quantise::as_part;
use tacit_learn::{Kind, Recipe, Scheme, train};
use tacit_node::settle::Rule;
use tacit_protocol::program::IDLE;
use tacit_protocol::uplink::{Outcome, Part, Uplink};
use tacit_protocol::xbee::Mode;
use tacit_protocol::{Label, MISSING, ProgramId, Settings};
use tacit_recording::{Dataset, ReadOptions, Recording, read_bytes};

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

/// Twenty people at most, and two sensors that follow them.
fn hall() -> Recording {
    let mut random = fastrand::Rng::with_seed(1);
    let mut log = "time,light,sound,people\n".to_owned();
    let mut people = 0;
    for minute in 0..600 {
        if minute % 10 == 0 {
            people = random.i32(-20..=20).max(0);
        }
        let [light, sound] = [20, 5].map(|gain| 100 + gain * people + random.i32(-9..=9));
        log += &format!(
            "2026-03-14 {:02}:{:02},{light},{sound},{people}\n",
            minute / 60,
            minute % 60
        );
    }
    let options = ReadOptions {
        labels: vec!["people".into()],
        ..ReadOptions::default()
    };
    read_bytes(log.as_bytes(), &options).unwrap().0
}

#[test]
fn a_trained_count_is_the_one_that_predict_gives() {
    let recording = hall();
    let log = &recording.nodes[0];
    let (dataset, _) = Dataset::of_node(&recording, log).unwrap();
    let mut node = FedNode::start();
    for kind in Kind::FOR_NUMBERS {
        let model = train(&dataset, &Recipe::new(kind, Scheme::DeadBand)).unwrap();
        let predicted = model.run(log, &recording.time_zone).unwrap();
        assert_eq!(node.session.upload(&model.program), Outcome::Running);

        let mut counts = BTreeSet::new();
        for row in 0..120 {
            let columns = dataset.columns.iter();
            let readings = columns.map(|column| column.encoding.reading(column.values[row]));
            node.session.feed(row as u16, &Vec::from_iter(readings));
            node.session.listen(SECOND);
            let part = node.session.heard.iter().rev().find_map(part_in).unwrap();
            let count = model.number_in(&part).unwrap().to_string();
            assert_eq!(
                predicted.at(log.times[row]).truth(),
                Some(&*count),
                "{kind}, row {row}"
            );
            counts.insert(count);
        }
        assert!(counts.len() > 3, "{kind}: {counts:?}");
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
