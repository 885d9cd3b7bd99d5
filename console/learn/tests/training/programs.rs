//! From a dataset to a node's program, and its out-of-fold labels.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;
use tacit_learn::folds::Folds;
use tacit_learn::quantise::{QuantiseError, parse};
use tacit_learn::score::{Confusion, Events};
use tacit_learn::{Kind, Recipe, SavedModel, Scheme, TrainError, describe, out_of_fold, train};
use tacit_node::settle::{Form, Trace};
use tacit_protocol::{BoardSpec, Label};
use tacit_recording::Dataset;
use tacit_recording::time::{LabTime, Length, MINUTE};

use crate::comparison::recipe;
use crate::simulated::{self, normal};

fn every_recipe() -> impl Iterator<Item = Recipe> {
    Kind::ON_NODE
        .into_iter()
        .flat_map(|kind| [Scheme::OnChange, Scheme::Settled].map(|it| recipe(kind, it)))
}

fn labels(dataset: &Dataset, recipe: &Recipe, folds: &Folds) -> Vec<Label> {
    out_of_fold(dataset, recipe, folds, &|| true)
        .unwrap()
        .labels
}

/// What the node's own code says, from a boot at the first row.
fn replay(model: &SavedModel, dataset: &Dataset) -> Vec<Label> {
    let mut node = model.runner().unwrap();
    let label = |(row, &time)| {
        let values = dataset.columns.iter().zip(dataset.values(row));
        let readings: Vec<_> = values
            .map(|(column, value)| column.encoding.reading(value))
            .collect();
        node.step(time, &readings).answer.label
    };
    dataset.times.iter().enumerate().map(label).collect()
}

fn traces(model: &SavedModel) -> Vec<Trace> {
    parse(&model.program)
        .unwrap()
        .traces()
        .as_chunks()
        .0
        .iter()
        .map(|&it| Trace::from_bytes(it))
        .collect()
}

/// Two classes in turn, `span` rows each, on one channel.
fn alternating(span: usize, mut reading: impl FnMut(u8, &mut Rng) -> f64) -> Dataset {
    let labels: Vec<_> = (0..20 * span).map(|row| (row / span % 2) as u8).collect();
    let mut random = Rng::with_seed(1);
    let values = labels
        .iter()
        .map(|&label| reading(label, &mut random))
        .collect();
    simulated::dataset(Length(4000), &labels, vec![("signal", values)])
}

#[test]
fn a_days_labels_are_those_of_a_node_trained_without_that_day() {
    let mut dataset = simulated::office(1, 120, 3, 2);
    // An hour's gap within each day, and one between the days.
    dataset
        .times
        .iter_mut()
        .enumerate()
        .for_each(|(row, time)| *time = LabTime(time.0 / 24 * 22) + row as i64 / 360 * 60 * MINUTE);
    assert_eq!(dataset.runs().len(), 6);
    let folds = Folds::by_day(&dataset).unwrap();
    let mut unseen = dataset.clone();
    folds
        .answered(1)
        .for_each(|row| unseen.target.labels[row] = None);
    for recipe in every_recipe().map(|recipe| Recipe {
        tune: true,
        ..recipe
    }) {
        let (tested, node) = (
            labels(&dataset, &recipe, &folds),
            replay(&train(&unseen, &recipe).unwrap(), &dataset),
        );
        assert!(
            folds.answered(1).all(|row| tested[row] == node[row]),
            "{recipe:?}"
        );
    }
}

#[test]
fn a_change_of_fold_is_no_reason_to_change_the_label() {
    let dataset = alternating(300, |label, random| f64::from(label) + 0.3 * normal(random));
    let folds = Folds::paper(&dataset).unwrap();
    let first = folds.answered(4).next().unwrap();
    let follows_at_once = |dataset: &Dataset| {
        labels(dataset, &recipe(Kind::Lda, Scheme::Settled), &folds)[first] == Label(0)
    };
    assert_eq!(
        dataset.target.labels[first - 1..=first],
        [Some(Label(1)), Some(Label(0))]
    );
    assert!(!follows_at_once(&dataset));

    let mut with_gap = dataset.clone();
    with_gap.times[first..]
        .iter_mut()
        .for_each(|time| *time += 60 * MINUTE);
    assert!(follows_at_once(&with_gap));
}

#[test]
fn the_memory_suits_the_sensor() {
    let mut heat = 0.0;
    let cases = [
        (
            Some(Form::Level),
            alternating(200, |label, random| f64::from(label) + normal(random)),
        ),
        (
            Some(Form::Jitter),
            alternating(200, |label, random| {
                normal(random) * f64::from(2 + label) * f64::from(2 + label)
            }),
        ),
        (
            Some(Form::Share),
            alternating(200, |label, random| {
                f64::from(random.u8(..5) < 2 * label) * (2.0 * normal(random)).exp()
            }),
        ),
        (
            Some(Form::Trend),
            alternating(200, |label, _| {
                heat += (f64::from(label) - heat) / 300.0;
                heat
            }),
        ),
        (
            None,
            alternating(200, |label, random| {
                f64::from(label) + 0.01 * normal(random)
            }),
        ),
        (None, alternating(200, |_, random| normal(random))),
    ];
    for (form, dataset) in cases {
        let model = train(&dataset, &recipe(Kind::Lda, Scheme::Settled)).unwrap();
        assert_eq!(
            traces(&model).first().map(|trace| trace.form),
            form,
            "{:?}",
            describe(&model)
        );
    }
}

#[test]
fn a_clean_signal_is_followed_at_once() {
    let dataset = alternating(200, |label, random| {
        f64::from(label) + 0.01 * normal(random)
    });
    for recipe in every_recipe() {
        let given = labels(&dataset, &recipe, &Folds::paper(&dataset).unwrap());
        let events = Events::of(
            &dataset.times,
            dataset.period,
            &dataset.target.labels,
            &given,
        );
        assert_eq!(
            (events.missed, events.false_changes, events.worst_delay()),
            (0, 0, Some(Length::ZERO)),
            "{recipe:?}"
        );
    }
}

#[test]
fn smoothing_and_evidence_share_the_cap_on_delay() {
    let dataset = alternating(1000, |label, random| {
        f64::from(label) + 2.0 * normal(random)
    });
    let within = |max_delay| {
        train(
            &dataset,
            &Recipe {
                max_delay,
                ..recipe(Kind::Lda, Scheme::Settled)
            },
        )
        .unwrap()
    };
    for (max_delay, samples) in [(None, 150), (Some(MINUTE), 15), (Some(Length(9000)), 2)] {
        let model = within(max_delay);
        let lag = (1 << traces(&model)[0].rate) - 1;
        assert_eq!(
            lag + parse(&model.program).unwrap().rule().patience,
            samples
        );
    }
    assert_eq!(
        within(Some(Length::ZERO)).program,
        train(&dataset, &recipe(Kind::Lda, Scheme::OnChange))
            .unwrap()
            .program
    );
}

#[test]
fn every_kind_fits_an_atmega_and_learns() {
    let dataset = simulated::office(2, 60, 4, 3);
    for recipe in every_recipe().map(|recipe| Recipe {
        max_bytes: BoardSpec::ATMEGA328P.program_bytes,
        tune: true,
        ..recipe
    }) {
        let model = train(&dataset, &recipe).unwrap();
        assert!(
            model.program.len() <= BoardSpec::ATMEGA328P.program_bytes,
            "{recipe:?}"
        );
        let f1 = Confusion::of(&dataset.target.labels, &replay(&model, &dataset)).macro_f1();
        assert!(f1 > 0.65, "{recipe:?}: {f1}");
        assert_eq!(model.probes.len(), 2 * dataset.target.classes.len());
        assert_eq!(model, train(&dataset, &recipe).unwrap());
    }
}

#[test]
fn a_tight_budget_costs_traces_and_branches_before_it_fails() {
    let dataset = simulated::office(3, 60, 3, 1);
    for kind in Kind::ON_NODE {
        let mut recipe = recipe(kind, Scheme::Settled);
        let mut smallest = train(&dataset, &recipe).unwrap();
        let all_traces = traces(&smallest).len();
        let error = loop {
            recipe.max_bytes = (smallest.program.len() - 1).min(recipe.max_bytes * 3 / 4);
            match train(&dataset, &recipe) {
                Ok(model) => smallest = model,
                Err(error) => break error,
            }
            assert!(smallest.program.len() <= recipe.max_bytes, "{recipe:?}");
        };
        let TrainError::Unfit(QuantiseError::TooBig { bytes, limit }) = error else {
            panic!("{error}")
        };
        assert!(limit == recipe.max_bytes && bytes > limit, "{error}");
        let at_stated_size = train(
            &dataset,
            &Recipe {
                max_bytes: bytes,
                ..recipe
            },
        )
        .unwrap();
        assert!(traces(&at_stated_size).len() < all_traces, "{kind}");
    }
}

#[test]
fn awkward_tables_give_a_label_for_every_row() {
    let mut random = Rng::with_seed(4);
    for case in 0..60 {
        let (rows, classes) = (random.usize(2..[5, 40, 400][case % 3]), random.u8(2..=8));
        let span = random.usize(1..rows);
        let truth: Vec<_> = (0..rows)
            .map(|row| (row / span % usize::from(classes)) as u8)
            .collect();
        let size = 10_f64.powi(random.i32(-6..9));
        let signal: Vec<_> = truth
            .iter()
            .map(|&label| size * (f64::from(label) + normal(&mut random)))
            .collect();
        let exact = truth.iter().copied().map(f64::from).collect();
        let mut channels = vec![
            ("a", signal.clone()),
            ("twin", signal),
            ("flat", vec![0.1; rows]),
            ("exact", exact),
        ];
        random.shuffle(&mut channels);
        channels.truncate(random.usize(1..=4));
        let mut dataset = simulated::dataset(Length(random.i64(1..600_000)), &truth, channels);
        (1..rows)
            .filter(|&row| row != span && random.u8(..5) == 0)
            .for_each(|row| dataset.target.labels[row] = None);
        for recipe in every_recipe().map(|recipe| Recipe {
            tune: case % 2 == 0,
            ..recipe
        }) {
            let given = out_of_fold(&dataset, &recipe, &Folds::paper(&dataset).unwrap(), &|| {
                true
            });
            let given = given
                .unwrap_or_else(|error| panic!("case {case}, {recipe:?}: {error}"))
                .labels;
            assert_eq!(given.len(), rows);
            let is_known = |label: &Label| dataset.target.labels.contains(&Some(*label));
            assert!(given.iter().all(is_known), "case {case}, {recipe:?}");
        }
    }
}

#[test]
fn progress_is_reported_and_can_cancel() {
    let dataset = simulated::office(5, 300, 3, 1);
    let (recipe, folds, done) = (
        recipe(Kind::Lda, Scheme::Settled),
        Folds::paper(&dataset).unwrap(),
        AtomicUsize::new(0),
    );
    out_of_fold(&dataset, &recipe, &folds, &|| {
        done.fetch_add(1, Relaxed) < 10
    })
    .unwrap();
    assert_eq!(done.into_inner(), 10);
    assert_eq!(
        out_of_fold(&dataset, &recipe, &folds, &|| false),
        Err(TrainError::Cancelled)
    );
}

#[test]
fn what_no_node_can_learn_is_refused() {
    let mut dataset = simulated::office(5, 300, 3, 1);
    assert_eq!(
        train(&dataset, &recipe(Kind::SvmRbf, Scheme::Settled)),
        Err(TrainError::SinkOnly(Kind::SvmRbf))
    );
    let lda = recipe(Kind::Lda, Scheme::Settled);
    dataset.target.labels.fill(Some(Label(1)));
    assert_eq!(train(&dataset, &lda), Err(TrainError::OneClass));
    dataset.columns = vec![dataset.columns[0].clone(); 17];
    assert_eq!(
        train(&dataset, &lda),
        Err(QuantiseError::Channels(17).into())
    );
}

#[test]
fn the_choices_are_told_in_words() {
    let dataset = alternating(200, |label, random| {
        f64::from(random.u8(..5) < 2 * label) * (2.0 + normal(random).exp())
    });
    let words = |scheme| describe(&train(&dataset, &recipe(Kind::Lda, scheme)).unwrap());
    assert_eq!(words(Scheme::OnChange), None);
    let words = words(Scheme::Settled).unwrap();
    assert!(
        words.starts_with("Remembers how often signal was above 1.0"),
        "{words}"
    );
    assert!(words.contains("a doubtful one within 9min"), "{words}");
}
