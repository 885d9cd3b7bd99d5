use tacit_board::Costs;
use toml::{Table, Value};

use crate::image;

fn profile(name: &str) -> Table {
    let path = format!(
        "{}/../../data/energy/{name}.toml",
        env!("CARGO_MANIFEST_DIR")
    );
    std::fs::read_to_string(path).unwrap().parse().unwrap()
}

#[track_caller]
fn assert_near(what: &str, stated: &Value, measured: f64) {
    let stated: f64 = stated.clone().try_into().unwrap();
    assert!(
        (stated / measured - 1.0).abs() < 0.2,
        "{what} is {measured:.2}, and data/energy says {stated}"
    );
}

#[test]
fn the_energy_profiles_hold_the_measured_times() {
    let (slow, fast) = (Costs::of(&image(8)), Costs::of(&image(16)));
    for (name, costs) in [("bare", slow), ("pro-mini", slow), ("uno", fast)] {
        assert_near(
            name,
            &profile(name)["board"]["ms_per_sample"],
            costs.awake_ms,
        );
    }
    let sensors = profile("sensors");
    for (part, costs) in ["DS18B20", "DHT22", "BH1750"].into_iter().zip(slow.sensors) {
        let stated = sensors["sensors"]
            .as_array()
            .unwrap()
            .iter()
            .find(|stated| stated["part"] == part.into());
        assert_near(part, &stated.unwrap()["board_ms"], costs.awake_ms);
    }
}
