//! The live answers beside `tacit predict`'s, and what loss and a dead node do to them.

use serde_json::{Value, json};
use tacit_learn::{Kind, Scheme};

use crate::common::assert_contains;
use crate::office::{LATER, LATER_ROWS, office};
use crate::replay::{Link, Replay, packets};

fn assert_equals_predict(link: Link) {
    let models = [
        (Scheme::Fused, None),
        (Scheme::Shewhart, Some(Kind::SvmRbf)),
        (Scheme::Full, Some(Kind::Forest)),
    ];
    for (scheme, kind) in models {
        let scratch = office(scheme, kind);
        let mut replay = Replay::start(&scratch, link, "--label state");
        replay.upload_and_finish();
        let same_everywhere = (LATER_ROWS, Vec::new());
        assert_eq!(replay.compare_with_predict(), same_everywhere, "{scheme}");

        let report = replay.report(LATER);
        let zone = &report["zones"][0];
        assert!(zone["macro_f1"].as_f64() > Some(0.85), "{zone}");
        assert!(zone["degraded_s"].as_f64() < Some(3_600.0), "{zone}");
        // A member's first report is upkeep here, and news there.
        let predicted = scratch.json(&["predict", "room.json", "later.csv"]);
        let difference = predicted["packets"].as_u64().unwrap() - packets(&report);
        assert!(difference <= 2, "{scheme}: {difference}");
    }
}

#[test]
fn over_serial_the_live_answers_are_those_of_predict() {
    assert_equals_predict(Link::Serial);
}

#[test]
fn over_mqtt_the_live_answers_are_those_of_predict() {
    assert_equals_predict(Link::Mqtt);
}

#[test]
fn with_loss_and_a_node_that_dies_the_zone_goes_on_and_says_that_it_is_degraded() {
    for link in [Link::Serial, Link::Mqtt] {
        let scratch = office(Scheme::Fused, None);
        let mut replay = Replay::start(&scratch, link, "--label state --loss 10% --kill b=2d");
        replay.upload_and_finish();

        let report = replay.report(LATER);
        let zone = &report["zones"][0];
        assert!(zone["macro_f1"].as_f64() > Some(0.8), "{zone}");
        // The last day, less the time until the node is overdue.
        let degraded_hours = zone["degraded_s"].as_f64().unwrap() / 3_600.0;
        assert!((22.0..24.0).contains(&degraded_hours), "{zone}");

        let status = scratch.json(&["status"]);
        assert!(status["nodes"][0]["traffic"]["repeats"].as_u64() > Some(0));
        let missing = json!([{ "node": "b", "why": "stale" }]);
        let degraded = json!({ "missing": missing, "fallback": "others", "expected_f1": 0.8 });
        assert_eq!(status["zones"][0]["degraded"], degraded);
        assert_contains(
            &scratch.run(&["status"]),
            "! state is degraded, without b (stale): expect F1 0.80 at best",
        );
        scratch.run(&["report", "--out", "page"]);
        assert_contains(&scratch.read("page/deployment.html"), "was degraded for");

        if let Some(broker) = &replay.broker {
            let listener = broker.listen("tacit/+/zone/state");
            listener.wait_for("the zone to be published as degraded", |message| {
                let state: Value = serde_json::from_slice(&message.payload).unwrap();
                state["degraded"] == true && state["class"].is_string()
            });
        }
    }
}
