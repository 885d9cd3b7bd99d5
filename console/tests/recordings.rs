//! `inspect` and `export` on people's files.

mod common;

use std::fs;

use common::Scratch;

const LOG: &str = "Zeit;S1_Temp (°C);S2_Temp (°C);Label
14.03.2026 12:00:00;21,5;19;Empty
14.03.2026 12:01:00;85;19,5;Empty
14.03.2026 12:02:00;22,5;20;Occupied
14.03.2026 12:03:00;23,5;20,5;Occupied
";

fn with_log() -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("logs")).unwrap();
    fs::write(scratch.path("logs/log.csv"), LOG).unwrap();
    scratch
}

#[test]
fn inspect_takes_a_folder_and_the_options() {
    let scratch = with_log();
    let seen = scratch.json(&[
        "inspect",
        "logs",
        "--features",
        "s1.temp",
        "--time-zone",
        "-05:00",
    ]);
    assert_eq!(
        [&seen["start"], &seen["end"]],
        ["2026-03-14T17:00:00Z", "2026-03-14T17:03:00Z"]
    );
    let channel = &seen["nodes"][0]["channels"][0];
    assert_eq!(
        (&channel["count"], &channel["mean"]),
        (&3.into(), &22.5.into())
    );
    assert_eq!(
        scratch.json(&["inspect", "logs", "--raw"])["nodes"][0]["channels"][0]["count"],
        4
    );
    assert!(
        scratch
            .error(&["inspect", "absent.csv"])
            .contains("absent.csv")
    );
}

#[test]
fn export_replaces_a_file_only_by_force_and_never_its_source() {
    let scratch = with_log();
    scratch.run(&["export", "logs", "-o", "out/tidy.csv"]);
    assert_eq!(
        fs::read_to_string(scratch.path("out/tidy.csv")).unwrap(),
        scratch.run(&["export", "logs"])
    );
    assert!(
        scratch
            .error(&["export", "logs", "-o", "out/tidy.csv"])
            .contains("--force")
    );
    scratch.run(&["export", "logs", "-o", "out/tidy.csv", "--force"]);
    scratch.error(&["export", "logs", "-o", "logs/log.csv", "--force"]);
    assert_eq!(
        fs::read_to_string(scratch.path("logs/log.csv")).unwrap(),
        LOG
    );
}

#[test]
fn edge_impulse_samples_are_named_by_label() {
    let scratch = with_log();
    scratch.run(&[
        "export",
        "logs",
        "--features",
        "S2",
        "--edge-impulse",
        "-o",
        "samples",
    ]);
    assert_eq!(
        fs::read_to_string(scratch.path("samples/occupied.2.csv")).unwrap(),
        "timestamp,Temp\n0,20\n60000,20.5\n"
    );
}

#[test]
fn a_model_becomes_a_header_that_compiles_from_a_recording_and_from_a_lab() {
    let scratch = Scratch::new();
    let row = |row: usize| {
        format!(
            "{},{},{}\n",
            1_773_489_600 + row * 60,
            row / 40 % 2 * 400 + row % 7,
            row / 40 % 2
        )
    };
    fs::write(
        scratch.path("log.csv"),
        (0..400)
            .map(row)
            .fold("time,light,label\n".to_owned(), |text, row| text + &row),
    )
    .unwrap();
    scratch.run(&["export", "--c", "log.csv", "--model", "lda", "-o", "desk"]);
    assert!(
        fs::read_to_string(scratch.path("desk/desk.ino"))
            .unwrap()
            .contains("\"desk.h\"")
    );

    scratch.run(&["import", "log.csv"]);
    assert!(scratch.error(&["export", "--c"]).contains("tacit train"));
    scratch.run(&["train", "--model", "lda"]);
    scratch.run(&["export", "--c", "-o", "lab.h"]);
    for header in ["desk/desk.h", "lab.h"] {
        let mut gcc = std::process::Command::new("gcc");
        assert!(
            gcc.args(["-std=c99", "-fsyntax-only"])
                .arg(scratch.path(header))
                .status()
                .unwrap()
                .success()
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_line_is_refused_under_a_memory_cap() {
    let script = "ulimit -v 200000; tr '\\0' 1 </dev/zero | \"$0\" inspect /dev/stdin";
    let output = std::process::Command::new("sh")
        .args(["-c", script, common::TACIT])
        .output()
        .unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert!(error.contains("line 1 is longer than the limit"), "{error}");
}
