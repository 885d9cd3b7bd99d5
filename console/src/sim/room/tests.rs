use std::ops::Range;

use super::*;

const ROWS_PER_DAY: usize = 2_880;
const TEMPERATURE: usize = 0;
const LIGHT: usize = 2;

/// The built-in room with more in its file, from Thursday 1 January 1970.
fn recorded(addition: &str, days: u32) -> Recording {
    let room = Room::parse(&format!("{}\n{addition}", tacit_data::ROOM)).unwrap();
    room.record(LabTime(0), days, TimeZone::UTC)
}

/// At the last desk.
fn mean(recording: &Recording, channel: usize, days: Range<usize>) -> f64 {
    let values = &recording.nodes[3].channels[channel].values;
    let values = &values[days.start * ROWS_PER_DAY..days.end * ROWS_PER_DAY];
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn the_timer_heats_on_a_holiday_and_not_at_the_weekend_though_nobody_comes_on_either() {
    let room = recorded(
        "[calendar]\nholidays = [1]\n[plant]\nhours = [6, 18]\nheat_c = 6",
        5,
    );
    let stays = room
        .zones
        .iter()
        .flat_map(|zone| &zone.spans)
        .filter(|span| &*span.class == "occupied");
    let used_days =
        std::collections::BTreeSet::from_iter(stays.map(|stay| (stay.start - LabTime(0)) / DAY));
    assert_eq!(Vec::from_iter(used_days), [0, 4]);
    assert!(mean(&room, TEMPERATURE, 1..2) > mean(&room, TEMPERATURE, 2..3) + 2.0);
}

#[test]
fn spring_is_warmer_and_brighter_than_winter() {
    let room = recorded(
        "[calendar]\nabsence = 1\n[seasons]\ntemperature_c = 4\ndaylight_hours = 4",
        120,
    );
    assert!(mean(&room, TEMPERATURE, 113..120) > mean(&room, TEMPERATURE, 0..7) + 3.0);
    assert!(mean(&room, LIGHT, 106..120) > mean(&room, LIGHT, 0..14) * 2.0);
}

#[test]
fn a_move_changes_readings_from_its_day_on() {
    let still = recorded("", 2);
    let moved = recorded(
        "moved = { day = 1, gain = { light = 2 }, offset = { temperature = 3 } }",
        2,
    );
    assert_eq!(mean(&moved, LIGHT, 0..1), mean(&still, LIGHT, 0..1));
    assert!((mean(&moved, LIGHT, 1..2) - 2.0 * mean(&still, LIGHT, 1..2)).abs() < 0.5);
    assert!((mean(&moved, TEMPERATURE, 1..2) - mean(&still, TEMPERATURE, 1..2) - 3.0).abs() < 0.01);
}

#[test]
fn every_example_in_the_built_in_file_works() {
    let is_example = |line: &&str| line.starts_with('[') || line.contains(" = ");
    let comments = tacit_data::ROOM
        .lines()
        .filter_map(|line| line.strip_prefix("# "));
    let room = recorded(
        &comments.filter(is_example).collect::<Vec<_>>().join("\n"),
        1,
    );
    let names: Vec<_> = room.nodes[0]
        .channels
        .iter()
        .map(|channel| &channel.name)
        .collect();
    assert_eq!(names, ["temperature", "humidity", "light", "co2", "sound"]);
}
