use serde_json::json;

use crate::common::{assert_contains, words};
use crate::{imported_desk, table};

#[test]
fn notes_are_kept_with_and_without_a_collector_and_stay_text_in_reports() {
    let scratch = imported_desk();
    scratch.write("lab/notes.csv", "day,remark\nMonday,a file of our own\n");
    let formula = "=1+1, \"or\" <b>so</b>";
    scratch.run(&[
        "note",
        formula,
        "--node",
        "desk",
        "--at",
        "2026-03-03 10:00",
        "--by",
        "lab",
    ]);
    let _collector = scratch.collect(&[]);
    scratch.run(&words("note moved the lamp --zone window --at 2026-03-02"));
    scratch.run(&["note", "add", "a slip"]);
    scratch.run(&words("note remove 3"));
    assert_contains(&scratch.run(&["note", "two\nlines\x1b[2J"]), "note 4,");
    scratch.run(&words("node set desk --name corner"));

    let notes = scratch.json(&words("report --to 2026-03-04 --out page"))["notes"].take();
    assert_eq!(notes[0]["zone"], "window");
    let second = json!({
        "number": 1, "time": "2026-03-03T10:00:00+00:00", "zone": null, "node": "corner",
        "by": "lab", "text": formula,
    });
    assert_eq!(notes.as_array().unwrap()[1..], [second]);
    assert_contains(&scratch.read("page/deployment.html"), "&lt;b&gt;so");
    assert_contains(&scratch.read("lab/notes.2.csv"), "\"'=1+1");
    assert_contains(&scratch.run(&["report"]), "two lines\u{fffd}[2J");

    assert_contains(&scratch.error(&words("note remove 3")), "no note 3");
    assert_contains(&scratch.error(&words("note lamp --zone door")), "window");
}

#[test]
fn each_label_says_who_gave_it() {
    let scratch = imported_desk();
    let label = |from: &str, to: &str, options: &[&str], variables: &[(&str, &str)]| {
        let [from, to] = [from, to].map(|time| format!("2026-03-02 {time}"));
        let mut command =
            scratch.command(&["label", "window", "occupied", "--from", &from, "--to", &to]);
        command
            .args(options)
            .env_remove("TACIT_BY")
            .envs(variables.iter().copied());
        assert!(command.output().unwrap().status.success());
    };
    label("01:00", "04:00", &[], &[("USER", "lab")]);
    label(
        "02:00",
        "03:00",
        &[],
        &[("USER", "lab"), ("TACIT_BY", "night-shift")],
    );
    label(
        "04:00",
        "05:00",
        &["--by", "porter"],
        &[("TACIT_BY", "night-shift")],
    );

    let expected = ["import", "lab", "night-shift", "lab", "porter", "import"];
    let listed = scratch.json(&["label"]);
    let exported = table(&scratch.run(&words("export --labels")));
    for (row, by) in expected.into_iter().enumerate() {
        assert_eq!(
            (listed[row]["by"].as_str(), &*exported[row]["by"]),
            (Some(by), by)
        );
    }
}
