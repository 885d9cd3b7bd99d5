//! The habits of particular loggers and services.

use tacit_recording::ReadOptions;

use super::{at, check_all, load, readings, refusal, timed};

#[test]
fn topics_name_nodes_wherever_a_log_puts_them() {
    let log = |line: &str| {
        let row = |(second, node): (usize, &str)| {
            line.replace("TIME", &format!("2026-03-14 12:00:{second}0"))
                .replace("NODE", node)
                .replace("JSON", &format!("{{\"t\":{second}.5}}"))
                + "\n"
        };
        ["a b", "c", "a b", "c"]
            .into_iter()
            .enumerate()
            .map(row)
            .collect::<String>()
    };
    let lines = [
        "TIME z/NODE JSON",
        "TIME MQT: z/NODE = JSON",
        "[TIME] info: \tz2m:mqtt: MQTT publish: topic 'z/NODE', payload 'JSON'",
        "Zigbee2MQTT:info  TIME: MQTT publish: topic 'z/NODE', payload 'JSON'",
    ];
    check_all(
        &lines.map(|line| (log(line), "z/a b.t=0.5,2.5 z/c.t=1.5,3.5")),
        &ReadOptions::default(),
        readings,
    );
}

#[test]
fn exports_of_services() {
    let node_red = |(second, value)| {
        format!(
            r#"{{"topic":"desk/t","payload":"{value}","qos":0,"retain":false,"_msgid":"f{second}a","ts":177353160{second}}}"#
        ) + "\n"
    };
    let cases = [
        (timed("value,feed_id", &["21,7", "40,8", "22,7", "41,8"]), "7.value=21,22 8.value=40,41"),
        (timed("value,feed_id", &["21,7", "22,7"]), "value=21,22"),
        (timed("power", &["950 W", "1.1 kW", "500 mW"]), "power=950,1100,0.5"),
        (
            timed("entity_id,state,current_temperature", &["climate.den,heat,19.5", "climate.den,heat,20"]),
            "den_current_temperature=19.5,20",
        ),
        ([(0, 21), (1, 23)].map(node_red).concat(), "desk.t=21,23"),
        (
            "1773531600 desk/t 21.5\n1773531600 plug {\"w\":4}\n1773531660 desk/t 22\n1773531660 plug {\"w\":6}\n".to_owned(),
            "desk.t=21.5,22 plug.w=4,6",
        ),
    ];
    check_all(&cases, &ReadOptions::default(), readings);
}

#[test]
fn a_headerless_log_sorted_by_mote() {
    let row = |mote, packet: u32| {
        format!("2004-02-28 01:{packet:02}:16.0{mote} {packet} {mote} 19.{packet} 37.5\n")
    };
    let rows = |mote| {
        (2..40)
            .filter(|packet| packet % 7 != 0)
            .map(move |packet| row(mote, packet))
    };
    let recording = load((1..=3).flat_map(rows).collect::<String>());
    let nodes: Vec<_> = recording
        .nodes
        .iter()
        .map(|node| (node.name.as_str(), node.channels.len()))
        .collect();
    assert_eq!(nodes, [("1", 2), ("2", 2), ("3", 2)]);
}

#[test]
fn zones_in_headings_and_halves_of_the_day_before_clocks() {
    for text in [
        "Date-Time (EDT),t\n03/14/2026 11:40:00,21\n",
        "time,t\n2026-03-14 오후 3:40:00,21\n",
    ] {
        assert_eq!(
            load(text).nodes[0].times,
            [at("2026-03-14T15:40Z")],
            "{text}"
        );
    }
}

#[test]
fn a_clock_is_not_a_name_and_a_value() {
    let syslog = "Mar 14 23:40:00 pi: temp=21.5\nMar 14 23:41:00 pi: temp=21.6\n";
    assert!(refusal(syslog, &ReadOptions::default()).contains("no column holds times"));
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
    check_all(&cases, &ReadOptions::default(), readings);
}
