//! The jobs that look at ports and brokers.

use std::path::{Path, PathBuf};

use color_eyre::eyre::Result;
use tacit_lab::Lab;
use tacit_lab::links::{LinkConfig, MqttConfig};
use tacit_link::mqtt::Broker;
use tacit_link::ports::{self, Port};
use tacit_link::survey::Survey;

use crate::workflow::survey::{self, reads_alike, running_link};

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

pub enum SurveyOrder {
    /// What is not given stays as the lab has it.
    Sketch {
        port: String,
        baud: Option<u32>,
        family: Option<PathBuf>,
    },
    Broker(Box<MqttConfig>),
}

pub struct StartedSurvey {
    pub link: LinkConfig,
    /// `None` for a port that the collector must first be told to read in its new way.
    pub survey: Option<Survey>,
}

impl SurveyOrder {
    pub fn start(self, folder: &Path) -> Result<Box<StartedSurvey>> {
        let lab = Lab::open(folder)?;
        let (survey, link) = match self {
            Self::Broker(config) => {
                let login = Broker::from_config(&config, Some(&lab))?;
                let survey = Survey::of_broker(login, &config, ALL_TOPICS, Some(&lab))?;
                (Some(survey), LinkConfig::Mqtt(*config))
            }
            Self::Sketch { port, baud, family } => {
                let mut config = survey::sketch_port(Some(&lab), &port, baud)?;
                config.family = family.or(config.family);
                let survey = match running_link(folder, &config.serial.port)? {
                    Some(LinkConfig::Text(running)) if !reads_alike(&running, &config) => None,
                    _ => Some(survey::of_port(Some(&lab), &config)?),
                };
                (survey, LinkConfig::Text(config))
            }
        };
        Ok(Box::new(StartedSurvey { link, survey }))
    }
}
