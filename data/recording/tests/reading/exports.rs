//! CSV for other tools.

use tacit_recording::{Dataset, LabelColumn, Recording, write_table};

use crate::support::*;

fn exported(recording: &Recording) -> String {
    let mut bytes = Vec::new();
    write_table(recording, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn the_table_keeps_missing_readings_and_reads_back() {
    let rows = ["-1.5,2,a", "3,4,", ",6,b", "7,8,b"];
    let recording = load(timed("S1_temp (°C),S2_temp,label", &rows));
    let expected = "\u{feff}time,S1_temp (°C),S2_temp,label
2026-03-14T12:00:00+00:00,-1.5,2,a
2026-03-14T12:01:00+00:00,3,4,
2026-03-14T12:02:00+00:00,,6,b
2026-03-14T12:03:00+00:00,7,8,b
";
    assert_eq!(exported(&recording), expected);

    let read_back = load(expected);
    assert_eq!(readings(&read_back), readings(&recording));
    assert_eq!(read_back.zones, recording.zones);
}

#[test]
fn names_never_become_formulas() {
    let rows = ["1,2,3,=HYPERLINK(1)", "1,2,3,-1"];
    let text = exported(&load(timed("=1+1,@cmd,\"a;=b\",label", &rows)));

    assert_eq!(text.lines().next(), Some("time,'=1+1,'@cmd,\"a,=b\",label"));
    assert!(text.contains(",'=hyperlink(1)\n"), "{text}");
    assert!(text.ends_with(",-1\n"), "{text}");
}

#[test]
fn edge_impulse_gets_a_file_for_each_labelled_stretch() {
    let recording = load(timed(
        "x,label",
        &["1,../up", "2,../up", "3,", "4,idle", "5,idle"],
    ));
    let (dataset, _) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();
    let written = |rows, label_column| {
        let mut bytes = Vec::new();
        dataset
            .write_edge_impulse(rows, label_column, &mut bytes)
            .unwrap();
        String::from_utf8(bytes).unwrap()
    };

    let samples = dataset.edge_impulse_samples();
    let names: Vec<_> = samples.iter().map(|sample| &sample.file_name).collect();
    assert_eq!(names, ["___up.1.csv", "idle.2.csv"]);

    let sample = written(samples[1].rows.clone(), LabelColumn::Omitted);
    assert_eq!(sample, "timestamp,x\n0,4\n60000,5\n");

    let table = written(1..4, LabelColumn::Included);
    assert_eq!(table, "timestamp,x,label\n0,2,../up\n60000,4,idle\n");
}
