//! What the `settled` scheme remembers of a signal, and how long it waits.

use fastrand::Rng;
use tacit_learn::folds::Folds;
use tacit_learn::quantise::parse;
use tacit_learn::score::Score;
use tacit_learn::{Kind, Recipe, SavedModel, Scheme, describe, train};
use tacit_node::settle::{Form, Trace};
use tacit_protocol::Label;
use tacit_recording::Dataset;
use tacit_recording::time::{HOUR, Length, MINUTE};

use crate::comparison::{out_of_fold_labels, roomy_recipe};
use crate::support::{column, labelled_dataset, normal, one_if};

/// Two classes in turn, `span` rows each, on one channel.
fn alternating(span: usize, mut reading: impl FnMut(u8, &mut Rng) -> f64) -> Dataset {
    let classes: Vec<_> = (0..20 * span).map(|row| (row / span % 2) as u8).collect();
    let random = &mut Rng::with_seed(1);
    let values = classes.iter().map(|&class| reading(class, random));
    let columns = vec![column(1, "signal", values.collect())];
    labelled_dataset(Length::seconds(4), columns, &classes)
}

/// The channel reads the class, plus normal noise of this size.
fn noisy_steps(span: usize, noise: f64) -> Dataset {
    alternating(span, |class, random| {
        f64::from(class) + noise * normal(random)
    })
}

fn settled_lda() -> Recipe {
    roomy_recipe(Kind::Lda, Scheme::Settled)
}

fn first_trace(model: &SavedModel) -> Option<Trace> {
    let bytes = parse(&model.program).unwrap().traces().first_chunk()?;
    Some(Trace::from_bytes(*bytes))
}

fn form_chosen_for(dataset: &Dataset) -> Option<Form> {
    let model = train(dataset, &settled_lda()).unwrap();
    first_trace(&model).map(|trace| trace.form)
}

#[test]
fn a_noisy_sensor_is_averaged() {
    assert_eq!(form_chosen_for(&noisy_steps(200, 1.0)), Some(Form::Level));
}

#[test]
fn vibration_is_told_by_its_jitter() {
    let dataset = alternating(200, |class, random| {
        let size = f64::from(2 + class);
        normal(random) * size * size
    });
    assert_eq!(form_chosen_for(&dataset), Some(Form::Jitter));
}

#[test]
fn bursts_are_counted() {
    let dataset = alternating(200, |class, random| {
        one_if(random.u8(..5) < 2 * class) * (2.0 * normal(random)).exp()
    });
    assert_eq!(form_chosen_for(&dataset), Some(Form::Share));
}

#[test]
fn a_sensor_that_lags_gets_a_trend() {
    let mut heat = 0.0;
    let dataset = alternating(200, |class, _| {
        heat += (f64::from(class) - heat) / 300.0;
        heat
    });
    assert_eq!(form_chosen_for(&dataset), Some(Form::Trend));
}

#[test]
fn neither_a_clean_signal_nor_mere_noise_is_remembered() {
    assert_eq!(form_chosen_for(&noisy_steps(200, 0.01)), None);
    let mere_noise = alternating(200, |_, random| normal(random));
    assert_eq!(form_chosen_for(&mere_noise), None);
}

#[test]
fn a_clean_signal_is_followed_at_once() {
    let dataset = noisy_steps(200, 0.01);
    let folds = Folds::paper(&dataset).unwrap();
    for kind in Kind::on_node() {
        for scheme in Scheme::ON_NODE {
            let labels = out_of_fold_labels(&dataset, &roomy_recipe(kind, scheme), &folds);
            let events = Score::by_rows(&dataset, &labels).events;
            assert_eq!(events.missed, 0, "{kind}, {scheme}");
            assert_eq!(events.false_changes, 0, "{kind}, {scheme}");
            assert_eq!(events.worst_delay(), Some(Length::ZERO), "{kind}, {scheme}");
        }
    }
}

#[test]
fn a_change_of_fold_is_no_reason_to_change_the_label_but_a_gap_is() {
    let mut dataset = noisy_steps(300, 0.3);
    let folds = Folds::paper(&dataset).unwrap();
    let first = folds.answered(4).next().unwrap();
    assert_eq!(dataset.target.labels[first - 1], Some(Label(1)));
    assert_eq!(dataset.target.labels[first], Some(Label(0)));

    let labels = out_of_fold_labels(&dataset, &settled_lda(), &folds);
    assert_eq!(labels[first], Label(1));

    for time in &mut dataset.times[first..] {
        *time += HOUR;
    }
    let labels = out_of_fold_labels(&dataset, &settled_lda(), &folds);
    assert_eq!(labels[first], Label(0));
}

fn train_within(dataset: &Dataset, max_delay: Option<Length>) -> SavedModel {
    let recipe = Recipe {
        max_delay,
        ..settled_lda()
    };
    train(dataset, &recipe).unwrap()
}

#[test]
fn smoothing_and_evidence_share_the_cap_on_delay() {
    let dataset = noisy_steps(1000, 2.0);
    let caps = [
        (None, 150),
        (Some(MINUTE), 15),
        (Some(Length::seconds(9)), 2),
    ];
    for (max_delay, samples) in caps {
        let model = train_within(&dataset, max_delay);
        let lag = (1 << first_trace(&model).unwrap().rate) - 1;
        let patience = parse(&model.program).unwrap().rule().patience;
        assert_eq!(lag + patience, samples);
    }
}

#[test]
fn a_cap_of_zero_gives_the_on_change_program() {
    let dataset = noisy_steps(1000, 2.0);
    let on_change = train(&dataset, &roomy_recipe(Kind::Lda, Scheme::OnChange)).unwrap();
    let at_once = train_within(&dataset, Some(Length::ZERO));
    assert_eq!(at_once.program, on_change.program);
}

#[test]
fn the_choices_are_told_in_words() {
    let dataset = alternating(200, |class, random| {
        one_if(random.u8(..5) < 2 * class) * (2.0 + normal(random).exp())
    });
    let words_for = |scheme| describe(&train(&dataset, &roomy_recipe(Kind::Lda, scheme)).unwrap());
    assert_eq!(words_for(Scheme::OnChange), None);

    let words = words_for(Scheme::Settled).unwrap();
    assert!(
        words.starts_with("Remembers how often signal was above 1.0"),
        "{words}"
    );
    assert!(words.contains("a doubtful one within 9min"), "{words}");
}
