use super::*;

const ROUND_FIGURES: &str = r#"
    description = "round figures"
    battery = { capacity_mah = 876.6, self_discharge_percent_per_year = 2 }
    board = { idle_ua = 3, sleep_ua = 4, awake_ma = 5, ms_per_sample = 2 }
    radio = { awake_ma = 25, sleep_ua = 1, ms_per_packet = 50, ms_per_timeout = 100 }

    [[sensors]]
    part = "x"
    words = ["TEMP"]
    awake_ma = 1
    ms_per_sample = 90
    idle_ua = 5
    board_ms = 2
"#;

#[test]
fn the_current_is_the_sum_of_its_parts() {
    let profile = Profile::parse("round", ROUND_FIGURES).unwrap();
    let traffic = Traffic {
        samples: 100,
        seconds: 1e3,
        packets: 3,
        heartbeats: 1,
        timeouts: 1,
        ..Traffic::default()
    };
    let standing = 3.0 + 4.0 + 1.0 + 2.0;
    let waking = 1.0;
    let sensing = 15.0;
    let talking = 9.0;

    let current = |channels: &[String]| profile.current_ua(channels, &traffic);
    assert!((current(&[]) - (standing + waking + talking)).abs() < 1e-9);
    assert!((current(&["Air_temp".into()]) - current(&[]) - sensing).abs() < 1e-9);
    assert!((profile.battery_days(36.525) - 1e3).abs() < 1e-9);
}

#[test]
fn bytes_and_surveys_add_to_the_current() {
    let text = ROUND_FIGURES.replace(
        "ms_per_packet = 50,",
        "ms_per_packet = 50, ms_per_byte = 0.5,",
    );
    let profile = Profile::parse("round", &text).unwrap();
    let bare = Traffic {
        samples: 100,
        seconds: 1e3,
        ..Traffic::default()
    };
    let traffic = Traffic {
        bytes_sent: 200,
        surveys_uc: 10.0 * profile.survey_uc("temp"),
        ..bare
    };

    let added_ua = profile.current_ua(&[], &traffic) - profile.current_ua(&[], &bare);
    let (sending, surveying) = (3.0, 1.0045);
    assert!(
        (added_ua - (sending + surveying)).abs() < 1e-9,
        "{added_ua}"
    );
}

#[test]
fn a_sensor_idles_only_while_it_is_powered() {
    let profile = Profile::parse("round", &format!("{ROUND_FIGURES}powered_ms = 2000")).unwrap();
    assert_eq!(profile.sensor_ua("temp", 10.0), 1.0 + 10.0);
    assert_eq!(profile.sensor_ua("temp", 5.0), 5.0 + 20.0);
}

#[test]
fn a_board_that_sleeps_lightly_pays_for_its_longest_wait() {
    let text = ROUND_FIGURES.replace("sleep_ua = 4,", "sleep_ua = 4, waiting_ua = 300,");
    let lightly = Profile::parse("lightly", &text).unwrap();
    let fully = Profile::parse("fully", ROUND_FIGURES).unwrap();
    let channels = ["humidity".to_owned(), "light".to_owned()];
    let added_ua =
        |period_s| lightly.sensors_ua(&channels, period_s) - fully.sensors_ua(&channels, period_s);

    // The DHT22's 4 s cover the light sensor's wait.
    assert!((added_ua(40.0) - 30.0).abs() < 1e-9);
    assert!((added_ua(2.0) - 300.0).abs() < 1e-9);
}

#[test]
fn an_scd41_is_paid_for_once_and_a_thermometer_for_each_channel() {
    let current_ua = |channels: &[&str]| {
        let channels = Vec::from_iter(channels.iter().map(|name| name.to_string()));
        Profile::default().sensors_ua(&channels, 300.0)
    };
    let co2_ua = current_ua(&["scd_co2"]);
    // 243 mJ at 3.3 V in every 300 s, on top of 150 µA.
    assert!((co2_ua - 395.0).abs() < 2.0, "{co2_ua}");
    assert_eq!(current_ua(&["scd_humidity", "scd_co2"]), co2_ua);
    assert!(current_ua(&["sht_humidity"]) < current_ua(&["humidity"]));
    assert_eq!(
        current_ua(&["temp1", "temp2"]),
        2.0 * current_ua(&["temp1"])
    );
}

#[test]
fn every_built_in_profile_loads_and_charges_for_an_unknown_sensor() {
    for name in Profile::names() {
        assert!(Profile::load(name).unwrap().sensor_ua("strain", 30.0) > 0.0);
        Profile::parse(name, &Profile::built_in_text(name).unwrap()).unwrap();
    }
}

#[test]
fn a_mistyped_or_negative_field_is_named() {
    let error = |from, to| {
        Profile::parse("mine", &ROUND_FIGURES.replace(from, to))
            .unwrap_err()
            .to_string()
    };
    assert!(error("idle_ua = 3", "idle_ma = 3").contains("idle_ma"));
    assert!(error("idle_ua = 3", "idle_ua = -3").contains("zero or more"));
}
