//! The transmission paper's room, deployed through stand-ins. `--nocapture` shows the figures,
//! and with `TACIT_ALL_REPLAYS` set, every mishap is tried on both links.

use std::fs;

use itertools::iproduct;

use crate::common::{Scratch, public_data, words};
use crate::replay::{Link, Replay, packets};

const LABEL: &str = "--label Room_Occupancy_Count";

/// It learns the days of December, and is then deployed in January.
const LATER: &str = "2018-01-10";

/// `room.json` has been trained with `options`.
fn trained(options: &str) -> Scratch {
    let path = public_data().join("room-occupancy/Occupancy_Estimation.csv");
    let text = fs::read_to_string(path).unwrap();
    let scratch = Scratch::new();
    for (file, other_year) in [("earlier.csv", "2018"), ("later.csv", "2017")] {
        let rows = text.lines().filter(|row| !row.starts_with(other_year));
        scratch.write(file, &Vec::from_iter(rows).join("\n"));
    }
    let train = format!("train earlier.csv {LABEL} --save room.json {options}");
    scratch.run(&words(&train));
    scratch
}

/// Each replay needs a lab of its own.
fn copy_of(trained: &Scratch) -> Scratch {
    let scratch = Scratch::new();
    for file in ["earlier.csv", "later.csv", "room.json"] {
        scratch.write(file, &trained.read(file));
    }
    scratch
}

fn deploy(training: &str) {
    let trained = trained(training);
    let predicted = trained.json(&words("predict room.json later.csv"));
    let member = predicted["zones"][0]["members"][0].as_str().unwrap();
    // At 16:49 on 10 January, while the room is in use.
    let kill = format!("--kill {member}=462h");
    let both = format!("--loss 10% {kill}");
    let mut cases = vec![(Link::Serial, ""), (Link::Mqtt, &*both)];
    if std::env::var_os("TACIT_ALL_REPLAYS").is_some() {
        let mishaps = ["", "--loss 10%", &kill, &both];
        cases = iproduct!([Link::Serial, Link::Mqtt], mishaps).collect();
    }
    for (link, mishaps) in cases {
        let scratch = copy_of(&trained);
        let mut replay = Replay::start(&scratch, link, &format!("{LABEL} {mishaps}"));
        replay.upload_and_finish();
        let (rows, differences) = replay.compare_with_predict();
        let report = replay.report(LATER);
        let zone = &report["zones"][0];
        println!(
            "{training}, {link:?}, `{mishaps}`: F1 {}, {} packets, degraded {} s, \
                 {} of {rows} rows differ from predict",
            zone["macro_f1"],
            packets(&report),
            zone["degraded_s"],
            differences.len()
        );
        if mishaps.is_empty() {
            assert_eq!(differences, [""; 0]);
        }
        // A dead node or a lost packet leaves nearly every answer as it would have been.
        assert!(20 * differences.len() < rows, "{}", differences.len());
        let is_long_degraded = zone["degraded_s"].as_f64() > Some(3_600.0);
        assert_eq!(is_long_degraded, mishaps.contains("--kill"));
    }
}

#[test]
#[ignore = "needs TACIT_DATA"]
fn fused() {
    deploy("--scheme fused");
}

#[test]
#[ignore = "needs TACIT_DATA"]
fn an_rbf_svm_over_shewhart() {
    deploy("--scheme shewhart --model svm-rbf");
}

#[test]
#[ignore = "needs TACIT_DATA"]
fn a_large_forest_over_full() {
    deploy("--scheme full --model forest");
}
