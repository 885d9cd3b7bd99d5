//! The runs that a lab keeps, and their tables for a paper.

mod common;

use std::fs;

use common::{Scratch, assert_contains, words};
use serde_json::json;

const ROWS_A_DAY: u32 = 72;

/// Six days of a desk that is taken from 9:00 to 15:00, with a row every twenty minutes.
fn lab_with_a_desk() -> Scratch {
    let mut text = "time,temp,light_%,occupancy\n".to_owned();
    for row in 0..6 * ROWS_A_DAY {
        let day = 2 + row / ROWS_A_DAY;
        let hour = row % ROWS_A_DAY / 3;
        let minute = row % 3 * 20;
        let people = u32::from((9..15).contains(&hour));
        let temp = 20 + row * 7 % 5;
        let light = 10 + 60 * people + row * 13 % 20;
        text += &format!("2026-03-{day:02} {hour:02}:{minute:02}:00,{temp},{light},{people}\n");
    }
    let scratch = Scratch::new();
    scratch.write("desk.csv", &text);
    scratch.run(&["init"]);
    scratch.run(&["import", "desk.csv"]);
    scratch
}

#[test]
fn a_kept_run_has_the_settings_and_the_figures_that_were_printed() {
    let scratch = lab_with_a_desk();
    let trained = scratch.json(&words("train --model lda --max-delay 20min"));
    let studied = scratch.json(&words("study --models lda --schemes full --one-node"));
    let of_files = scratch.json(&words("train desk.csv --model lda"));
    let numbers = [&trained, &studied, &of_files].map(|result| &result["run"]);
    assert_eq!(json!(numbers), json!([1, 2, null]));

    let run = scratch.json(&words("runs show 1"));
    assert_eq!(run["changed"], json!(["models", "max-delay"]));
    assert_eq!(run["settings"]["max-delay"], "20min");
    let printed = &trained["nodes"][0]["candidates"][0];
    let kept = &run["subjects"][0]["results"][0];
    assert_eq!(kept["macro_f1"], printed["macro_f1_forward"]);
    assert_eq!(kept["expected"]["low"], printed["expected"]["low"]);
    assert_eq!(kept["packets"], printed["packets"]);
    // The first two days are only learned from.
    assert_eq!(run["subjects"][0]["scored_rows"]["count"], 4 * ROWS_A_DAY);

    assert_contains(&scratch.run(&["runs"]), "models lda; max-delay 20min");
    assert_contains(&scratch.run(&words("runs show 2")), "full lda");
}

#[test]
fn a_comparison_names_what_differed_and_whether_the_rows_did() {
    let scratch = lab_with_a_desk();
    scratch.run(&words("train --model lda"));
    assert_contains(&scratch.error(&words("runs compare")), "two runs");
    scratch.run(&words("train --model lda --profile uno --features temp"));
    scratch.run(&words("train --model lda --to 2026-03-07"));
    let relabel = ["--from", "2026-03-06 15:00", "--to", "2026-03-06 16:00"];
    scratch.run(&[&["label", "occupancy", "1"], &relabel[..]].concat());
    scratch.run(&words("train --model lda"));

    let same = scratch.json(&words("runs compare 1 2"));
    assert_eq!(same["same_rows"], true);
    let profiles = json!({ "setting": "profile", "values": ["bare", "uno"] });
    assert_eq!(same["differences"][1], profiles);

    for (runs, rows, sentence) in [
        ("1 2", "same", "on the same rows."),
        ("1 3", "other-rows", "on different rows"),
        ("1", "other-labels", "with different labels"),
    ] {
        let command = format!("runs compare {runs}");
        assert_eq!(scratch.json(&words(&command))["subjects"][0]["rows"], rows);
        assert_contains(&scratch.run(&words(&command)), sentence);
    }
}

#[test]
fn a_removed_runs_number_is_not_used_again_and_a_damaged_run_hides_no_other() {
    let scratch = lab_with_a_desk();
    let train = || scratch.json(&words("train --model lda"))["run"].clone();
    assert_eq!([train(), train()], [1, 2]);
    assert_contains(&scratch.error(&words("runs remove 1 7")), "no run 7");
    scratch.run(&words("runs remove 2"));
    assert_eq!(train(), 3);

    scratch.write("lab/runs/3.json", "{");
    assert_contains(&scratch.notes(&["runs"]), "tacit runs remove 3");
    let listed = scratch.json(&["runs"]);
    assert_eq!(listed.as_array().unwrap().len(), 1);
    assert_eq!(listed[0]["number"], 1);
}

#[test]
fn a_lab_that_cannot_keep_a_run_still_gives_its_result() {
    let scratch = lab_with_a_desk();
    scratch.write("lab/runs", "a file in the folder's place");
    let study = words("study --models lda --schemes full");
    assert_contains(&scratch.notes(&study), "could not be kept");
}

#[test]
fn a_training_gives_the_same_table_then_and_later() {
    let scratch = lab_with_a_desk();
    scratch.run(&words("train --model lda --report out"));
    scratch.run(&words("runs show 1 --report out"));
    assert_eq!(fs::read_dir(scratch.path("out")).unwrap().count(), 4);
    assert_eq!(
        scratch.read("out/train-models.csv"),
        scratch.read("out/run-1.csv")
    );

    let latex = scratch.read("out/train-models.tex");
    for part in [r"\toprule", r"light\_\%", "is a forecast", "--1.00"] {
        assert_contains(&latex, part);
    }
}
