//! The picture of a clustering.

use jiff::tz::TimeZone;
use tacit_learn::cluster::{ClusterOptions, Clustering};
use tacit_recording::time::LabTime;
use tacit_recording::{Dataset, NodeLog, Recording};
use tacit_study::report::clusters_svg;

use crate::room::{channel, recording, visits};

fn picture(recording: &Recording) -> String {
    let (dataset, _) = Dataset::unlabelled(recording, &[&recording.nodes[0]]).unwrap();
    let clustering = Clustering::of(&dataset, &ClusterOptions::default()).unwrap();
    clusters_svg(&clustering, &dataset, 0, 1)
}

#[test]
fn the_picture_keeps_names_as_text_and_does_not_grow_with_the_rows() {
    const ROWS: i64 = 100_000;
    let mut random = fastrand::Rng::with_seed(1);
    let mut skewed = |name| {
        channel(
            name,
            (0..ROWS).map(|_| random.f64() * random.f64().powi(12)),
        )
    };
    let node = NodeLog {
        times: (0..ROWS).map(|row| LabTime(row * 1_000)).collect(),
        channels: vec![skewed("<script>&\u{1b}"), skewed("light")],
        ..NodeLog::default()
    };
    let svg = picture(&Recording {
        nodes: vec![node],
        zones: Vec::new(),
        time_zone: TimeZone::UTC,
        simulated: true,
    });

    assert!(svg.contains("&lt;script&gt;&amp;"));
    assert!(!svg.contains("<script"));
    assert!(!svg.contains('\u{1b}'));
    assert!(svg.contains("5 clusters of 100000 samples"));
    assert!(svg.len() < 3_000_000, "{} bytes", svg.len());
}

#[test]
fn a_recording_with_missed_readings_is_drawn() {
    let mut room = recording(&[visits(0)]);
    room.nodes[0].channels[0].values[20] = f64::NAN;
    room.nodes[0].channels[0].values[345..385].fill(f64::NAN);

    let svg = picture(&room);
    assert!(svg.contains("<circle"));
    assert!(!svg.contains("NaN"));
}
