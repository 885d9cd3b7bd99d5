//! Aligning nodes and labelling their rows.

use jiff::tz::TimeZone;
use tacit_protocol::Label;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Channel, Dataset, DatasetError, NodeLog, Recording};

use crate::support::*;

/// A node whose one reading is the second at which it was taken.
fn node(name: &str, seconds: impl Iterator<Item = i64> + Clone) -> NodeLog {
    let channel = Channel {
        name: "t".into(),
        values: seconds.clone().map(|second| second as f64).collect(),
        ..Channel::default()
    };
    NodeLog {
        name: name.into(),
        zone: None,
        earlier_zones: Vec::new(),
        times: seconds
            .map(|second| LabTime::UNIX_EPOCH + Length::seconds(second))
            .collect(),
        channels: vec![channel],
    }
}

fn room(header: &str, rows: &[impl AsRef<str>]) -> Result<Dataset, DatasetError> {
    let recording = load(timed(header, rows));
    let (dataset, _) = Dataset::of_nodes(&recording, &all_nodes(&recording))?;
    Ok(dataset)
}

#[test]
fn other_clocks_are_aligned_to_their_latest_reading_and_not_across_a_gap() {
    let steady = (0..3000).step_by(30);
    let with_gap = (14..3000)
        .step_by(30)
        .filter(|second| !(600..1200).contains(second));
    let recording = Recording {
        nodes: vec![node("a", steady), node("b", with_gap)],
        zones: Vec::new(),
        time_zone: TimeZone::UTC,
        simulated: false,
    };

    let (mut dataset, alignment) = Dataset::unlabelled(&recording, &all_nodes(&recording)).unwrap();
    assert_eq!(dataset.times.len(), 100);
    assert_eq!(alignment.oldest_reading, Length::seconds(16));
    assert_eq!(alignment.incomplete_rows, 21);

    dataset.drop_incomplete_rows();
    assert_eq!(dataset.runs(), [0..20, 20..79]);
    for (steady, shifted) in dataset.columns[0]
        .values
        .iter()
        .zip(&dataset.columns[1].values)
    {
        assert_eq!(steady - shifted, 16.0);
    }
}

#[test]
fn a_missing_reading_costs_its_row_the_label_and_a_dead_channel_only_itself() {
    let rows = ["1,1,5,x", "2,2,,x", "3,,,x", "4,4,,y", "5,5,,y", "6,6,,y"];
    let recording = load(timed("a,b,dead,label", &rows));
    let (dataset, alignment) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();

    assert_eq!(dataset.columns.len(), 2);
    assert_eq!(dataset.columns[0].values, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    assert_eq!(dataset.target.labelled_rows(), [0, 1, 3, 4, 5]);
    assert_eq!(alignment.incomplete_rows, 1);
    assert_eq!(alignment.left_out, ["node.dead"]);
}

#[test]
fn a_room_is_the_sum_of_its_zones() {
    let rows = ["1,1,empty,0", "1,1,occupied,2", "1,1,,1", "1,1,empty,1"];
    let target = room("S1_t,S2_t,S1_label,S2_label", &rows).unwrap().target;

    assert_eq!(target.classes, ["0", "1", "3"]);
    assert_eq!(
        target.labels,
        [Some(Label(0)), Some(Label(2)), None, Some(Label(1))]
    );
}

#[test]
fn labels_that_cannot_be_learnt_are_explained() {
    let error = room("t", &["1", "2"]).unwrap_err();
    assert_error!(error, DatasetError::NoLabels, "--label");

    let error = room("t,label", &["1,empty", "2,empty"]).unwrap_err();
    assert_error!(
        error,
        DatasetError::OneClass { .. },
        "was \"empty\" whenever"
    );

    let nine: Vec<_> = (0..9).map(|class| format!("1,c{class}")).collect();
    let error = room("t,label", &nine).unwrap_err();
    assert_error!(error, DatasetError::TooManyClasses { .. }, "has 9 classes");

    let rows = ["1,1,walking,0", "1,1,sitting,1"];
    let error = room("S1_t,S2_t,S1_label,S2_label", &rows).unwrap_err();
    assert_error!(error, DatasetError::NotACount { .. }, "is not a count");
}
