//! The memory and the evidence of the `settled` scheme.

use fastrand::Rng;
use tacit_node::model::Classifier;
use tacit_node::settle::{Evidence, FULL_VOTE, Form, MARGIN_UNIT, Memory, Rule, Trace, after_two};
use tacit_node::{Inference, Interval, Runner};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::{Label, MISSING};

const DARK: i16 = 100;
const LIT: i16 = 200;

fn trace(form: Form, rate: u8, gain: u8, pivot: i16) -> Trace {
    Trace {
        source: 0,
        form,
        rate,
        gain,
        pivot,
    }
}

fn step(memory: &mut Memory, trace: Trace, reading: i16) -> i16 {
    let mut features = [reading, 0];
    memory.step(&trace.to_bytes(), 1, &mut features);
    features[1]
}

fn follow(trace: Trace, readings: &[i16]) -> Vec<i16> {
    let mut memory = Memory::EMPTY;
    readings
        .iter()
        .map(|&reading| step(&mut memory, trace, reading))
        .collect()
}

fn extreme_or_any(random: &mut Rng) -> i16 {
    let choices = [i16::MIN, i16::MAX, random.i16(..)];
    choices[random.usize(..choices.len())]
}

/// Gives a digit for each sample's label. Takes a sample's margin for class 1 over class 0, in
/// nats, with one nat a full vote.
fn labels(patience: u16, votes: f64, nats: &[f64]) -> String {
    let rule = Rule {
        patience,
        threshold: (votes * f64::from(FULL_VOTE)) as u16,
        cooling: 4,
        weights: [255; 8],
    };
    let mut evidence = Evidence::EMPTY;
    let label = |&nats: &f64| {
        let lead = (nats * f64::from(MARGIN_UNIT)) as i16;
        let margin = |rival, _| if rival == 1 { lead } else { -lead };
        evidence
            .step(&rule, 2, u8::from(lead > 0), margin)
            .to_string()
    };
    nats.iter().map(label).collect()
}

#[test]
fn a_traces_bytes_are_pinned() {
    let share = Trace {
        source: 5,
        form: Form::Share,
        rate: 3,
        gain: 14,
        pivot: -2,
    };
    assert_eq!(share.to_bytes(), [0x85, 0x3E, 0xFE, 0xFF]);
    assert_eq!(Trace::from_bytes([0x85, 0x3E, 0xFE, 0xFF]), share);
}

#[test]
fn a_rules_bytes_are_pinned() {
    let rule = Rule {
        patience: 0x0102,
        threshold: 0x0304,
        cooling: 5,
        weights: [6, 7, 0, 0, 0, 0, 0, 0],
    };
    let bytes = [2, 1, 4, 3, 5, 6, 7, 0, 0, 0, 0, 0, 0];
    assert_eq!(rule.to_bytes(), bytes);
    assert_eq!(Rule::from_bytes(&bytes), rule);
}

#[test]
fn a_trace_must_be_whole_and_follow_a_reading() {
    let bytes = Trace {
        source: 2,
        ..trace(Form::Level, 1, 0, 0)
    }
    .to_bytes();
    assert!(Trace::are_valid(&bytes, 3));
    assert!(!Trace::are_valid(&bytes, 2));
    assert!(!Trace::are_valid(&bytes[..3], 3));
    assert!(!Trace::are_valid(&bytes.repeat(33), 3));
}

#[test]
fn the_forms_codes_are_pinned_and_any_other_is_refused() {
    let known = [
        (0x00, Form::Level),
        (0x10, Form::LastingTrend),
        (0x20, Form::TimeOfDay),
        (0x40, Form::Trend),
        (0x50, Form::Rise),
        (0x60, Form::TimeAway),
        (0x80, Form::Share),
        (0xA0, Form::DayOfWeek),
        (0xC0, Form::Jitter),
    ];
    let valid = (0..=u8::MAX).filter(|&first| Trace::are_valid(&[first, 0, 0, 0], 1));
    let decoded = valid.map(|first| (first, Trace::from_bytes([first, 0, 0, 0]).form));
    assert_eq!(Vec::from_iter(decoded), known);
}

#[test]
fn each_form_gives_what_it_says() {
    let readings = [100, 100, 180, 180, 100];

    let level = follow(trace(Form::Level, 1, 1, 90), &readings);
    assert_eq!(level, [20, 20, 100, 140, 80]);

    let trend = follow(trace(Form::Trend, 1, 0, 90), &readings);
    assert_eq!(trend, [0, 0, 40, 20, -30]);

    let share = follow(trace(Form::Share, 1, 3, 100), &readings);
    assert_eq!(share, [0, 0, 4, 6, 3]);

    let jitter = follow(trace(Form::Jitter, 1, 0, 0), &readings);
    assert_eq!(jitter, [0, 0, 40, 20, 50]);

    let lasting_trend = follow(trace(Form::LastingTrend, 1, 0, 90), &readings);
    assert_eq!(lasting_trend, trend);

    // The floor climbs by 1/128 of the way, and falls by half.
    let rise = follow(trace(Form::Rise, 7, 0, 90), &[100, 228, 61, 81]);
    assert_eq!(rise, [0, 127, -20, 0]);
}

#[test]
fn the_lasting_forms_stay_within_a_step_of_floating_point() {
    let mut random = Rng::with_seed(2);
    let wave = |sample: i16| 3_000.0 * (f64::from(sample) / 400.0).sin();
    let readings = (0..20_000).map(|sample| wave(sample) as i16 + random.i16(..) / 100);
    let readings = Vec::from_iter(readings);

    for rate in [3, 8, 12] {
        let trends = follow(trace(Form::LastingTrend, rate, 0, 70), &readings);
        let rises = follow(trace(Form::Rise, rate, 0, 70), &readings);
        let share = |rate: u8| 0.5_f64.powi(rate.into());
        let mut average = f64::from(readings[0]);
        let mut floor = average;
        for (sample, reading) in readings.iter().copied().map(f64::from).enumerate() {
            average += (reading - average) * share(rate.min((sample + 1).ilog2() as u8));
            let fall_bits = if reading < floor { 6 } else { 0 };
            floor += (reading - floor) * share(rate.saturating_sub(fall_bits));

            for (found, exact) in [(&trends, reading - average), (&rises, reading - floor)] {
                let error = f64::from(found[sample]) - exact;
                assert!(error.abs() < 1.01, "rate {rate}, sample {sample}: {error}");
            }
        }
    }
}

#[test]
fn the_clocks_forms_follow_the_calendar_at_any_reading() {
    let feature = |form, pivot, minute| after_two(trace(form, 0, 0, pivot).to_bytes(), 0, minute);
    for minute in i16::MIN..=i16::MAX {
        let if_known = |value: i32| if minute < 0 { 0 } else { value as i16 };
        for pivot in [0, 570, 1439, i16::MAX] {
            let after = (i32::from(minute) - i32::from(pivot) + 720).rem_euclid(1440) - 720;
            assert_eq!(feature(Form::TimeOfDay, pivot, minute), if_known(after));
            assert_eq!(
                feature(Form::TimeAway, pivot, minute),
                if_known(after.abs())
            );
        }
        let is_weekend = matches!(minute / 1440, 5 | 6);
        assert_eq!(
            feature(Form::DayOfWeek, 0b110_0000, minute),
            is_weekend.into()
        );
    }
}

#[test]
fn resuming_forgets_all_but_the_lasting_forms() {
    let after_resuming = |form| {
        let trace = trace(form, 1, 0, 0);
        let mut memory = Memory::EMPTY;
        step(&mut memory, trace, 100);
        memory.resume();
        step(&mut memory, trace, 180)
    };
    assert_eq!(after_resuming(Form::Level), 180);
    assert_eq!(after_resuming(Form::Trend), 0);
    assert_eq!(after_resuming(Form::Jitter), 0);
    assert_eq!(after_resuming(Form::LastingTrend), 40);
    assert_eq!(after_resuming(Form::Rise), 40);
}

/// Whether a model that has seen only the dark still knows it after these samples, each so many
/// minutes after the last.
fn remembers_after(samples: &[(u32, i16)]) -> bool {
    #[rustfmt::skip]
    const BODY: [u8; 21] = [
        0x32, 1, 1, 0, 3,          // trees for two classes, of one channel and one trace
        0x10, 0xA0, 0, 0,          // a lasting trend
        0, 1, 1, 7, 0,             // the gain, and one tree of seven bytes
        2, 0, 50, 1, 0,            // skip a byte if the trend is above 50
        0xE0, 0xA0,                // the leaves
    ];
    let mut runner = Runner::<Classifier<64>>::EMPTY;
    let fill = |memory: &mut [u8]| memory.copy_from_slice(&BODY);
    let kind = ProgramKind::Classifier;
    runner.inference.load(kind, BODY.len(), fill).unwrap();

    let mut label = Label::NONE;
    for &(minutes, reading) in [(1, DARK); 8].iter().chain(samples) {
        let interval = Interval {
            elapsed_ms: minutes * 60_000,
            period_ms: 60_000,
        };
        label = runner.step(interval, &[reading]).answer.label;
    }
    assert_ne!(label, Label::NONE);
    label == Label(1)
}

#[test]
fn a_lasting_average_survives_two_hours_without_a_complete_sample() {
    let fault = |minutes: usize| [vec![(1, MISSING); minutes - 1], vec![(1, LIT)]].concat();
    assert!(remembers_after(&fault(2)));
    assert!(remembers_after(&fault(120)));
    assert!(!remembers_after(&fault(121)));

    assert!(remembers_after(&[(120, LIT)]));
    assert!(!remembers_after(&[(121, LIT)]));
    assert!(!remembers_after(&[(100, MISSING), (21, LIT)]));
    assert!(remembers_after(&[(100, DARK), (100, LIT)]));
}

#[test]
fn a_slow_average_follows_a_step_of_one_reading() {
    let readings = [vec![0; 1024], vec![1; 1024]].concat();
    let features = follow(trace(Form::Level, 10, 12, 0), &readings);
    let reached = f64::from(features[2047]) / 4096.0;
    let after_one_time_constant = 1.0 - (-1.0_f64).exp();
    assert!(
        (reached - after_one_time_constant).abs() < 0.02,
        "{reached}"
    );
}

#[test]
fn a_slow_average_soon_lets_go_of_an_odd_first_reading() {
    let readings = [vec![1000], vec![0; 31]].concat();
    assert!(follow(trace(Form::Level, 12, 0, 0), &readings)[31] < 32);
}

#[test]
fn no_readings_overflow_and_a_restart_forgets_them_all() {
    let mut random = Rng::with_seed(1);
    for _ in 0..2000 {
        let trace = Trace {
            source: 0,
            pivot: extreme_or_any(&mut random),
            ..Trace::from_bytes(random.u32(..).to_le_bytes())
        };
        let mut memory = Memory::EMPTY;
        for _ in 0..40 {
            step(&mut memory, trace, extreme_or_any(&mut random));
        }

        memory.restart();
        let readings = [extreme_or_any(&mut random), extreme_or_any(&mut random)];
        let features = readings.map(|reading| step(&mut memory, trace, reading));
        assert_eq!(features[..], follow(trace, &readings), "{trace:?}");
        let without_memory = after_two(trace.to_bytes(), readings[0], readings[1]);
        assert_eq!(features[1], without_memory, "{trace:?}");
    }
}

#[test]
fn a_clear_change_is_quick_and_a_doubtful_one_slow() {
    assert_eq!(labels(99, 0.9, &[-1.0, 1.0, 1.0]), "011");
    assert_eq!(labels(99, 0.9, &[-1.0, 0.25, 0.25, 0.25, 0.25]), "00001");
}

#[test]
fn one_wild_sample_is_only_one_vote() {
    assert_eq!(labels(99, 1.5, &[-1.0, 100.0, -1.0, 100.0, 100.0]), "00001");
}

#[test]
fn a_model_in_two_minds_changes_nothing() {
    assert!(!labels(99, 1.0, &[-0.2, 0.5].repeat(200)).contains('1'));
}

#[test]
fn a_recent_change_raises_the_threshold_for_a_while() {
    assert_eq!(labels(99, 0.9, &[-1.0, 1.0, -1.0, -1.0]), "0110");

    let long_after = [&[-1.0][..], &[1.0; 60], &[-1.0]].concat();
    assert!(labels(99, 0.9, &long_after).ends_with("10"));
}

#[test]
fn under_any_rule_the_model_is_overruled_no_longer_than_the_patience() {
    let mut random = Rng::with_seed(2);
    for _ in 0..2000 {
        let any = Rule::from_bytes(&std::array::from_fn(|_| random.u8(..)));
        let rule = Rule {
            patience: random.u16(..5),
            ..any
        };
        let classes = random.u8(2..=8);

        let mut evidence = Evidence::EMPTY;
        let mut overruled = 0;
        for _ in 0..100 {
            let winner = random.u8(..classes);
            let margin = extreme_or_any(&mut random);
            let label = evidence.step(&rule, classes, winner, |_, _| margin);
            overruled = if label == winner { 0 } else { overruled + 1 };
            assert!(overruled <= rule.patience, "{rule:?}");
        }
    }
}

#[test]
fn a_restart_takes_the_models_word() {
    let rule = Rule {
        patience: 99,
        threshold: u16::MAX,
        cooling: 4,
        weights: [255; 8],
    };
    let mut evidence = Evidence::EMPTY;
    assert_eq!(evidence.step(&rule, 3, 2, |_, _| 1), 2);
    assert_eq!(evidence.step(&rule, 3, 1, |_, _| 1), 2);

    evidence.restart();
    assert_eq!(evidence.step(&rule, 3, 1, |_, _| 1), 1);
}
