//! Lines from a sketch, and messages on a broker. Whatever is heard must be a well-formed sample.

#![no_main]

use tacit_recording::time::{LabTime, SECOND};
use tacit_recording::{Decoder, Device, Heard, Listener};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut listener = Listener::new(Decoder::default());
    let mut now = LabTime(1_800_000_000_000);
    for line in String::from_utf8_lossy(bytes).lines() {
        now += SECOND;
        check(
            listener.hear_line(&Device::new("port", "port"), line, now),
            now,
        );
        if let Some((topic, payload)) = line.split_once(' ') {
            check(listener.hear_payload(topic, payload, false, now), now);
        }
    }
});

fn check(heard: Heard, now: LabTime) {
    if let Heard::Samples(samples) = heard {
        for sample in samples {
            assert!(sample.own_time.is_none_or(|time| time < now));
            assert!(!sample.values.is_empty());
            assert!(
                sample
                    .values
                    .iter()
                    .all(|reading| !reading.value.is_infinite())
            );
        }
    }
}
