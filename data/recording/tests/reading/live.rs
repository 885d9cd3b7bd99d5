//! What only live messages have: a header that came once, an earlier run, repeats, and the present time.

use tacit_recording::time::{HOUR, LabTime, Length, MINUTE, SECOND};
use tacit_recording::{Decoder, Device, Heard, Listener};

use crate::devices::{on_broker, on_port};
use crate::support::{instant, strings};

fn listener() -> Listener {
    Listener::new(Decoder::default())
}

#[test]
fn a_header_names_the_rows_below_it_and_chatter_does_not() {
    for (text, expected) in [
        (
            "temp,hum\n21,40\nReady\n22,41",
            "node: hum=40,41 temp=21,22",
        ),
        (
            "millis;Temp (°C);node\n100;21,5;a\n200;4,5;b",
            "a: Temp=21.5; b: Temp=4.5",
        ),
        ("temp light\n21 300", "node: light=300 temp=21"),
        ("Sensor ready\n21 300", "node: value1=21 value2=300"),
        ("Starting, please wait\n21,40", "node: value1=21 value2=40"),
    ] {
        assert_eq!(on_port(text, &mut listener()), expected);
    }
}

#[test]
fn channels_go_on_as_an_earlier_run_left_them() {
    let after = |address, channels: &[&str], columns: &[&str]| {
        let mut listener = listener();
        listener.recall(address, channels, &strings(columns));
        listener
    };
    assert_eq!(
        on_port("100,21", &mut after("port", &["temp"], &["ms", "temp"])),
        "node: temp=21"
    );
    assert_eq!(
        on_port("a,b\n1,2", &mut after("port", &["value1"], &[])),
        "node: value1=1 value2=2"
    );
    assert_eq!(
        on_port(r#"{"id":7,"t":1}"#, &mut after("port#7", &["t"], &[])),
        "7: t=1"
    );
    assert_eq!(
        on_port(
            "I (9) outside: temp=5",
            &mut after("port", &["temp", "outside.temp"], &[])
        ),
        "node: outside.temp=5"
    );
    assert_eq!(
        on_broker(
            "hall/mode heat",
            &mut after("hall", &["mode=heat", "mode=cool"], &[])
        ),
        "hall: mode=cool=0 mode=heat=1"
    );
}

#[test]
fn a_reading_that_comes_by_two_ways_counts_once() {
    let mut listener = listener();
    let now = instant("2026-03-16T09:00:00Z");
    let counts = ["hall", "attic", "hall"].map(|gateway| {
        match listener.hear_payload(
            &format!("home/{gateway}/BTtoMQTT/02AA"),
            r#"{"tempc":21}"#,
            false,
            now,
        ) {
            Heard::Samples(samples) => samples.len(),
            other => panic!("{other:?}"),
        }
    });
    assert_eq!(counts, [1, 0, 1]);
}

#[test]
fn a_signal_alone_makes_a_node_only_of_a_topic_that_was_named() {
    for (is_wanted, count) in [(true, 1), (false, 0)] {
        let heard = listener().hear_payload("tags/keys/rssi", "-70", is_wanted, LabTime(0));
        assert!(matches!(heard, Heard::Samples(samples) if samples.len() == count));
    }
}

/// The age of each message, which come `step` apart from 09:00 on.
fn ages(step: Length, times: &[&str]) -> Vec<Length> {
    let mut listener = listener();
    let mut now = instant("2026-03-16T09:00:00Z") - step;
    let mut age = |times: &&str| {
        now += step;
        match listener.hear_payload("desk", &format!(r#"{{{times},"lux":3}}"#), false, now) {
            Heard::Samples(samples) => now - samples[0].own_time.unwrap_or(now),
            other => panic!("{other:?}"),
        }
    };
    times.iter().map(&mut age).collect()
}

#[test]
fn a_measurement_has_its_own_time_if_that_can_be_believed() {
    let own = r#""received_at":"2026-03-16T08:59:00Z","measured_at":"2026-03-16T09:50:00+01:00""#;
    assert_eq!(ages(SECOND, &[own]), [10 * MINUTE]);
    assert_eq!(ages(SECOND, &[r#""ts":1773651300000"#]), [5 * MINUTE]);

    for doubtful in [
        r#""time":"2026-03-16 08:30:00""#,
        r#""time":"2026-03-16T09:10:00Z""#,
        r#""time":"2026-03-16T04:00:01Z""#,
        r#""time":"1970-01-01T00:00:09Z""#,
    ] {
        assert_eq!(ages(SECOND, &[doubtful]), [Length::ZERO], "{doubtful}");
    }
}

#[test]
fn a_backlog_keeps_its_times_and_a_stopped_clock_or_a_counter_does_not() {
    let backlog = [r#""ts":1773647400"#, r#""ts":1773648000"#];
    assert_eq!(ages(SECOND, &backlog), [HOUR + 10 * MINUTE, HOUR + SECOND]);
    assert_eq!(ages(MINUTE, &[backlog[0]; 2])[1], Length::ZERO);
    assert_eq!(
        ages(MINUTE, &[r#""time":5000"#, r#""time":1773647400"#])[1],
        Length::ZERO
    );
}

#[test]
fn random_ids_of_messages_are_no_senders() {
    let line = |count: u32| format!(r#"{{"id":{},"lux":1}}"#, count.wrapping_mul(2_654_435_761));
    let text = Vec::from_iter((1..=13).map(line)).join("\n");
    assert_eq!(
        on_port(&text, &mut listener()),
        "node: lux=1,1,1,1,1,1,1,1,1,1,1,1,1"
    );
}

#[test]
fn what_a_sketch_prints_only_as_it_starts_is_no_channel() {
    let start = instant("2026-03-16T09:00:00Z");
    let logged = |lines: &[&str]| {
        let mut listener = listener();
        listener.hear_first_line("");
        let mut samples = Vec::new();
        for line in lines {
            if let Heard::Samples(more) =
                listener.hear_line(&Device::new("port", "port"), line, start)
            {
                samples.extend(more);
            }
        }
        samples.extend(listener.pass_time(start + MINUTE));
        Vec::from_iter(
            samples
                .into_iter()
                .flat_map(|sample| sample.values)
                .map(|reading| reading.name),
        )
    };
    assert_eq!(
        logged(&["Gain: 2", "a: 1", "b: 1", "a: 2"]),
        ["a", "b", "a"]
    );
    assert_eq!(logged(&["Gain: 2", "1,2"]), ["value1", "value2"]);
    assert_eq!(logged(&["light: 2", "a: 1", "a: 2"]), ["light", "a", "a"]);
    assert_eq!(logged(&["a: 1"]), ["a"]);
}
