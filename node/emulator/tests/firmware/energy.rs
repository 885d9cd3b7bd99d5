//! The times in `data/energy`, against those that the board measures.

use std::path::Path;

use tacit_board::Costs;
use toml::{Table, Value};

use crate::images;

const TOLERANCE: f64 = 0.2;

fn profile(name: &str) -> Table {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data/energy");
    let text = std::fs::read_to_string(folder.join(format!("{name}.toml"))).unwrap();
    text.parse().unwrap()
}

fn sensor_profile(part: &str) -> Value {
    let profile = profile("sensors");
    let sensors = profile["sensors"].as_array().unwrap();
    let found = sensors.iter().find(|sensor| sensor["part"] == part.into());
    found.unwrap().clone()
}

#[track_caller]
fn assert_near(what: &str, stated: &Value, measured: f64) {
    let stated: f64 = stated.clone().try_into().unwrap();
    assert!(
        (stated / measured - 1.0).abs() < TOLERANCE,
        "{what} is {measured:.2}, and data/energy says {stated}"
    );
}

#[test]
fn the_energy_profiles_hold_the_measured_times() {
    let at_8_mhz = Costs::of(&images::classifiers(8));
    let at_16_mhz = Costs::of(&images::classifiers(16));

    let boards = [
        ("bare", at_8_mhz),
        ("pro-mini", at_8_mhz),
        ("uno", at_16_mhz),
    ];
    for (name, costs) in boards {
        let stated = &profile(name)["board"]["ms_per_sample"];
        assert_near(name, stated, costs.awake_ms);
    }

    for costs in at_8_mhz.sensors {
        let part = costs.sensor.name();
        assert_near(part, &sensor_profile(part)["board_ms"], costs.awake_ms);
    }
}
