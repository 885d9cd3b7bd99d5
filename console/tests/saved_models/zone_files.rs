//! A file in which one model spans a zone.

use serde_json::json;
use tacit_learn::Scheme;
use tacit_recording::time::Length;
use tacit_recording::{Dataset, ReadOptions, read_bytes};
use tacit_study::model_file::{ModelFile, Reading};

use crate::common::{Scratch, assert_contains, words};
use crate::zones::two_lights_in;
use crate::{ROWS_A_DAY, Row, column, log, predict, refusal};

const HEADINGS: &str = "a.light,b.light,c.light,state";

fn three_lights(row: Row) -> String {
    format!("{0},{0},5,{1}", row.light, row.state())
}

/// `room.json` has a model of `a` and `b` under `scheme`, and `later.csv` two days of them and `c`.
pub fn saved(scheme: Scheme) -> Scratch {
    let options = ReadOptions {
        labels: vec!["state".to_owned()],
        ..ReadOptions::default()
    };
    let earlier = log(2..6, HEADINGS, three_lights);
    let (recording, _) = read_bytes(earlier.as_bytes(), &options).unwrap();
    let mut file = ModelFile {
        heartbeat_s: 3_600,
        reading: Reading::of(options),
        ..ModelFile::default()
    };
    let (of_a, _) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();
    let model = two_lights_in(of_a.columns[0].encoding, scheme, Length::minutes(10));
    let scores = json!({ "expected": { "macro_f1": 0.95, "low": 0.9, "high": 1.0 } });
    file.add_zone_model("state", &model, scores, false, &recording);

    let scratch = Scratch::new();
    scratch.write("room.json", &file.to_text());
    scratch.write("later.csv", &log(6..8, HEADINGS, three_lights));
    scratch
}

#[test]
fn a_tool_may_sort_the_keys_of_the_file() {
    let scratch = saved(Scheme::Fused);
    let mut file: serde_json::Value = serde_json::from_str(&scratch.read("room.json")).unwrap();
    file.sort_all_objects();
    scratch.write("sorted.json", &file.to_string());
    assert_eq!(predict(&scratch, "sorted.json later.csv")["macro_f1"], 1.0);
}

#[test]
fn a_slow_member_keeps_its_readings_between_its_samples() {
    let scratch = saved(Scheme::Fused);
    let mut slow = "time,node,light,state\n".to_owned();
    for (row, line) in scratch.read("later.csv").lines().skip(1).enumerate() {
        let cells = Vec::from_iter(line.split(','));
        slow += &format!("{},a,{},{}\n", cells[0], cells[1], cells[4]);
        if row % 6 == 0 {
            slow += &format!("{},b,{},{}\n", cells[0], cells[2], cells[4]);
        }
    }
    scratch.write("slow.csv", &slow);
    let result = predict(&scratch, "room.json slow.csv");
    assert_eq!(result["macro_f1"], 1.0);
    assert_eq!(result["zones"][0]["degraded_rows"], 0);
    assert_contains(&result["notes"].to_string(), "b has a sample every 1h");
}

#[test]
fn each_scheme_answers_every_row_and_counts_its_members_packets() {
    // A first packet, and two changes a day.
    let per_member = [
        (Scheme::Fused, 5),
        (Scheme::Shewhart, 5),
        (Scheme::Full, 2 * ROWS_A_DAY),
    ];
    for (scheme, packets) in per_member {
        let result = predict(&saved(scheme), "room.json later.csv");
        assert_eq!(result["macro_f1"], 1.0, "{scheme}");
        assert_eq!(result["unanswered_rows"], 0);
        assert_eq!(result["packets"], 2 * packets, "{scheme}");
        assert_eq!(result["nodes"][1]["packets"], packets);

        let idle = &result["nodes"][2];
        assert_eq!(idle["scheme"], "idle");
        assert_eq!(idle["packets"], 0);
        assert_eq!(idle["heartbeats"], 49);

        let zone = &result["zones"][0];
        assert_eq!(zone["members"], json!(["a", "b"]));
        assert_eq!(zone["degraded_rows"], 0);
        assert_eq!(zone["within_expected"], true);
    }
}

#[test]
fn a_fault_degrades_the_zone_or_leaves_it_unknown() {
    let scratch = saved(Scheme::Fused);
    let with_faults = |row: Row| match row.number {
        60..66 => format!("{},,5,{}", row.light, row.state()),
        70..73 => format!(",{},5,{}", row.light, row.state()),
        _ => three_lights(row),
    };
    scratch.write("faults.csv", &log(6..7, HEADINGS, with_faults));

    let result = predict(&scratch, "room.json faults.csv -o labels.csv");
    let fallback = json!({ "members": ["a"], "rows": 5, "expected_macro_f1": 0.8 });
    assert_eq!(result["zones"][0]["fallbacks"], json!([fallback]));
    assert_eq!(result["zones"][0]["unanswered_rows"], 2);
    let labels = scratch.read("labels.csv");
    assert_eq!(column(&labels, 1)[70..74], ["in use", "", "", "in use"]);
    assert_contains(
        &scratch.run(&words("predict room.json faults.csv")),
        "for 5 rows it fell back on a, of which training expected an F1 of about 0.800",
    );
}

#[test]
fn a_source_that_lacks_a_member_runs_on_the_fallback_until_it_is_renamed() {
    let scratch = saved(Scheme::Fused);
    let later = scratch.read("later.csv");
    scratch.write("no_b.csv", &later.replacen("b.light", "d.light", 1));
    let result = predict(&scratch, "room.json no_b.csv");
    assert_eq!(result["zones"][0]["degraded_rows"], 2 * ROWS_A_DAY);
    assert_eq!(result["zones"][0]["absent"], json!(["b"]));
    assert!(result["zones"][0]["within_expected"].is_null());
    assert_contains(
        result["notes"][0].as_str().unwrap(),
        "lacks b, so the zone falls back on a. Expect an F1 of about 0.800.",
    );
    let renamed = predict(&scratch, "room.json no_b.csv --rename d=b");
    assert_eq!(renamed["zones"][0]["degraded_rows"], 0);

    scratch.write("no_a.csv", &later.replacen("a.light", "d.light", 1));
    let result = predict(&scratch, "room.json no_a.csv");
    assert_eq!(result["unanswered_rows"], 2 * ROWS_A_DAY);

    scratch.write(
        "none.csv",
        &later.replacen("a.light,b.light", "d.light,e.light", 1),
    );
    assert_contains(
        &refusal(&scratch, "predict room.json none.csv"),
        "--rename d=a",
    );
}

#[test]
fn names_may_be_edited_and_nothing_that_runs() {
    let scratch = saved(Scheme::Full);
    let text = scratch.read("room.json");
    let renamed = text.replace("\"node\": \"b\"", "\"node\": \"x\"");
    let file = ModelFile::parse(&renamed).unwrap();
    assert_eq!(file.zones[0].model().unwrap().model.members[1].node, "x");

    let edits = [
        ("\"weights\": [", "\"weights\": [1,"),
        ("\"hold_ms\": 0", "\"hold_ms\": 1"),
    ];
    for (old, new) in edits {
        scratch.write("edited.json", &text.replace(old, new));
        assert_contains(
            &refusal(&scratch, "predict edited.json later.csv"),
            "is damaged",
        );
    }
}

#[test]
fn it_is_no_c_header() {
    let refusal = refusal(&saved(Scheme::Fused), "export --c --model room.json");
    assert_contains(&refusal, "spans a zone");
}
