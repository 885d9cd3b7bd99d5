//! The jobs that look at ports and brokers.

use std::path::Path;

use color_eyre::eyre::Result;
use tacit_lab::Lab;
use tacit_lab::links::{LinkConfig, MqttConfig};
use tacit_link::IfDown;
use tacit_link::mqtt::{Broker, Survey};
use tacit_link::ports::{self, Port};
use tacit_recording::Decoder;

const ALL_TOPICS: &str = "#";

/// The machine's ports, and the lab's brokers.
pub struct LinkChoices {
    pub ports: Vec<Port>,
    pub brokers: Result<Vec<MqttConfig>>,
}

impl LinkChoices {
    pub fn find(folder: &Path) -> Self {
        Self {
            ports: ports::list(),
            brokers: saved_brokers(folder),
        }
    }
}

fn saved_brokers(folder: &Path) -> Result<Vec<MqttConfig>> {
    let mut brokers = Vec::new();
    for link in Lab::open(folder)?.config.links {
        if let LinkConfig::Mqtt(broker) = link {
            brokers.push(broker);
        }
    }
    Ok(brokers)
}

/// A broker, and the topics that are heard on it.
pub struct BrokerSurvey {
    pub broker: Box<MqttConfig>,
    pub survey: Survey,
}

impl BrokerSurvey {
    pub fn start(lab: &Lab, broker: Box<MqttConfig>) -> Result<Self> {
        let login = Broker::from_config(&broker, Some(lab))?;
        let decoder = Decoder::new(broker.family.as_deref())?;
        let survey = Survey::start(login, ALL_TOPICS, decoder, IfDown::KeepTrying)?;
        Ok(Self { broker, survey })
    }
}
