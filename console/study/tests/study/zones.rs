//! One recommendation for a zone of several nodes, and what it then does.

use std::sync::Arc;

use itertools::Itertools;
use tacit_learn::features::Features;
use tacit_learn::fusion::{FusedRun, ZoneModel};
use tacit_learn::score::Confusion;
use tacit_learn::{Kind, Scheme};
use tacit_recording::time::LabTime;
use tacit_recording::{Dataset, EarlierZone, Recording, ZoneLog};
use tacit_study::{Deployment, Error, Options, Way, ZoneCandidate, ZoneTraining};

use crate::room::{
    ROWS, ROWS_PER_DAY, channel, only_lda, recording, result, study, train_zones, visits,
};

const ZONE: &str = "hall";

/// Three desks whose people come at other times, each with its own lamp, and a fourth node that sees
/// nobody. The label is the head count.
fn hall() -> Recording {
    let desks = [visits(0), visits(15), visits(55)];
    let mut room = recording(&[&desks[..], &[vec![false; ROWS]]].concat());
    let mut random = fastrand::Rng::with_seed(3);
    for (node, desk) in room.nodes.iter_mut().zip(&desks) {
        let light = desk
            .iter()
            .map(|&is_there| f64::from(200 * u8::from(is_there) + random.u8(..20)));
        node.channels[2] = channel("Light", light);
    }
    let heads = ZoneLog::sum(&Vec::from_iter(&room.zones)).unwrap();
    put_in_one_zone(room, heads)
}

fn put_in_one_zone(mut room: Recording, labels: ZoneLog) -> Recording {
    room.zones = vec![ZoneLog {
        name: ZONE.to_owned(),
        ..labels
    }];
    for node in &mut room.nodes {
        node.zone = Some(ZONE.to_owned());
    }
    room
}

fn train_hall(room: &Recording, options: &Options) -> ZoneTraining {
    train_zones(room, options).remove(0)
}

fn recommended(zone: &ZoneTraining) -> &ZoneCandidate {
    &zone.candidates[zone.recommended.unwrap()]
}

fn tested_f1(candidate: &ZoneCandidate) -> f64 {
    candidate.score.as_ref().unwrap().deciding_f1()
}

fn model_of(candidate: &ZoneCandidate) -> &ZoneModel {
    match &candidate.deployment {
        Deployment::Zone(model) => model,
        Deployment::OwnModels(_) => panic!("{candidate} spans no zone"),
    }
}

fn fused(kind: Kind) -> Options {
    Options {
        models: vec![kind],
        schemes: vec![Scheme::Fused],
        ..Options::default()
    }
}

/// Of `model` on all of `room`, through the node's and the sink's own code.
fn f1_of(model: &ZoneModel, room: &Recording) -> f64 {
    let (dataset, _) = Dataset::of_zone(room, &Vec::from_iter(&room.nodes)).unwrap();
    let labels = FusedRun::of(model, &dataset).labels(&Arc::new(model.clone()), &dataset, 0..ROWS);
    Confusion::of(&dataset.target.truth(), &labels).macro_f1()
}

#[test]
fn a_head_count_is_fused_from_the_lamps_and_the_node_that_sees_nobody_sleeps() {
    let options = Options {
        inputs: Some(Features::READINGS),
        ..only_lda(&[])
    };
    let zone = train_hall(&hall(), &options);
    let best = recommended(&zone);
    assert_eq!(best.way, Way::Fused);
    assert_eq!(best.reads(), "Light on S1, S2 and S3");
    assert_eq!(best.idle, ["S4"]);
    assert!(
        zone.sentence.contains("S4 adds nothing"),
        "{}",
        zone.sentence
    );
    assert!(tested_f1(best) > 0.99);
    // Each of three nodes has a first packet, and four changes on each of four days.
    assert_eq!(best.cost.traffic.packets, 3 * (1 + 4 * 4));
}

#[test]
fn a_node_that_the_zone_cannot_do_without_is_named_apart_from_the_figures() {
    let mut room = hall();
    let visits = recording(&[visits(0)]).zones.remove(0);
    let mut random = fastrand::Rng::with_seed(5);
    let daylight = Vec::from_iter((0..ROWS).map(|_| f64::from(random.u16(..5_000))));
    let lamp = room.nodes[0].channels[2].values.clone();
    room.nodes.truncate(2);
    let both = lamp.iter().zip(&daylight).map(|(lamp, day)| lamp + day);
    room.nodes[0].channels = vec![channel("Light", both)];
    room.nodes[1].channels = vec![channel("Light", daylight.into_iter())];
    let options = Options {
        inputs: Some(Features::READINGS),
        ..fused(Kind::Lda)
    };
    let notes = train_hall(&put_in_one_zone(room, visits), &options).notes;
    let expected = "If a node is lost, the zone is unknown without S1 or S2.";
    assert!(notes.iter().any(|note| note == expected), "{notes:?}");
}

#[test]
fn a_zone_is_tried_in_all_four_ways() {
    let zone = train_hall(&hall(), &only_lda(&[]));
    let ways = zone
        .candidates
        .iter()
        .map(|candidate| candidate.way)
        .dedup();
    assert_eq!(
        ways.collect_vec(),
        [Way::Single, Way::Vote, Way::Fused, Way::Sink]
    );
}

#[test]
fn every_kind_that_can_be_fused_fits_an_atmega_and_counts_right() {
    let room = hall();
    for (kind, least_f1) in [
        (Kind::Lda, 0.99),
        (Kind::Logistic, 0.95),
        (Kind::Boost, 0.9),
    ] {
        let zone = train_hall(&room, &fused(kind));
        let model = model_of(recommended(&zone));
        let f1 = f1_of(model, &room);
        assert!(f1 > least_f1, "{kind}: {f1}");
        assert!(
            model
                .members
                .iter()
                .all(|member| member.program.program.len() <= 478)
        );
    }
}

#[test]
fn the_first_member_reads_the_clock_for_all() {
    let room = hall();
    let options = Options {
        inputs: Some("trends+time".parse::<Features>().unwrap()),
        ..fused(Kind::Lda)
    };
    let zone = train_hall(&room, &options);
    let model = model_of(&zone.candidates[0]);
    let read_clock: Vec<_> = model
        .members
        .iter()
        .map(|member| member.program.reads_clock())
        .collect();
    assert_eq!(read_clock[..2], [true, false]);
    assert!(f1_of(model, &room) > 0.9);
}

#[test]
fn a_lost_node_leaves_what_was_promised_and_too_few_leave_nothing() {
    let room = hall();
    let zone = train_hall(&room, &fused(Kind::Lda));
    let model = model_of(recommended(&zone));
    let fallback = &model.deciders[model.decider_with(|member| member != 1).unwrap()];
    let promised = fallback.macro_f1.unwrap();
    assert!((0.5..0.95).contains(&promised), "{promised}");
    assert_eq!(model.decider_with(|_| false), None);

    let (mut dataset, _) = Dataset::of_zone(&room, &Vec::from_iter(&room.nodes)).unwrap();
    let truth = dataset.target.truth();
    let lost = model.members[1].columns(&dataset)[0];
    dataset.columns[lost].values.fill(f64::NAN);
    let labels = FusedRun::of(model, &dataset).labels(&Arc::new(model.clone()), &dataset, 0..ROWS);
    let delivered = Confusion::of(&truth, &labels).macro_f1();
    assert!(
        (delivered - promised).abs() < 0.05,
        "{delivered} against {promised}"
    );
}

#[test]
fn where_one_node_tells_it_all_the_others_sleep() {
    let room = recording(&[visits(0), vec![false; ROWS]]);
    let labels = room.zones[0].clone();
    let zone = train_hall(&put_in_one_zone(room, labels), &only_lda(&[]));
    let best = recommended(&zone);
    assert_eq!(best.members[0].name, "S1");
    assert_eq!(best.idle, ["S2"]);
}

#[test]
fn what_a_fold_chooses_owes_nothing_to_the_rows_that_it_is_tested_on() {
    // On the last day the lamps tell nothing, and the temperature of the fourth node tells it all.
    let mut room = hall();
    let last_day = ROWS - ROWS_PER_DAY..ROWS;
    for row in last_day {
        let heads = room.zones[0]
            .at(room.nodes[0].times[row])
            .unwrap()
            .class
            .parse::<f64>()
            .unwrap();
        room.nodes[3].channels[0].values[row] = 30.0 + heads;
        for node in &mut room.nodes {
            node.channels[2].values[row] = 10.0;
        }
    }
    let zone = train_hall(&room, &fused(Kind::Lda));
    let best = zone.candidates.iter().map(tested_f1).reduce(f64::max);
    assert!(best.unwrap() < 0.8, "{best:?}");
}

#[test]
fn a_node_that_came_later_teaches_the_zone_only_from_then_on() {
    let mut room = hall();
    let arrival: LabTime = room.nodes[0].times[ROWS_PER_DAY];
    room.nodes[0].earlier_zones = vec![EarlierZone {
        zone: None,
        until: arrival.timestamp(),
    }];
    let (dataset, _) = Dataset::of_zone(&room, &Vec::from_iter(&room.nodes)).unwrap();
    assert_eq!(
        dataset.target.labelled_rows(),
        Vec::from_iter(ROWS_PER_DAY..ROWS)
    );
}

#[test]
fn nothing_is_recommended_that_its_nodes_cannot_run() {
    let mut options = only_lda(&[]);
    options.always_streaming.insert("S2".to_owned());
    options.unplugged.insert("S3".to_owned());
    let zone = train_hall(&hall(), &options);

    assert_eq!(zone.nodes, ["S1", "S2", "S4"]);
    let at_sink = zone
        .candidates
        .iter()
        .filter(|candidate| candidate.way == Way::Sink);
    assert_eq!(
        Vec::from_iter(at_sink.map(|candidate| candidate.scheme)),
        [Scheme::Full]
    );
}

#[test]
fn a_model_that_does_not_add_up_is_refused_by_name() {
    let zone = train_hall(&hall(), &fused(Kind::Qda));
    assert!(zone.candidates.is_empty());
    assert!(
        zone.notes[0].contains("qda does not add up over nodes"),
        "{:?}",
        zone.notes
    );
}

#[test]
fn too_few_bytes_are_named_as_the_cause() {
    let mut options = fused(Kind::Boost);
    options.max_bytes.insert("S1".to_owned(), 10);
    let zone = train_hall(&hall(), &options);
    assert!(zone.notes[0].contains("bytes"), "{:?}", zone.notes);
}

#[test]
fn a_sink_model_can_be_asked_for_with_one_node_and_thresholds_of_any_zone() {
    let mut room = recording(&[visits(0), visits(20)]);
    room.nodes[1].channels[0].name = "CO2".to_owned();
    let mut options = Options {
        models: vec![Kind::SvmRbf],
        thresholds: vec!["Light=50,CO2=5".parse().unwrap()],
        ..Options::default()
    };
    let zones = train_zones(&room, &options);
    assert_eq!(zones.len(), 2);
    assert!(
        zones
            .iter()
            .all(|zone| recommended(zone).to_string() == "shewhart svm-rbf")
    );

    options.thresholds = vec!["Light=50,Sound=5".parse().unwrap()];
    let refusal = tacit_study::train(&room, &options, &|_| true).unwrap_err();
    assert!(matches!(refusal, Error::ThresholdName(_)));
}

#[test]
fn the_study_fuses_each_zone_and_agrees_with_training() {
    let room = hall();
    let options = only_lda(&[Scheme::Settled, Scheme::Fused]);
    let study = study(&room, &options);
    let studied = result(&study, "fused lda");
    assert_eq!(
        study.results[study.recommended.unwrap()].title(),
        "fused lda"
    );

    let zone = train_hall(&room, &options);
    let trained = recommended(&zone);
    assert_eq!(studied.score.deciding_f1(), tested_f1(trained));
    assert_eq!(
        studied.deciding_cost().traffic.packets,
        trained.cost.traffic.packets
    );
}

#[test]
fn lost_packets_cost_retries_and_little_f1() {
    let options = Options {
        loss: 0.3,
        ..only_lda(&[Scheme::Fused])
    };
    let study = study(&hall(), &options);
    let lossy = result(&study, "fused lda");
    assert!(lossy.cost.traffic.retries > 0);
    assert!(lossy.score.macro_f1 > 0.95, "{}", lossy.score.macro_f1);
}
