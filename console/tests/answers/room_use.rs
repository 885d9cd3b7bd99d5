use serde_json::json;

use crate::common::{Scratch, assert_contains, words};
use crate::{desk_log, imported_desk, table};

#[test]
fn an_imported_log_has_its_use_in_every_form_of_report() {
    let scratch = imported_desk();
    scratch.run(&words(
        "label window --unwatch --from 2026-03-03T08:00 --to 2026-03-03T10:00",
    ));

    let zone = scratch.json(&words("report --out page"))["use"]["zones"][0].take();
    assert_eq!(
        [&zone["in_use_s"], &zone["unknown_s"]],
        [17.0 * 3_600.0, 7_200.0]
    );
    assert_eq!(zone["median_visit_s"], 3.0 * 3_600.0);
    assert_eq!(zone["days"][1]["first_arrival_certain"], false);
    assert_eq!(zone["hours"][24 + 9]["share"], json!(null));

    let text = scratch.run(&["report"]);
    assert_contains(&text, "Tue ▁▁ ▁▁ ▁▁ ▁▁ ▁▁ ▁▁ ▁▁ ▁▁ ?? ?? ██ ██ ▁▁");
    assert_contains(&scratch.read("page/deployment.html"), "≤10:00");
    assert_eq!(
        table(&scratch.read("page/deployment-use-visits.csv")).len(),
        6
    );
}

#[test]
fn a_stale_node_leaves_time_unknown_in_the_use_and_in_the_table_of_beliefs() {
    let scratch = Scratch::new();
    scratch.write("log.csv", &desk_log(0..4, &["Light"], |light| light));
    let replay = "log.csv --node-name desk --pause-after 2d --kill desk=56h..68h";
    let mut stand_in = scratch.sim("port", &words(replay));
    let _collector = scratch.collect(&words("--serial port"));
    stand_in.wait_to_print("Paused");
    scratch.run(&words("train --model lda"));
    scratch.run(&["upload"]);
    stand_in.wait_to_print("Finished");
    scratch.run(&["stop"]);

    let rows = table(&scratch.run(&words("export --beliefs --node desk")));
    assert!(rows.is_sorted_by(|row, next| row["end"] == next["start"]));
    let hours = |state: &str| {
        let own = rows.iter().filter(|row| row["state"] == state);
        own.map(|row| row["seconds"].parse::<f64>().unwrap())
            .sum::<f64>()
            / 3_600.0
    };
    assert!((10.0..12.1).contains(&hours("stale")), "{rows:?}");

    let zone = scratch.json(&words("report --basis beliefs"))["use"]["zones"][0].take();
    assert!((zone["from_beliefs_s"].as_f64().unwrap() / 3_600.0 - hours("known")).abs() < 0.01);
    // No model on Monday, no node on Wednesday, and both on Thursday.
    let at_three = [0, 2, 3].map(|day| zone["hours"][day * 24 + 15]["share"].as_f64());
    assert!(
        matches!(at_three, [None, None, Some(0.5..)]),
        "{at_three:?}"
    );
}
