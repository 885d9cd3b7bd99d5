//! Questions and retraining, in a room that changes after its labelled days.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;
use tacit_learn::fusion::Rule;
use tacit_learn::{Kind, Scheme};
use tacit_recording::time::{DAY, HOUR, LabTime, Length};
use tacit_recording::{Origin, Recording, Span};
use tacit_study::upkeep::{
    Change, Deployed, Models, OwnModel, Pick, Round, Subject, Verdict, compare, failing_since,
    retrain, simulate,
};
use tacit_study::{Deployment, Error, Options};

use crate::room::{self, ROWS_PER_DAY, channel, only_lda, train, train_zones};

const LABELLED_DAYS: i64 = 4;
const DAYS: usize = 8;
const CHANGED: LabTime = day(LABELLED_DAYS);
const FIRST_DAY: Range<LabTime> = CHANGED..day(LABELLED_DAYS + 1);

const fn day(number: i64) -> LabTime {
    LabTime(Length::days(number).0)
}

/// One sensor, which reads what `reading` makes of presence and of whether the room has changed.
fn room_with(reading: impl Fn(bool, bool, &mut Rng) -> f64) -> Recording {
    let mut random = Rng::with_seed(3);
    let mut presence = Vec::new();
    for _ in 0..DAYS {
        let [arrival, lunch] = [random.usize(90..110), random.usize(140..165)];
        let is_in =
            |row| (arrival..lunch).contains(&row) || (lunch + 20..arrival + 130).contains(&row);
        presence.extend((0..ROWS_PER_DAY).map(is_in));
    }
    let first_changed = LABELLED_DAYS as usize * ROWS_PER_DAY;
    let rows = presence.iter().enumerate();
    let values =
        rows.map(|(row, &is_in)| reading(is_in, row >= first_changed, &mut random).round());
    room::of_channels(0, &presence, vec![channel("Sensor", values)])
}

fn lit_room(later_gain: f64) -> Recording {
    room_with(|is_in, has_changed, random| {
        let gain = if has_changed { later_gain } else { 1.0 };
        f64::from(is_in) * gain * (400.0 + 40.0 * random.f64())
    })
}

fn without_later_labels(room: &Recording) -> Recording {
    let mut known = room.clone();
    known.zones[0].spans.retain(|span| span.start < CHANGED);
    known
}

/// What `options` train on the labelled days.
fn first_models(room: &Recording, options: &Options) -> Deployed {
    let known = without_later_labels(room);
    let models = if options.schemes.iter().any(|scheme| scheme.spans_zone()) {
        let candidate = train_zones(&known, options).remove(0).candidates.remove(0);
        let Deployment::Zone(model) = candidate.deployment else {
            panic!("{candidate} spans no zone")
        };
        Models::Spanning(Arc::new(model), candidate.features)
    } else {
        let candidate = train(&known, options).remove(0).candidates.remove(0);
        let own = OwnModel {
            node: room.nodes[0].name.clone(),
            model: candidate.saved_model,
            features: candidate.features,
        };
        Models::Own(vec![own], Rule::Majority)
    };
    Deployed {
        zone: room.zones[0].name.clone(),
        models,
        learned_until: CHANGED,
        change: None,
    }
}

fn draw(
    deployed: &Deployed,
    known: &Recording,
    hours: [u8; 2],
    count: usize,
    seed: u64,
) -> Vec<Pick> {
    let options = &Options::default();
    let subject = Subject {
        deployed,
        beliefs: deployed.beliefs(known, &FIRST_DAY, options),
        asked: Vec::new(),
    };
    let round = Round {
        subjects: vec![subject],
        recording: known,
        span: FIRST_DAY,
        hours,
        options,
    };
    round.draw(count, &mut Rng::with_seed(seed))
}

/// The labelled days, and true answers to twelve questions about the day after.
fn after_answers(deployed: &Deployed, room: &Recording) -> Recording {
    let mut known = without_later_labels(room);
    for pick in draw(deployed, &known, [7, 22], 12, 1) {
        known.zones[0].spans.push(Span {
            origin: Origin::Answer,
            ..room.zones[0].at(pick.span.start).unwrap().clone()
        });
    }
    known
}

/// On the days that nobody was asked about.
fn later_accuracy(deployed: &Deployed, room: &Recording) -> f64 {
    let later = FIRST_DAY.end..LabTime::MAX;
    let beliefs = deployed.beliefs(room, &later, &Options::default());
    let spans = Vec::from_iter(room.zones[0].within(later));
    let right = spans
        .iter()
        .filter(|span| beliefs.at(span.start).class() == Some(&span.class));
    right.count() as f64 / spans.len() as f64
}

#[track_caller]
fn assert_mended(room: &Recording, options: &Options) -> Deployed {
    let running = first_models(room, options);
    let known = after_answers(&running, room);
    assert!(later_accuracy(&running, room) < 0.7);
    assert!(failing_since(&running, &known, options).is_some());

    let challenge = retrain(&running, &known, options).unwrap();
    assert_eq!(challenge.comparison.verdict, Verdict::Better);
    let accuracy = later_accuracy(&challenge.models, room);
    assert!(accuracy > 0.95, "{}: {accuracy}", challenge.models.title());
    challenge.models
}

#[test]
fn a_dozen_answers_mend_a_model_on_a_node_or_over_a_zone_after_a_lamp_has_changed() {
    for scheme in [
        Scheme::Settled,
        Scheme::OnChange,
        Scheme::Fused,
        Scheme::Full,
    ] {
        let new = assert_mended(&lit_room(0.4), &only_lda(&[scheme]));
        assert!(matches!(new.change, Some(Change::Gain(_))), "{scheme}");
        assert_eq!(new.programs()[0].1.scheme, scheme);
    }
}

#[test]
fn they_mend_a_model_of_a_number_too() {
    let mut room = lit_room(0.4);
    room.zones[0].holds_numbers = true;
    for span in &mut room.zones[0].spans {
        span.class = if &*span.class == "empty" { "0" } else { "5" }.into();
    }
    let options = Options {
        models: vec![Kind::Boost],
        ..Options::default()
    };
    assert_mended(&room, &options);
}

#[test]
fn they_outweigh_four_days_of_labels_where_no_gain_explains_the_errors() {
    let room = room_with(|is_in, has_changed, random| {
        let offset = if has_changed { -500.0 } else { 0.0 };
        1000.0 + offset + 400.0 * f64::from(is_in) + 100.0 * random.f64()
    });
    let options = Options {
        models: vec![Kind::Tree],
        ..only_lda(&[Scheme::OnChange])
    };
    let running = first_models(&room, &options);
    let challenge = retrain(&running, &after_answers(&running, &room), &options).unwrap();

    assert_eq!(challenge.comparison.verdict, Verdict::Better);
    assert!(matches!(challenge.models.change, Some(Change::Other(_))));
    assert!(later_accuracy(&challenge.models, &room) > later_accuracy(&running, &room) + 0.2);
}

#[test]
fn nothing_is_better_in_a_room_that_stays_as_it_was() {
    let room = lit_room(1.0);
    let options = only_lda(&[]);
    let running = first_models(&room, &options);
    assert!(retrain(&running, &without_later_labels(&room), &options).is_none());

    let known = after_answers(&running, &room);
    let comparison = retrain(&running, &known, &options).unwrap().comparison;
    assert_eq!((comparison.answers, comparison.running.accuracy), (12, 1.0));
    assert_ne!(comparison.verdict, Verdict::Better);
    assert_eq!(failing_since(&running, &known, &options), None);
}

#[test]
fn a_new_model_is_never_tested_on_an_answer_that_it_has_learned() {
    let room = lit_room(0.4);
    let options = only_lda(&[]);
    let running = first_models(&room, &options);
    let mut known = without_later_labels(&room);
    let answer = room.zones[0].at(CHANGED + 10 * HOUR).unwrap().clone();
    known.zones[0].spans.push(Span {
        origin: Origin::Answer,
        ..answer.clone()
    });

    // That one answer would teach it the new lamp.
    let taught = Deployed {
        change: Some(Change::Other(answer.start.timestamp())),
        ..running.clone()
    };
    let comparison = compare(&running, &known, &taught, &known, &options).unwrap();
    assert_eq!((comparison.answers, comparison.new.accuracy), (1, 0.0));
}

#[test]
fn random_questions_find_the_true_accuracy_and_the_others_find_the_errors() {
    let room = lit_room(0.4);
    let running = first_models(&room, &only_lda(&[]));
    let known = without_later_labels(&room);
    let picks = Vec::from_iter((0..30).flat_map(|seed| draw(&running, &known, [7, 22], 8, seed)));
    let (random, unsure): (Vec<_>, Vec<_>) =
        picks.iter().partition(|pick| pick.stands_for.is_some());
    let accuracy = |picks: &[&Pick]| {
        let is_right =
            |pick: &&&Pick| *room.zones[0].at(pick.span.start).unwrap().class == pick.believed;
        picks.iter().filter(is_right).count() as f64 / picks.len() as f64
    };

    let day = Vec::from_iter(room.zones[0].within(CHANGED + 7 * HOUR..CHANGED + 22 * HOUR));
    let share_empty =
        day.iter().filter(|span| &*span.class == "empty").count() as f64 / day.len() as f64;
    assert!(
        (accuracy(&random) - share_empty).abs() < 0.08,
        "{share_empty}"
    );
    assert!(accuracy(&unsure) < share_empty / 2.0);
    let drawn_from: Length = random.iter().filter_map(|pick| pick.stands_for).sum();
    assert_eq!(drawn_from, 30 * 15 * HOUR);
}

#[test]
fn questions_keep_to_hours_that_pass_midnight_and_spare_what_a_person_labelled() {
    let mut room = lit_room(1.0);
    let running = first_models(&room, &only_lda(&[]));
    for span in &mut room.zones[0].spans {
        if (CHANGED..CHANGED + HOUR).contains(&span.start) {
            span.origin = Origin::Person;
        }
    }
    let picks = draw(&running, &room, [23, 2], 12, 1);
    let hours: HashSet<_> = picks
        .iter()
        .map(|pick| (pick.span.start - CHANGED) % DAY / HOUR)
        .collect();
    assert_eq!(hours, HashSet::from([1, 23]));
}

#[test]
fn a_simulation_shows_what_questions_regain_and_none_regain_nothing() {
    let room = lit_room(0.4);
    let options = only_lda(&[]);
    let first = [first_models(&room, &options)];
    let with =
        |room: &Recording, count| simulate(&first, room, count, [7, 22], &options, &|_| true);

    let upkeep = with(&room, 4).unwrap();
    assert_eq!(upkeep.days, 4);
    assert!(upkeep.frozen + 0.15 < upkeep.with_questions, "{upkeep:?}");
    assert!(upkeep.with_questions <= upkeep.all_labels, "{upkeep:?}");
    assert!((with(&room, 0).unwrap().with_questions - upkeep.frozen).abs() < 1e-9);
    let too_short = with(&without_later_labels(&room), 4);
    assert!(matches!(too_short, Err(Error::TooFewDaysForUpkeep(4))));
}
