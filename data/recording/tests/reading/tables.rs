//! Aligning nodes and labelling their rows.

use jiff::tz::TimeZone;
use tacit_protocol::Label;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Channel, Dataset, NodeLog, Recording};

use crate::{load, timed};

/// A node whose one reading is the second at which it was taken.
fn node(name: &str, seconds: impl Iterator<Item = i64>) -> NodeLog {
    let times: Vec<_> = seconds.map(|second| LabTime(second * 1000)).collect();
    let values = times.iter().map(|&time| (time.0 / 1000) as f64).collect();
    NodeLog {
        name: name.into(),
        zone: None,
        times,
        channels: vec![Channel {
            name: "t".into(),
            values,
            ..Channel::default()
        }],
    }
}

#[test]
fn other_clocks_are_aligned_within_the_tolerance_and_not_across_a_gap() {
    let gappy = (14..3000)
        .step_by(30)
        .filter(|second| !(600..1200).contains(second));
    let nodes = vec![node("a", (0..3000).step_by(30)), node("b", gappy)];
    let recording = Recording {
        nodes,
        zones: Vec::new(),
        time_zone: TimeZone::UTC,
        simulated: false,
    };
    let (mut dataset, alignment) =
        Dataset::unlabelled(&recording, &recording.nodes.iter().collect::<Vec<_>>()).unwrap();
    assert_eq!(dataset.times.len(), 100);
    dataset.drop_incomplete_rows();
    assert_eq!(
        (
            alignment.tolerance,
            alignment.largest_shift,
            alignment.incomplete_rows
        ),
        (Length(22_500), Length(16_000), 19)
    );
    assert!(
        dataset.columns[0]
            .values
            .iter()
            .zip(&dataset.columns[1].values)
            .all(|(a, b)| (a - b).abs() <= 16.0)
    );
    assert_eq!(dataset.runs(), [0..21, 21..81]);
}

#[test]
fn a_missing_reading_costs_its_row_and_a_dead_channel_only_itself() {
    let recording = load(timed(
        "a,b,dead,label",
        &["1,1,5,x", "2,2,,x", "3,,,x", "4,4,,y", "5,5,,y", "6,6,,y"],
    ));
    let (dataset, alignment) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();
    assert_eq!(
        (dataset.columns.len(), &dataset.columns[0].values),
        (2, &vec![1.0, 2.0, 4.0, 5.0, 6.0])
    );
    assert_eq!(
        (alignment.incomplete_rows, alignment.left_out),
        (1, vec!["node.dead".to_owned()])
    );
}

fn room(text: String) -> Result<Dataset, String> {
    let recording = load(text);
    Dataset::of_nodes(&recording, &recording.nodes.iter().collect::<Vec<_>>())
        .map(|(dataset, _)| dataset)
        .map_err(|error| error.to_string())
}

#[test]
fn a_room_is_the_sum_of_its_zones() {
    let dataset = room(timed(
        "S1_t,S2_t,S1_label,S2_label",
        &["1,1,empty,0", "1,1,occupied,2", "1,1,,1", "1,1,empty,1"],
    ))
    .unwrap();
    assert_eq!(
        (dataset.target.classes, dataset.target.labels),
        (
            crate::strings(&["0", "1", "3"]),
            vec![Some(Label(0)), Some(Label(2)), None, Some(Label(1))]
        )
    );
}

#[test]
fn labels_that_cannot_be_learnt_are_explained() {
    let nine: Vec<_> = (0..9).map(|class| format!("1,c{class}")).collect();
    let causes = [
        (timed("t", &["1", "2"]), "--label"),
        (
            timed("t,label", &["1,empty", "2,empty"]),
            "was \"empty\" whenever",
        ),
        (
            timed(
                "t,label",
                &nine.iter().map(String::as_str).collect::<Vec<_>>(),
            ),
            "has 9 classes",
        ),
        (
            timed(
                "S1_t,S2_t,S1_label,S2_label",
                &["1,1,walking,0", "1,1,sitting,1"],
            ),
            "is not a count",
        ),
    ];
    for (text, cause) in causes {
        let message = room(text).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn durations_read_as_they_are_written() {
    for (text, millis) in [
        ("500ms", 500),
        ("1.5s", 1500),
        ("30s", 30_000),
        ("5min", 300_000),
        ("1h 30min", 5_400_000),
        ("2d", 172_800_000),
    ] {
        assert_eq!(
            (text.parse::<Length>(), millis.to_string()),
            (Ok(Length(millis)), text.to_owned())
        );
    }
    assert!(
        ["30", "0s", "-5s", "soon"]
            .iter()
            .all(|text| text.parse::<Length>().is_err())
    );
}
