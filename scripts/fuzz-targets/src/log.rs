//! Someone's log. Whatever is read must be a well-formed recording.

#![no_main]

use tacit_recording::time::SECOND;
use tacit_recording::{Dataset, NodeLog, ReadOptions, Recording, read_bytes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for period in [None, Some(SECOND)] {
        let options = ReadOptions {
            period,
            ..ReadOptions::default()
        };
        if let Ok((recording, _)) = read_bytes(bytes, &options) {
            check_recording(&recording);
        }
    }
});

fn check_recording(recording: &Recording) {
    for node in &recording.nodes {
        check_node(recording, node);
    }
    for zone in &recording.zones {
        for [earlier, later] in zone.spans.array_windows() {
            assert!(earlier.end <= later.start);
        }
    }
}

fn check_node(recording: &Recording, node: &NodeLog) {
    assert!(node.times.is_sorted());
    for channel in &node.channels {
        assert_eq!(channel.values.len(), node.times.len());
    }

    if let Ok((mut dataset, _)) = Dataset::of_node(recording, node) {
        dataset.drop_incomplete_rows();
        for row in 0..dataset.times.len() {
            assert!(dataset.values(row).all(f64::is_finite));
        }
    }
}
