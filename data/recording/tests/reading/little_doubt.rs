//! Files that leave something unsaid, but little doubt of it.

use tacit_recording::time::SECOND;
use tacit_recording::{Problem, ReadOptions};

use crate::support::*;

#[test]
fn the_dates_show_the_decimal_mark() {
    check_readings(&[
        ("Datum;Uhrzeit;pH\n04.03.2026;09:00;7,870\n", "pH=7.87"),
        ("date;pH\n14/03/2026 09:00;7,870\n", "pH=7.87"),
        ("Zeit\tpH\n14.03.2026 09:00\t7,870\n", "pH=7.87"),
        ("time;pH\n2026-03-14 09:00:00,5;7,870\n", "pH=7.87"),
        (
            "Zeit;lux\n14.03.2026 09:00;987\n14.03.2026 09:01;1.012\n",
            "lux=987,1012",
        ),
        ("time,lux\n3/14/2026 9:00,\"1,012\"\n", "lux=1012"),
    ]);
    let day_first = ReadOptions {
        date_order: "dmy".parse().ok(),
        ..ReadOptions::default()
    };
    let (recording, findings) = load_with("date;pH\n03/04/2026;7,870\n", &day_first);
    assert_eq!(readings(&recording), "pH=7.87");
    assert!(findings.notes.iter().any(|note| note.contains("--decimal")));

    for doubtful in [
        "date;lux\n3/14/2026;1,012\n",
        "time,lux\n14/03/2026 09:00,\"1,012\"\n",
        "Zeit;lux\n14.03.2026 09:00;987\n14.03.2026 09:01;1,012\n",
    ] {
        assert_error!(
            refusal(doubtful),
            Problem::AmbiguousNumber { .. },
            "--decimal"
        );
    }
}

#[test]
fn a_header_may_be_split_otherwise_than_its_rows() {
    let under = |header, mark| {
        format!("{header}\n2026-03-14 12:00|21|40\n2026-03-14 12:01|22|41\n").replace('|', mark)
    };
    let named = "temp=21,22 hum=40,41";
    check_readings(&[
        (under("time temp hum", "\t"), named),
        (under("Date Time temp (°C) hum", "\t"), named),
        (under("time\ttemp hum", "\t"), named),
        (under("# time, temp, hum", ";"), named),
        (under("time;temp;hum", ","), named),
        (under("time,temp,hum", " "), named),
        (
            under("time   air temp   hum", "\t"),
            "air temp=21,22 hum=40,41",
        ),
        (
            under("Living room log", "\t"),
            "column2=21,22 column3=40,41",
        ),
    ]);
}

#[test]
fn a_greeting_with_as_many_words_is_no_header() {
    let (recording, _) = load_with("Sensor starting\n21\t40\n", &every(SECOND));
    assert_eq!(readings(&recording), "column1=21 column2=40");
}

#[test]
fn a_period_is_assumed_only_where_there_are_no_times() {
    let options = ReadOptions {
        assumed_period: Some(SECOND),
        ..ReadOptions::default()
    };
    let (recording, findings) = load_with("red green\n0.5\t0.25\n0.75\t0.5\n", &options);
    assert_eq!(readings(&recording), "red=0.5,0.75 green=0.25,0.5");
    assert_eq!(findings.assumed_period, Some(SECOND));
    assert_eq!(
        load_with(timed("a", &["1"]), &options).1.assumed_period,
        None
    );
}

/// Rows with no header, two seconds apart with some jitter: a time, the `number` of
/// the row, and two readings that each go with that number if `follow` says so.
fn log(mut number: impl FnMut(usize) -> usize, follow: [bool; 2]) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let row = |row: usize| {
        let number = number(row);
        let time = 1_773_489_600_000 + 2_000 * row + random.usize(..300);
        let [first, second] = follow.map(|follows| {
            let level = if follows { number as f64 * 3.0 } else { 0.0 };
            20.0 + level + random.f64() / 5.0
        });
        format!("{time},{number},{first:.2},{second:.2}\n")
    };
    (0..120).map(row).collect()
}

#[test]
fn a_nameless_number_may_tell_senders_apart() {
    let mut random = fastrand::Rng::with_seed(2);
    let in_turn = log(|row| row % 3, [true, false]);
    let under_unknown_name = format!("time,src,a,b\n{}", log(|row| 5 + row % 3, [true, false]));
    let in_any_order = log(|_| random.usize(1..=3), [true, true]);
    for log in [in_turn, under_unknown_name, in_any_order] {
        let recording = load(log);
        assert_eq!(recording.nodes.len(), 3);
        assert_eq!(recording.nodes[0].channels.len(), 2);
    }
}

#[test]
fn a_state_or_a_head_count_is_no_sender() {
    let mut random = fastrand::Rng::with_seed(2);
    let cases = [
        (log(|row| row / 10 % 2, [true, true]), false),
        (log(|row| 1 + row / 8 % 3, [true, true]), false),
        (log(|row| 1 + row % 3, [false, false]), false),
        (
            format!("time,people,a,b\n{}", log(|row| row % 3, [true, true])),
            false,
        ),
        (log(|_| random.usize(..2), [true, true]), true),
        (log(|_| random.usize(..4), [true, true]), true),
        (log(|row| row % 2, [true, false]), true),
    ];
    for (case, (log, is_doubtful)) in cases.into_iter().enumerate() {
        let (recording, findings) = load_with(log, &ReadOptions::default());
        assert_eq!(recording.nodes.len(), 1, "case {case}");
        let names_option = findings.notes.iter().any(|note| note.contains("--node"));
        assert_eq!(names_option, is_doubtful, "case {case}");
    }
}
