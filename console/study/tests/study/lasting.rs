//! Models on the weeks after their training, in an invented office with seasons and holidays.

use std::f64::consts::TAU;
use std::ops::Range;

use fastrand::Rng;
use tacit_learn::features::{Features, Senses};
use tacit_learn::folds::ForwardFolds;
use tacit_learn::score::Confusion;
use tacit_learn::{Kind, Recipe, Scheme, TrainError, forward_runs, train as train_one};
use tacit_protocol::Label;
use tacit_recording::{Dataset, Recording};
use tacit_study::{Baseline, Candidate, Error, NodeTraining, Options, text};

use crate::room::{
    EVENTS, ROWS_PER_DAY, channel, of_channels, only_lda, recommended, recording, result, study,
    train, visits,
};

/// Day 0 is a Thursday.
const HOLIDAYS: [usize; 3] = [12, 26, 33];
const TRAINING_DAYS: Range<usize> = 0..18;
const LATER_DAYS: Range<usize> = 18..42;

/// For each row of six weeks. Work starts and ends at a slightly different time each day.
fn presence() -> Vec<bool> {
    let mut random = Rng::with_seed(1);
    let mut rows = Vec::new();
    for day in 0..LATER_DAYS.end {
        let is_working_day = !matches!(day % 7, 2 | 3) && !HOLIDAYS.contains(&day);
        let hours = random.usize(96..114)..random.usize(198..216);
        rows.extend((0..ROWS_PER_DAY).map(|row| is_working_day && hours.contains(&row)));
    }
    rows
}

/// People warm the room by a degree. After the training, the season warms it by four.
fn office(days: Range<usize>) -> Recording {
    let presence = presence();
    let mut random = Rng::with_seed(2);
    let mut warmth = 0.0;
    let mut temperatures = Vec::new();
    for (row, &is_present) in presence.iter().enumerate() {
        let day = row as f64 / ROWS_PER_DAY as f64;
        let season = (day - TRAINING_DAYS.end as f64).max(0.0) / 6.0;
        let weather = 0.25 * (TAU * day / 5.0).sin();
        warmth += (f64::from(is_present) - warmth) / 6.0;
        temperatures.push(20.0 + season + weather + warmth + 0.5 * random.f64());
    }

    let rows = days.start * ROWS_PER_DAY..days.end * ROWS_PER_DAY;
    let rounded = temperatures[rows.clone()]
        .iter()
        .map(|value| (value * 100.0).round() / 100.0);
    of_channels(rows.start, &presence[rows], vec![channel("Temp", rounded)])
}

fn dataset(recording: &Recording) -> Dataset {
    Dataset::of_node(recording, &recording.nodes[0]).unwrap().0
}

fn trained_with(inputs: Option<&str>) -> NodeTraining {
    let options = Options {
        models: vec![Kind::Lda, Kind::Boost],
        inputs: inputs.map(|name| name.parse().unwrap()),
        ..Options::default()
    };
    train(&office(TRAINING_DAYS), &options).remove(0)
}

/// What the node would answer on each row of a recording that it has not seen.
pub fn answers(candidate: &Candidate, later: &Recording) -> Vec<Label> {
    let model = &candidate.saved_model;
    let timeline = model.run(&later.nodes[0], &later.time_zone).unwrap();
    let label = |&time| {
        let class = timeline.at(time).truth();
        let position = model
            .classes
            .iter()
            .position(|known| Some(known.as_str()) == class);
        position.map_or(Label::NONE, |position| Label(position as u8))
    };
    dataset(later).times.iter().map(label).collect()
}

pub fn delivered_f1(candidate: &Candidate, later: &Recording) -> f64 {
    Confusion::of(&dataset(later).target.labels, &answers(candidate, later)).macro_f1()
}

fn baseline<'a>(node: &'a NodeTraining, name: &str) -> &'a Baseline {
    node.baselines
        .iter()
        .find(|baseline| baseline.name == name)
        .unwrap()
}

#[test]
fn the_recommendation_outlasts_a_season_that_ruins_a_model_of_levels() {
    let later = office(LATER_DAYS);
    let node = trained_with(None);
    assert_eq!(recommended(&node).features.senses, Senses::Trends);

    let delivered = delivered_f1(recommended(&node), &later);
    let expected = node.expected.unwrap();
    assert!(delivered > 0.85, "{delivered}");
    assert!(
        (expected.low..=expected.high).contains(&delivered),
        "{delivered} of {expected:?}"
    );
    assert!(expected.high - expected.low <= 0.3);

    let of_levels = delivered_f1(recommended(&trained_with(Some("readings"))), &later);
    assert!(of_levels < 0.5, "{of_levels}");
}

#[test]
fn a_model_that_reads_the_clock_leaves_a_holiday_empty() {
    let node = trained_with(Some("trends+week"));
    let chosen = recommended(&node);
    assert!(chosen.saved_model.reads_clock());

    let labels = answers(chosen, &office(LATER_DAYS));
    let days: Vec<_> = labels.chunks(ROWS_PER_DAY).collect();
    let occupied_rows = |day: usize| {
        let rows = days[day - LATER_DAYS.start].iter();
        rows.filter(|&&label| label == Label(1)).count()
    };
    for holiday in [26, 33] {
        assert!(occupied_rows(holiday - 1) > 80);
        assert!(occupied_rows(holiday) < 20, "{}", occupied_rows(holiday));
    }
}

/// The sun shines on holidays too, so beside a clock it tells the working hours and nothing more.
#[test]
fn a_sensor_that_feels_only_the_sun_gets_no_clock_and_a_warning() {
    let mut room = office(TRAINING_DAYS);
    let mut random = Rng::with_seed(4);
    for (row, value) in room.nodes[0].channels[0].values.iter_mut().enumerate() {
        let height = -(TAU * row as f64 / ROWS_PER_DAY as f64).cos();
        *value = (200.0 * height.max(0.0)).round() + f64::from(random.u8(..20));
    }

    let node = &train(&room, &only_lda(&[]))[0];
    assert!(!recommended(node).saved_model.reads_clock());
    assert!(
        node.notes
            .iter()
            .any(|note| note.starts_with("On days on which nobody came")),
        "{:?}",
        node.notes
    );
}

#[test]
fn a_clock_model_that_has_seen_no_quiet_day_says_so() {
    let options = Options {
        inputs: Some("trends+time".parse().unwrap()),
        ..only_lda(&[])
    };
    let warns = |days| {
        let notes = train(&office(days), &options).remove(0).notes;
        notes
            .iter()
            .any(|note| note.contains("no day on which nobody came"))
    };
    // From a Monday to its Friday, and to its Saturday.
    assert!(warns(4..9));
    assert!(!warns(4..10));
}

#[test]
fn inputs_that_a_scheme_cannot_take_are_refused() {
    let options = Options {
        inputs: Some("trends".parse().unwrap()),
        ..only_lda(&[Scheme::Debounced])
    };
    let error = tacit_study::train(&office(0..6), &options, &|_| true).unwrap_err();
    assert!(
        matches!(error, Error::Train(TrainError::ReadingsOnly)),
        "{error}"
    );
}

#[test]
fn the_holiday_is_scored_apart_and_the_timetable_fails_on_it() {
    let node = trained_with(None);
    let timetable = baseline(&node, "timetable").off_routine.unwrap();
    assert_eq!(timetable.days, 1);
    assert!(timetable.accuracy < 0.7);

    let outlook = recommended(&node).score.clone().unwrap().outlook.unwrap();
    assert!(outlook.off_routine.unwrap().accuracy > 0.9);
    assert!(baseline(&node, "commonest class").macro_f1 < 0.5);
}

#[test]
fn sensors_that_add_nothing_to_the_timetable_are_called_so_and_get_no_clock() {
    let mut room = office(TRAINING_DAYS);
    let mut random = Rng::with_seed(3);
    room.nodes[0].channels[0]
        .values
        .fill_with(|| f64::from(random.u8(..)));

    let node = &train(&room, &only_lda(&[]))[0];
    assert_eq!(node.recommended, None);
    assert!(!node.candidates[0].saved_model.reads_clock());
    assert!(
        node.sentence.contains("add nothing to a timetable"),
        "{}",
        node.sentence
    );
}

#[test]
fn too_few_days_promise_nothing_and_say_how_many_more_it_takes() {
    // Thursday to Sunday, of which two days are worked.
    let node = &train(&office(0..4), &only_lda(&[]))[0];
    assert_eq!(node.expected, None);
    assert_eq!(node.days_needed, 2);
    assert!(node.sentence.contains("cannot know"), "{}", node.sentence);
    assert!(node.sentence.contains("2 more days"), "{}", node.sentence);

    assert!(train(&office(0..6), &only_lda(&[]))[0].expected.is_some());
}

#[test]
fn no_fold_knows_a_label_from_after_its_start() {
    let honest = dataset(&office(TRAINING_DAYS));
    let folds = ForwardFolds::of(&honest).unwrap();
    let last = folds.count() - 1;
    let mut turned = honest.clone();
    for label in turned.target.labels[folds.start(last, &honest)..]
        .iter_mut()
        .flatten()
    {
        label.0 = 1 - label.0;
    }

    let run = |dataset: &Dataset, recipe: &Recipe| {
        forward_runs(
            dataset,
            &[*recipe],
            &folds,
            &vec![vec![0]; folds.count()],
            &|_| true,
        )
        .remove(0)
        .unwrap()
    };
    let mut recipe = Recipe {
        features: "trends+week".parse().unwrap(),
        ..Recipe::new(Kind::Boost, Scheme::Settled)
    };
    // The one choice that all the folds make together.
    recipe.firmness = Some(run(&honest, &recipe).firmness);
    assert_eq!(run(&honest, &recipe).labels, run(&turned, &recipe).labels);
    assert_ne!(train_one(&honest, &recipe), train_one(&turned, &recipe));
}

#[test]
fn the_sink_is_shown_what_a_node_is() {
    let options = only_lda(&[Scheme::Full, Scheme::OnChange, Scheme::Settled]);
    let study = study(&office(0..30), &options);
    let outlook = |title| result(&study, title).score.outlook.clone().unwrap();

    assert_eq!(
        outlook("full lda").features,
        outlook("settled lda").features
    );
    assert_eq!(outlook("on-change lda").features, Features::READINGS);
    assert!(outlook("full lda").macro_f1 > outlook("on-change lda").macro_f1 + 0.1);
}

#[test]
fn a_debounce_sleeps_through_the_flickers_that_on_change_reports() {
    let node = &train(&recording(&[visits(0)]), &only_lda(&[]))[0];
    assert_eq!(baseline(node, "debounced lda").packets, Some(EVENTS));

    let node = &train(&recording(&[visits(0)]), &only_lda(&[Scheme::Debounced]))[0];
    let behaviour = recommended(node).behaviour.as_deref();
    assert_eq!(behaviour, Some("Reports a change once it has lasted 5min."));
}

#[test]
fn no_battery_outlasts_its_shelf_life() {
    let node = &train(&recording(&[visits(0)]), &only_lda(&[]))[0];
    let days = recommended(node).cost.battery_days;
    assert_eq!(days, 3652.5);
    assert_eq!(text::battery_life(days), "10+ years");
}
