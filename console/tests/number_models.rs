//! Models of a number, through the real binary: trained, saved, run, exported and deployed.

mod common;

use common::{Scratch, assert_contains, words};
use fastrand::Rng;
use serde_json::Value;
use tacit_recording::time::{LabTime, Length};

const ROWS_PER_DAY: usize = 288;

/// A hall that is mostly empty, from the given day of March, with a row every five minutes. Each of
/// `nodes` has a light that gains its share of `gain` from each person.
fn write_hall(
    scratch: &Scratch,
    name: &str,
    first_day: usize,
    days: usize,
    nodes: usize,
    gain: f64,
) {
    let mut random = Rng::with_seed(first_day as u64);
    let mut text = "time,".to_owned();
    text.extend((1..=nodes).map(|node| format!("S{node}_Light,")));
    text += "people\n";
    let mut seated = vec![0; nodes];
    for row in 0..days * ROWS_PER_DAY {
        if row % 12 == 0 {
            let is_used = random.u8(..3) == 0;
            seated.fill_with(|| random.u8(..=12) * u8::from(is_used));
        }
        let (day, minute) = (first_day + row / ROWS_PER_DAY, row % ROWS_PER_DAY * 5);
        text += &format!("2026-03-{day:02} {:02}:{:02}:00,", minute / 60, minute % 60);
        for &people in &seated {
            let light = 100.0 + gain * f64::from(people) + f64::from(random.i8(-8..=8));
            text += &format!("{light},");
        }
        text += &format!("{}\n", seated.iter().sum::<u8>());
    }
    scratch.write(name, &text);
}

fn two_weeks(nodes: usize, gain: f64) -> Scratch {
    let scratch = Scratch::new();
    write_hall(&scratch, "first.csv", 2, 6, nodes, gain);
    write_hall(&scratch, "second.csv", 9, 2, nodes, gain);
    scratch
}

fn run(scratch: &Scratch, line: &str) -> String {
    scratch.run(&words(line))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The last cell of each row.
fn last_column(scratch: &Scratch, name: &str) -> Vec<String> {
    let cell = |line: &str| line.rsplit(',').next().unwrap().to_owned();
    scratch.read(name).lines().skip(1).map(cell).collect()
}

#[test]
fn a_saved_model_counts_later_days_as_training_promised() {
    let scratch = two_weeks(1, 20.0);
    let training = scratch.json(&words("train first.csv --label people --save hall.json"));
    let node = &training["nodes"][0];
    let chosen = &node["candidates"][node["recommended"].as_u64().unwrap() as usize];
    assert_eq!(chosen["scheme"], "dead-band");
    assert!(4.0 * number(&chosen["mae"]) < number(&node["number"]["baselines"][0]["mae"]));

    let prediction = scratch.json(&words("predict hall.json second.csv -o out.csv"));
    let pairs = last_column(&scratch, "out.csv")
        .into_iter()
        .zip(last_column(&scratch, "second.csv"));
    let errors = pairs.map(|(given, truth)| {
        given
            .parse::<u8>()
            .unwrap()
            .abs_diff(truth.parse().unwrap())
    });
    let mae = errors.map(f64::from).sum::<f64>() / (2 * ROWS_PER_DAY) as f64;
    assert!((number(&prediction["mae"]) - mae).abs() < 1e-9);
    assert_eq!(prediction["beats_baselines"], true);
    assert_eq!(prediction["baselines"][1]["name"], "timetable");
    assert!(mae <= number(&prediction["nodes"][0]["expected"]["high"]));
    assert!(number(&prediction["packets"]) < 100.0);

    run(&scratch, "export --model hall.json --c --esp32 -o hall");
    assert_contains(&scratch.read("hall/hall.h"), "hall_has_moved");
}

#[test]
fn sensors_that_tell_nothing_are_not_recommended_and_predict_says_so_too() {
    let scratch = two_weeks(1, 0.0);
    let printed = run(&scratch, "train first.csv --label people --save hall.json");
    assert_contains(&printed, "The sensors add nothing to a constant");
    assert_contains(&printed, "none is recommended");

    let printed = run(&scratch, "predict hall.json second.csv");
    assert_contains(&printed, "no better than a baseline that needs no sensor");
    assert_contains(&printed, "always 0");
    assert_contains(&printed, "training found this model poor");
}

#[test]
fn what_is_only_for_classes_or_only_for_numbers_is_refused_with_the_next_step() {
    let scratch = two_weeks(1, 20.0);
    for (line, expected) in [
        ("train --model boost,svm", "svm is for classes"),
        ("train --scheme settled", "settled is for classes"),
        ("train --presence --model ridge", "ridge is for numbers"),
        (
            "study --presence --scheme dead-band",
            "dead-band is for numbers",
        ),
        ("study", "`tacit train` compares the models of a number"),
    ] {
        let line = format!("{line} --label people first.csv");
        assert_contains(&scratch.error(&words(&line)), expected);
    }
}

/// Trains in a lab that stand-ins fill, and compares what the sink then believes with a prediction.
#[cfg(unix)]
fn assert_live_equals_predict(scratch: &Scratch, train: &str) {
    let mut sim = scratch.sim("port", &words("first.csv --then second.csv --label people"));
    let _collector = scratch.collect(&["--serial", "port"]);
    sim.wait_to_print("Paused");
    run(scratch, &format!("{train} --save hall.json"));
    assert_contains(&run(scratch, "upload"), "verified");
    sim.wait_to_print("Finished");
    let score = scratch.snapshot().zones[0].number_score.unwrap();
    assert!(4.0 * score.mae < score.constant_mae, "{score:?}");
    run(scratch, "stop");

    run(scratch, "predict hall.json second.csv -o out.csv");
    let predicted = last_column(scratch, "out.csv");
    let start = LabTime::from("2026-03-09T00:00Z".parse::<jiff::Timestamp>().unwrap());
    let mut answers = scratch.lab().reports(start..LabTime::MAX).unwrap();
    answers.retain(|row| !row.class.is_empty());
    let believed = |row: i64| {
        let time = start + row * Length::minutes(5) + Length::minutes(1);
        answers
            .iter()
            .rfind(|answer| answer.heard <= time)
            .unwrap()
            .class
            .clone()
    };
    assert_eq!(
        Vec::from_iter((0..predicted.len() as i64).map(believed)),
        predicted
    );
}

#[cfg(unix)]
#[test]
fn a_stand_in_sends_the_numbers_that_predict_gives() {
    assert_live_equals_predict(&two_weeks(1, 20.0), "train");
}

#[test]
fn nodes_that_each_see_a_share_are_fused_and_fall_back_when_one_is_lost() {
    let scratch = two_weeks(3, 20.0);
    let training = scratch.json(&words("train first.csv --label people --save hall.json"));
    let zone = &training["zones"][0];
    let chosen = &zone["candidates"][zone["recommended"].as_u64().unwrap() as usize];
    assert_eq!(chosen["way"], "fused");
    assert_eq!(zone["candidates"][0]["way"], "single");
    assert!(2.0 * number(&chosen["mae"]) < number(&zone["candidates"][0]["mae"]));

    let whole = scratch.json(&words("predict hall.json second.csv"));
    let partial = scratch.json(&words("predict hall.json second.csv --features S1,S2"));
    let fallback = &partial["zones"][0]["fallbacks"][0];
    assert_eq!(fallback["rows"], 2 * ROWS_PER_DAY);
    assert!(number(&fallback["expected_mae"]) > number(&chosen["mae"]));
    assert!(number(&whole["mae"]) < number(&partial["mae"]));
    assert_eq!(partial["beats_baselines"], true);
}

#[cfg(unix)]
#[test]
fn fused_stand_ins_add_up_to_the_numbers_that_predict_gives() {
    assert_live_equals_predict(&two_weeks(3, 20.0), "train --scheme fused --model ridge");
}

#[test]
fn a_measure_that_only_a_level_tells_is_shown_that_level() {
    let mut text = "time,probe,degrees\n".to_owned();
    for row in 0..7 * ROWS_PER_DAY {
        let (day, minute) = (2 + row / ROWS_PER_DAY, row % ROWS_PER_DAY * 5);
        let wave = (row as f64 / 40.0).sin();
        let (probe, degrees) = (400.0 + 300.0 * wave, -20.0 + 15.0 * wave);
        text += &format!(
            "2026-03-{day:02} {:02}:{:02},{probe:.1},{degrees:.2}\n",
            minute / 60,
            minute % 60
        );
    }
    let scratch = Scratch::new();
    scratch.write("freezer.csv", &text);

    let training = scratch.json(&words("train freezer.csv --label degrees --model ridge"));
    let ridge = &training["nodes"][0]["candidates"][0];
    assert_contains(ridge["inputs"].as_str().unwrap(), "readings");
    assert!(number(&ridge["mae"]) < 0.8, "{ridge}");
}
