//! A week that a quiet stand-in lives through, as the commands then show it.

use std::fmt::Write;

use crate::common::{Process, Scratch, assert_contains, public_data, words};

const MINUTES_A_ROW: usize = 5;
const ROWS_A_DAY: usize = 24 * 60 / MINUTES_A_ROW;
const LATER: &str = "2026-03-05";

/// The light and the temperature. Only the light tells whether anyone is there.
fn readings(row: usize) -> (bool, f64, f64) {
    let is_in_use = (9..17).contains(&(row % ROWS_A_DAY * MINUTES_A_ROW / 60));
    let light = if is_in_use { 400 + row * 7 % 40 } else { 0 };
    (
        is_in_use,
        light as f64,
        (2_000 + row * 13 % 200) as f64 / 100.0,
    )
}

fn log(rows: std::ops::Range<usize>) -> String {
    let mut text = "time,light,temp,state\n".to_owned();
    for row in rows {
        let (day, minute) = (2 + row / ROWS_A_DAY, row % ROWS_A_DAY * MINUTES_A_ROW);
        let (is_in_use, light, temperature) = readings(row);
        let state = if is_in_use { "occupied" } else { "empty" };
        let time = format!("2026-03-{day:02} {:02}:{:02}:00", minute / 60, minute % 60);
        writeln!(text, "{time},{light},{temperature},{state}").unwrap();
    }
    text
}

/// Returns when the stand-in has played `earlier.csv`, been given a model, and played `later.csv`.
fn deploy(scratch: &Scratch, sim_options: &str, history: &str) -> [Process; 2] {
    let mut stand_in = scratch.sim(
        "port",
        &words(&format!("earlier.csv --then later.csv {sim_options}")),
    );
    let collector = scratch.collect(&["--serial", "port"]);
    stand_in.wait_to_print("Paused");
    scratch.run(&["node", "set", "--all", "--history", history]);
    scratch.run(&words("train --model lda --inputs readings"));
    scratch.run(&["upload"]);
    stand_in.wait_to_print("Finished");
    [stand_in, collector]
}

fn deployed(history: &str) -> (Scratch, [Process; 2]) {
    let scratch = Scratch::new();
    scratch.write("earlier.csv", &log(0..3 * ROWS_A_DAY));
    scratch.write("later.csv", &log(3 * ROWS_A_DAY..6 * ROWS_A_DAY));
    let processes = deploy(&scratch, "--label state", history);
    (scratch, processes)
}

/// The light and the temperature of each row.
fn exported(scratch: &Scratch, options: &str) -> Vec<[Option<f64>; 2]> {
    let table = scratch.run(&words(&format!("export {options}")));
    let cells = |row: &str| [1, 2].map(|column| row.split(',').nth(column).unwrap().parse().ok());
    table.lines().skip(1).map(cells).collect()
}

#[test]
fn by_default_the_lab_has_every_sample_that_the_model_saw_and_can_train_on_them() {
    let (scratch, _processes) = deployed("auto");
    let inspected = scratch.json(&["inspect"]);
    let [light, temperature] = [0, 1].map(|position| &inspected["nodes"][0]["channels"][position]);
    assert_eq!(light["history"], 3 * ROWS_A_DAY);
    assert_eq!(
        (&temperature["history"], &temperature["missing"]),
        (&(3 * 24).into(), &0.into())
    );
    assert_contains(
        &scratch.run(&["inspect"]),
        "History, and not exact: light ±",
    );

    let rows = exported(&scratch, "");
    assert_eq!(rows.len(), 6 * ROWS_A_DAY);
    for (row, [kept, _]) in rows.iter().enumerate() {
        let (is_in_use, exact, _) = readings(row);
        let tolerance = if is_in_use {
            light["tolerance"].as_f64().unwrap()
        } else {
            0.0
        };
        assert!((kept.unwrap() - exact).abs() <= tolerance, "row {row}");
    }
    assert_eq!(exported(&scratch, "--exact").len(), 3 * ROWS_A_DAY);

    let packets = &scratch.json(&["report", "--from", LATER])["nodes"][0]["packets"];
    assert_eq!(
        (&packets["history"], &packets["audit"]),
        (&0.into(), &0.into())
    );

    // The resting thermometer costs training none of those rows.
    let trained = scratch.run(&words(&format!("train --model lda --from {LATER}")));
    assert!(!trained.contains("eft out"), "{trained}");
    assert!(!scratch.run(&["doctor"]).contains("history"));
}

#[test]
fn a_named_channel_is_kept_although_the_model_does_not_read_it() {
    let (scratch, _processes) = deployed("Temp=0.1");
    for (row, [_, kept]) in exported(&scratch, "").iter().enumerate() {
        assert!((kept.unwrap() - readings(row).2).abs() <= 0.1, "row {row}");
    }

    let set = |history| ["node", "set", "--all", "--history", history];
    assert_contains(
        &scratch.run(&set("light=2.5")),
        "every sample of light ±2.5, and one in each heartbeat of temp",
    );
    assert_contains(&scratch.error(&set("lux=1")), "Choose from: light, temp");
    assert_contains(&scratch.error(&set("light=0,5")), "\"5\" is no tolerance");
}

#[test]
fn with_history_off_only_the_labels_arrive() {
    let (scratch, _processes) = deployed("off");
    assert_eq!(exported(&scratch, "").len(), 3 * ROWS_A_DAY);
}

#[test]
#[ignore = "needs TACIT_DATA"]
fn a_desk_with_a_microphone_takes_at_most_a_fifth_more_packets() {
    let text =
        std::fs::read_to_string(public_data().join("room-occupancy/Occupancy_Estimation.csv"))
            .unwrap();
    let mut presence = String::new();
    for (row, line) in text.lines().enumerate() {
        let (readings, count) = line.rsplit_once(',').unwrap();
        writeln!(
            presence,
            "{readings},{}",
            if row == 0 {
                "state"
            } else if count == "0" {
                "0"
            } else {
                "1"
            }
        )
        .unwrap();
    }
    let packets = |history| {
        let scratch = Scratch::new();
        // The same days a year earlier, to train on.
        scratch.write(
            "earlier.csv",
            &presence.replace("2017/", "2016/").replace("2018/", "2017/"),
        );
        scratch.write("later.csv", &presence);
        let _processes = deploy(&scratch, "--label state --features S1", history);
        let packets = &scratch.json(&words("report --from 2017-12-01"))["nodes"][0]["packets"];
        ["changes", "heartbeats", "history"]
            .map(|kind| packets[kind].as_u64().unwrap())
            .iter()
            .sum::<u64>()
    };
    let (alone, with_history) = (
        packets("off"),
        packets("S1_Temp=0.1,S1_Light=10,S1_Sound=0.1"),
    );
    assert!(
        alone < with_history && 5 * with_history <= 6 * alone,
        "{with_history} for {alone}"
    );
}
