//! Someone's log. Whatever is read must be a well-formed recording.

#![no_main]

use tacit_recording::{Dataset, ReadOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for period in [None, Some(1_000)] {
        let Ok((recording, _)) = tacit_recording::read_bytes(
            bytes,
            &ReadOptions {
                period,
                ..ReadOptions::default()
            },
        ) else {
            continue;
        };
        for node in &recording.nodes {
            assert!(node.times.is_sorted_by(|earlier, later| earlier < later));
            assert!(
                node.channels
                    .iter()
                    .all(|channel| channel.values.len() == node.times.len())
            );
            if let Ok((dataset, _)) = Dataset::of_node(&recording, node) {
                assert!(
                    dataset
                        .columns
                        .iter()
                        .flat_map(|column| &column.values)
                        .all(|value| value.is_finite())
                );
            }
        }
        for zone in &recording.zones {
            assert!(
                zone.spans
                    .is_sorted_by(|earlier, later| earlier.end <= later.start)
            );
        }
    }
});
