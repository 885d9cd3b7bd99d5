//! Alerts on a real Mosquitto.

use serde_json::{Value, json};

use crate::common::broker::Mosquitto;
use crate::common::{Scratch, assert_contains};

/// What a subscriber that comes now is given first, or in the end.
fn retained(broker: &Mosquitto, filter: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
    let parse = |payload: &[u8]| serde_json::from_slice(payload).unwrap_or(Value::Null);
    let subscriber = broker.listen(filter);
    let message = subscriber.wait_for(filter, |message| is_wanted(&parse(&message.payload)));
    parse(&message.payload)
}

#[test]
fn an_alert_is_retained_while_it_holds_and_cleared_when_it_ends() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let url = broker.url();
    let _collector = scratch.collect(&["--mqtt", &url, "--topic", "desk", "--publish-zones"]);
    retained(&broker, "tacit/+/health", |lab| lab["ok"] == true);

    let messages = "{\"lux\":5}\n".to_owned() + &"{\"lux\":null}\n".repeat(20);
    broker.publish_with("desk", &["-l"], messages.as_bytes());
    let lab = retained(&broker, "tacit/+/health", |lab| lab["ok"] == false);
    assert_eq!(
        lab,
        json!({ "ok": false, "nodes": ["desk"], "numbers": [1] })
    );
    let node = retained(&broker, "tacit/+/health/desk", Value::is_object);
    assert_eq!(node["alerts"][0]["kind"], "fault");
    assert_eq!(node["alerts"][0]["channel"], "lux");

    let is_of_desk = |entity: &Value| entity["name"] == "desk health";
    let entity = retained(&broker, "homeassistant/binary_sensor/#", is_of_desk);
    assert_eq!(entity["device_class"], "problem");
    let template = entity["value_template"].as_str().unwrap();
    assert_contains(template, "1 in value_json.numbers");

    let watcher = broker.listen(entity["json_attributes_topic"].as_str().unwrap());
    broker.publish("desk", "{\"lux\":6}");
    watcher.wait_for("the clearing", |message| message.payload.is_empty());
    retained(&broker, "tacit/+/health", |lab| lab["ok"] == true);
}
