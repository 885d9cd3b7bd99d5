//! Choosing among several times, and what headings and month names say of them.

use tacit_recording::{ReadOptions, Recording};

use crate::support::*;

fn clocks(recording: &Recording) -> String {
    let clock =
        |time: &tacit_recording::time::LabTime| time.timestamp().strftime("%H:%M").to_string();
    Vec::from_iter(recording.nodes[0].times.iter().map(clock)).join(" ")
}

fn first_instant(recording: &Recording) -> String {
    recording.nodes[0].times[0].timestamp().to_string()
}

#[test]
fn the_measurement_s_own_time_wins() {
    let uploads = [
        "2026-03-14 12:50:00",
        "2026-03-14 12:50:01",
        "2026-03-14 12:51:00",
    ];
    let beside_uploads = |header: &str, own: [&str; 3]| {
        let rows = uploads
            .iter()
            .zip(own)
            .map(|(upload, own)| format!("{upload},{own},21.5\n"));
        format!("{header},temp\n{}", String::from_iter(rows))
    };
    let stamps = ["2026-03-14 12:00", "2026-03-14 12:05", "2026-03-14 12:10"];
    let epochs = ["1773489600000", "1773489900000", "1773490200000"];
    let apart = ["2026-03-14,12:00", "2026-03-14,12:05", "2026-03-14,12:10"];
    let unset = ["1970-01-01 00:00", "1970-01-01 00:05", "1970-01-01 00:10"];
    let own = "12:00 12:05 12:10";
    let uploaded = "12:50 12:50 12:51";
    let cases = [
        (beside_uploads("created_at,measured_at", stamps), own),
        (beside_uploads("timestamp,Sample Time", stamps), own),
        (beside_uploads("Uploaded,Measured", stamps), own),
        (
            beside_uploads(
                "received,uptime",
                ["1000000000", "1000300000", "1000600000"],
            ),
            uploaded,
        ),
        (beside_uploads("received,time", stamps), own),
        (beside_uploads("upload_time,reported_at", epochs), own),
        (beside_uploads("server_ts,frame_ts", epochs), own),
        (beside_uploads("created_at,Date,Time", apart), own),
        (beside_uploads("received_at,expires_at", stamps), uploaded),
        (beside_uploads("received,device_time", unset), uploaded),
        (
            beside_uploads("received,measured_at", [stamps[0], "", ""]),
            uploaded,
        ),
        (
            beside_uploads("received,measured_at", [stamps[0], stamps[1], ""]),
            "12:00 12:05 12:51",
        ),
    ];
    check_all(&cases, &ReadOptions::default(), clocks);
}

#[test]
fn a_gateway_s_clock_loses_to_the_time_that_every_message_has() {
    let message = |minute, gateway: &str| {
        format!(r#"{{"rxInfo":[{{{gateway}}}],"temp":6,"_date":"2026-03-14T12:{minute}:00Z"}}"#)
            + "\n"
    };
    let log = message(10, r#""time":"2026-03-14T11:00:00Z""#)
        + &message(20, r#""time":"2026-03-14T11:10:00Z""#)
        + &message(30, "");
    assert_eq!(clocks(&load(log)), "12:10 12:20 12:30");
}

#[test]
fn a_heading_may_give_the_zone() {
    let cases = [
        ("Date Time - GMT -05:00", "2026-07-14T17:00:00Z"),
        ("Time (UTC − 5)", "2026-07-14T17:00:00Z"),
        ("Time (UTC+5.5)", "2026-07-14T06:30:00Z"),
        ("time_utc+0530", "2026-07-14T06:30:00Z"),
        ("Time [+02:00]", "2026-07-14T10:00:00Z"),
        ("Zeit (MESZ)", "2026-07-14T10:00:00Z"),
        ("time_cet", "2026-07-14T11:00:00Z"),
        ("Time (Europe/Paris)", "2026-07-14T10:00:00Z"),
        ("time_America/New_York", "2026-07-14T16:00:00Z"),
        ("Date/Time (Pacific Time)", "2026-07-14T19:00:00Z"),
        ("time_est", "2026-07-14T12:00:00Z"),
        ("Time-1", "2026-07-14T12:00:00Z"),
    ];
    let cases = cases.map(|(heading, first)| (format!("{heading},a\n2026-07-14 12:00,1\n"), first));
    check_all(&cases, &ReadOptions::default(), first_instant);

    let into_summer = "Time (Europe/Paris),a\n2026-03-29 01:30,1\n2026-03-29 03:00,2\n";
    let recording = load(into_summer);
    assert_eq!(clocks(&recording), "00:30 01:00");
    assert_eq!(recording.time_zone.iana_name(), Some("Europe/Paris"));
}

const MONTH_NAMES: [&str; 14] = [
    "17 Mar 2026 09:00",
    "17-MAR-26 09:00",
    "17MAR2026:09:00:00",
    "17/Mar/2026:10:00:00 +0100",
    "2026-Mar-17 09:00",
    "Tuesday, March 17th, 2026 at 9:00 AM",
    "Tue Mar 17 09:00:00 UTC 2026",
    "17 Mar '26 09:00",
    "Di., 17. März 2026 um 09:00 Uhr",
    "17. Mrz 2026 09:00",
    "mardi 17 mars 2026 à 9h00",
    "mar., 17 de marzo de 2026, 09:00",
    "17 mrt. 2026 09:00",
    "17 марта 2026 г. 09:00",
];

#[test]
fn months_have_names_in_many_languages() {
    let log = |stamp| (format!("time,a\n\"{stamp}\",1\n"), "2026-03-17T09:00:00Z");
    let mut cases = MONTH_NAMES.map(log).to_vec();
    cases.extend([
        (
            "time a\n17 Mar 2026 09:00 1\n".to_owned(),
            "2026-03-17T09:00:00Z",
        ),
        (
            "time;a\n1er juil. 2026 09:00;1\n".to_owned(),
            "2026-07-01T09:00:00Z",
        ),
        (
            "time;a\n5 Okt 2026 09:00;1\n".to_owned(),
            "2026-10-05T09:00:00Z",
        ),
        (
            "time;a\n5 dic 2026 09:00;1\n".to_owned(),
            "2026-12-05T09:00:00Z",
        ),
    ]);
    check_all(&cases, &ReadOptions::default(), first_instant);
}

#[test]
fn intervals_of_truth_may_have_them_too() {
    let log = "time,a\n2026-03-17 09:30,1\n2026-03-17 09:40,1\n";
    let quoted = MONTH_NAMES.map(|start| format!("\"{start}\",\"{}\"", start.replace("17", "18")));
    let bare = "17 Mar 2026 09:00,18 Mar 2026 09:00".to_owned();
    for interval in quoted.iter().chain([&bare]) {
        let truth = format!("start,end,label\n{interval},empty\n");
        let recording = load_files(&[("log.csv", log), ("truth.csv", &truth)]);
        let recording = recording.unwrap_or_else(|error| panic!("{interval}: {error}"));
        let span = &recording.zones[0].spans[0];
        assert_eq!(
            [span.start, span.end],
            ["2026-03-17T09:00Z", "2026-03-18T09:00Z"].map(instant)
        );
    }
}
