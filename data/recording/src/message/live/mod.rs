//! Messages as they arrive, as samples of nodes.
//!
//! A file shows all of a column at once. Here each message is judged by its fields' names, and by
//! what came before it.

mod header;
mod own_time;
mod role;
mod senders;
mod source;
mod startup;

use std::collections::HashMap;
use std::sync::Arc;

use compact_str::{CompactString, format_compact};

use self::header::Header;
use self::role::Roles;
use self::senders::Senders;
use self::source::Source;
use self::startup::Startup;
use super::decoder::Decoded;
use super::headings::Headings;
use super::short_names::ShortNames;
use super::{Decoder, Device, Field, Form, Message, NamedValue};
use crate::limits;
use crate::time::LabTime;

/// What one node has measured.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub device: Device,
    pub values: Vec<NamedValue>,
    /// When it was taken, if that was not just now.
    pub own_time: Option<LabTime>,
    /// The header that its line came under.
    pub columns: Option<Arc<[String]>>,
}

impl Sample {
    /// A sample that has only just been taken.
    pub fn new(device: &str, values: Vec<NamedValue>) -> Self {
        Self {
            device: Device::new(device, device),
            values,
            own_time: None,
            columns: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Heard {
    /// There are none in a command, a repeat or what a passer-by sends.
    Samples(Vec<Sample>),
    Chatter,
    /// With the cause.
    BrokenJson(String),
}

/// Turns what arrives on one link into samples.
pub struct Listener {
    decoder: Decoder,
    header: Header,
    headings: Headings,
    startup: Startup,
    short_names: ShortNames,
    roles: Roles,
    senders: Senders,
    /// By address.
    sources: HashMap<CompactString, Source>,
}

/// A message, and how it came.
#[derive(Clone)]
struct Arrival {
    device: Device,
    fields: Vec<Field>,
    topic: CompactString,
    time: LabTime,
    /// The user has named this very topic or port, and so wants even a signal's strength alone.
    is_wanted: bool,
    columns: Option<Arc<[String]>>,
}

impl Listener {
    pub fn new(decoder: Decoder) -> Self {
        Self {
            decoder,
            header: Header::default(),
            headings: Headings::default(),
            startup: Startup::default(),
            short_names: ShortNames::default(),
            roles: Roles::default(),
            senders: Senders::default(),
            sources: HashMap::new(),
        }
    }

    /// Restores a node that an earlier run found on this link, so that its channels stay the same.
    pub fn recall(&mut self, address: &str, channels: &[&str], columns: &[String]) {
        self.sources
            .insert(address.into(), Source::with_channels(channels));
        self.senders.recall(address);
        self.header.recall(channels, columns);
        self.startup.recall(channels);
        for channel in channels {
            self.short_names.recall(channel);
        }
    }

    /// The first line after a port was opened, which may lack its start. At most it is a header.
    pub fn hear_first_line(&mut self, line: &str) {
        self.startup.begin();
        self.header.hear(line);
    }

    /// The samples that have waited long enough on a port that is silent.
    pub fn pass_time(&mut self, now: LabTime) -> Vec<Sample> {
        self.startup.pass_time(now)
    }

    pub fn hear_line(&mut self, port: &Device, line: &str, now: LabTime) -> Heard {
        self.decoder.notice(line);
        let under_header = self
            .header
            .hear(line)
            .filter(|_| !self.decoder.has_rule_for(line));
        let columns = under_header.as_ref().and(self.header.columns());
        let decoded = match under_header {
            Some(message) => Ok(vec![message]),
            None => self.decoder.line(line),
        };
        self.hear(decoded, now, |message| Arrival {
            is_wanted: message.device.is_none(),
            device: message.device.map_or_else(
                || port.clone(),
                |own| Device {
                    address: format_compact!("{}#{}", port.address, own.address),
                    ..own
                },
            ),
            fields: message.fields,
            topic: CompactString::default(),
            time: now,
            columns: columns.clone(),
        })
    }

    /// `is_wanted` if the user has named the topic without a wildcard.
    pub fn hear_payload(
        &mut self,
        topic: &str,
        payload: &str,
        is_wanted: bool,
        now: LabTime,
    ) -> Heard {
        self.hear(self.decoder.payload(Some(topic), payload), now, |message| {
            Arrival {
                device: message.device.unwrap_or_else(|| Device::new(topic, topic)),
                fields: message.fields,
                topic: topic.into(),
                time: now,
                is_wanted,
                columns: None,
            }
        })
    }

    pub fn decoder(&self) -> &Decoder {
        &self.decoder
    }

    fn hear(
        &mut self,
        decoded: Decoded,
        now: LabTime,
        arrival: impl Fn(Message) -> Arrival,
    ) -> Heard {
        let messages = match decoded {
            Ok(messages) => messages,
            Err(error) => return Heard::BrokenJson(error.to_string()),
        };
        let mut is_understood = messages.is_empty();
        let mut samples = Vec::new();
        for mut message in messages {
            if self.headings.note(&message) {
                is_understood = true;
                continue;
            }
            self.headings.complete(&mut message);
            self.short_names.apply(&mut message);
            let is_printed = message.form == Form::Printed;
            let mut arrival = arrival(message);
            self.roles.name_series(&mut arrival.fields);
            if !arrival
                .fields
                .iter()
                .any(|field| self.roles.may_be_reading(field))
            {
                continue;
            }
            is_understood = true;
            for ready in self.senders.identify(arrival, &mut self.roles) {
                if let Some(sample) = self.sample(ready, now) {
                    samples.extend(self.startup.add(sample, is_printed, now));
                }
            }
        }
        if is_understood {
            Heard::Samples(samples)
        } else {
            Heard::Chatter
        }
    }

    fn sample(&mut self, arrival: Arrival, now: LabTime) -> Option<Sample> {
        if self.sources.len() >= limits::SERIES {
            self.sources.retain(|_, source| source.is_node);
        }
        let address = &arrival.device.address;
        let mut unremembered = Source::default();
        let source = if self.sources.len() < limits::SERIES {
            self.sources.entry(address.clone()).or_default()
        } else {
            self.sources.get_mut(address).unwrap_or(&mut unremembered)
        };
        let (values, taken) = source.read(&arrival, &mut self.roles)?;
        Some(Sample {
            device: arrival.device,
            values,
            own_time: (taken != now).then_some(taken),
            columns: arrival.columns,
        })
    }
}
