use std::path::Path;
use std::time::Duration;

use color_eyre::eyre::{Result, ensure};
use tacit_lab::links::{ApiMode, LinkConfig, MqttConfig, Url, XbeeConfig};
use tacit_lab::{Lab, names};
use tacit_link::mqtt::{Survey, filter};
use tacit_link::{IfDown, text};
use tacit_protocol::frame;
use tacit_recording::time::Length;

use super::broker::{self, BrokerArgs};
use super::output;
use crate::collector::{Request, Session};

/// List, add or remove the lab's links
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit link add --serial /dev/ttyUSB1
  tacit link topics --mqtt pi.local                 what other sensors publish there
  tacit link add --mqtt pi.local --topic tele/desk/SENSOR
  tacit link remove /dev/ttyUSB0")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Listen on more ports, brokers or topics
    #[command(arg_required_else_help = true)]
    Add(Box<LinkArgs>),
    /// Stop listening on a port, a broker or a topic
    Remove { name: String },
    /// List the topics on a broker that carry readings
    Topics {
        /// Where to listen
        #[arg(default_value = "#")]
        filter: String,
        /// How long to listen
        #[arg(long = "for", default_value = "10s", value_name = "TIME")]
        length: Length,
        #[command(flatten)]
        broker: BrokerArgs,
    },
}

/// Ports with our own firmware behind them.
#[derive(clap::Args)]
pub struct PortArgs {
    /// A port with a board that runs Tacit's firmware
    #[arg(long, value_name = "PORT")]
    serial: Vec<String>,
    /// A port with an XBee coordinator
    #[arg(long, value_name = "PORT")]
    xbee: Vec<String>,
    /// The coordinator's AP setting
    #[arg(long, value_name = "MODE", requires = "xbee")]
    xbee_mode: Option<ApiMode>,
    /// The ports' speed [default: 38400]
    #[arg(long)]
    baud: Option<u32>,
}

impl PortArgs {
    pub fn configs(&self) -> Vec<LinkConfig> {
        let port =
            |port: &String| tacit_link::serial::config_for(port, self.baud.unwrap_or(frame::BAUD));
        let xbee = |serial| {
            LinkConfig::Xbee(XbeeConfig {
                serial,
                mode: self.xbee_mode,
            })
        };
        let serial = self.serial.iter().map(port).map(LinkConfig::Serial);
        serial.chain(self.xbee.iter().map(port).map(xbee)).collect()
    }
}

/// The lab remembers each link that connects.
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
    /// Take labels from this topic, and from TOPIC/ZONE for one zone. "" for none
    #[arg(long, value_name = "TOPIC")]
    label_topic: Option<String>,
    /// Publish each zone's state, with discovery for Home Assistant
    #[arg(long, alias = "home-assistant", value_name = "on|off", num_args = 0..=1, default_missing_value = "on")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    publish_zones: Option<bool>,
}

impl LinkArgs {
    pub fn configs(&self, lab: &Lab) -> Result<Vec<LinkConfig>> {
        let mut configs = self.ports.configs();
        let sketch = |port: &String| {
            tacit_link::serial::config_for(port, self.ports.baud.unwrap_or(text::BAUD))
        };
        configs.extend(self.text.iter().map(sketch).map(LinkConfig::Text));
        if self.broker.is_given()
            || !self.topic.is_empty()
            || self.label_topic.is_some()
            || self.publish_zones.is_some()
        {
            configs.push(LinkConfig::Mqtt(self.mqtt(lab)?));
        }
        Ok(configs)
    }

    fn mqtt(&self, lab: &Lab) -> Result<MqttConfig> {
        let mut config = self.broker.config(Some(lab))?;
        for topic in &self.topic {
            filter::check(topic)?;
            if !config.topics.contains(topic) {
                config.topics.push(topic.clone());
            }
        }
        if let Some(topic) = &self.label_topic {
            ensure!(
                !rumqttc::has_wildcards(topic),
                "labels come from one topic, so `{topic}` takes no + or #"
            );
            config.label_topic =
                Some(topic.trim_end_matches('/').to_owned()).filter(|topic| !topic.is_empty());
        }
        config.publish_zones = self.publish_zones.unwrap_or(config.publish_zones);
        broker::log_in(&config, Some(lab))?;
        Ok(config)
    }
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let requests = match args.action {
        Some(Action::Add(links)) => links
            .configs(&Lab::open(folder)?)?
            .into_iter()
            .map(Request::AddLink)
            .collect(),
        Some(Action::Remove { name }) => vec![removal(&Lab::open(folder)?, name)],
        Some(Action::Topics {
            filter,
            length,
            broker,
        }) => {
            let lab = Lab::exists(folder).then(|| Lab::open(folder)).transpose()?;
            let survey = Survey::start(broker.broker(lab.as_ref())?, &filter, IfDown::Fail)?;
            note!("Listening for {length}.");
            std::thread::sleep(Duration::from_millis(length.0.unsigned_abs()));
            return list_topics(&survey, args.json);
        }
        None => return list(&Lab::open(folder)?.config.links, args.json),
    };
    let mut session = Session::open(folder)?;
    requests
        .into_iter()
        .try_for_each(|request| output::done(&session.request(request)?, args.json))
}

/// `name` may be a broker in any spelling, or one of its topics.
fn removal(lab: &Lab, name: String) -> Request {
    for link in &lab.config.links {
        let LinkConfig::Mqtt(mqtt) = link else {
            continue;
        };
        if mqtt.topics.contains(&name) {
            let topics = mqtt
                .topics
                .iter()
                .filter(|&topic| *topic != name)
                .cloned()
                .collect();
            return Request::AddLink(LinkConfig::Mqtt(MqttConfig {
                topics,
                ..mqtt.clone()
            }));
        }
        if name.parse::<Url>().is_ok_and(|url| url == mqtt.url) {
            return Request::RemoveLink(link.name());
        }
    }
    Request::RemoveLink(name)
}

fn list(links: &[LinkConfig], as_json: bool) -> Result<()> {
    if as_json {
        return output::json(&links);
    }
    let row = |link: &LinkConfig| {
        let topics = if let LinkConfig::Mqtt(mqtt) = link {
            &mqtt.topics[..]
        } else {
            &[]
        };
        let topics = (!topics.is_empty()).then(|| names::listed(topics.iter().map(String::as_str)));
        vec![link.name(), link.kind().to_owned(), output::cell(topics)]
    };
    output::table(&["link", "kind", "topics"], links.iter().map(row));
    Ok(())
}

fn list_topics(survey: &Survey, as_json: bool) -> Result<()> {
    let topics = survey.topics();
    if let Some(problem) = survey.problem() {
        color_eyre::eyre::bail!(problem);
    }
    if as_json {
        return output::json(&topics);
    }
    if topics.is_empty() {
        note!("No readings came. Tasmota speaks every five minutes, so try --for 5m.");
        return Ok(());
    }
    output::table(
        &["topic", "node", ">messages", "latest"],
        topics.into_iter().map(|heard| {
            let values: Vec<_> = heard
                .values
                .iter()
                .map(|(name, value)| format!("{name}={value}"))
                .collect();
            let messages = if heard.messages == 0 {
                "retained".to_owned()
            } else {
                heard.messages.to_string()
            };
            vec![heard.topic, heard.node, messages, values.join(" ")]
        }),
    );
    note!("Log one with `tacit link add --topic TOPIC`.");
    Ok(())
}
