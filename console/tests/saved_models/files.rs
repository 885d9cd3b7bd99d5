//! Writing the file of models, and reading one that is not what it should be.

use crate::common::{Scratch, assert_contains, words};
use crate::{PLAINLY, log, predict, refusal, trained};

#[test]
fn the_best_model_is_saved_and_called_poor_when_none_is_any_good() {
    let scratch = Scratch::new();
    let mut random = fastrand::Rng::with_seed(1);
    let coins: Vec<_> = (0..600).map(|_| random.u8(..2)).collect();
    scratch.write(
        "noise.csv",
        &log(2..6, "temp,label", |row| {
            format!("{},{}", row.temp, coins[row.number as usize])
        }),
    );

    assert_contains(
        &scratch.notes(&words("train noise.csv --save m.json")),
        "is poor",
    );
    assert_eq!(
        predict(&scratch, "m.json noise.csv")["nodes"][0]["poor"],
        true
    );
}

#[test]
fn only_what_the_command_wrote_before_is_replaced() {
    let scratch = trained();
    scratch.run(&["init"]);
    let later = scratch.read("later.csv");
    let train = format!("train earlier.csv --label state {PLAINLY} --save");
    for (command, own, other) in [
        (&*train, "room.json", "out.csv"),
        ("predict room.json earlier.csv -o", "out.csv", "room.json"),
    ] {
        predict(&scratch, "room.json later.csv -o out.csv");
        scratch.run(&words(&format!("{command} {own}")));
        for (path, why) in [
            ("earlier.csv", "is part of the source"),
            ("later.csv", "holds something other than"),
            (other, "holds something other than"),
            ("lab/models/new.json", "lab"),
            (".", "is a folder"),
        ] {
            assert_contains(&refusal(&scratch, &format!("{command} {path}")), why);
        }
    }
    assert_eq!(scratch.read("later.csv"), later);
}

#[test]
fn a_file_that_is_not_whole_is_refused_with_the_reason() {
    let scratch = trained();
    let whole = scratch.read("room.json");
    for (text, why) in [
        (&whole[..whole.len() / 2], "is damaged or cut short"),
        ("", "is damaged or cut short"),
        (
            &whole.replace("\"program\": \"0", "\"program\": \"1"),
            "do not match its checksum",
        ),
        (
            &whole.replacen("\"period_ms\": 600000", "\"period_ms\": 60000", 1),
            "do not match its checksum",
        ),
        (
            &whole.replacen("\"zone\": \"state\"", "\"zone\": \"attic\"", 1),
            "lacks the zone",
        ),
        (&whole.replace("_file\": 1", "_file\": 7"), "has format 7"),
        ("{\"nodes\": []}", "holds no models"),
        (&scratch.read("later.csv"), "holds no models"),
    ] {
        scratch.write("bad.json", text);
        assert_contains(&refusal(&scratch, "predict bad.json later.csv"), why);
    }
    assert_contains(
        &refusal(&scratch, "predict none.json later.csv"),
        "there is no file none.json",
    );
}

#[test]
fn a_file_of_format_1_gives_the_labels_that_it_gave() {
    let scratch = trained();
    scratch.write("old.json", include_str!("format-1.json"));
    let result = predict(&scratch, "old.json later.csv");
    assert_eq!(
        (&result["macro_f1"], &result["packets"]),
        (&1.0.into(), &5.into())
    );
}

#[test]
fn a_file_exports_the_header_that_its_training_would() {
    let scratch = trained();
    scratch.run(&words(
        "train earlier.csv --label state --model lda --save m.json",
    ));
    assert_eq!(
        scratch.run(&words("export --c --model m.json")),
        scratch.run(&words("export --c earlier.csv --label state --model lda"))
    );
}
