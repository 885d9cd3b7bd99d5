//! A door that reports only when it moves, in tables and under a live model.

use tacit_recording::time::{HOUR, LabTime, SECOND};
use tacit_sink::{NodeState, Sink};

use crate::bench::Console;
use crate::common::Scratch;
use crate::future::{Report, SHAPES, cells_of_csv, files, log_of_a_door};
use crate::logs::{self, START, message, minute};

/// In seconds. It begins shut.
const MOVES: [i64; 5] = [5, 1_190, 1_810, 3_010, 3_550];

fn door_at(time: LabTime) -> usize {
    let moves = MOVES
        .iter()
        .filter(|&&second| START + SECOND * second <= time);
    (moves.count() + 1) % 2
}

#[test]
fn each_minute_s_row_has_the_door_as_it_stood_in_a_file_and_in_a_lab() {
    let temperatures = (0..60).map(|row| (minute(row), "temperature", 20.0 + row as f64 / 8.0));
    let moves = MOVES
        .map(|second| START + SECOND * second)
        .map(|time| (time, "door", door_at(time) as f64));
    let reports = temperatures
        .chain(moves)
        .map(|(time, channel, value)| Report {
            time,
            channel,
            value,
        });
    let mut reports = Vec::from_iter(reports);
    reports.sort_by_key(|report| report.time);

    for shape in SHAPES {
        let scratch = Scratch::new();
        let texts = files(shape, &reports);
        let names = &["a.log", "b.log"][..texts.len()];
        for (name, text) in names.iter().zip(&texts) {
            scratch.write(name, text);
        }
        scratch.run(&[&["import", "--time-zone", "UTC"], names].concat());
        for source in [names, &[]] {
            let cells = cells_of_csv(&scratch.run(&[&["export"], source].concat()));
            for time in (1..60).map(minute) {
                let door = cells.get(&(time, "door".to_owned()));
                assert_eq!(
                    door,
                    Some(&door_at(time).to_string()),
                    "{shape} {source:?} {time:?}"
                );
            }
        }
    }
}

#[test]
fn a_live_model_holds_a_door_as_training_did_and_sees_a_brief_opening() {
    let mut console = Console::new(START);
    // It opens before the model comes.
    console.hear_values(START, &message(&[("temperature", 21.0), ("door", 1.0)]));
    console.assign(&logs::model_of(&log_of_a_door()));
    let warm = message(&[("temperature", 22.0)]);
    for row in 1..180 {
        console.hear_values(minute(row), &warm);
        assert_eq!(console.view().belief.as_deref(), Some("occupied"), "{row}");
    }

    console.hear_values(minute(179) + 9 * SECOND, &message(&[("door", 0.0)]));
    console.hear_values(minute(180), &warm);
    assert_eq!(console.view().belief.as_deref(), Some("empty"));
    let changes = console.view().traffic.changes;
    console.hear_values(minute(180) + 5 * SECOND, &message(&[("door", 1.0)]));
    console.hear_values(minute(180) + 9 * SECOND, &message(&[("door", 0.0)]));
    console.hear_values(minute(181), &warm);
    assert_eq!(console.view().traffic.changes, changes + 2);

    // The temperature is expected, so its silence tells.
    console.now += HOUR;
    console.with_sink(Sink::tick);
    assert_eq!(console.view().state, NodeState::Stale);
}

#[test]
fn a_device_that_is_only_a_door_is_stale_after_a_day_and_no_sooner() {
    let mut model = logs::model_of(&log_of_a_door());
    let door = model.inputs[1].holds;
    model.inputs[0].holds = door;
    let mut console = Console::new(START);
    let open = message(&[("temperature", 21.0), ("door", 1.0)]);
    console.hear_values(START, &open);
    console.assign(&model);
    console.hear_values(minute(1), &open);
    for (hours, belief) in [(23, Some("occupied")), (2, None)] {
        console.now += HOUR * hours;
        console.with_sink(Sink::tick);
        assert_eq!(console.view().belief.as_deref(), belief);
    }
}
