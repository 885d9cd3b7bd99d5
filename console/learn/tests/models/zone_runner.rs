//! How a zone decides from what the sink hears.

use fastrand::Rng;
use jiff::tz::TimeZone;
use tacit_learn::Scheme;
use tacit_learn::fusion::{Combination, Decider, News, Shown, ZoneAnswer, ZoneModel, ZoneRunner};
use tacit_node::settle::{Form, Trace};
use tacit_protocol::Label;
use tacit_recording::Timeline;
use tacit_recording::time::{LabTime, Length};

use crate::zones::two_lights;

const PERIOD: Length = Length(100);
const A: usize = 0;
const B: usize = 1;

fn runner(model: ZoneModel) -> ZoneRunner {
    ZoneRunner::new(model.into(), &TimeZone::UTC)
}

fn fused(hold: Length) -> ZoneRunner {
    let model = two_lights(Scheme::Fused, PERIOD);
    runner(ZoneModel { hold, ..model })
}

/// Its model sees each light through an average that goes half the way to each sample.
fn smoothing(scheme: Scheme) -> ZoneModel {
    let average = Trace {
        source: 0,
        form: Form::Level,
        rate: 1,
        gain: 0,
        pivot: 0,
    };
    let mut model = two_lights(scheme, PERIOD);
    for member in &mut model.members {
        member.shown = vec![Shown {
            reading: false,
            traces: average.to_bytes().to_vec(),
        }];
    }
    model
}

fn answer(label: u8, decider: usize) -> ZoneAnswer {
    ZoneAnswer {
        number: None,
        label: Label(label),
        decider: Some(decider),
    }
}

fn hear(runner: &mut ZoneRunner, time: i64, member: usize, news: News) -> ZoneAnswer {
    runner.hear(LabTime(time), member, news);
    runner.answer()
}

fn answers(runner: &mut ZoneRunner) -> Timeline<ZoneAnswer> {
    let mut answers = Timeline::new(ZoneAnswer::UNKNOWN);
    for change in runner.take_changes() {
        answers.paint(change.time..LabTime::MAX, change.answer);
    }
    answers
}

#[test]
fn parts_are_added_class_by_class_and_a_tie_goes_to_the_first() {
    let mut model = two_lights(Scheme::Fused, PERIOD);
    model.classes.push("crowded".to_owned());
    let zone = &mut runner(model);
    hear(zone, 0, A, News::Part(&[50, -10]));
    assert_eq!(hear(zone, 1, B, News::Part(&[-50, 10])), answer(0, 0));
    assert_eq!(hear(zone, 2, B, News::Part(&[-40, 10])), answer(1, 0));
    assert_eq!(hear(zone, 3, B, News::Part(&[-40, 30])), answer(2, 0));

    // Their sum is beyond 16 bits.
    hear(zone, 4, A, News::Part(&[i16::MAX, 0]));
    assert_eq!(hear(zone, 4, B, News::Part(&[9, 0])), answer(1, 0));
}

#[test]
fn a_zone_falls_back_in_order_and_is_unknown_without_a_decider() {
    let zone = &mut fused(Length::ZERO);
    assert_eq!(hear(zone, 0, B, News::Part(&[-90])), ZoneAnswer::UNKNOWN);
    assert_eq!(hear(zone, 1, A, News::Part(&[10])), answer(0, 0));
    assert_eq!(hear(zone, 2, B, News::Lost), answer(1, 1));
    assert_eq!(hear(zone, 3, A, News::Lost), ZoneAnswer::UNKNOWN);

    let mut model = two_lights(Scheme::Fused, PERIOD);
    model.deciders.push(Decider {
        members: vec![B],
        combination: Combination::Sum,
        macro_f1: None,
        mae: None,
    });
    let zone = &mut runner(model);
    assert_eq!(hear(zone, 0, B, News::Part(&[-90])), answer(0, 2));
}

#[test]
fn a_part_of_the_wrong_length_is_never_added() {
    let zone = &mut fused(Length::ZERO);
    hear(zone, 0, A, News::Part(&[10]));
    for part in [&[][..], &[-90, -90]] {
        hear(zone, 1, B, News::Part(&[-90]));
        assert_eq!(hear(zone, 2, B, News::Part(part)), answer(1, 1));
    }
}

#[test]
fn a_label_gives_way_only_to_a_lasting_disagreement_but_is_lost_at_once() {
    let zone = &mut fused(Length(50));
    for (time, score) in [(0, -1), (100, 1), (149, -1), (200, 1)] {
        hear(zone, time, A, News::Part(&[score]));
    }
    hear(zone, 900, A, News::Lost);

    let answers = answers(zone);
    let changes = answers.changes(LabTime::ALWAYS);
    assert_eq!(
        Vec::from_iter(changes.map(|time| (time.0, *answers.at(time)))),
        [
            (0, answer(0, 1)),
            (250, answer(1, 1)),
            (900, ZoneAnswer::UNKNOWN)
        ]
    );
}

#[test]
fn under_shewhart_a_held_sample_is_taken_again_in_each_silent_period() {
    for (scheme, label) in [(Scheme::Shewhart, 1), (Scheme::Full, 0)] {
        let zone = &mut runner(smoothing(scheme));
        hear(zone, 0, A, News::Sample(&[0.0]));
        hear(zone, 100, A, News::Sample(&[120.0]));
        // The average is 60, 90 and then 105. A sample has half a period in which to come.
        zone.pass_time(LabTime(349));
        assert_eq!(zone.answer(), answer(0, 1));
        zone.pass_time(LabTime(350));
        assert_eq!(zone.answer(), answer(label, 1), "{scheme}");
    }
}

#[test]
fn one_missed_reading_is_forgiven_and_a_second_loses_the_member() {
    let zone = &mut runner(two_lights(Scheme::Full, PERIOD));
    hear(zone, 0, A, News::Sample(&[200.0]));
    assert_eq!(hear(zone, 100, A, News::Sample(&[f64::NAN])), answer(1, 1));
    assert_eq!(
        hear(zone, 200, A, News::Sample(&[f64::NAN])),
        ZoneAnswer::UNKNOWN
    );
}

#[test]
fn a_member_that_was_lost_comes_back_without_its_past() {
    let zone = &mut runner(smoothing(Scheme::Shewhart));
    hear(zone, 0, A, News::Sample(&[0.0]));
    hear(zone, 100, A, News::Lost);
    assert_eq!(hear(zone, 200, A, News::Sample(&[120.0])), answer(1, 1));
}

#[test]
fn answers_depend_neither_on_how_often_time_is_passed_nor_on_the_order_of_news_at_one_time() {
    let mut rng = Rng::with_seed(1);
    let mut changes = 0;
    for _ in 0..150 {
        let scheme = rng
            .choice([Scheme::Fused, Scheme::Shewhart, Scheme::Full])
            .unwrap();
        let mut model = match scheme {
            Scheme::Fused => two_lights(scheme, PERIOD),
            _ => smoothing(scheme),
        };
        model.hold = rng.choice([0, 50, 100, 250]).map(Length).unwrap();
        let mut plain = runner(model);
        let mut fussy = plain.clone();

        let mut now = LabTime(0);
        for _ in 0..40 {
            // On a grid, so that news, held samples and the hold's end often share a time.
            for _ in 0..rng.usize(1..6) {
                fussy.pass_time(now + Length(rng.i64(0..=50)));
                now += Length(50);
            }
            let lights = [A, B].map(|_| rng.i16(-20..200));
            let tell = |runner: &mut ZoneRunner, member: usize| match lights[member] {
                ..0 => runner.hear(now, member, News::Lost),
                light if light % 3 == 0 => {}
                light if scheme == Scheme::Fused => {
                    runner.hear(now, member, News::Part(&[light - 100]))
                }
                light => runner.hear(now, member, News::Sample(&[light.into()])),
            };
            tell(&mut plain, A);
            tell(&mut plain, B);
            tell(&mut fussy, B);
            tell(&mut fussy, A);
        }
        plain.pass_time(now);
        fussy.pass_time(now);

        let expected = answers(&mut plain);
        assert_eq!(answers(&mut fussy), expected, "{scheme}");
        changes += expected.changes(LabTime::ALWAYS).count();
    }
    assert!(changes > 1_000, "{changes}");
}
