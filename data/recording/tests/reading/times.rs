//! Dates, clocks and zones.

use jiff::tz::TimeZone;
use tacit_recording::time::Length;
use tacit_recording::{DateOrder, Problem, ReadOptions, Recording};

use crate::support::*;

/// A log with a reading at each of these times.
fn log(heading: &str, times: &[impl AsRef<str>]) -> String {
    let mut text = format!("{heading};temp\n");
    for (row, time) in times.iter().enumerate() {
        text += &format!("{};2{row}.5\n", time.as_ref());
    }
    text
}

fn start(recording: &Recording) -> String {
    recording.nodes[0].times[0].timestamp().to_string()
}

#[test]
fn one_instant_in_many_spellings() {
    let stamps = [
        "2026-03-14T13:05:00Z",
        "2026-03-14 13:05",
        "2026/3/14 13:5:0",
        "2026-03-14T18:35:00.000000+05:30",
        "2026-03-14 08:05:00 -0500",
        "2026-03-14 14:05:00 +0100 CET",
        "2026-03-14T14:05:00+01:00[Europe/Paris]",
        "2026-03-14 14:05:00 CET",
        "14.03.2026, 13:05:00",
        "14.03.26 13:05",
        "14/03/2026 13h05",
        "14.3.2026 13.05.00",
        "14/03/2026 13:05:00,000",
        "3/14/2026 1:05:00 PM",
        "3/14/26 1:05pm",
        "14-Mar-2026 13:05:00",
        "March 14th, 2026 at 01:05 p.m.",
        "Sat Mar 14 13:05:00 2026",
        "Sat, 14 Mar 2026 13:05:00 GMT",
        "Sat Mar 14 2026 14:05:00 GMT+0100 (Central European Standard Time)",
        "13:05:00 14/03/2026",
        "20260314T130500Z",
        "20260314130500",
        "2026-03-14_13-05-00",
        "2026年3月14日 13:05",
        "1773493500",
        "1773493500,0",
        "1773493500000",
        "1773493500000000000",
        "46095.5451388889",
    ];
    let mut cases: Vec<_> = stamps.iter().map(|stamp| log("time", &[stamp])).collect();
    cases.extend([
        log("Date Time, GMT-05:00", &["03/14/26 08:05:00 AM"]),
        log("time;tz", &["2026-03-14 14:05;+01:00"]),
        log("Time;Date", &["13:05:00;14/03/2026"]),
        log("Date;Time", &["2026-03-14 00:00:00;1:05 PM"]),
        log("Date;Time", &["20260314;13:05"]),
        log("year;month;day;hour;minute", &["2026;3;14;13;5"]),
        log(
            "_start;_time",
            &["2026-01-01T00:00:00Z;2026-03-14T13:05:00Z"],
        ),
    ]);
    let cases: Vec<_> = cases
        .into_iter()
        .map(|text| (text, "2026-03-14T13:05:00Z temp=20.5"))
        .collect();
    check_all(&cases, &ReadOptions::default(), |recording| {
        format!("{} {}", start(recording), readings(recording))
    });
}

#[test]
fn twelve_o_clock_is_midnight_in_the_morning() {
    let text = log(
        "time",
        &["3/14/26 12:00 AM", "3/14/26 11:00 AM", "3/14/26 12:00 PM"],
    );
    assert_eq!(seconds(&load(text)), [0.0, 39_600.0, 43_200.0]);
}

#[test]
fn an_ambiguous_date_stops_until_something_settles_it() {
    let unclear = log("time", &["03/04/2026 10:00", "04/04/2026 10:00"]);
    assert_error!(
        refusal(&unclear),
        Problem::AmbiguousDate { .. },
        "\"03/04/2026\" on line 2 is ambiguous"
    );

    let month_first = ReadOptions {
        date_order: Some(DateOrder::MonthFirst),
        ..ReadOptions::default()
    };
    let (by_option, _) = load_with(&unclear, &month_first);
    assert_eq!(start(&by_option), "2026-03-04T10:00:00Z");

    let by_later_row = load(unclear.clone() + "13/04/2026 10:00;22\n");
    assert_eq!(start(&by_later_row), "2026-04-03T10:00:00Z");

    let by_heading = load(unclear.replace("time", "Time(DD/MM/YYYY H:mm)"));
    assert_eq!(start(&by_heading), "2026-04-03T10:00:00Z");

    let later = log("time", &["13/04/2026 10:00"]);
    let by_later_file = load_files(&[("a.csv", &unclear), ("b.csv", &later)]).unwrap();
    assert_eq!(start(&by_later_file), "2026-04-03T10:00:00Z");
}

#[test]
fn the_next_day_shows_which_end_a_short_year_is_at() {
    let two_days = log("time", &["26/03/14 10:00", "26/03/15 10:00"]);
    assert_eq!(start(&load(two_days)), "2026-03-14T10:00:00Z");

    let one_day = log("time", &["26-03-14 10:00"]);
    assert_error!(
        refusal(one_day),
        Problem::AmbiguousDate { .. },
        "--date-order"
    );
}

#[test]
fn mixed_and_unreadable_dates_are_refused() {
    let mixed = log("time", &["13/04/2026 10:00", "04/14/2026 10:00"]);
    assert_error!(
        refusal(mixed),
        Problem::MixedDates { .. },
        "line 3 the month"
    );

    let words = log("time", &["soon", "later"]);
    assert_error!(
        refusal(words),
        Problem::BadTimes { .. },
        "\"soon\" on line 2 is not a time"
    );
}

#[test]
fn a_clock_without_a_date_passes_midnight() {
    let recording = load(
        "23:59:00.000 -> t:1\n23:58:00.000 -> t:0\n00:00:00.000 -> t:2\n00:01:00.000 -> t:3\n",
    );
    assert_eq!(seconds(&recording), [0.0, 60.0, 120.0, 180.0]);
    assert_eq!(readings(&recording), "t=0,1,2,3");
}

#[test]
fn a_node_that_first_speaks_after_midnight_is_on_the_second_day() {
    let recording = load(
        "23:59:00 -> node=a t=1\n00:00:10 -> node=b t=2\n00:00:30 -> node=a t=3\n\
         00:01:10 -> node=b t=4\n",
    );
    assert_eq!(recording.nodes[1].times[0], instant("1970-01-02T00:00:10Z"));
}

fn local_times(recording: &Recording) -> Vec<String> {
    let times = recording.nodes[0].times.iter();
    times
        .map(|time| time.format(&recording.time_zone, "%F %R%:z"))
        .collect()
}

#[test]
fn offsets_that_change_keep_each_rows_local_time() {
    let paris = [
        "2026-03-29 01:30+01:00",
        "2026-03-29 03:00+02:00",
        "2026-10-26 09:00+01:00",
    ];
    let adelaide = [
        "2026-04-04 09:00+10:30",
        "2026-04-05 09:00+09:30",
        "2026-04-06 09:00+09:30",
    ];
    for written in [paris, adelaide] {
        assert_eq!(local_times(&load(log("time", &written))), written);

        let (earlier, later) = (log("time", &written[..1]), log("time", &written[1..]));
        let of_two_files = load_files(&[("1.csv", &earlier), ("2.csv", &later)]).unwrap();
        assert_eq!(local_times(&of_two_files), written);
    }
}

#[test]
fn offsets_that_fit_no_zone_are_pointed_out() {
    let text = log(
        "time",
        &["2026-01-10 09:00+01:00", "2026-01-11 09:00+05:00"],
    );
    let (recording, findings) = load_with(text, &ReadOptions::default());
    assert_eq!(local_times(&recording)[1], "2026-01-11 05:00+01:00");
    assert!(
        findings
            .notes
            .iter()
            .any(|note| note.contains("no known zone"))
    );
}

#[test]
fn changes_of_summer_time_lose_no_row_and_make_no_gap() {
    let day = |date: &str, clocks: &str| {
        let times: Vec<_> = clocks
            .split(' ')
            .map(|clock| format!("{date} {clock}"))
            .collect();
        log("time", &times)
    };
    let autumn = day("2026-10-25", "01:30 02:00 02:30 02:00 02:30 03:00");
    let changes = [
        autumn.clone(),
        day("2026-11-01", "00:30 01:00 01:30 01:00 01:30 02:00"),
        day("2026-03-29", "00:30 01:00 01:30 03:00 03:30 04:00"),
        day(
            "2026-10-25",
            "01:30+02:00 02:00+02:00 02:30+02:00 02:00+01:00 02:30+01:00 03:00+01:00",
        ),
    ];
    let cases = changes.map(|text| {
        (
            text,
            "[0.0, 1800.0, 3600.0, 5400.0, 7200.0, 9000.0] temp=20.5,21.5,22.5,23.5,24.5,25.5",
        )
    });
    check_all(&cases, &ReadOptions::default(), |recording| {
        format!("{:?} {}", seconds(recording), readings(recording))
    });

    let paris = ReadOptions {
        time_zone: TimeZone::get("Europe/Paris").ok(),
        ..ReadOptions::default()
    };
    let (recording, _) = load_with(autumn, &paris);
    assert_eq!(recording.nodes[0].times[5], instant("2026-10-25T02:00:00Z"));
}

#[test]
fn counted_time_needs_a_unit_and_survives_a_restart() {
    let restarted = log("millis", &["5000", "6000", "7000", "1000", "2000"]);
    assert_eq!(seconds(&load(restarted)), [0.0, 1.0, 2.0, 13.0, 14.0]);

    let fractions = log("Time (s)", &["0,0", "0,5", "1,0"]);
    assert_eq!(seconds(&load(fractions)), [0.0, 0.5, 1.0]);

    let without_unit = log("timestamp", &["0", "16", "32"]);
    assert_error!(
        refusal(&without_unit),
        Problem::UnknownTimeUnit { .. },
        "--time-unit"
    );

    let in_milliseconds = ReadOptions {
        time_unit: Some(1.0),
        ..ReadOptions::default()
    };
    let (recording, _) = load_with(&without_unit, &in_milliseconds);
    assert_eq!(seconds(&recording), [0.0, 0.016, 0.032]);
}

#[test]
fn rows_faster_than_their_clock_are_all_kept() {
    let recording = load(log(
        "time",
        &[
            "2026-03-14 10:00",
            "2026-03-14 10:00",
            "2026-03-14 10:01",
            "2026-03-14 10:01",
        ],
    ));
    assert_eq!(seconds(&recording), [0.0, 30.0, 60.0, 90.0]);
}

#[test]
fn lengths_read_as_they_are_written() {
    let lengths = [
        ("500ms", Length(500)),
        ("1.5s", Length(1500)),
        ("30s", Length(30_000)),
        ("5min", Length(300_000)),
        ("1h 30min", Length(5_400_000)),
        ("2d", Length(172_800_000)),
    ];
    for (text, length) in lengths {
        assert_eq!(text.parse(), Ok(length));
        assert_eq!(length.to_string(), text);
    }
    for text in ["30", "0s", "-5s", "soon"] {
        assert!(text.parse::<Length>().is_err(), "{text}");
    }
}
