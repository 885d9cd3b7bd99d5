//! A model in a room that it was not made for.

use crate::common::{Scratch, assert_contains, words};
use crate::{PLAINLY, Row, column, log, paced_log, predict, refusal, trained};

#[test]
fn names_order_and_the_spelling_of_classes_may_differ() {
    let scratch = trained();
    scratch.write(
        "earlier.csv",
        &scratch.read("earlier.csv").replace("In Use", "busy"),
    );
    scratch.run(&words(&format!(
        "train earlier.csv --label state --save room.json {PLAINLY}"
    )));
    let cells = |row: Row| format!("{},{},{}", u32::from(row.is_in), row.light, row.temp);
    scratch.write("b.csv", &log(6..8, "occupancy,Lux,TEMP", cells));

    let error = refusal(&scratch, "predict room.json b.csv");
    assert_contains(
        &error,
        "reads light, which `node` lacks: it has Lux and TEMP",
    );
    let result = predict(
        &scratch,
        "room.json b.csv --rename lux=light --node-name attic",
    );
    assert_eq!(result["nodes"][0]["name"], "attic");
    assert_eq!(result["macro_f1"], 1.0);
    assert_contains(
        &refusal(&scratch, "predict room.json b.csv --rename lx=light"),
        "no node or channel called `lx`",
    );
}

#[test]
fn a_model_is_not_given_to_one_of_several_nodes_by_guess() {
    let scratch = trained();
    let cells = |row: Row| format!("{0},12,{0},{1},{2}", row.temp, row.light, row.state());
    scratch.write(
        "b.csv",
        &log(6..8, "S1_temp,S1_light,S2_temp,S2_light,state", cells),
    );
    assert_contains(
        &refusal(&scratch, "predict room.json b.csv"),
        "--rename S1=node",
    );
    assert_eq!(
        predict(&scratch, "room.json b.csv --rename S2=node")["macro_f1"],
        1.0
    );
}

#[test]
fn units_are_converted_or_refused_and_strange_values_pointed_out() {
    let scratch = Scratch::new();
    let heated = |gain: f64, offset: f64| {
        move |row: Row| {
            format!(
                "{},{}",
                (18.0 + f64::from(row.light) / 40.0) * gain + offset,
                row.state()
            )
        }
    };
    scratch.write("a.csv", &log(2..6, "temp (°C),label", heated(1.0, 0.0)));
    scratch.run(&words(&format!("train a.csv --save m.json {PLAINLY}")));

    scratch.write("b.csv", &log(6..8, "temp (°F),label", heated(1.8, 32.0)));
    assert_eq!(predict(&scratch, "m.json b.csv")["macro_f1"], 1.0);
    scratch.write("b.csv", &log(6..8, "temp,label", heated(1.8, 32.0)));
    assert_contains(
        &scratch.run(&words("predict m.json b.csv")),
        "100% of temp lies outside the 18.25 to 23.725",
    );
    scratch.write("b.csv", &log(6..8, "temp (mV),label", heated(1.0, 0.0)));
    assert_contains(
        &refusal(&scratch, "predict m.json b.csv"),
        "reads temp in °C, and `node` has it in mV",
    );
}

#[test]
fn a_model_keeps_its_own_pace() {
    let scratch = trained();
    // At the model's pace, it never sees the flashes between its samples.
    let flashing = |row: Row| {
        Row {
            light: if row.number % 10 == 2 { 220 } else { row.light },
            ..row
        }
        .labelled()
    };
    scratch.write(
        "fast.csv",
        &paced_log(6..7, 1, "temp,light,state", flashing),
    );
    let result = predict(&scratch, "room.json fast.csv -o out.csv");
    assert_eq!(column(&scratch.read("out.csv"), 1).len(), 1440);
    assert_eq!(
        (&result["packets"], &result["unanswered_rows"]),
        (&3.into(), &0.into())
    );

    scratch.write(
        "slow.csv",
        &paced_log(6..8, 30, "temp,light,state", Row::labelled),
    );
    let result = predict(&scratch, "room.json slow.csv");
    assert_eq!(
        (&result["macro_f1"], &result["scored_rows"]),
        (&1.0.into(), &96.into())
    );

    scratch.write(
        "hourly.csv",
        &paced_log(6..8, 60, "temp,light,state", Row::labelled),
    );
    assert_contains(
        &refusal(&scratch, "predict room.json hourly.csv"),
        "every 1h, and its model takes one every 10min",
    );
}

#[test]
fn a_sensor_named_like_labels_stays_a_sensor() {
    let scratch = Scratch::new();
    let cells = |row: Row| format!("{},{},{}", row.temp, row.light / 10, row.state());
    scratch.write("a.csv", &log(2..6, "temp,occupancy,state", cells));
    scratch.run(&words(&format!(
        "train a.csv --label state --features occupancy --save m.json {PLAINLY}"
    )));
    assert_eq!(predict(&scratch, "m.json a.csv")["macro_f1"], 1.0);
}

#[test]
fn a_class_that_the_model_lacks_or_never_gives_is_named() {
    let scratch = trained();
    assert!(
        !scratch
            .run(&words("predict room.json later.csv"))
            .contains("never")
    );

    let headings = "temp (°C),light,state";
    let in_the_dark = |row: Row| Row { light: 10, ..row }.labelled();
    scratch.write("dark.csv", &log(6..8, headings, in_the_dark));
    assert_contains(
        &scratch.run(&words("predict room.json dark.csv")),
        "96 rows of \"in use\", and the models never gave that answer",
    );

    scratch.write(
        "party.csv",
        &scratch.read("later.csv").replace("In Use", "Party"),
    );
    let said = scratch.run(&words("predict room.json party.csv"));
    assert_contains(&said, "never learned, which count as mistakes: party");
    assert!(!said.contains("never gave"));
}
