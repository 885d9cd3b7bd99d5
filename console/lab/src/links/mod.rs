//! Links as `lab.toml` holds them, which is without their passwords.

mod choice;
mod url;

use std::path::PathBuf;
use std::str::FromStr;

pub use choice::{Choice, EVERY_NODE, Speaker};
use serde::{Deserialize, Serialize};
use tacit_protocol::frame;
pub use url::{Url, UrlError};

use crate::TOPIC_SOURCE;
use crate::names::{self, UnknownChoice};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum LinkConfig {
    /// Our firmware on a serial port.
    Serial(SerialConfig),
    /// Our firmware behind an XBee coordinator.
    Xbee(XbeeConfig),
    /// A sketch that prints numbers on a serial port.
    Text(TextConfig),
    Mqtt(MqttConfig),
}

impl LinkConfig {
    /// What people call it. A lab has one link of each name.
    pub fn name(&self) -> String {
        match self {
            Self::Serial(serial) => serial.port.clone(),
            Self::Text(text) => text.serial.port.clone(),
            Self::Xbee(xbee) => xbee.serial.port.clone(),
            Self::Mqtt(mqtt) => mqtt.url.to_string(),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Serial(_) => "serial",
            Self::Xbee(_) => "xbee",
            Self::Text(_) => "text",
            Self::Mqtt(_) => "mqtt",
        }
    }

    /// The serial port that it uses, if any.
    pub fn serial(&self) -> Option<&SerialConfig> {
        match self {
            Self::Serial(serial) => Some(serial),
            Self::Text(text) => Some(&text.serial),
            Self::Xbee(xbee) => Some(&xbee.serial),
            Self::Mqtt(_) => None,
        }
    }

    /// `None` if it has only nodes with our firmware.
    pub fn choice(&self) -> Option<&Choice> {
        match self {
            Self::Text(text) => Some(&text.choice),
            Self::Mqtt(mqtt) => Some(&mqtt.choice),
            Self::Serial(_) | Self::Xbee(_) => None,
        }
    }

    pub fn choice_mut(&mut self) -> Option<&mut Choice> {
        match self {
            Self::Text(text) => Some(&mut text.choice),
            Self::Mqtt(mqtt) => Some(&mut mqtt.choice),
            Self::Serial(_) | Self::Xbee(_) => None,
        }
    }

    /// Where other people's devices speak on it: its port, or its topics.
    pub fn places(&self) -> impl Iterator<Item = &str> {
        let places = match self {
            Self::Text(text) => std::slice::from_ref(&text.serial.port),
            Self::Mqtt(mqtt) => &mqtt.topics,
            Self::Serial(_) | Self::Xbee(_) => &[],
        };
        places.iter().map(String::as_str)
    }

    /// Whether it will still mean the same thing when the collector next starts.
    pub fn is_lasting(&self) -> bool {
        self.serial()
            .is_none_or(|serial| is_lasting_port(&serial.port))
    }
}

/// A pseudo-terminal's name does not last: it goes to the next terminal that anyone opens.
pub fn is_lasting_port(path: &str) -> bool {
    let is_pseudo_terminal = path.starts_with("/dev/pts/") || path.starts_with("/dev/ttys");
    !is_pseudo_terminal
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SerialConfig {
    pub port: String,
    #[serde(default = "default_baud")]
    pub baud: u32,
    /// The device that was on the port, which is followed if it comes back under another name.
    pub usb: Option<Usb>,
}

fn default_baud() -> u32 {
    frame::BAUD
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Usb {
    pub vendor: u16,
    pub product: u16,
    /// CH340 clones have none.
    pub serial: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct XbeeConfig {
    #[serde(flatten)]
    pub serial: SerialConfig,
    /// Absent unless the user gave it.
    pub mode: Option<ApiMode>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextConfig {
    #[serde(flatten)]
    pub serial: SerialConfig,
    /// The file of the user's own rules for its lines.
    pub family: Option<PathBuf>,
    /// The header that the sketch printed before the lab took the port.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    #[serde(default, skip_serializing_if = "Choice::is_everything")]
    pub choice: Choice,
}

impl TextConfig {
    pub fn new(serial: SerialConfig) -> Self {
        Self {
            serial,
            family: None,
            columns: Vec::new(),
            choice: Choice::default(),
        }
    }

    /// Whether a node's `source` is this port, or a sender on it.
    pub fn has_source(&self, source: &str) -> bool {
        source.split('#').next() == Some(&self.serial.port)
    }
}

/// The coordinator's `AP` setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ApiMode {
    Ap1,
    Ap2,
}

impl ApiMode {
    pub const ALL: [Self; 2] = [Self::Ap1, Self::Ap2];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ap1 => "ap1",
            Self::Ap2 => "ap2",
        }
    }
}

impl FromStr for ApiMode {
    type Err = UnknownChoice;

    fn from_str(text: &str) -> Result<Self, UnknownChoice> {
        names::choose(text, &Self::ALL, Self::name)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MqttConfig {
    pub url: Url,
    pub user: Option<String>,
    /// The file of the authority that signed the broker's certificate.
    pub ca: Option<PathBuf>,
    /// Filters for the topics of sensors without our firmware.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<String>,
    /// The file of the user's own rules for those.
    pub family: Option<PathBuf>,
    pub label_topic: Option<String>,
    /// Publish each zone's state, and tell Home Assistant of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub publish_zones: bool,
    #[serde(default, skip_serializing_if = "Choice::is_everything")]
    pub choice: Choice,
}

impl MqttConfig {
    pub fn new(url: Url) -> Self {
        Self {
            url,
            user: None,
            ca: None,
            topics: Vec::new(),
            family: None,
            label_topic: None,
            publish_zones: false,
            choice: Choice::default(),
        }
    }

    /// A node's `source` does not say on which broker it speaks.
    pub fn may_have_source(&self, source: &str) -> bool {
        source.starts_with(TOPIC_SOURCE) && !(self.topics.is_empty() && self.choice.is_everything())
    }
}
