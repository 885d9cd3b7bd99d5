//! The options that name links: ports, brokers and topics.

use std::path::{Path, PathBuf};

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use color_eyre::eyre::{Result, ensure};
use tacit_lab::Lab;
use tacit_lab::links::{ApiMode, LinkConfig, MqttConfig, XbeeConfig};
use tacit_link::mqtt::filter;
use tacit_link::serial;
use tacit_protocol::frame;
use tacit_recording::Decoder;

use super::broker::{self, BrokerArgs};
use super::choice::ChoiceArgs;
use crate::workflow::survey;

/// Ports with our own firmware behind them.
#[derive(clap::Args)]
pub struct PortArgs {
    /// A port with a board that runs Tacit's firmware
    #[arg(long, value_name = "PORT")]
    serial: Vec<String>,

    /// A port with an XBee coordinator
    #[arg(long, value_name = "PORT")]
    xbee: Vec<String>,

    /// The coordinator's AP setting [default: it is asked]
    #[arg(long, value_name = "MODE", requires = "xbee", value_parser = api_mode_parser())]
    xbee_mode: Option<ApiMode>,

    /// The ports' speed [default: 38400]
    #[arg(long)]
    baud: Option<u32>,
}

fn api_mode_parser() -> impl TypedValueParser<Value = ApiMode> {
    PossibleValuesParser::new(ApiMode::ALL.map(ApiMode::name))
        .try_map(|name| name.parse::<ApiMode>())
}

impl PortArgs {
    pub fn configs(&self) -> Vec<LinkConfig> {
        let baud = self.baud.unwrap_or(frame::BAUD);
        let mut configs = Vec::new();
        for port in &self.serial {
            configs.push(LinkConfig::Serial(serial::config_for(port, baud)));
        }
        for port in &self.xbee {
            configs.push(LinkConfig::Xbee(XbeeConfig {
                serial: serial::config_for(port, baud),
                mode: self.xbee_mode,
            }));
        }
        configs
    }
}

/// Any kind of link. The lab remembers each that connects.
#[derive(clap::Args)]
#[command(next_help_heading = "Links")]
pub struct LinkArgs {
    #[command(flatten)]
    ports: PortArgs,

    /// A port with any sketch that prints numbers, at 115200 baud unless --baud is given
    #[arg(long, value_name = "PORT")]
    text: Vec<String>,

    #[command(flatten)]
    broker: BrokerArgs,

    /// Log the readings on this topic, which may have wildcards. `tacit link topics` lists them
    #[arg(long)]
    topic: Vec<String>,

    /// Rules for your own devices on --text or --topic, like those that `tacit family` prints. ""
    /// for none
    #[arg(long, value_name = "FILE")]
    family: Option<String>,

    #[command(flatten)]
    choice: ChoiceArgs,

    /// Take labels from this topic, and from TOPIC/ZONE for one zone. "" for none
    #[arg(long, value_name = "TOPIC")]
    label_topic: Option<String>,

    /// Publish each zone's state, with discovery for Home Assistant
    #[arg(long, alias = "home-assistant", value_name = "on|off")]
    #[arg(num_args = 0..=1, default_missing_value = "on")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    publish_zones: Option<bool>,
}

impl LinkArgs {
    /// The links that the options name. A broker among them has taken the login.
    pub fn configs(&self, lab: &Lab) -> Result<Vec<LinkConfig>> {
        let has_broker = lab.config.links.iter().any(|link| link.serial().is_none());
        let has_link_to_choose_on = !self.text.is_empty() || self.broker.is_given() || has_broker;
        ensure!(
            !self.choice.is_given() || has_link_to_choose_on,
            "choose on which link? Give --text PORT, or --mqtt URL and --topic TOPIC"
        );
        let mut configs = self.ports.configs();
        for port in &self.text {
            let mut config = survey::sketch_port(Some(lab), port, self.ports.baud)?;
            if self.family.is_some() {
                config.family = self.family_file()?;
            }
            let places = [config.serial.port.clone()];
            self.choice.apply(&mut config.choice, &places, lab)?;
            configs.push(LinkConfig::Text(config));
        }
        if self.concerns_a_broker() {
            let config = self.mqtt_config(lab)?;
            broker::log_in(&config, Some(lab))?;
            configs.push(LinkConfig::Mqtt(config));
        }
        Ok(configs)
    }

    /// The file of `--family`, checked. Absolute, since the collector may run elsewhere.
    fn family_file(&self) -> Result<Option<PathBuf>> {
        let Some(path) = self.family.as_deref().filter(|path| !path.is_empty()) else {
            return Ok(None);
        };
        Decoder::new(Some(Path::new(path)))?;
        Ok(Some(std::path::absolute(path)?))
    }

    fn concerns_a_broker(&self) -> bool {
        self.broker.is_given()
            || ((self.family.is_some() || self.choice.is_given()) && self.text.is_empty())
            || !self.topic.is_empty()
            || self.label_topic.is_some()
            || self.publish_zones.is_some()
    }

    fn mqtt_config(&self, lab: &Lab) -> Result<MqttConfig> {
        let mut config = self.broker.config(Some(lab))?;
        for topic in &self.topic {
            filter::check(topic)?;
            if !config.topics.contains(topic) {
                config.topics.push(topic.clone());
            }
        }
        let places = if self.topic.is_empty() {
            &config.topics
        } else {
            &self.topic
        };
        if self.text.is_empty() || !self.topic.is_empty() {
            self.choice.apply(&mut config.choice, places, lab)?;
        }
        if let Some(topic) = &self.label_topic {
            ensure!(
                !rumqttc::has_wildcards(topic),
                "labels come from one topic, so `{topic}` takes no + or #"
            );
            config.label_topic = match topic.trim_end_matches('/') {
                "" => None,
                topic => Some(topic.to_owned()),
            };
        }
        if self.family.is_some() {
            config.family = self.family_file()?;
        }
        if let Some(publish_zones) = self.publish_zones {
            config.publish_zones = publish_zones;
        }
        Ok(config)
    }
}
