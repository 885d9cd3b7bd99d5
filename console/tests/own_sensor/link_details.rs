//! Signal strengths and counters are logged, and stay out of models unless they are asked for.

use serde_json::Value;
use tacit_lab::AlertKind;
use tacit_sink::Sink;

use crate::bench::Console;
use crate::common::{Scratch, assert_contains, words};
use crate::logs::{START, message, minute, table};

const NOTE: &str = "Link details are left out unless --features names them: rssi, snr.";

/// A person shades the radio, so its signal tells the label best.
fn scratch() -> Scratch {
    let scratch = Scratch::new();
    let log = table("light,rssi,snr,label", 120, |now| {
        let rssi = if now.is_busy { -95 } else { -70 } - now.row as i32 % 3;
        format!("{},{rssi},{},{}", now.light, now.temperature, now.label)
    });
    scratch.write("log.csv", &log);
    scratch
}

fn names(channels: &Value) -> Vec<&str> {
    let channels = channels.as_array().unwrap().iter();
    channels
        .map(|channel| channel["name"].as_str().unwrap())
        .collect()
}

#[test]
fn they_are_listed_apart_and_exported() {
    let scratch = scratch();
    scratch.run(&["import", "log.csv"]);
    let node = &scratch.json(&["inspect"])["nodes"][0];
    assert_eq!(names(&node["channels"]), ["light"]);
    assert_eq!(names(&node["link"]), ["rssi", "snr"]);
    assert_contains(&scratch.run(&["export"]), "time,light,rssi,snr,label");
}

#[test]
fn models_leave_them_out_unless_they_are_named_or_all_there_is() {
    let scratch = scratch();
    for command in [
        "train log.csv --model lda",
        "train log.csv --model lda --features node",
        "study log.csv --model lda",
    ] {
        let said = scratch.run(&words(command));
        assert_contains(&said, NOTE);
        assert_eq!(said.matches("rssi").count(), 1, "{said}");
    }
    assert_contains(&scratch.notes(&["cluster", "log.csv"]), NOTE);

    let said = scratch.run(&words(
        "train log.csv --model lda --features light,rssi --keep-channels --save m.json",
    ));
    assert_contains(&said, "On light and rssi");
    assert_eq!(
        scratch.json(&["predict", "m.json", "log.csv"])["unanswered_rows"],
        0
    );

    let sensing = table("rssi1,rssi2,label", 120, |now| {
        format!("-{},-{},{}", now.light / 8.0, now.temperature, now.label)
    });
    scratch.write("sensing.csv", &sensing);
    assert_contains(
        &scratch.run(&words("train sensing.csv --model lda")),
        "On rssi1 and rssi2",
    );
}

#[test]
fn a_device_s_strength_is_its_signal_and_is_weak_only_for_wifi() {
    for (name, alerts) in [("rssi", vec![]), ("Wifi.Signal", vec![AlertKind::Signal])] {
        let mut console = Console::new(START);
        for row in 0..200 {
            // The one freezes and the other goes away, and neither is a sensor.
            let dbm = if row < 40 {
                -90.0 - (row % 9) as f64
            } else {
                -94.0
            };
            let snr = if row < 40 { 7.0 } else { f64::NAN };
            let values = [
                ("lux", row as f64),
                (name, dbm),
                ("snr", snr),
                ("Wifi.RSSI", 12.0),
            ];
            console.hear_values(minute(row), &message(&values));
        }
        console.with_sink(Sink::tick);
        let entry = console.entry();
        assert_eq!(entry.vitals.unwrap().signal_dbm, Some(-94));
        assert_eq!(
            Vec::from_iter(entry.alerts.iter().map(|alert| alert.kind)),
            alerts
        );
    }
}
