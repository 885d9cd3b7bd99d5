//! A lab's stored models, and a lab as the source.

use crate::common::{Scratch, assert_contains, words};
use crate::{PLAINLY, predict, refusal, trained};

/// The lab has all six days, and has stored a model of the first four. Gives its id too.
fn lab() -> (Scratch, String) {
    let scratch = trained();
    scratch.run(&words(
        "import earlier.csv later.csv --label state --node-name desk",
    ));
    let training = scratch.json(&words(&format!(
        "train --to 2026-03-06 --save lab.json {PLAINLY}"
    )));
    let id = training["stored"][0]["model"].as_str().unwrap().to_owned();
    (scratch, id)
}

#[test]
fn a_stored_model_is_found_by_any_of_its_names() {
    let (scratch, id) = lab();
    let path = format!("lab/models/{id}.json");
    for name in ["lab.json", "current", "lab", "desk", "lda", &id, &path] {
        let result = predict(&scratch, &format!("{name} --from 2026-03-05"));
        assert_eq!(result["macro_f1"], 1.0, "{name}");
        assert_eq!(result["rows_in_training_time"], 144, "{name}");
    }
    assert_contains(&refusal(&scratch, "predict svm"), "`tacit models` lists");
}

#[test]
fn a_stored_model_that_was_copied_out_runs_on_files_unless_it_was_altered() {
    let (scratch, id) = lab();
    let stored = scratch.read(format!("lab/models/{id}.json"));
    scratch.write("copy.json", &stored);
    assert_eq!(
        predict(&scratch, "copy.json later.csv --label state")["macro_f1"],
        1.0
    );
    scratch.write(
        "copy.json",
        &stored.replace("\"program\": \"0", "\"program\": \"1"),
    );
    assert_contains(
        &refusal(&scratch, "predict copy.json later.csv"),
        "is damaged",
    );
}

#[test]
fn a_file_is_uploaded_to_a_node_with_the_same_sensors() {
    let scratch = trained();
    let _sim = scratch.sim("port", &words("earlier.csv --label state --live"));
    let _collector = scratch.collect(&["--serial", "port"]);
    let has_channels = |snapshot: &tacit::collector::Snapshot| {
        snapshot
            .nodes
            .iter()
            .any(|node| node.entry.channels.len() == 2)
    };
    let node = scratch.wait_until("the node", has_channels).nodes[0]
        .entry
        .name
        .clone();

    let upload = ["upload", &node, "--model", "room.json"];
    scratch.run(&words("zone set attic --classes free,full"));
    scratch.run(&["node", "set", &node, "--zone", "attic"]);
    assert_contains(&scratch.error(&upload), "has the classes free, full");

    scratch.run(&["zone", "set", "attic", "--classes", "free,in use"]);
    assert_eq!(scratch.json(&upload)["nodes"][0]["verified"], true);
    assert_eq!(scratch.lab().models().unwrap()[0].title(), "lda, on-change");
}
