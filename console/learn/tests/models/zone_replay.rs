//! A zone's model along its members' logs.

use std::ops::Range;

use fastrand::Rng;
use jiff::tz::TimeZone;
use tacit_learn::fusion::ZoneReplay;
use tacit_learn::run::Pacing;
use tacit_learn::{Scheme, heartbeat_bound};
use tacit_recording::time::{LabTime, Length, MINUTE};
use tacit_recording::{Channel, NodeLog};

use crate::zones::two_lights;

const SCHEMES: [Scheme; 3] = [Scheme::Fused, Scheme::Shewhart, Scheme::Full];
const HEARTBEAT: Length = Length::minutes(20);
const MISSED: f64 = f64::NAN;

fn at(minute: i64) -> LabTime {
    LabTime(0) + minute * MINUTE
}

fn log(rows: impl IntoIterator<Item = (LabTime, f64)>) -> NodeLog {
    let (times, values) = rows.into_iter().unzip();
    let light = Channel {
        name: "light".to_owned(),
        values,
        ..Channel::default()
    };
    NodeLog {
        times,
        channels: vec![light],
        ..NodeLog::default()
    }
}

fn each_minute(lights: &[f64]) -> NodeLog {
    log((0..).map(at).zip(lights.iter().copied()))
}

fn fresh(scheme: Scheme, pacing: Pacing) -> ZoneReplay {
    let model = two_lights(scheme, MINUTE).into();
    ZoneReplay::new(model, &[pacing; 2], HEARTBEAT, &TimeZone::UTC).unwrap()
}

fn replayed(scheme: Scheme, logs: &[NodeLog]) -> ZoneReplay {
    let mut replay = fresh(scheme, Pacing::EverySample);
    replay.extend(logs);
    replay
}

/// The first letter of each minute's class, in capitals unless the zone is degraded.
fn letters(replay: &ZoneReplay, minutes: Range<i64>) -> String {
    let answers = replay.answers();
    let deciders = replay.deciders();
    let letter = |time| match (answers.at(time).class(), deciders.at(time)) {
        (Some(class), Some(0)) => class[..1].to_uppercase(),
        (Some(class), _) => class[..1].to_owned(),
        (None, _) => "-".to_owned(),
    };
    minutes.map(at).map(letter).collect()
}

#[test]
fn the_sink_goes_by_what_was_sent() {
    let logs = [
        each_minute(&[90.0, 115.0, 125.0, 125.0, 20.0]),
        each_minute(&[90.0; 5]),
    ];
    for scheme in [Scheme::Fused, Scheme::Shewhart] {
        let replay = replayed(scheme, &logs);
        assert_eq!(letters(&replay, -1..6), "-FFIIF-");
        assert_eq!(replay.transmissions(0), [0, 2, 4].map(at));
        assert_eq!(replay.transmissions(1), [at(0)]);
    }
    let replay = replayed(Scheme::Full, &logs);
    assert_eq!(letters(&replay, 0..5), "FIIIF");
    assert_eq!(replay.transmissions(1).len(), 5);
}

#[test]
fn a_fault_degrades_the_zone_from_the_second_missed_reading() {
    let logs = [
        each_minute(&[150.0, 150.0, 150.0, 150.0, 150.0, 150.0, MISSED, MISSED]),
        each_minute(&[0.0, MISSED, 0.0, MISSED, MISSED, 0.0, 0.0, 0.0]),
    ];
    for scheme in SCHEMES {
        assert_eq!(
            letters(&replayed(scheme, &logs), 0..8),
            "FFFFiFF-",
            "{scheme}"
        );
    }
    assert_eq!(
        replayed(Scheme::Fused, &logs).transmissions(1),
        [0, 4, 5].map(at)
    );
}

#[test]
fn a_silent_member_is_believed_until_it_is_overdue() {
    let minutes = (0..30).chain(70..80);
    let logs = [
        each_minute(&[150.0; 80]),
        log(minutes.map(|minute| (at(minute), 0.0))),
    ];
    // Its last heartbeat was in minute 20, and its last sample in minute 29.
    let after_heartbeat = at(20) + heartbeat_bound(HEARTBEAT);
    let after_sample = at(34) + Length::seconds(10);
    let overdue = [after_heartbeat, after_heartbeat, after_sample];
    for (scheme, overdue) in SCHEMES.into_iter().zip(overdue) {
        let deciders = replayed(scheme, &logs).deciders();
        let changes = Vec::from_iter(deciders.changes(at(1)..at(80)));
        assert_eq!(changes, [overdue, at(70)], "{scheme}");
    }
}

#[test]
fn a_member_without_a_log_is_lost_throughout() {
    let lit = || each_minute(&[150.0; 2]);
    let without_b = replayed(Scheme::Fused, &[lit(), NodeLog::default()]);
    let without_a = replayed(Scheme::Fused, &[NodeLog::default(), lit()]);
    assert_eq!(letters(&without_b, 0..2), "ii");
    assert_eq!(letters(&without_a, 0..2), "--");
}

#[test]
fn messages_are_sampled_at_the_model_s_period() {
    let fast = || log((0..60).map(|row| (at(0) + row * MINUTE / 6, 150.0)));
    let mut replay = fresh(Scheme::Full, Pacing::Messages);
    replay.extend(&[fast(), fast()]);
    assert_eq!(replay.transmissions(0).len(), 11);
    assert_eq!(letters(&replay, 0..10), "I".repeat(10));
}

#[test]
fn logs_that_grow_give_the_answers_of_the_whole() {
    let mut rng = Rng::with_seed(1);
    for scheme in SCHEMES.repeat(5) {
        let rows = [0, 17].map(|offset_s| {
            let gap_start = rng.i64(10..300);
            let minutes = (0..400).filter(|minute| !(gap_start..gap_start + 60).contains(minute));
            let row = |minute| {
                let light = if rng.u8(..5) == 0 {
                    MISSED
                } else {
                    rng.f64() * 200.0
                };
                (at(minute) + Length::seconds(offset_s), light)
            };
            Vec::from_iter(minutes.map(row))
        });
        let until = |end| {
            let so_far =
                |own: &Vec<(LabTime, f64)>| log(own.iter().copied().filter(|row| row.0 < end));
            rows.each_ref().map(so_far)
        };

        let whole = replayed(scheme, &until(LabTime::MAX));
        let mut growing = fresh(scheme, Pacing::EverySample);
        for minute in (25..=400).step_by(25) {
            growing.extend(&until(at(minute)));
        }
        assert_eq!(growing.answers(), whole.answers());
        assert_eq!(growing.deciders(), whole.deciders());
        assert!(whole.deciders().changes(LabTime::ALWAYS).count() > 10);
    }
}
