//! The class for nobody comes from its words or from a person, and never from the alphabet.

use crate::common::{Scratch, assert_contains, words};
use crate::logs::desk;

fn scratch_with(empty: &str, occupied: &str) -> Scratch {
    let scratch = Scratch::new();
    let log = desk("temp,light,label").replace("empty", empty);
    scratch.write("log.csv", &log.replace("occupied", occupied));
    scratch
}

#[test]
fn words_of_other_languages_need_no_question() {
    for (empty, occupied) in [("frei", "belegt"), ("nobody", "busy"), ("vide", "réunion")] {
        let scratch = scratch_with(empty, occupied);
        assert!(!scratch.notes(&["import", "log.csv"]).contains("--empty"));
        assert_eq!(scratch.lab().config.zones[0].classes, [empty, occupied]);
        assert_contains(&scratch.run(&words("study --presence --model lda")), "lda");

        let _collector = scratch.collect(&[]);
        assert_contains(
            &scratch.run(&["label", "--away"]),
            &format!("{empty} until you return"),
        );
    }
}

#[test]
fn a_labelled_zone_keeps_its_words_for_a_file_that_means_the_same() {
    let cases = [
        ("0", "1", vec!["empty", "occupied"]),
        ("frei", "belegt", vec!["empty", "occupied"]),
        ("0", "3", vec!["empty", "occupied", "3"]),
        ("vacant", "cleaning", vec!["empty", "occupied", "cleaning"]),
    ];
    for (empty, occupied, classes) in cases {
        let scratch = scratch_with(empty, occupied);
        scratch.run(&["init"]);
        scratch.run(&words(
            "label room occupied --from 2020-01-01 --to 2020-01-02",
        ));
        scratch.run(&words("import log.csv --zone room"));
        assert_eq!(scratch.lab().config.zones[0].classes, classes);
        let again = scratch.run(&words("import log.csv --zone room"));
        assert_contains(&again, "already");
    }
}

#[test]
fn other_words_wait_for_a_person() {
    let scratch = scratch_with("quiet", "lively");
    let command = "tacit zone set label --empty CLASS";
    assert_contains(&scratch.notes(&["import", "log.csv"]), command);
    assert_contains(&scratch.run(&["zone"]), command);
    assert_contains(&scratch.error(&words("study --presence")), "--empty");
    let _collector = scratch.collect(&[]);
    assert_contains(&scratch.error(&["label", "--away"]), command);
    scratch.run(&words("zone set label --rule any"));
    scratch.run(&words("label label lively"));
    assert_eq!(scratch.snapshot().room.truth, None);

    scratch.run(&words("zone set label --empty quiet"));
    assert_eq!(scratch.snapshot().room.truth, Some(1));
    assert_contains(&scratch.run(&["label", "--away"]), "quiet until you return");
    assert_eq!(scratch.snapshot().room.truth, Some(0));
    scratch.run(&words("study --presence --model lda"));
}

#[test]
fn an_option_outranks_the_words_and_a_saved_model_remembers_it() {
    let scratch = scratch_with("on", "off");
    assert_contains(
        &scratch.error(&words("import log.csv --empty idle")),
        "Choose from: off, on",
    );
    scratch.run(&words("import log.csv --empty on"));
    scratch.run(&words("import log.csv"));
    assert_eq!(scratch.lab().config.zones[0].nobody(), Some("on"));

    scratch.run(&words(
        "train log.csv --presence --empty on --model lda --save m.json",
    ));
    let predicted = scratch.run(&words("predict m.json log.csv -o out.csv --json"));
    let predicted: serde_json::Value = serde_json::from_str(&predicted).unwrap();
    assert!(predicted["accuracy"].as_f64().unwrap() > 0.9, "{predicted}");
    assert_contains(&scratch.read("out.csv"), "09:30:00+00:00,empty");
}
