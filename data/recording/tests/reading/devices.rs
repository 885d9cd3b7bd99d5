//! What other people's devices say gives the same nodes and readings in a file, on a port and on a broker.

use std::collections::BTreeMap;

use itertools::Itertools;
use tacit_recording::time::{LabTime, MINUTE};
use tacit_recording::{Decoder, Device, Heard, Listener, ReadOptions, Sample, read_bytes};

use crate::support::{instant, load, readings, timed};

/// Each node's channels with their readings.
type Nodes = BTreeMap<String, BTreeMap<String, Vec<f64>>>;

/// As in `desk: hum=40,41 temp=21,22; door: contact=1,0`.
fn described(nodes: &Nodes) -> String {
    let node = |(name, channels): (&String, &BTreeMap<String, Vec<f64>>)| {
        let channel =
            |(name, values): (&String, &Vec<f64>)| format!("{name}={}", values.iter().join(","));
        format!("{name}: {}", channels.iter().map(channel).join(" "))
    };
    nodes.iter().map(node).join("; ")
}

fn timed_lines(text: &str) -> impl Iterator<Item = (LabTime, &str)> {
    let times = (0..).map(|minute| instant("2026-03-16T09:00:00Z") + minute * MINUTE);
    times.zip(text.trim().lines().map(str::trim))
}

/// With a logger's clock before each line, as Windows saves it.
fn in_file(text: &str, decoder: &Decoder) -> String {
    let lines = timed_lines(text).map(|(time, line)| format!("{} {line}\r\n", time.timestamp()));
    let options = ReadOptions {
        decoder: decoder.clone(),
        ..ReadOptions::default()
    };
    let recording = match read_bytes(
        format!("\u{feff}{}", String::from_iter(lines)).as_bytes(),
        &options,
    ) {
        Ok((recording, _)) => recording,
        Err(error) => return error.to_string(),
    };
    let mut nodes = Nodes::new();
    for node in recording.nodes {
        let channels = node.channels.iter().map(|channel| {
            (
                channel.name.clone(),
                Vec::from_iter(
                    channel
                        .values
                        .iter()
                        .copied()
                        .filter(|value| !value.is_nan()),
                ),
            )
        });
        nodes.insert(node.name, channels.collect());
    }
    described(&nodes)
}

pub fn live(text: &str, mut hear: impl FnMut(&str, LabTime) -> Heard) -> String {
    let mut nodes = Nodes::new();
    for (time, line) in timed_lines(text) {
        let Heard::Samples(samples) = hear(line, time) else {
            continue;
        };
        for Sample { device, values, .. } in samples {
            let channels = nodes.entry(device.name.into()).or_default();
            for reading in values.into_iter().filter(|reading| !reading.value.is_nan()) {
                channels
                    .entry(reading.name)
                    .or_default()
                    .push(reading.value);
            }
        }
    }
    described(&nodes)
}

pub fn on_port(text: &str, listener: &mut Listener) -> String {
    live(text, |line, now| {
        listener.hear_line(&Device::new("port", "node"), line, now)
    })
}

pub fn on_broker(text: &str, listener: &mut Listener) -> String {
    live(text, |line, now| {
        let (topic, payload) = line.split_once(' ').unwrap();
        listener.hear_payload(topic, payload, false, now)
    })
}

#[track_caller]
fn check_by(decoder: &Decoder, text: &str, expected: &str) {
    assert_eq!(in_file(text, decoder), expected, "in a file");
    assert_eq!(
        on_port(text, &mut Listener::new(decoder.clone())),
        expected,
        "on a port"
    );
}

#[track_caller]
fn check_lines(text: &str, expected: &str) {
    check_by(&Decoder::default(), text, expected);
}

#[track_caller]
fn check_topics(text: &str, expected: &str) {
    check_lines(text, expected);
    assert_eq!(
        on_broker(text, &mut Listener::new(Decoder::default())),
        expected,
        "on a broker"
    );
}

#[test]
fn numbers_in_any_frame_are_values() {
    for (start, end) in [
        ("(", ")"),
        ("[", "]"),
        ("/*", "*/"),
        ("<", ">"),
        ("{", "}"),
        ("$", "*5C"),
        ("b'", "\\r\\n'"),
    ] {
        let text = format!("{start}21.5, 40, -3{end}\n{start}21.6, 41, -4{end}");
        check_lines(&text, "node: value1=21.5,21.6 value2=40,41 value3=-3,-4");
    }
    check_lines(
        "((1, 2), True)\n((3, 4), False)",
        "node: value1=1,3 value2=2,4 value3=1,0",
    );
    check_lines(
        "acc=(1.5, 2) t=20\nacc=(2.5, 3) t=21",
        "node: acc.1=1.5,2.5 acc.2=2,3 t=20,21",
    );
}

#[test]
fn pythons_dicts_and_javascripts_objects_are_records() {
    check_lines(
        "{'temp': 21.0, 'note': \"it's\", 'motion': True, 'acc': (1, 2,)}
         {temp: None, note: 'it\\'s', motion: False, acc: [3, nan]}",
        "node: acc.1=1,3 acc.2=2 motion=1,0 temp=21",
    );
}

#[test]
fn esphomes_log_gives_its_sensors_and_not_its_settings() {
    check_lines(
        "\x1b[0;35m[C][wifi:443]:   Signal strength: -61 dB\x1b[0m
         [D][dht:048]: Got Temperature=21.0°C Humidity=40.0%
         \x1b[0;36m[D][sensor:094]: 'Desk Heat': Sending state 21.00000 °C with 1 decimals of accuracy\x1b[0m
         [D][sensor:094]: 'Air': Sending state 25.00000 IAQ with 0 decimals of accuracy
         [D][binary_sensor:036]: 'Door': Sending state ON
         [D][sensor:129]: 'Desk Heat' >> 21.5 °C
         [D][sensor:094]: 'Air': Sending state 26.00000  with 0 decimals of accuracy
         [D][binary_sensor:026]: 'Door': New state is OFF",
        "node: Air=25,26 Desk Heat=21,21.5 Door=1,0",
    );
}

#[test]
fn tags_of_esp_idf_and_zephyr_stay_only_where_names_would_clash() {
    let expected = "node: outside.temp=5,6 temp=21,22";
    check_lines(
        "\x1b[0;32mI (212) cpu_start: cpu freq: 160000000 Hz\x1b[0m
         \x1b[0;32mI (2300) inside: temp=21\x1b[0m
         I (2310) outside: temp=5
         I (4300) inside: temp=22
         I (4310) outside: temp=6",
        expected,
    );
    check_lines(
        "*** Booting Zephyr OS build v3.7.0 ***
         [00:00:02.300,000] \x1b[0m<inf> inside: temp=21\x1b[0m
         [00:00:02.310,000] <inf> outside: temp=5
         [00:00:03.000,000] <err> i2c: status: -5
         uart:~$ [00:00:04.300,000] <inf> inside: temp=22
         [00:00:04.310,000] <inf> outside: temp=6",
        expected,
    );
}

#[test]
fn senders_on_one_line_are_told_apart() {
    let expected = "2: Temp=21,22; 3: Temp=4,5";
    check_lines(
        "Node:2 Temp:21\nNode:3 Temp:4\nNode:2 Temp:22\nNode:3 Temp:5",
        expected,
    );
    let records = r#"{"id":2,"Temp":21}
                     {"id":3,"Temp":4}
                     {"id":2,"Temp":22}
                     {"id":3,"Temp":5}"#;
    check_lines(records, expected);
    check_topics(&records.replace('{', "radio/in {"), expected);
    check_lines(
        "[hall] t=1\n[shed] t=2\n[hall] t=3\n[shed] t=4",
        "hall: t=1,3; shed: t=2,4",
    );
}

#[test]
fn an_id_that_numbers_the_messages_is_no_sender() {
    let line = |id: u32| format!(r#"{{"id":{id},"temp":{}}}"#, id % 2);
    check_lines(
        &(1..=14).map(line).join("\n"),
        "node: temp=1,0,1,0,1,0,1,0,1,0,1,0,1,0",
    );
}

#[test]
fn a_message_may_say_what_its_value_is_of() {
    check_lines(
        r#"{"device":"a","type":"light","value":300}
           {"device":"a","type":"sound","value":31}
           {"device":"a","type":"light","value":300}
           {"device":"a","type":"sound","value":31}"#,
        "a: light=300,300 sound=31,31",
    );
    check_topics(
        r#"home/hall/temperature {"value":21,"unit":"C"}
           home/hall/humidity {"humidity":40}"#,
        "home/hall: humidity=40 temperature=21",
    );
}

#[test]
fn rtl_433s_senders_differ_in_model_id_and_channel() {
    check_topics(
        r#"rtl_433/a/events {"time":"2026-03-16 09:00:00","model":"Acme-TH","id":7,"channel":1,"temperature_C":21}
           rtl_433/a/events {"time":"2026-03-16 09:00:10","model":"Acme-TH","id":7,"channel":2,"temperature_C":4}
           rtl_433/b/events {"time":"2026-03-16 09:00:20","model":"Other","id":7,"temperature_C":-18,"mic":"CRC"}
           rtl_433/b/events {"time":"2026-03-16 09:01:00","model":"Acme-TH","id":7,"channel":1,"temperature_C":22}"#,
        "Acme-TH-7-1: temperature_C=21,22; Acme-TH-7-2: temperature_C=4; Other-7: temperature_C=-18",
    );
}

#[test]
fn a_lorawan_device_is_one_node_whichever_gateways_hear_it() {
    let uplinks = |uplink: &str| {
        let gateways = [
            r#"{"id":"g1","rssi":-99,"lat":50.1},{"id":"g2","rssi":-90}"#,
            r#"{"id":"g3","rssi":-95}"#,
        ];
        let line = |(count, heard_by)| {
            let uplink = uplink
                .replace("GATEWAYS", heard_by)
                .replace("READINGS", r#"{"temperature":1N}"#);
            uplink
                .replace("1N", &format!("1{count}"))
                .replace("MM", &format!("0{count}"))
        };
        gateways.into_iter().enumerate().map(line).join("\n")
    };
    let expected = "barn: rssi=-90,-95 temperature=10,11";
    let things_stack = r#"{"end_device_ids":{"device_id":"barn"},"received_at":"2026-03-16T09:MM:00Z","uplink_message":{"f_port":2,"decoded_payload":READINGS,"rx_metadata":[GATEWAYS]}}"#;
    check_topics(
        &uplinks(&format!("v3/farm@ttn/devices/barn/up {things_stack}")),
        expected,
    );
    check_lines(
        &uplinks(&format!(r#"{{"result":{things_stack}}}"#)),
        expected,
    );
    for uplink in [
        r#"{"time":"2026-03-16T09:MM:00Z","deviceInfo":{"deviceName":"barn","devEui":"00aa"},"dr":5,"object":READINGS,"rxInfo":[GATEWAYS]}"#,
        r#"{"deviceName":"barn","devEUI":"00aa","fCnt":3,"object":READINGS,"rxInfo":[GATEWAYS],"txInfo":{"dr":5}}"#,
        r#"{"name":"barn","dev_eui":"00AA","reported_at":17736516MM173,"decoded":{"payload":READINGS},"hotspots":[GATEWAYS]}"#,
    ] {
        check_topics(
            &uplinks(&format!("application/7/device/00aa/event/up {uplink}")),
            expected,
        );
    }
}

#[test]
fn a_shelly_is_one_node_on_all_its_topics() {
    check_topics(
        r#"shellyplusht-00aa/online true
           shellyplusht-00aa/status/temperature:0 {"id":0,"tC":19.0,"tF":66.2}
           shellyplusht-00aa/status/temperature:100 {"id":100,"tC":4.0}
           shellyplusht-00aa/events/rpc {"src":"shellyplusht-00aa","method":"NotifyStatus","params":{"humidity:0":{"id":0,"rh":50}}}
           shellies/shellyplug-s-00AA/relay/0/power 40.5
           shellies/shellyplug-s-00AA/relay/0 on
           shellies/shellyplug-s-00AA/relay/0/command off
           shellies/shellyplug-s-00AA/temperature 30.1"#,
        "shellyplug-s-00AA: relay.0=1 relay.0.power=40.5 temperature=30.1; \
         shellyplusht-00aa: rh=50 tC=19 temperature100.tC=4",
    );
}

#[test]
fn mysensors_numbers_are_nodes_and_channels() {
    let messages = "11/255/3/0/12 1.0\n11/0/1/0/0 21.0\n11/1/1/0/1 51\n11/255/3/0/0 90\n12/0/1/0/0 5.0\n12/4/1/0/99 7";
    let expected = "11: battery=90 humidity_1=51 temperature_0=21; 12: temperature_0=5 type99_4=7";
    check_topics(
        &messages
            .lines()
            .map(|line| format!("gateway-out/{line}"))
            .join("\n"),
        expected,
    );
    check_lines(&messages.replace(['/', ' '], ";"), expected);

    let sketch = on_port("21;45;1;0;30;7", &mut Listener::new(Decoder::default()));
    assert!(sketch.starts_with("node: value1=21"), "{sketch}");
}

#[test]
fn home_automations_topics_give_a_device_and_its_channels() {
    check_topics(
        r#"tele/desk/SENSOR {"AM2301":{"Humidity":40},"TempUnit":"C"}
           stat/desk/POWER ON
           cmnd/desk/POWER OFF
           zigbee2mqtt/hall/pir {"occupancy":true,"linkquality":80}
           zigbee2mqtt/hall/pir/set {"sensitivity":2}
           office/sensor/light/state 312.5
           office/binary_sensor/door/state OFF
           office/switch/fan/command ON
           homie/shed/climate/temperature 4
           homie/shed/climate/temperature/$retained true
           home/Küche/power 1,200 W
           date/celsius 3,4"#,
        "date/celsius: x=3 y=4; desk: AM2301.Humidity=40 POWER=1; hall/pir: linkquality=80 occupancy=1; \
         home/Küche: power=1200; office: door=0 light=312.5; shed: climate.temperature=4",
    );
}

#[test]
fn a_loggers_record_of_a_topic_and_a_payload_is_that_message() {
    check_lines(
        r#"{"topic":"tele/desk/SENSOR","qos":0,"payload":"{\"Light\":3}"}
           {"topic":"zigbee2mqtt/hall","_msgid":"a1","payload":{"contact":false}}
           {"topic":"office/sensor/co2/state","payload":640}"#,
        "desk: Light=3; hall: contact=0; office: co2=640",
    );
}

#[test]
fn a_table_may_hold_a_message_in_each_row() {
    let table = r#"id,time,topic,payload,qos
1,2026-03-16 09:00:00,zigbee2mqtt/hall,"{""lux"":3,""contact"":true}",0
2,2026-03-16 09:00:30,office/sensor/co2/state,640,0
3,2026-03-16 09:01:00,zigbee2mqtt/hall,"{""lux"":4,""contact"":false}",0
"#;
    assert_eq!(
        readings(&load(table)),
        "hall.lux=3,4 hall.contact=1,0 office.co2=640"
    );
}

#[test]
fn words_in_a_table_are_labels_or_channels() {
    let recording = load(timed(
        "lux,desk,floor,mode",
        &["3,occupied,wet,heat", "4,vacant,dry,cool"],
    ));
    assert_eq!(readings(&recording), "lux=3,4 floor=1,0");
    assert_eq!(recording.zones[0].name, "desk");

    let long = timed(
        "entity_id,state",
        &["select.mode,heat", "select.mode,off", "select.mode,heat"],
    );
    assert_eq!(readings(&load(long)), "mode=0,0,0 mode=heat=1,0,1");
}

#[test]
fn names_and_values_may_simply_take_turns() {
    let text = "Retry 3\nTemp 21.5 C Hum 40\nT,1,H,2\nV\t12876";
    let live = on_port(text, &mut Listener::new(Decoder::default()));
    assert_eq!(live, "node: H=2 Hum=40 T=1 Temp=21.5 V=12876");
    check_lines(
        "temp 21\nlight 300\ntemp 21\nlight 300",
        "node: light=300,300 temp=21,21",
    );
}

#[test]
fn readings_are_unpacked_from_bits() {
    check_lines(
        "20;00;Nodo RadioFrequencyLink - RFLink Gateway V1.1 - R48;
         20;01;Acme;ID=0AC7;TEMP=009c;HUM=37;BAT=OK;
         20;02;Acme;ID=0AC7;TEMP=80dc;HUM=38;BAT=OK;",
        "Acme-0AC7: HUM=37,38 TEMP=15.6,-22",
    );
    check_lines(
        "OK 9 23 1 4 193 51\nOK 9 23 1 3 222 234",
        "23: battery_low=0,1 humidity=51 temperature=21.7,-1",
    );
    check_topics(
        r#"ruuvi/gateway/tag {"rssi":-77,"data":"0201061BFF990405FC185394C37C0004FFFC8000AC36"}
           ruuvi/gateway/tag {"rssi":-78,"data":"0201061BFF99040503E85394C37C0004FFFC03E8AC36"}
           ruuvi/gateway/phone {"rssi":-90,"data":"02011A020A0C"}"#,
        "tag: battery=2977,2977 humidity=53.49,53.49 pressure=100044,100044 rssi=-77,-78 temperature=-5,5 \
         x=4,4 y=-4,-4 z=1000",
    );
}

#[test]
fn hubs_and_meshes_name_the_devices_behind_them() {
    check_topics(
        r#"zwave/Study/Eye/sensor_multilevel/endpoint_0/Humidity {"value":52}
           zwave/Study/Eye/battery/endpoint_0/level {"value":88}
           N/c061/battery/512/Dc/0/Voltage {"value":52.4}
           N/c061/battery/512/Soc {"value":73}
           domoticz/out {"idx":41,"name":"Cellar","nvalue":0,"svalue1":"9.5","unit":1}
           msh/EU/2/json/Long/!ab {"from":77,"id":3848671511,"sender":"!ab","to":1,"type":"telemetry","payload":{"lux":3}}
           msh/EU/2/json/Long/!ab {"from":78,"id":2759019575,"sender":"!ab","to":1,"type":"nodeinfo","payload":{"role":2}}"#,
        "77: lux=3; Cellar: svalue1=9.5; Study/Eye: Humidity=52 battery.level=88; battery/512: Dc.0.Voltage=52.4 Soc=73",
    );
}

#[test]
fn a_batch_is_a_message_for_each_measurement() {
    check_topics(
        r#"up/all {"device":"a","sent_at":1773651999,"readings":[{"ts":1773651000,"lux":1},{"ts":1773651060,"lux":2}]}
           up/all {"b":[{"ts":1773651000,"lux":3}],"c":[{"ts":1773651000,"lux":4}]}"#,
        "a: lux=1,2; b: lux=3; c: lux=4",
    );
}

#[test]
fn a_phone_that_passes_is_no_node() {
    check_topics(
        r#"home/hall/BTtoMQTT/42B9 {"id":"42:B9","rssi":-91,"txpower":12,"distance":7.5}
           home/hall/BTtoMQTT/02AA {"id":"02:AA","rssi":-70,"brand":"Acme","tempc":21}
           home/attic/BTtoMQTT/02AA {"id":"02:AA","rssi":-80,"brand":"Acme","tempc":22}
           home/hall/BTtoMQTT/4685 {"id":"46:85","rssi":-88}"#,
        "02AA: rssi=-70,-80 tempc=21,22",
    );
}

#[test]
fn states_given_as_words_are_channels() {
    check_topics(
        "parking/bay7 free\nparking/bay7 Occupied\nparking/bay7 free\nparking/bay7 free",
        "parking: bay7=0,1,0,0",
    );
    let desk = |word| format!(r#"office/desk {{"battery":9,"occupancy":"{word}","maker":"Acme"}}"#);
    check_topics(
        &["vacant", "occupied", "vacant", "occupied"]
            .map(desk)
            .join("\n"),
        "office/desk: battery=9,9,9,9 occupancy=0,1,0,1",
    );

    // Live, a word shows itself to be a state only when it changes.
    let modes = ["heat", "cool", "heat", "cool"]
        .map(|mode| format!(r#"hall {{"mode":"{mode}"}}"#))
        .join("\n");
    assert_eq!(
        in_file(&modes, &Decoder::default()),
        "hall: mode=cool=0,1,0,1 mode=heat=1,0,1,0"
    );
    let mut listener = Listener::new(Decoder::default());
    assert_eq!(
        on_broker(&modes, &mut listener),
        "hall: mode=cool=1,0,1 mode=heat=0,1,0"
    );
}

#[test]
fn senml_gives_its_devices_channels_and_base_values() {
    let pack = r#"[{"bn":"urn:dev:org:1-desk:","bt":1773651600,"bv":20,"n":"temp","u":"Cel","v":1.5},{"n":"door","vb":true},{"n":"temp","u":"Cel","t":60,"v":2},{"bn":"urn:dev:mac:00aa:","bv":0,"n":"level","v":3}]"#;
    check_topics(
        &format!("packs/in {pack}"),
        "00aa: level=3; 1-desk: door=1 temp=21.5,22",
    );
    let (recording, _) = read_bytes(
        pack.replace("},", "},\n").as_bytes(),
        &ReadOptions::default(),
    )
    .unwrap();
    assert_eq!(recording.nodes[0].times[1], instant("2026-03-16T09:01:00Z"));
    assert_eq!(recording.nodes[0].channels[0].unit, "°C");
}

#[test]
fn a_programs_echo_of_its_readings_is_no_channel() {
    let round = |n: u32| {
        let lines = [
            format!("Got heat: 2{n}"),
            format!("Stored: t=2{n}, h=5{}", n - 1),
            format!("Got damp: 5{n}"),
            format!("Stored: t=2{n}, h=5{n}"),
        ];
        lines
            .map(|line| format!("[2026-03-16 09:0{n}:00] {line}\n"))
            .concat()
    };
    let log = String::from_iter((1..=5).map(round));
    assert_eq!(
        readings(&load(log)),
        "Got heat=21,22,23,24,25 Got damp=51,52,53,54,55"
    );
}

#[test]
fn a_users_own_rules_come_first_and_their_mistakes_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    let decoder = |rules: &str| {
        std::fs::write(&path, rules).unwrap();
        Decoder::new(Some(&path))
    };
    let own = decoder("[[rule]]\nlines = ['OK {node:number} {_} {temp} {hum}']").unwrap();
    check_by(
        &own,
        "OK 5 a 21.5 40\nOK 6 b 4 80\nOK 5 c 22 41",
        "5: hum=40,41 temp=21.5,22; 6: hum=80 temp=4",
    );

    for (rules, cause) in [
        ("[[rule]]\nlines = ['{node']", "is not closed"),
        ("[[rule]]\ntopic = 'a'", "unknown field `topic`"),
        ("[[rule]]\nignore = true", "Rule 1 needs"),
    ] {
        let error = decoder(rules).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_receiver_names_each_sender_in_front_of_its_values() {
    let expected = "2: value1=454,455; 7: value1=30,31";
    for (start, end) in [
        ("Received from node ", ":"),
        ("Got 4 bytes from ID #", " ->"),
    ] {
        let lines = [(2, 454), (7, 30), (2, 455), (7, 31)];
        let lines = lines.map(|(node, value)| format!("{start}{node}{end} {value}"));
        check_lines(&lines.join("\n"), expected);
    }
    check_lines(
        "[402] T:10.5\n[407] T:22\n[402] T:11\n[407] T:23",
        "402: T=10.5,11; 407: T=22,23",
    );
    check_lines(
        "Got time from 10.0.0.1\nGot data from DHT22\ntemp=21\ntemp=22",
        "node: temp=21,22",
    );
}

#[test]
fn a_sender_on_a_line_of_its_own_has_the_readings_below() {
    let packets = [("b4", 10), ("c8", 20), ("b4", 11), ("c8", 21)].map(|(mac, temp)| {
        format!("Packet received from: 24:6f:{mac}\nLength: 8 bytes\ntemp: {temp}\n")
    });
    check_lines(
        &packets.concat(),
        "24:6f:b4: temp=10,11; 24:6f:c8: temp=20,21",
    );
}

#[test]
fn a_gateways_record_of_several_devices_gives_a_node_for_each() {
    let record = |first, second| {
        format!(
            r#"hub/state {{"T0a1b2c":{{"mac":"A4:C1:38:0A:1B:2C","temp":{first}}},"T3d4e5f":{{"mac":"A4:C1:38:3D:4E:5F","temp":{second}}}}}"#
        )
    };
    let text = format!("{}\n{}", record(5, 20), record(6, 21));
    assert_eq!(
        on_broker(&text, &mut Listener::new(Decoder::default())),
        "T0a1b2c: temp=5,6; T3d4e5f: temp=20,21"
    );
    check_topics(
        r#"tele/hub/SENSOR {"ZbReceived":{"0x3C1A":{"Device":"0x3C1A","Name":"loft","Humidity":50,"Endpoint":1}}}
           tele/hub/SENSOR {"ZbReceived":{"0x91E4":{"Device":"0x91E4","Humidity":60,"Endpoint":1}}}"#,
        "0x91E4: Humidity=60; loft: Humidity=50",
    );
}

#[test]
fn second_units_axes_queries_and_phrases_lose_no_reading() {
    check_lines(
        "Temp: 69.8 F / 21.0 C    Humidity: 40%\nTemp: 71.6 F / 22.0 C    Humidity: 41%",
        "node: Humidity=40,41 Temp=69.8,71.6",
    );
    check_lines(
        "Gyro X: 1, Y: 2\nGyro X: 3, Y: 4",
        "node: Gyro X=1,3 Gyro Y=2,4",
    );
    check_topics("shed/up a=1&b=2\nshed/up a=3&b=4", "shed/up: a=1,3 b=2,4");
    check_topics(
        "hall/pir Motion detected!\nhall/pir No motion.",
        "hall: pir=1,0",
    );
    check_lines(
        "Received packet '84,5' with RSSI -69\nReceived packet '85,6' with RSSI -70",
        "node: rssi=-69,-70 value1=84,85 value2=5,6",
    );
}
