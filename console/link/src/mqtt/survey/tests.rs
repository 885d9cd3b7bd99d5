//! From messages, through ticks, to what the link then takes.

use rumqttc::QoS;
use tacit_lab::links::LinkConfig;

use super::*;
use crate::LinkEvent;
use crate::mqtt::filter::covers;
use crate::survey::{Picks, SurveyedNode};

type Message = (&'static str, &'static str);

const RADIO: &str = "rtl_433/pi/events";
const OURS: Message = (
    RADIO,
    r#"{"time":"","model":"Nexus","id":41,"temperature_C":21,"humidity":40}"#,
);
const THEIRS: Message = (
    RADIO,
    r#"{"time":"","model":"Nexus","id":77,"temperature_C":5}"#,
);
const LATECOMER: Message = (
    RADIO,
    r#"{"time":"","model":"Nexus","id":99,"temperature_C":9}"#,
);
const HALL: Message = ("zigbee2mqtt/hall", r#"{"occupancy":true,"linkquality":90}"#);
const DOOR: Message = ("zigbee2mqtt/door", r#"{"contact":true}"#);
const SHED: Message = ("zigbee2mqtt/shed", r#"{"temperature":4}"#);

fn broker(topics: &[&str]) -> MqttConfig {
    MqttConfig {
        topics: topics.iter().map(|&topic| topic.to_owned()).collect(),
        ..MqttConfig::new("mqtt://localhost".parse().unwrap())
    }
}

fn survey(config: &MqttConfig, messages: &[Message]) -> Findings {
    let findings = Shared::default();
    let mut handler = SurveyHandler::new(config, None, Shared::clone(&findings)).unwrap();
    for &(topic, payload) in messages {
        handler.hear(&Publish::new(topic, QoS::AtMostOnce, payload));
    }
    findings.lock().clone()
}

/// After toggling the nodes, or the `node:channel`s, of these names.
fn toggled(config: &MqttConfig, findings: &Findings, names: &[&str]) -> MqttConfig {
    let mut picks = Picks::new(LinkConfig::Mqtt(config.clone()));
    for name in names {
        let (name, channel) = name.split_once(':').unwrap_or((name, ""));
        let node = findings
            .nodes
            .iter()
            .find(|node| node.name == name)
            .unwrap();
        match node.channels.iter().find(|own| own.name == channel) {
            Some(own) => picks.tick_channel(findings, node, own, !picks.takes_channel(node, own)),
            None => picks.tick(node, !picks.takes(node)),
        }
    }
    match picks.link(findings) {
        LinkConfig::Mqtt(config) => config,
        other => panic!("{other:?}"),
    }
}

/// Each reading as `node:channel`, and `refused` for each refusal.
fn taken(config: &MqttConfig, messages: &[Message]) -> Vec<String> {
    let mut reader = ForeignReader::new(config, None).unwrap();
    let mut taken = Vec::new();
    for &(topic, payload) in messages {
        if !config.topics.iter().any(|filter| covers(filter, topic)) {
            continue;
        }
        for event in reader.read_chosen(topic, payload.as_bytes()) {
            let LinkEvent::Values { sample, .. } = event else {
                taken.push("refused".to_owned());
                continue;
            };
            let node = &sample.device.name;
            taken.extend(
                sample
                    .values
                    .iter()
                    .map(|own| format!("{node}:{}", own.name)),
            );
        }
    }
    taken
}

#[test]
fn an_unticked_sender_shuts_later_ones_out_of_its_topic_alone() {
    let config = broker(&["zigbee2mqtt/#"]);
    let findings = survey(&config, &[OURS, THEIRS, HALL]);
    let chosen = toggled(&config, &findings, &["Nexus-41", "Nexus-41:humidity"]);
    assert_eq!(chosen.topics, ["zigbee2mqtt/#", RADIO]);
    assert_eq!(
        taken(
            &chosen,
            &[OURS, THEIRS, LATECOMER, (RADIO, "{\"cut\":"), DOOR]
        ),
        ["Nexus-41:temperature_C", "door:contact"]
    );

    let both = toggled(&config, &findings, &["Nexus-41", "Nexus-77"]);
    assert_eq!(taken(&both, &[LATECOMER]), ["Nexus-99:temperature_C"]);
}

#[test]
fn a_node_is_followed_to_topics_that_it_has_not_used_yet() {
    let config = broker(&[]);
    let heard = [
        ("office/sensor/light/state", "312"),
        ("rtl_433/pi/devices/Nexus/1/41/humidity", "40"),
        HALL,
    ];
    let chosen = toggled(
        &config,
        &survey(&config, &heard),
        &["office", "Nexus-41-1", "hall"],
    );
    assert_eq!(
        chosen.topics,
        [
            "office/#",
            "rtl_433/pi/devices/Nexus/1/41/+",
            "zigbee2mqtt/hall"
        ]
    );
    let later = [
        ("office/binary_sensor/door/state", "ON"),
        ("office/motd", "Good morning to you all!"),
        ("office/guest/sensor/light/state", "5"),
        ("rtl_433/pi/devices/Nexus/1/41/temperature_C", "21"),
    ];
    assert_eq!(
        taken(&chosen, &later),
        ["office:door", "Nexus-41-1:temperature_C"]
    );
}

#[test]
fn a_choice_is_changed_and_taken_back() {
    let config = broker(&[]);
    let findings = survey(&config, &[OURS, THEIRS, HALL]);
    let ticks = ["Nexus-41", "hall", "hall:linkquality"];
    let first = toggled(&config, &findings, &ticks);
    assert_eq!(toggled(&first, &findings, &[]), first);
    assert_eq!(toggled(&first, &findings, &ticks), config);

    let second = toggled(&first, &findings, &["Nexus-41", "Nexus-77"]);
    assert_eq!(
        taken(&second, &[OURS, THEIRS, LATECOMER]),
        ["Nexus-77:temperature_C"]
    );
}

#[test]
fn a_node_of_the_lab_that_is_silent_in_the_survey_stays_taken() {
    let config = broker(&["zigbee2mqtt/#"]);
    let mut findings = survey(&config, &[HALL]);
    findings.nodes.push(SurveyedNode {
        source: "mqtt:zigbee2mqtt/door".to_owned(),
        is_in_lab: true,
        ..SurveyedNode::default()
    });
    let chosen = toggled(&config, &findings, &["hall"]);
    assert_eq!(taken(&chosen, &[HALL, DOOR, SHED]), ["door:contact"]);
}

#[test]
fn a_channel_that_all_nodes_skip_is_taken_back_for_one() {
    let mut config = broker(&[RADIO]);
    config.choice.skip_channel("*", "temperature_c");
    assert_eq!(taken(&config, &[OURS, THEIRS]), ["Nexus-41:humidity"]);

    let findings = survey(&config, &[OURS, THEIRS]);
    let chosen = toggled(&config, &findings, &["Nexus-77:temperature_C"]);
    assert_eq!(
        taken(&chosen, &[OURS, THEIRS]),
        ["Nexus-41:humidity", "Nexus-77:temperature_C"]
    );
}

#[test]
fn what_gave_no_reading_is_shown_as_text_but_commands_are_not() {
    let heard = [
        ("zigbee2mqtt/hall/set", "{}"),
        ("meter", "ab\u{1b}c 0x1Z\nq7w"),
    ];
    let findings = survey(&broker(&[]), &heard);
    assert_eq!(findings.unread_count, 1);
    assert_eq!(findings.unread[0].to_string(), "meter ab\u{fffd}c 0x1Z q7w");
    assert!(findings.hint().unwrap().contains("--family"));
}
