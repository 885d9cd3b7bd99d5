//! A row holds what was known at its time, and no event is lost between rows.

use jiff::tz::TimeZone;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Channel, Dataset, NodeLog, Recording, write_table};

use crate::support::*;

/// `rows` are seconds and readings.
fn node(name: &str, rows: impl IntoIterator<Item = (i64, f64)>) -> NodeLog {
    let at = |(second, value)| (LabTime::UNIX_EPOCH + Length::seconds(second), value);
    let (times, values) = rows.into_iter().map(at).unzip();
    NodeLog {
        name: name.into(),
        times,
        channels: vec![Channel {
            name: "x".into(),
            values,
            ..Channel::default()
        }],
        ..NodeLog::default()
    }
}

fn recording(nodes: Vec<NodeLog>) -> Recording {
    Recording {
        nodes,
        zones: Vec::new(),
        time_zone: TimeZone::UTC,
        simulated: false,
    }
}

/// Each row's time and cells.
fn table(recording: &Recording) -> Vec<(LabTime, Vec<Option<f64>>)> {
    let mut bytes = Vec::new();
    write_table(recording, &mut bytes).unwrap();
    let text = String::from_utf8(bytes).unwrap();
    let row = |line: &str| {
        let mut cells = line.split(',');
        let time = instant(cells.next().unwrap());
        (time, cells.map(|cell| cell.parse().ok()).collect())
    };
    text.lines().skip(1).map(row).collect()
}

fn openings(door: &[f64]) -> usize {
    let stretches = door.chunk_by(|value, next| value == next);
    stretches.filter(|stretch| stretch[0] == 1.0).count()
}

#[test]
fn a_sensor_with_other_codes_for_its_states_shows_them_to_training_too() {
    let desk = node("desk", (0..240).map(|row| (row * 30, 21.0)));
    let quarters = (0..8).map(|quarter| quarter * 900);
    let rows =
        quarters.flat_map(|start| [(start + 7, 255.0), (start + 12, 0.0), (start + 457, 0.0)]);
    let recording = recording(vec![desk, node("door", rows)]);

    let nodes: Vec<_> = recording.nodes.iter().collect();
    let (dataset, _) = Dataset::unlabelled(&recording, &nodes).unwrap();
    let door = dataset.columns[1].values.iter();
    assert_eq!(door.filter(|&&value| value == 255.0).count(), 8);
}

#[test]
fn every_opening_of_a_door_shows_in_the_table_and_to_training() {
    for phase in [0, 3, 10] {
        let desk = node("desk", (0..240).map(|row| (phase + row * 30, 21.0)));
        let quarters = (0..8).map(|quarter| quarter * 900);
        let rows = quarters.flat_map(|start| [(start, 1.0), (start + 5, 0.0), (start + 450, 0.0)]);
        let recording = recording(vec![desk, node("door", rows)]);

        let door = table(&recording).into_iter().map(|(_, cells)| cells[1]);
        let door: Option<Vec<_>> = door.collect();
        assert_eq!(openings(&door.expect("no cell is empty")), 8);

        let (dataset, alignment) = Dataset::unlabelled(&recording, &all_nodes(&recording)).unwrap();
        assert_eq!(alignment.incomplete_rows, 0);
        // At the first opening, a desk that starts late has nothing to add.
        let expected = if phase > 5 { 7 } else { 8 };
        assert_eq!(openings(&dataset.columns[1].values), expected);
    }
}

#[test]
fn a_log_of_changes_keeps_an_opening_that_is_shorter_than_its_rows() {
    let mut text = "entity_id,state,last_changed\n".to_owned();
    for minute in 0..20 {
        text += &format!("sensor.temp,{minute}.5,2026-03-14T12:{minute:02}:00Z\n");
    }
    for (state, time) in [("off", "00:00"), ("on", "07:10"), ("off", "07:15")] {
        text += &format!("binary_sensor.door,{state},2026-03-14T12:{time}Z\n");
    }
    let recording = load(text);
    let mut channels = recording.nodes.iter().flat_map(|node| &node.channels);
    let door = channels.find(|channel| channel.name == "door").unwrap();
    assert_eq!(openings(&door.values), 1);
}

#[test]
fn channels_logged_a_moment_apart_are_a_row_when_the_last_has_come() {
    let mut text = "time,temp,hum\n".to_owned();
    for minute in 0..4 {
        text += &format!("2026-03-14 12:0{minute}:00,2{minute},\n");
        text += &format!("2026-03-14 12:0{minute}:02,,4{minute}\n");
    }
    let from_file = load(text);
    assert_eq!(readings(&from_file), "temp=20,21,22,23 hum=40,41,42,43");
    assert_eq!(from_file.nodes[0].times[0], instant("2026-03-14T12:00:02Z"));

    // A lab has a row for each message.
    let messages = [(0, 20.0), (2, f64::NAN), (60, 21.0), (62, f64::NAN)];
    let mut live = node("desk", messages);
    live.channels.push(Channel {
        values: vec![f64::NAN, 40.0, f64::NAN, 41.0],
        ..Channel::default()
    });
    assert_eq!(
        table(&recording(vec![live])),
        [
            (LabTime(2_000), vec![Some(20.0), Some(40.0)]),
            (LabTime(62_000), vec![Some(21.0), Some(41.0)])
        ]
    );
}

/// Nodes whose readings count their rows, at steps that may be regular, irregular or nothing.
fn counting_nodes(seed: u64) -> Recording {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut nodes = Vec::new();
    for _ in 0..random.usize(1..4) {
        let mut second = 0;
        let rows = (0..random.u32(1..40)).map(|row| {
            second += [30, 30, 30, random.i64(0..3), random.i64(0..2_000)][random.usize(..5)];
            (second, f64::from(row))
        });
        nodes.push(node("n", rows));
    }
    recording(nodes)
}

#[test]
fn a_table_has_every_reading_in_order_and_none_before_its_time() {
    for seed in 0..300 {
        let recording = counting_nodes(seed);
        let table = table(&recording);
        for (column, node) in recording.nodes.iter().enumerate() {
            let mut shown = Vec::new();
            for (time, cells) in &table {
                if let Some(row) = cells[column] {
                    assert!(node.times[row as usize] <= *time, "seed {seed}");
                    shown.push(row);
                }
            }
            shown.dedup();
            assert_eq!(shown, node.channels[0].values, "seed {seed}");
        }
    }
}

#[test]
fn a_dataset_has_no_reading_from_the_future() {
    let mut compared = 0;
    for seed in 0..300 {
        let recording = counting_nodes(seed);
        let [one, other, ..] = &recording.nodes[..] else {
            continue;
        };
        let (dataset, _) = Dataset::unlabelled(&recording, &[one, other]).unwrap();
        let [_, column] = &dataset.columns[..] else {
            continue;
        };
        for (time, &row) in dataset.times.iter().zip(&column.values) {
            assert!(
                row.is_nan() || other.times[row as usize] <= *time,
                "seed {seed}"
            );
        }
        compared += 1;
    }
    assert!(compared > 20);
}
