//! The topics on a broker that carry readings, for a person to choose from.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use color_eyre::eyre::Result;
use serde::Serialize;
use tacit_lab::{MAX_NODES, names};

use super::{Broker, Connection, Heard, Listener, Outbox, filter, foreign};
use crate::{IfDown, lock};

/// What a line of a list can show.
const MAX_VALUES: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct HeardTopic {
    pub topic: String,
    /// What the node would be called.
    pub node: String,
    /// The latest readings.
    pub values: Vec<(String, f64)>,
    /// 0 if all that came was a retained message, which says nothing of the present.
    pub messages: u64,
}

#[derive(Default)]
struct Findings {
    topics: BTreeMap<String, HeardTopic>,
    problem: Option<String>,
}

/// It listens until it is dropped.
pub struct Survey {
    findings: Arc<Mutex<Findings>>,
    _connection: Connection,
}

impl Survey {
    /// With [`IfDown::KeepTrying`] it does not block.
    pub fn start(broker: Broker, filter: &str, if_down: IfDown) -> Result<Self> {
        let findings = Arc::default();
        let _connection =
            Connection::open(broker, &[filter.to_owned()], if_down, Arc::clone(&findings))?;
        Ok(Self {
            findings,
            _connection,
        })
    }

    /// In alphabetical order.
    pub fn topics(&self) -> Vec<HeardTopic> {
        lock(&self.findings).topics.values().cloned().collect()
    }

    /// Why the broker cannot be heard just now.
    pub fn problem(&self) -> Option<String> {
        lock(&self.findings).problem.clone()
    }
}

impl Listener for Arc<Mutex<Findings>> {
    fn hear(&mut self, heard: Heard, _outbox: &Outbox) {
        let Findings { topics, problem } = &mut *lock(self);
        match heard {
            Heard::Up => *problem = None,
            Heard::Down(why) => *problem = Some(why),
            Heard::Message(message) => {
                let topic = &message.topic;
                let has_room = topics.len() < MAX_NODES || topics.contains_key(topic);
                if let Some(reading) = foreign::read(topic, &message.payload)
                    && has_room
                    && !reading.values.is_empty()
                    && filter::check(topic).is_ok()
                {
                    let values = reading.values.iter().take(MAX_VALUES);
                    let found = topics.entry(topic.clone()).or_default();
                    *found = HeardTopic {
                        topic: topic.clone(),
                        node: names::tidy(reading.name),
                        values: values
                            .map(|(name, value)| (names::tidy(name), *value))
                            .collect(),
                        messages: found.messages + u64::from(!message.retain),
                    };
                }
            }
            Heard::Oversized(_) | Heard::Lull => {}
        }
    }
}
