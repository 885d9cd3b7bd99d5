//! Wide and long tables, and several files.

use tacit_protocol::Label;
use tacit_recording::time::MINUTE;
use tacit_recording::{Dataset, Problem, ReadOptions};

use crate::support::*;

/// Rows under `header`, each starting with its minute after 12:00.
fn at_minutes(header: &str, rows: &str) -> String {
    let mut text = format!("time,{header}\n");
    for row in rows.split(' ') {
        let (minute, cells) = row.split_once(',').unwrap();
        text += &format!("2026-03-14T12:0{minute}:00Z,{cells}\n");
    }
    text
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
            "0,S1,temp,20 0,S1,hum,40 0,S2,temp,30 0,S2,hum,50 \
             1,S1,temp,21 1,S1,hum,41 1,S2,temp,31 1,S2,hum,51",
        ),
        at_minutes(
            "topic,payload",
            "0,S1/temp,20 0,S1/hum,40 0,S2/temp,30 0,S2/hum,50 \
             1,S1/temp,21 1,S1/hum,41 1,S2/temp,31 1,S2/hum,51",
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
    let expected = "S1.temp=20,21 S1.hum=40,41 S2.temp=30,31 S2.hum=50,51";
    check_readings(&layouts.map(|text| (text, expected)));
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
    assert_error!(refusal(mixed), Problem::Clash { .. }, "--node");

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
    let choosing = |features| ReadOptions {
        features: strings(features),
        ..ReadOptions::default()
    };

    let (recording, _) = load_with(&wide, &choosing(&["TEMP"]));
    assert_eq!(readings(&recording), "S1.Temp=1 S2.Temp=2");

    let (recording, _) = load_with(&wide, &choosing(&["s2.temp", "S1_Light (lx)", "S1_Temp"]));
    assert_eq!(readings(&recording), "S2.Temp=2 S1.Light=3 S1.Temp=1");

    let as_one_node = ReadOptions {
        one_node: true,
        ..choosing(&["Light", "Temp"])
    };
    let (recording, _) = load_with(&wide, &as_one_node);
    assert_eq!(readings(&recording), "S1_Light=3 S1_Temp=1 S2_Temp=2");

    assert_eq!(
        refusal_with(&wide, &choosing(&["Sound"])).to_string(),
        "there is no channel called \"Sound\". Choose from: S1.Temp, S1.Light, S2.Temp"
    );
}

#[test]
fn files_continue_one_node_unless_they_cover_the_same_time() {
    let early = &*at_minutes("temp", "0,20 1,21 2,22");
    let late = &*at_minutes("Temp", "2,22 3,23");
    let rival = &*at_minutes("temp", "0,30 1,31 2,32");
    let humidity = &*at_minutes("hum", "0,40 1,41 2,42");
    let read = |files: &[(&str, &str)]| readings(&load_files(files).unwrap());

    let in_turn = [
        ("a.csv", early),
        ("b.csv", late),
        ("c.csv", "time,temp\n"),
        ("d.csv", early),
    ];
    assert_eq!(read(&in_turn), "temp=20,21,22,23");

    let by_channel = [("a.csv", early), ("b.csv", humidity)];
    assert_eq!(read(&by_channel), "temp=20,21,22 hum=40,41,42");

    let by_name = [
        ("desk_2026-03-14.csv", early),
        ("desk_2026-03-15.csv", late),
        ("door_2026-03-14.csv", rival),
    ];
    assert_eq!(read(&by_name), "desk.temp=20,21,22,23 door.temp=30,31,32");

    let by_folder = [("desk/log.csv", early), ("door/log.csv", rival)];
    assert_eq!(read(&by_folder), "desk.temp=20,21,22 door.temp=30,31,32");
}

#[test]
fn files_in_different_units_are_not_merged() {
    let celsius = at_minutes("temp (°C)", "0,20");
    let fahrenheit = at_minutes("temp (°F)", "1,68");
    let error = load_files(&[("a.csv", &celsius), ("b.csv", &fahrenheit)]).unwrap_err();
    assert_error!(error.problem, Problem::MixedUnits { .. }, "both °C and °F");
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
        ..every(MINUTE)
    };
    let (recording, _) = load_with(HISTORY, &options);
    assert_eq!(
        readings(&recording),
        "desk.temperature=20,20,21,21,NaN,22,22 desk.illuminance=5,5,5,5,5,5,300"
    );
    let (dataset, _) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();
    let off = Some(Label(0));
    let on = Some(Label(1));
    // The row that lacks a reading has no label.
    assert_eq!(dataset.target.labels, [off, off, off, off, None, on, on]);

    let as_reported = ReadOptions {
        as_reported: true,
        ..options
    };
    let (reported, _) = load_with(HISTORY, &as_reported);
    assert_eq!(
        readings(&reported),
        "desk.temperature=20,21,22,NaN desk.illuminance=5,NaN,NaN,300"
    );
}

#[test]
fn influx_tables_may_differ_and_their_fields_be_a_moment_apart() {
    let text = "#datatype,string,long\n,result,table,_time,_value,_field,_measurement,host
,,0,2026-03-14T12:00:00Z,20,temp,air,desk\n,,0,2026-03-14T12:01:00Z,21,temp,air,desk\n
#datatype,string,long\n,result,table,_time,host,_value,_field,_measurement
,,1,2026-03-14T12:00:00.2Z,desk,40,hum,air\n,,1,2026-03-14T12:01:00.3Z,desk,41,hum,air\n";
    let recording = load(text);
    assert_eq!(readings(&recording), "desk.temp=20,21 desk.hum=40,41");
    assert_eq!(seconds(&recording), [0.0, 60.1]);
}

#[test]
fn a_door_is_a_node_where_it_measures_what_other_nodes_do() {
    let wide = timed("door_temp,door_light,desk_temp,desk_light", &["1,2,3,4"]);
    assert_eq!(
        readings(&load(wide)),
        "door.temp=1 door.light=2 desk.temp=3 desk.light=4"
    );
}
