//! Wide and long datasets, and several files.

use tacit_protocol::Label;
use tacit_recording::time::Length;
use tacit_recording::{Dataset, ReadOptions};

use crate::{check_all, from_files, load, readings, refusal, seconds, strings, timed, with};

/// Rows under `header`, each starting with its minute after 12:00.
fn at_minutes(header: &str, rows: &str) -> String {
    rows.split(' ')
        .fold(format!("time,{header}\n"), |text, row| {
            format!("{text}2026-03-14T12:0{}\n", row.replacen(',', ":00Z,", 1))
        })
}

#[test]
fn two_nodes_in_every_layout() {
    let layouts = [
        at_minutes("S1_temp,S2_temp,S1_hum,S2_hum", "0,20,30,40,50 1,21,31,41,51"),
        at_minutes("temp_S1,hum_S1,temp_S2,hum_S2", "0,20,40,30,50 1,21,41,31,51"),
        format!(",S1,,S2,\n{}", at_minutes("temp,hum,temp,hum", "0,20,40,30,50 1,21,41,31,51")),
        at_minutes("node,temp,hum", "0,S1,20,40 0,S2,30,50 1,s1,21,41 1,S2,31,51"),
        at_minutes("who,temp,hum", "0,S1,20,40 0,S2,30,50 1,S1,21,41 1,S2,31,51"),
        at_minutes("who,temp,hum", "0,S1,20,40 1,S1,21,41 0,S2,30,50 1,S2,31,51"),
        at_minutes(
            "sensor,type,value",
            "0,S1,temp,20 0,S1,hum,40 0,S2,temp,30 0,S2,hum,50 1,S1,temp,21 1,S1,hum,41 1,S2,temp,31 1,S2,hum,51",
        ),
        at_minutes(
            "topic,payload",
            "0,S1/temp,20 0,S1/hum,40 0,S2/temp,30 0,S2/hum,50 1,S1/temp,21 1,S1/hum,41 1,S2/temp,31 1,S2/hum,51",
        ),
        "12:00:00 -> node=S1 temp=20 hum=40\n12:00:01 -> node=S2 temp=30 hum=50\n\
         12:01:00 -> node=S1 temp=21 hum=41\n12:01:01 -> node=S2 temp=31 hum=51\n"
            .to_owned(),
        "12:00:00 -> [S1] temp: 20 hum: 40\n12:00:01 -> [S2] temp: 30 hum: 50\n\
         12:01:00 -> [S1] temp: 21 hum: 41\n12:01:01 -> [S2] temp: 31 hum: 51\n"
            .to_owned(),
        "1773489600 S1/temp 20\n1773489600 S1/hum 40\n1773489600 S2/temp 30\n1773489600 S2/hum 50\n\
         1773489660 S1/temp 21\n1773489660 S1/hum 41\n1773489660 S2/temp 31\n1773489660 S2/hum 51\n"
            .to_owned(),
        "1773489600 S1 {\"temp\":20,\"hum\":40}\n1773489600 S2 {\"temp\":30,\"hum\":50}\n\
         1773489660 S1 {\"temp\":21,\"hum\":41}\n1773489660 S2 {\"temp\":31,\"hum\":51}\n"
            .to_owned(),
    ];
    let cases = layouts.map(|text| {
        (
            text,
            "S1.temp=20,21 S1.hum=40,41 S2.temp=30,31 S2.hum=50,51",
        )
    });
    check_all(&cases, &ReadOptions::default(), readings);
}

#[test]
fn axes_statistics_and_chips_are_not_nodes() {
    for header in [
        "acc_x,acc_y,gyro_x,gyro_y",
        "min_temp,max_temp,min_hum,max_hum",
        "DHT22_temp,DHT22_hum,BME280_temp,BME280_hum",
    ] {
        assert_eq!(
            load(timed(header, &["1,2,3,4", "5,6,7,8"])).nodes.len(),
            1,
            "{header}"
        );
    }
}

#[test]
fn nodes_that_nothing_names_are_never_mixed() {
    let mixed = at_minutes("temp", "0,20.1 0,30.1 2,20.2 2,30.2 4,20.3 4,30.3");
    assert!(refusal(mixed, &ReadOptions::default()).contains("--node"));
    let numbered = at_minutes(
        "k,temp",
        "0,7,20.1 0,9,30.1 2,7,20.2 2,9,30.2 4,7,20.3 4,9,30.3",
    );
    assert_eq!(
        readings(&load(numbered)),
        "7.temp=20.1,20.2,20.3 9.temp=30.1,30.2,30.3"
    );
}

#[test]
fn features_are_chosen_in_any_spelling_and_order() {
    let wide = timed("S1_Temp,S2_Temp,S1_Light (lx)", &["1,2,3"]);
    let choose = |features: &[&str], one_node| ReadOptions {
        features: strings(features),
        one_node,
        ..ReadOptions::default()
    };
    assert_eq!(
        readings(&with(&wide, &choose(&["TEMP"], false)).0),
        "S1.Temp=1 S2.Temp=2"
    );
    assert_eq!(
        readings(
            &with(
                &wide,
                &choose(&["s2.temp", "S1_Light (lx)", "S1_Temp"], false)
            )
            .0
        ),
        "S2.Temp=2 S1.Light=3 S1.Temp=1"
    );
    assert_eq!(
        readings(&with(&wide, &choose(&["Light", "Temp"], true)).0),
        "S1_Light=3 S1_Temp=1 S2_Temp=2"
    );
    assert_eq!(
        refusal(&wide, &choose(&["Sound"], false)),
        "there is no channel called \"Sound\". Choose from: S1.Temp, S1.Light, S2.Temp"
    );
}

#[test]
fn files_continue_one_node_unless_they_cover_the_same_time() {
    let (early, late) = (
        at_minutes("temp", "0,20 1,21 2,22"),
        at_minutes("Temp", "2,22 3,23"),
    );
    let (other, humid) = (
        at_minutes("temp", "0,30 1,31 2,32"),
        at_minutes("hum", "0,40 1,41 2,42"),
    );
    let read =
        |files: &[(&str, &str)]| readings(&from_files(files, ReadOptions::default()).unwrap().0);
    assert_eq!(
        read(&[
            ("a.csv", &early),
            ("b.csv", &late),
            ("c.csv", "time,temp\n"),
            ("d.csv", &early)
        ]),
        "temp=20,21,22,23"
    );
    assert_eq!(
        read(&[("a.csv", &early), ("b.csv", &humid)]),
        "temp=20,21,22 hum=40,41,42"
    );
    let by_name = [
        ("desk_2026-03-14.csv", &*early),
        ("desk_2026-03-15.csv", &late),
        ("door_2026-03-14.csv", &other),
    ];
    assert_eq!(read(&by_name), "desk.temp=20,21,22,23 door.temp=30,31,32");
    assert_eq!(
        read(&[("desk/log.csv", &early), ("door/log.csv", &other)]),
        "desk.temp=20,21,22 door.temp=30,31,32"
    );

    let units = [
        ("a.csv", &*at_minutes("temp (°C)", "0,20")),
        ("b.csv", &at_minutes("temp (°F)", "1,68")),
    ];
    assert!(
        from_files(&units, ReadOptions::default())
            .unwrap_err()
            .to_string()
            .contains("both °C and °F")
    );
}

const HISTORY: &str = "entity_id,state,last_changed
sensor.desk_temperature,20,2026-03-14T12:00:00Z
sensor.desk_temperature,21,2026-03-14T12:01:10Z
sensor.desk_temperature,unavailable,2026-03-14T12:03:30Z
sensor.desk_temperature,22,2026-03-14T12:04:20Z
sensor.desk_illuminance,5,2026-03-14T12:00:00Z
sensor.desk_illuminance,300,2026-03-14T12:05:40Z
input_boolean.working,off,2026-03-14T12:00:00Z
input_boolean.working,on,2026-03-14T12:04:50Z
";

#[test]
fn a_log_of_changes_is_held_until_the_next_report() {
    let options = ReadOptions {
        labels: strings(&["input_boolean.working"]),
        ..crate::every(Length(60_000))
    };
    let (recording, _) = with(HISTORY, &options);
    assert_eq!(
        readings(&recording),
        "desk.temperature=20,20,21,21,NaN,22,22 desk.illuminance=5,5,5,5,5,5,300"
    );
    let (dataset, _) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();
    assert_eq!(
        dataset.target.labels,
        [0, 0, 0, 0, 1, 1].map(Label).map(Some)
    );

    let (reported, _) = with(
        HISTORY,
        &ReadOptions {
            as_reported: true,
            ..options
        },
    );
    assert_eq!(
        readings(&reported),
        "desk.temperature=20,21,22,NaN desk.illuminance=5,NaN,NaN,300"
    );
}

#[test]
fn influx_tables_may_differ_and_their_fields_be_a_moment_apart() {
    let text = "#datatype,string,long\n,result,dataset,_time,_value,_field,_measurement,host
,,0,2026-03-14T12:00:00Z,20,temp,air,desk\n,,0,2026-03-14T12:01:00Z,21,temp,air,desk\n
#datatype,string,long\n,result,dataset,_time,host,_value,_field,_measurement
,,1,2026-03-14T12:00:00.2Z,desk,40,hum,air\n,,1,2026-03-14T12:01:00.3Z,desk,41,hum,air\n";
    let recording = load(text);
    assert_eq!(
        (readings(&recording), seconds(&recording)),
        ("desk.temp=20,21 desk.hum=40,41".into(), vec![0.0, 60.0])
    );
}

#[test]
fn a_door_is_a_node_where_it_measures_what_other_nodes_do() {
    let wide = timed("door_temp,door_light,desk_temp,desk_light", &["1,2,3,4"]);
    assert_eq!(
        readings(&load(wide)),
        "door.temp=1 door.light=2 desk.temp=3 desk.light=4"
    );
}
