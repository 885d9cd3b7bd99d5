//! The topics on a broker that carry readings, for a person to choose from.

use std::collections::BTreeMap;

use rumqttc::Publish;
use serde::Serialize;
use tacit_lab::{MAX_NODES, names};
use tacit_recording::time::LabTime;
use tacit_recording::{Decoder, Heard, Listener, Sample};

use super::broker::Broker;
use super::connection::{Connection, ConnectionEvent, ConnectionHandler, Outbox};
use super::error::BrokerError;
use super::filter;

use crate::IfDown;
use crate::shared::Shared;

/// What a line of a list can show.
const MAX_VALUES: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SurveyedTopic {
    pub topic: String,
    /// What the node would be called.
    pub node: String,
    /// The latest readings.
    pub values: Vec<(String, f64)>,
    /// 0 if all that came was a retained message, which says nothing of the present.
    pub messages: u64,
}

/// It listens until it is dropped.
pub struct Survey {
    findings: Shared<Findings>,
    _connection: Connection,
}

impl Survey {
    /// With [`IfDown::KeepTrying`] it does not block.
    pub fn start(
        broker: Broker,
        filter: &str,
        decoder: Decoder,
        if_down: IfDown,
    ) -> Result<Self, BrokerError> {
        let findings = Shared::new(Findings {
            listener: Listener::new(decoder),
            topics: BTreeMap::new(),
            problem: None,
        });
        let connection = Connection::open(broker, &[filter.to_owned()], if_down, findings.clone())?;
        Ok(Self {
            findings,
            _connection: connection,
        })
    }

    /// In alphabetical order.
    pub fn topics(&self) -> Vec<SurveyedTopic> {
        self.findings.lock().topics.values().cloned().collect()
    }

    /// Why the broker cannot be heard just now.
    pub fn problem(&self) -> Option<String> {
        self.findings.lock().problem.clone()
    }
}

struct Findings {
    listener: Listener,
    /// By topic and address.
    topics: BTreeMap<(String, String), SurveyedTopic>,
    problem: Option<String>,
}

impl Findings {
    fn add(&mut self, message: &Publish) {
        let payload = str::from_utf8(&message.payload).unwrap_or_default();
        let heard =
            self.listener
                .hear_payload(&message.topic, payload, false, LabTime::wall_clock());
        if let (Heard::Samples(samples), Ok(())) = (heard, filter::check(&message.topic)) {
            for sample in samples {
                self.add_sample(&sample, message);
            }
        }
    }

    fn add_sample(&mut self, sample: &Sample, message: &Publish) {
        let key = (message.topic.clone(), sample.device.address.to_string());
        if self.topics.len() >= MAX_NODES && !self.topics.contains_key(&key) {
            return;
        }
        let entry = self.topics.entry(key).or_default();
        entry.topic = message.topic.clone();
        entry.node = names::sanitise(&sample.device.name);
        entry.values.clear();
        for reading in sample.values.iter().take(MAX_VALUES) {
            entry
                .values
                .push((names::sanitise(&reading.name), reading.value));
        }
        if !message.retain {
            entry.messages += 1;
        }
    }
}

impl ConnectionHandler for Shared<Findings> {
    fn handle(&mut self, event: ConnectionEvent, _outbox: &Outbox) {
        let mut findings = self.lock();
        match event {
            ConnectionEvent::Up => findings.problem = None,
            ConnectionEvent::Down(reason) => findings.problem = Some(reason),
            ConnectionEvent::Message(message) => findings.add(&message),
            ConnectionEvent::Oversized(_) | ConnectionEvent::Idle => {}
        }
    }
}
