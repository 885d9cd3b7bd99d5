//! The habits of particular loggers and services.

use tacit_recording::Problem;

use crate::support::*;

#[test]
fn topics_name_nodes_wherever_a_log_puts_them() {
    let log = |template: &str| {
        let mut text = String::new();
        for (row, node) in ["a b", "c", "a b", "c"].into_iter().enumerate() {
            text += &template
                .replace("TIME", &format!("2026-03-14 12:00:{row}0"))
                .replace("NODE", node)
                .replace("JSON", &format!("{{\"t\":{row}.5}}"));
            text += "\n";
        }
        text
    };
    let lines = [
        "TIME z/NODE JSON",
        "TIME MQT: z/NODE = JSON",
        "[TIME] info: \tz2m:mqtt: MQTT publish: topic 'z/NODE', payload 'JSON'",
        "Zigbee2MQTT:info  TIME: MQTT publish: topic 'z/NODE', payload 'JSON'",
    ];
    check_readings(&lines.map(|line| (log(line), "z/a b.t=0.5,2.5 z/c.t=1.5,3.5")));
}

#[test]
fn exports_of_services() {
    let adafruit_feeds = timed("value,feed_id", &["21,7", "40,8", "22,7", "41,8"]);
    let adafruit_feed = timed("value,feed_id", &["21,7", "22,7"]);
    let grafana = timed("power", &["950 W", "1.1 kW", "500 mW"]);
    let thermostat_rows = ["climate.den,heat,19.5", "climate.den,heat,20"];
    let thermostat = timed("entity_id,state,current_temperature", &thermostat_rows);
    let node_red = r#"
{"topic":"desk/t","payload":"21","qos":0,"retain":false,"_msgid":"f0a","ts":1773531600}
{"topic":"desk/t","payload":"23","qos":0,"retain":false,"_msgid":"f1a","ts":1773531601}
"#;
    let mosquitto = "1773531600 desk/t 21.5\n1773531600 plug {\"w\":4}\n\
                     1773531660 desk/t 22\n1773531660 plug {\"w\":6}\n";
    check_readings(&[
        (adafruit_feeds.as_str(), "7.value=21,22 8.value=40,41"),
        (&adafruit_feed, "value=21,22"),
        (&grafana, "power=950,1100,0.5"),
        (&thermostat, "den_current_temperature=19.5,20"),
        (node_red.trim_start(), "desk.t=21,23"),
        (mosquitto, "desk.t=21.5,22 plug.w=4,6"),
    ]);
}

#[test]
fn a_headerless_log_sorted_by_mote() {
    let mut text = String::new();
    for mote in 1..=3 {
        for packet in (2..40).filter(|packet| packet % 7 != 0) {
            text +=
                &format!("2004-02-28 01:{packet:02}:16.0{mote} {packet} {mote} 19.{packet} 37.5\n");
        }
    }
    let nodes = load(text).nodes;

    let names: Vec<_> = nodes.iter().map(|node| &node.name).collect();
    assert_eq!(names, ["1", "2", "3"]);
    for node in &nodes {
        assert_eq!(node.channels.len(), 2);
    }
}

#[test]
fn zones_in_headings_and_halves_of_the_day_before_clocks() {
    for text in [
        "Date-Time (EDT),t\n03/14/2026 11:40:00,21\n",
        "time,t\n2026-03-14 오후 3:40:00,21\n",
    ] {
        assert_eq!(
            load(text).nodes[0].times,
            [instant("2026-03-14T15:40Z")],
            "{text}"
        );
    }
}

#[test]
fn a_clock_is_not_a_name_and_a_value() {
    let syslog = "Mar 14 23:40:00 pi: temp=21.5\nMar 14 23:41:00 pi: temp=21.6\n";
    assert_error!(refusal(syslog), Problem::NoTime, "no column holds times");
}

#[test]
fn a_mark_that_comes_twice_is_between_thousands() {
    let cases = [
        (
            timed("n", &["6.512.100", "758.700"]).replace(',', ";"),
            "n=6512100,758700",
        ),
        (
            timed("n", &["\"6,512,100\"", "\"758,700\""]),
            "n=6512100,758700",
        ),
    ];
    check_readings(&cases);
}

#[test]
fn a_column_called_number_is_a_row_counter_only_if_it_counts() {
    let head_count = timed("co2,number", &["450,0", "470,2", "480,2", "460,1"]);
    let row_counter = timed("co2,number", &["450,7", "470,8", "480,9", "460,11"]);
    let cases = [
        (head_count, "co2=450,470,480,460 number=0,2,2,1"),
        (row_counter, "co2=450,470,480,460"),
    ];
    check_readings(&cases);
}

#[test]
fn nodes_may_each_count_their_own_rows() {
    let rows: Vec<_> = (0..20)
        .flat_map(|row| [format!("a,{},21", 500 + row), format!("b,{row},22")])
        .collect();
    for node in load(timed("node,number,temp", &rows)).nodes {
        assert_eq!(node.channels.len(), 1);
    }
}
