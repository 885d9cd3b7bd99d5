//! Error codes and impossible readings go, and genuine readings stay.

use tacit_recording::{ReadOptions, Recording};

use crate::support::*;

/// A log with the channel in `name=1,2,3`, and a second one that keeps every row in the recording.
fn log_of(channel: &str) -> String {
    let (name, values) = channel.split_once('=').unwrap();
    let rows: Vec<_> = values
        .split(',')
        .map(|value| format!("{value},0"))
        .collect();
    timed(&format!("{name},k"), &rows)
}

fn first_channel(recording: &Recording) -> String {
    readings(recording).split(" k=").next().unwrap().to_owned()
}

#[test]
fn codes_and_impossible_readings_are_set_aside() {
    let cases = [
        (
            "temp=85,21,21.5,-127,-127,22,85,85,22",
            "temp=NaN,21,21.5,NaN,NaN,22,NaN,NaN,22",
        ),
        ("temp=-127,-127", "temp=NaN,NaN"),
        ("tempF=70,185,71,-196.6", "tempF=70,NaN,71,NaN"),
        ("temp=21,-300,22,999,21", "temp=21,NaN,22,NaN,21"),
        ("field1=21,-127,22,-9999,85", "field1=21,NaN,22,NaN,NaN"),
        ("temp=21,655.3,22,-140,22", "temp=21,NaN,22,NaN,22"),
        (
            "humidity=40,41,150,42,-5,43",
            "humidity=40,41,NaN,42,NaN,43",
        ),
        (
            "Rad_Avg=0,-7999,1100,7999,430",
            "Rad_Avg=0,NaN,1100,NaN,430",
        ),
        ("CH1=0.5,99999,-99999,0.6", "CH1=0.5,NaN,NaN,0.6"),
        ("volts=1.5,9.9E37,1.6,-9.9E37", "volts=1.5,NaN,1.6,NaN"),
        ("CH2=BURNOUT,1,+++++++,BURNOUT", "CH2=NaN,1,NaN,NaN"),
        ("pulses=3,-2147483648,5", "pulses=3,NaN,5"),
        ("light=0,300,-2,400", "light=0,300,NaN,400"),
        ("CO2=450,0,460,65535,470", "CO2=450,NaN,460,NaN,470"),
    ];
    let cases = cases.map(|(channel, cleaned)| (log_of(channel), cleaned));
    check_all(&cases, &ReadOptions::default(), first_channel);
}

#[test]
fn genuine_readings_stay() {
    let cases = [
        "temp=60,72,85,93,85,80",
        "temp=20,50,85,120,180",
        "temp=20,300,420,310,140,20",
        "tempF=83,84,85,85,86",
        "temp=-110,-120,-127,-135",
        "temp=900,999,1100",
        "total=7990,7995,7999",
        "light=0,85,0,999,3",
        "light=20000,50000,65535",
        "rssi=-90,-127,-100",
        "humidity=412,530,618",
        "humidity=99,100.4,98",
        "CO2_Slope=0,-1.5,2",
        "light=-1.2,-1.1,0.3,2",
        "CO2=800,999,2000",
    ];
    let cases = cases.map(|channel| (log_of(channel), channel));
    check_all(&cases, &ReadOptions::default(), first_channel);
}

#[test]
fn a_raw_recording_can_be_cleaned_later_with_the_same_count() {
    let text = log_of("temp=21,85,22");
    let (mut raw, _) = load_with(&text, &uncleaned());
    assert_eq!(first_channel(&raw), "temp=21,85,22");

    let (_, findings) = load_with(&text, &ReadOptions::default());
    let skipped = raw.clean();
    assert_eq!(skipped, findings.skipped);
    assert_eq!(
        skipped[0].to_string(),
        "temp: the power-on value of a DS18B20 (1, at 2026-03-14 12:01:00)"
    );
}
