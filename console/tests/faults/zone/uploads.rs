//! Uploads that are half done, on a good link and on a bad one.

use std::sync::Arc;

use fastrand::Rng;
use jiff::tz::TimeZone;
use tacit_lab::{Event, StoredModel, StoredZoneModel};
use tacit_learn::Scheme;
use tacit_learn::fusion::{News, ZoneModel, ZoneRunner};
use tacit_protocol::program::ProgramKind;
use tacit_recording::time::{HOUR, LabTime, Length, MINUTE, SECOND};
use tacit_sink::{NodeState, Program, Role, UploadError};

use super::models::{self, BRIGHT, DARK, PERIOD};
use super::rig::{DOOR, Rig, SHELF, WINDOW};
use crate::radio::{Weather, random_length};

const TAG: f64 = 20.0;
const ALL: [usize; 3] = [DOOR, WINDOW, SHELF];

#[test]
fn parts_of_two_models_would_give_a_class_that_no_whole_model_gives() {
    let own = Arc::new(models::fused(TAG).zone_model);
    let other = models::fused(-TAG).zone_model;
    let class = |parts: [Option<&ZoneModel>; 2]| {
        let mut runner = ZoneRunner::new(Arc::clone(&own), &TimeZone::UTC);
        for (member, model) in parts.into_iter().enumerate() {
            let Some(model) = model else {
                continue;
            };
            let part = models::part_at(&model.members[member].program, BRIGHT);
            runner.hear(LabTime(0), member, News::Part(&part));
        }
        own.class(runner.answer().label).unwrap()
    };
    assert_eq!(class([Some(&own), Some(&own)]), "occupied");
    assert_eq!(class([None, Some(&own)]), "occupied");
    assert_eq!(class([Some(&own), Some(&other)]), "mixed-up");
    assert_eq!(class([Some(&other), Some(&own)]), "mixed-down");
    assert_eq!(class([None, Some(&other)]), "mixed-up");
}

#[test]
fn on_a_bad_link_parts_of_two_models_are_never_added_and_the_zone_recovers() {
    let models = [
        models::fused(TAG),
        models::fused(-TAG),
        models::at_sink(Scheme::Shewhart),
    ];
    let mut degraded_rows = 0;
    for seed in 0..6 {
        let mut random = Rng::with_seed(seed);
        let mut rig = Rig::new(seed);
        rig.radio.change_weather(rig.console.now);
        for _ in 0..300 {
            let node = random.usize(..ALL.len());
            let model = &models[random.usize(..models.len())];
            match random.u8(..8) {
                0 | 1 => rig.upload(model, &ALL),
                2 => rig.upload(model, &[node]),
                3 => rig.power_off(node),
                4 | 5 => rig.power_on(node),
                6 => rig.restart_sink(),
                _ => rig.set_light([DARK, BRIGHT][random.usize(..2)]),
            }
            let longest = [3 * SECOND, MINUTE, HOUR / 2][random.usize(..3)];
            rig.pass(random_length(&mut random, Length::ZERO..longest));
        }

        for node in ALL {
            rig.power_on(node);
        }
        rig.upload(&models[seed as usize % models.len()], &ALL);
        rig.set_light(BRIGHT);
        rig.pass(HOUR);
        rig.radio.weather = Weather::Clear;
        rig.pass(2 * HOUR);
        assert_eq!(rig.says(), "occupied", "seed {seed}");

        let mixed = rig.rows.iter().find(|row| row.class.starts_with("mixed"));
        assert_eq!(mixed, None, "seed {seed}");
        let answered = rig.rows.iter().filter(|row| !row.class.is_empty());
        degraded_rows += answered.filter(|row| row.event == Event::Degraded).count();
    }
    assert!(degraded_rows > 100, "{degraded_rows}");
}

#[test]
fn a_half_done_upload_leaves_the_zone_to_the_model_that_can_tell_most() {
    let [old, new] = [TAG, -TAG].map(models::fused);
    let mut rig = Rig::running(&old);
    rig.power_off(WINDOW);
    rig.upload(&new, &ALL);
    rig.pass(3 * PERIOD);
    assert_eq!(rig.zone(0).model, Some(old.id));
    assert_eq!(
        rig.says(),
        "empty, without door (on another model): expect F1 0.70 at best"
    );

    rig.power_on(WINDOW);
    rig.pass(3 * PERIOD);
    assert_eq!(rig.zone(0).model, Some(new.id));
    assert_eq!(rig.says(), "empty");
}

#[test]
fn the_old_vote_stands_in_until_the_model_can_tell_and_returns_with_a_rollback() {
    let voter = StoredModel {
        id: "voter".into(),
        model: models::classifier(),
        ..StoredModel::full()
    };
    let mut rig = Rig::new(0);
    rig.set_light(BRIGHT);
    rig.upload_one(DOOR, &voter);
    rig.upload_one(WINDOW, &voter);
    rig.pass(3 * PERIOD);
    rig.power_off(WINDOW);
    rig.upload(&models::fused(TAG), &ALL);
    rig.pass(3 * PERIOD);
    assert_eq!(
        rig.says(),
        "occupied, without window (upload unfinished): nodes with a label vote"
    );

    rig.power_on(WINDOW);
    rig.pass(3 * PERIOD);
    assert_eq!(rig.says(), "occupied");

    rig.upload_one(DOOR, &voter);
    rig.upload_one(WINDOW, &voter);
    rig.pass(3 * PERIOD);
    assert_eq!(rig.says(), "occupied");
    assert_eq!(rig.zone(0).model, None);
    let last_of_zone = rig.rows.iter().rfind(|row| row.event.is_of_zone());
    assert_eq!(last_of_zone.unwrap().event, Event::Vote);
}

#[test]
fn each_node_shows_what_it_does_and_takes_the_models_period() {
    for (model, role) in [
        (models::fused(TAG), Role::Part),
        (models::at_sink(Scheme::Full), Role::Readings),
    ] {
        let rig = Rig::running(&model);
        let door = rig.node(DOOR);
        assert_eq!(door.role, Some(role));
        assert_eq!(door.entry.settings().unwrap().period, PERIOD);
        let shelf = rig.node(SHELF);
        assert_eq!((shelf.state, shelf.trouble), (NodeState::Idle, None));
    }
}

#[test]
fn firmware_from_before_parts_is_to_be_flashed_and_another_image_to_be_changed() {
    use ProgramKind::{Classifier, Clusters, Full, Idle, Shewhart};

    let programs = models::fused(TAG).node_models();
    let mut rig = Rig::new(0);
    let mut refusal = |node: usize, kinds: &[ProgramKind]| {
        let entry = rig.entry(node);
        let limits = entry.board.as_mut().unwrap().limits.as_mut().unwrap();
        limits.schemes = kinds.iter().map(|kind| kind.bit()).sum();
        let program = Program::new(programs[node].clone()).unwrap();
        program.check_fit(entry).unwrap_err()
    };
    for node in [DOOR, SHELF] {
        let error = refusal(node, &[Full, Shewhart, Classifier]);
        assert!(matches!(error, UploadError::PredatesScheme { .. }));
    }
    let error = refusal(DOOR, &[Full, Shewhart, Idle, Clusters]);
    assert!(matches!(error, UploadError::WrongImage { .. }));
}

#[test]
fn an_audit_checks_each_part_that_is_sent_and_notices_a_wrong_one() {
    let mut rig = Rig::running(&models::fused(TAG));
    let board = rig.entry(DOOR).board.as_mut().unwrap();
    board.settings.as_mut().unwrap().audit = true;
    // The radio may swap a sample and its part, which is then not checked.
    for light in [BRIGHT, DARK].repeat(10) {
        rig.set_light(light);
        rig.pass(2 * PERIOD);
    }
    let traffic = rig.node(DOOR).traffic;
    assert!(traffic.audited >= 5, "{traffic:?}");
    assert_eq!(traffic.disagreements, 0);

    // The console now runs other bytes than the node does.
    let mut other = Program::new(models::fused(-TAG).node_models().remove(DOOR)).unwrap();
    other.stored.id = rig.entry(DOOR).model.clone().unwrap();
    other.id = rig.console.sink.program(&other.stored.id).unwrap().id;
    rig.console.sink.register_program(Arc::new(other));
    rig.power_on(DOOR);
    for light in [BRIGHT, DARK].repeat(10) {
        rig.set_light(light);
        rig.pass(2 * PERIOD);
    }
    assert!(rig.node(DOOR).traffic.disagreements > 0);
}

#[test]
fn the_sink_keeps_only_the_models_that_run_or_ran_last() {
    let models = [TAG, -TAG, TAG / 2.0].map(models::fused);
    let mut rig = Rig::running(&models[0]);
    for model in &models[1..] {
        rig.upload(model, &ALL);
        rig.pass(HOUR);
    }
    let said = rig.says();
    rig.with_sink(|sink, context| sink.forget_unused_programs(context.roster));

    let sink = &rig.console.sink;
    let is_kept = |model: &StoredZoneModel| {
        let part = &model.node_models()[DOOR];
        [
            sink.zone_program(&model.id).is_some(),
            sink.program(&part.id).is_some(),
        ]
    };
    assert_eq!(
        models.each_ref().map(is_kept),
        [[false; 2], [true; 2], [true; 2]]
    );
    rig.pass(HOUR);
    assert_eq!(rig.says(), said);
}
