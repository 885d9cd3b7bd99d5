//! A survey's part on the connection's thread.

#[cfg(test)]
mod tests;

use rumqttc::Publish;
use tacit_lab::links::MqttConfig;
use tacit_lab::{Lab, TOPIC_SOURCE};
use tacit_recording::time::LabTime;
use tacit_recording::{Decoder, FamilyError};

use super::connection::{ConnectionEvent, ConnectionHandler, Outbox};
use super::foreign::{ForeignReader, is_chatter};
use super::{filter, label};
use crate::shared::Shared;
use crate::survey::{Arrival, Findings};

pub(crate) struct SurveyHandler {
    foreign: ForeignReader,
    findings: Shared<Findings>,
}

impl SurveyHandler {
    pub fn new(
        config: &MqttConfig,
        lab: Option<&Lab>,
        findings: Shared<Findings>,
    ) -> Result<Self, FamilyError> {
        Ok(Self {
            foreign: ForeignReader::new(config, lab)?,
            findings,
        })
    }

    fn hear(&mut self, message: &Publish) {
        let Publish { topic, payload, .. } = message;
        let is_label = label::zone_in(&self.foreign.config, topic).is_some();
        if is_label || filter::check(topic).is_err() {
            return;
        }
        let is_passed_over = self.foreign.decoder().device_on(topic).is_none();
        let mut events = self.foreign.read(topic, payload);
        // Commands and discovery would bury the messages that are worth a look.
        if is_passed_over && events.is_empty() {
            return;
        }
        events.retain(|event| !is_chatter(event));

        let arrival = Arrival {
            topic: Some(topic),
            text: &String::from_utf8_lossy(payload),
            time: (!message.retain).then(LabTime::wall_clock),
        };
        let mut findings = self.findings.lock();
        for position in findings.note(&arrival, &events) {
            let node = &mut findings.nodes[position];
            let source = node.source.clone();
            let filter = || filter_for(&source, topic, self.foreign.decoder());
            node.note_topic(topic, !message.retain, filter);
        }
    }
}

/// A filter for `topic`, and for any topics beside it that the node of `source` may come to use.
fn filter_for(source: &str, topic: &str, decoder: &Decoder) -> String {
    let address = source.strip_prefix(TOPIC_SOURCE).unwrap_or(source);
    if filter::subtopic(address, topic).is_some_and(|rest| !rest.is_empty()) {
        return format!("{address}/#");
    }
    // A family may give each value a topic, under a level that is not the node's address.
    let has_siblings = |parent: &&str| {
        let sibling = decoder.device_on(&format!("{parent}/sibling"));
        sibling.is_some_and(|device| device.address == address)
    };
    let parent = topic.rsplit_once('/').map(|(parent, _)| parent);
    match parent.filter(has_siblings) {
        Some(parent) => format!("{parent}/+"),
        None => topic.to_owned(),
    }
}

impl ConnectionHandler for SurveyHandler {
    fn handle(&mut self, event: ConnectionEvent, _outbox: &Outbox) {
        match event {
            ConnectionEvent::Up => self.findings.lock().problem = None,
            ConnectionEvent::Down(reason) => self.findings.lock().problem = Some(reason),
            ConnectionEvent::Message(message) => self.hear(&message),
            ConnectionEvent::Oversized(_) | ConnectionEvent::Idle => {}
        }
    }
}
