use std::io::Write;

use serialport::{SerialPort, TTYPort};
use tacit_recording::Timeline;
use tacit_recording::time::LabTime;

use crate::common::{Scratch, assert_contains, wait_for, words};
use crate::{desk_log, imported_desk, table};

fn exported(scratch: &Scratch, options: &str) -> Vec<String> {
    let rows = table(&scratch.run(&words(&format!("export {options}"))));
    rows.iter().map(|row| row["Temp"].clone()).collect()
}

#[test]
fn values_are_calibrated_from_each_date_and_the_log_stays_raw() {
    let scratch = Scratch::new();
    let rows = ["20.1,1", "-127,2", "20.3,3", "20.4,4", "20.5,5"];
    let rows = (10..)
        .zip(rows)
        .map(|(hour, row)| format!("2026-03-02T{hour}:00Z,{row}\n"));
    scratch.write(
        "log.csv",
        &format!("time,Temp,Light\n{}", String::from_iter(rows)),
    );
    scratch.run(&words("import log.csv --node-name desk"));
    scratch.run(&words("calibration set desk temp --offset -0,4"));
    scratch.run(&words(
        "calibration set desk Temp --gain 1.1 --from 2026-03-02T13:00",
    ));

    // An error code is known by its raw number.
    assert_eq!(
        exported(&scratch, ""),
        ["19.7", "", "19.9", "22.44", "22.55"]
    );
    assert_eq!(
        exported(&scratch, "--uncalibrated --raw"),
        ["20.1", "-127", "20.3", "20.4", "20.5"]
    );
    assert_contains(
        &scratch.run(&words("import log.csv --node-name desk")),
        "already",
    );

    scratch.run(&words("calibration remove desk Temp --from always"));
    assert_eq!(
        exported(&scratch, ""),
        ["20.1", "", "20.3", "22.44", "22.55"]
    );
    for (options, why) in [
        ("Temp --gain 0", "above 0"),
        ("Temp --offset nan", "must be a number"),
        ("Temp --gain 2 --from 2999-01-01", "has not come"),
        ("Noise --gain 2", "it has Temp, Light"),
    ] {
        assert_contains(
            &scratch.error(&words(&format!("calibration set desk {options}"))),
            why,
        );
    }
    assert_eq!(scratch.json(&["calibration"]).as_array().unwrap().len(), 1);
}

#[test]
fn a_model_stays_right_when_all_that_it_learned_is_calibrated_and_is_outdated_when_a_part_is() {
    let scratch = imported_desk();
    scratch.run(&words(
        "train --model lda --scheme on-change --save desk.json",
    ));
    let predict = |models| scratch.run(&["predict", models, "-o", "-"]);
    let before = predict("current");

    let said = scratch.run(&words("calibration set desk Light --gain 3 --offset 50"));
    assert_contains(&said, "stays right");
    assert!(predict("current") == before && predict("desk.json") == before);

    let said = scratch.run(&words(
        "calibration set desk Light --gain 2 --from 2026-03-03",
    ));
    assert_contains(&said, "Run `tacit train`");
}

#[test]
fn nodes_and_sink_answer_on_raw_readings_as_predict_does_on_calibrated_ones() {
    let channels = ["S1_Light", "S2_Light"];
    for scheme in ["on-change", "fused", "full"] {
        let scratch = Scratch::new();
        scratch.write("earlier.csv", &desk_log(0..3, &channels, |light| light));
        scratch.write("later.csv", &desk_log(3..4, &channels, |light| light));
        scratch.write(
            "true.csv",
            &desk_log(3..4, &channels, |light| light * 2.5 - 40.0),
        );
        let mut stand_ins = scratch.sim("port", &words("earlier.csv --then later.csv"));
        let _collector = scratch.collect(&words("--serial port"));
        stand_ins.wait_to_print("Paused");

        for node in ["S1", "S2"] {
            scratch.run(&[
                "calibration",
                "set",
                node,
                "Light",
                "--gain",
                "2.5",
                "--offset",
                "-40",
            ]);
        }
        scratch.run(&[
            "train",
            "--model",
            "lda",
            "--scheme",
            scheme,
            "--save",
            "room.json",
        ]);
        assert_contains(&scratch.run(&["upload"]), "verified");
        let said = scratch.run(&words("calibration set S1 Light --gain 0.3 --offset 7"));
        assert_contains(&said, "stays right");
        stand_ins.wait_to_print("Finished");

        let mut believed = Timeline::default();
        let time = |text: &str| LabTime::from(text.parse::<jiff::Timestamp>().unwrap());
        for row in table(&scratch.run(&words("export --beliefs --label label"))) {
            believed.paint(time(&row["start"])..LabTime::MAX, row["class"].clone());
        }
        let predicted = table(&scratch.run(&words("predict room.json true.csv -o -")));
        assert_eq!(predicted.len(), 288);
        // The export ends at the last sample.
        for row in &predicted[..287] {
            assert_eq!(
                *believed.at(time(&row["time"])),
                row["label"],
                "{scheme}: {row:?}"
            );
        }

        let said = scratch.run(&words("calibration set S1 Light --gain 9 --from now"));
        let alerts = scratch.snapshot().alerts.concat();
        let runs_on_board = scheme != "full";
        assert_eq!(said.contains("Run `tacit train`"), runs_on_board, "{said}");
        assert_eq!(
            alerts.contains("another calibration"),
            runs_on_board,
            "{alerts}"
        );
    }
}

#[test]
fn the_console_makes_up_for_a_changed_sensor_of_a_device_whose_model_it_runs() {
    let scratch = Scratch::new();
    let rows = (0..600).map(|second| {
        let [light, label] = [["100", "empty"], ["400", "occupied"]][second / 50 % 2];
        format!(
            "{},{light}.{},{label}\n",
            1_772_409_600 + second,
            second % 7
        )
    });
    scratch.write(
        "log.csv",
        &format!("time,Light,label\n{}", String::from_iter(rows)),
    );
    scratch.run(&words("import log.csv --node-name desk"));
    scratch.run(&words("train --model lda --scheme on-change"));

    let (mut device, port) = TTYPort::pair().unwrap();
    let _collector = scratch.collect(&["--text", &port.name().unwrap()]);
    let mut send_until = |what, is_done: &dyn Fn(&[tacit_sink::NodeView]) -> bool| {
        wait_for(what, || {
            device.write_all(b"Light:100\n").unwrap();
            is_done(&scratch.snapshot().nodes).then_some(())
        });
    };
    send_until("the device", &|nodes| nodes.len() == 2);
    let live = scratch.snapshot().nodes[1].entry.name.clone();
    scratch.run(&["node", "replace", "desk", &live]);
    scratch.run(&words("upload --wait 0s"));
    send_until("an answer", &|nodes| {
        nodes[0].belief.as_deref() == Some("empty")
    });

    let said = scratch.run(&words("calibration set desk Light --gain 4 --from now"));
    assert_contains(&said, "gives its model the calibrated values");
    send_until("the change", &|nodes| {
        nodes[0].belief.as_deref() == Some("occupied")
    });
    assert_eq!(scratch.snapshot().nodes[0].values, [Some(400.0)]);
    scratch.run(&["stop"]);
    assert_eq!(
        scratch.recording().nodes[0].channels[0].values.last(),
        Some(&100.0)
    );
}
