use jiff::tz::TimeZone;
use tacit_learn::cluster::{Clustering, Config};
use tacit_recording::time::LabTime;
use tacit_recording::{Channel, Dataset, NodeLog, Recording};
use tacit_study::report::clusters_svg;

#[test]
fn the_picture_keeps_names_as_text_and_does_not_grow_with_the_rows() {
    const ROWS: i64 = 100_000;
    let mut random = fastrand::Rng::with_seed(1);
    let channels = ["<script>&\u{1b}", "light"].map(|name| Channel {
        name: name.to_owned(),
        values: (0..ROWS)
            .map(|_| random.f64() * random.f64().powi(12))
            .collect(),
        ..Channel::default()
    });
    let node = NodeLog {
        times: (0..ROWS).map(|row| LabTime(row * 1_000)).collect(),
        channels: channels.to_vec(),
        ..NodeLog::default()
    };
    let recording = Recording {
        nodes: vec![node],
        zones: Vec::new(),
        time_zone: TimeZone::UTC,
        simulated: true,
    };
    let (dataset, _) = Dataset::unlabelled(&recording, &[&recording.nodes[0]]).unwrap();

    let clustering = Clustering::of(&dataset, &Config::default()).unwrap();
    let svg = clusters_svg(&clustering, &dataset, 0, 1);

    assert!(svg.contains("&lt;script&gt;&amp;"));
    assert!(!svg.contains("<script") && !svg.contains('\u{1b}'));
    assert!(svg.contains("5 clusters of 100000 samples"));
    assert!(svg.len() < 3_000_000, "{} bytes", svg.len());
}
