//! What the detectors make of a second week, after a model has learned the first.

use std::sync::Arc;

use jiff::tz::TimeZone;
use tacit_learn::health::{Baseline, Delivery, Finding, ModelWatch, Shift};
use tacit_learn::{Kind, Recipe, Scheme};
use tacit_recording::Dataset;
use tacit_recording::time::{HOUR, LabTime};

use crate::office::{self, Moment, at, moments, with};

const LIGHT: usize = 0;
const TEMPERATURE: usize = 1;

/// Each with its time, and without those that say that all is well.
fn findings(training_days: i64, later: &[Moment]) -> Vec<(LabTime, Finding)> {
    let zone = &TimeZone::UTC;
    let first = office::recording(&moments(0..training_days, None));
    let (dataset, _) = Dataset::of_node(&first, &first.nodes[0]).unwrap();
    let model = tacit_learn::train(&dataset, &Recipe::new(Kind::Tree, Scheme::OnChange)).unwrap();
    let baseline = Baseline::of_node(&model, &first.nodes[0], zone).unwrap();
    let answers = model.run(&office::recording(later).nodes[0], zone).unwrap();

    let mut watch = ModelWatch::new(Arc::new(baseline));
    let delivery = Delivery {
        zone,
        hold: HOUR,
        tolerances: &[],
    };
    let mut findings = Vec::new();
    for moment in later {
        let answer_at = |time| answers.at(time).class().map(|class| &**class);
        let found = watch.pass_time(moment.time, &delivery, answer_at);
        findings.extend(found.into_iter().map(|finding| (moment.time, finding)));
        watch.note(moment.time, |input| match &*input.name {
            "light" => Some(moment.light),
            _ => Some(moment.temperature),
        });
    }
    findings.retain(|(_, finding)| !matches!(finding, Finding::Familiar | Finding::Plausible));
    findings
}

#[track_caller]
fn first_drift(later: &[Moment]) -> (usize, Shift) {
    match &findings(7, later)[0] {
        (time, Finding::Drift(drift)) if *time < at(8, 0) => (drift.input, drift.shift),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_week_like_the_first_has_no_finding_even_if_the_model_never_saw_a_weekend() {
    for training_days in [3, 7] {
        assert_eq!(findings(training_days, &moments(7..14, None)), []);
    }
}

#[test]
fn a_season_that_cannot_change_the_answer_has_none() {
    let warming = |moment: &mut Moment| {
        moment.temperature += (moment.time - at(7, 0)).share_of(HOUR) / 24.0 * 0.4;
    };
    assert_eq!(findings(7, &with(moments(7..21, None), warming)), []);
}

#[test]
fn a_sunnier_day_than_any_in_training_has_none() {
    let sunny = with(moments(7..8, None), |moment| {
        moment.light += if moment.people > 1 { 230.0 } else { 0.0 };
    });
    assert_eq!(findings(7, &sunny), []);
}

#[test]
fn a_light_at_zero_is_stuck_where_even_weekends_have_daylight() {
    let dark = with(moments(7..8, None), |moment| moment.light = 0.0);
    assert_eq!(findings(7, &dark)[0].1, Finding::Stuck { input: LIGHT });
}

#[test]
fn each_kind_of_shift_is_found_on_its_first_day_and_on_its_channel() {
    let monday = || moments(7..8, None);
    let dimmed = with(monday(), |moment| moment.light *= 0.3);
    assert_eq!(first_drift(&dimmed), (LIGHT, Shift::LoweredPeak));
    let brighter = with(monday(), |moment| moment.light *= 2.5);
    assert_eq!(first_drift(&brighter), (LIGHT, Shift::Unknown));
    let never_dark = with(monday(), |moment| moment.light = moment.light.max(420.0));
    assert_eq!(first_drift(&never_dark), (LIGHT, Shift::RaisedFloor));
    let moved = with(monday(), |moment| {
        moment.temperature += if moment.time > at(7, 14) { 5.0 } else { 0.0 };
    });
    assert_eq!(first_drift(&moved), (TEMPERATURE, Shift::Jump));
}

#[test]
fn a_holiday_is_an_implausible_day_and_no_drift() {
    let found = findings(7, &moments(7..10, Some(8)));
    assert!(!found.is_empty());
    for (time, finding) in found {
        assert!((at(8, 17)..at(9, 1)).contains(&time));
        assert_eq!(
            finding,
            Finding::NeverBusy {
                since: at(8, 0),
                input: Some(LIGHT)
            }
        );
    }
}

#[test]
fn a_light_that_is_left_on_counts_only_after_a_day() {
    let left_on = with(moments(7..9, None), |moment| {
        if moment.time > at(7, 17) {
            moment.light = moment.light.max(500.0);
        }
    });
    let mut found = findings(7, &left_on);
    found.retain(|(_, finding)| matches!(finding, Finding::AlwaysBusy { .. }));
    assert_eq!(found[0].1, Finding::AlwaysBusy { since: at(7, 13) });
    assert!(found[0].0 > at(8, 13));
}
