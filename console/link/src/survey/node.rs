//! One node that a survey has found, and its channels.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use tacit_lab::links::Speaker;
use tacit_lab::{ChannelEntry, names};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{NamedValue, Sample, is_link_detail};

use super::RawMessage;

/// Of a node's channels, and of its topics. It bounds what a faulty sender can fill.
const MOST_KEPT: usize = 128;

/// A shorter period reads better as a rate.
const RATE_BELOW: Length = Length(700);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SurveyedNode {
    /// As `nodes.toml` would have it.
    pub source: String,
    /// What the lab calls it, or would.
    pub name: String,
    pub name_on_device: String,
    pub is_in_lab: bool,
    /// The lab takes nothing from it until it is restored.
    pub is_removed: bool,
    /// Retained messages are not counted.
    pub messages: u64,
    /// Its last reading came with a time of its own, which the log would use.
    pub has_own_times: bool,
    pub topics: Vec<SurveyedTopic>,
    pub channels: Vec<SurveyedChannel>,
    pub last_messages: VecDeque<RawMessage>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SurveyedTopic {
    pub topic: String,
    /// The narrowest filter that also takes the node's other topics of this kind.
    pub filter: String,
    pub messages: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SurveyedChannel {
    pub name: String,
    pub name_on_device: String,
    /// `None` if the latest value was no reading.
    pub value: Option<f64>,
    pub unit: String,
    pub is_link_detail: bool,
    /// Where the channel's latest value came.
    pub topic: Option<String>,
    /// How many readings have come, and when the first and the last did.
    readings: u32,
    span: Option<(LabTime, LabTime)>,
}

impl SurveyedNode {
    pub(super) fn new(source: &str, name: &str) -> Self {
        Self {
            source: source.to_owned(),
            name: names::sanitise(name),
            name_on_device: names::sanitise(name),
            ..Self::default()
        }
    }

    pub fn speaker(&self) -> Speaker<'_> {
        Speaker::new(&self.source, &self.name_on_device)
    }

    /// If not, the node is known only from the lab.
    pub fn is_heard(&self) -> bool {
        !self.last_messages.is_empty()
    }

    /// The period of its busiest channel, since a node may send a message for each channel.
    pub fn period(&self) -> Option<Length> {
        let periods = self.channels.iter().filter_map(SurveyedChannel::period);
        periods.min()
    }

    /// As in `every 30s` or `5/s`.
    pub fn pace(&self) -> String {
        match (self.period(), self.messages) {
            (Some(period), _) if period < RATE_BELOW => {
                format!("{:.0}/s", 1.0 / period.as_seconds().max(0.001))
            }
            (Some(period), _) => {
                let rounded = Length::from_seconds(period.as_seconds().round());
                format!("every {}", rounded.roughly())
            }
            (None, 0) if self.is_heard() => "retained".to_owned(),
            (None, 0) => "not yet".to_owned(),
            (None, _) => "once".to_owned(),
        }
    }

    /// Which time its rows would get.
    pub fn time_in_words(&self) -> &'static str {
        match (self.is_heard(), self.has_own_times) {
            (false, _) => "",
            (true, true) => "its own",
            (true, false) => "arrival",
        }
    }

    pub(super) fn note_sample(
        &mut self,
        sample: &Sample,
        topic: Option<&str>,
        arrived: Option<LabTime>,
    ) {
        // A sample that the decoder held back has the time of its arrival as its own.
        self.has_own_times = sample.own_time.is_some() && sample.own_time != arrived;
        for NamedValue { name, unit, value } in &sample.values {
            let value = Some(*value).filter(|value| value.is_finite());
            let mut channels = self.channels.iter();
            let mut position = channels.position(|channel| channel.name_on_device == *name);
            // As in the lab, a name becomes a channel with its first reading.
            if position.is_none() && value.is_some() {
                position = self.add_channel(name);
            }
            let Some(position) = position else { continue };
            let channel = &mut self.channels[position];
            channel.value = value;
            channel.unit = names::sanitise(unit);
            channel.topic = topic.map(str::to_owned);
            if let Some(time) = arrived {
                channel.count_reading(time);
            }
        }
    }

    pub(super) fn values(&self) -> Vec<NamedValue> {
        let latest = |channel: &SurveyedChannel| NamedValue {
            name: channel.name_on_device.clone(),
            unit: channel.unit.clone(),
            value: channel.value.unwrap_or(f64::NAN),
        };
        self.channels.iter().map(latest).collect()
    }

    fn add_channel(&mut self, name_on_device: &str) -> Option<usize> {
        if self.channels.len() == MOST_KEPT {
            return None;
        }
        let is_taken = |name: &str| self.channels.iter().any(|own| names::same(&own.name, name));
        let name = names::unique(&names::sanitise(name_on_device), is_taken);
        self.channels
            .push(SurveyedChannel::new(name, name_on_device));
        Some(self.channels.len() - 1)
    }

    /// Gives a channel the name that it has in the lab, and lists it even if it has not come.
    pub(super) fn recall_channel(&mut self, entry: &ChannelEntry) {
        let mut channels = self.channels.iter_mut();
        match channels.find(|channel| channel.name_on_device == entry.sent_name()) {
            Some(channel) => channel.name = entry.name.clone(),
            None => self
                .channels
                .push(SurveyedChannel::new(entry.name.clone(), entry.sent_name())),
        }
    }

    pub(crate) fn note_topic(
        &mut self,
        topic: &str,
        is_live: bool,
        filter: impl FnOnce() -> String,
    ) {
        let messages = u64::from(is_live);
        if let Some(known) = self.topics.iter_mut().find(|known| known.topic == topic) {
            known.messages += messages;
        } else if self.topics.len() < MOST_KEPT {
            self.topics.push(SurveyedTopic {
                topic: topic.to_owned(),
                filter: filter(),
                messages,
            });
        }
    }
}

impl SurveyedChannel {
    fn new(name: String, name_on_device: &str) -> Self {
        Self {
            name,
            name_on_device: name_on_device.to_owned(),
            value: None,
            unit: String::new(),
            is_link_detail: is_link_detail(name_on_device),
            topic: None,
            readings: 0,
            span: None,
        }
    }

    fn count_reading(&mut self, time: LabTime) {
        let first = self.span.map_or(time, |(first, _)| first);
        self.span = Some((first, time));
        self.readings = self.readings.saturating_add(1);
    }

    fn period(&self) -> Option<Length> {
        let (first, last) = self.span.filter(|(first, last)| first < last)?;
        Some((last - first) / i64::from(self.readings - 1))
    }

    /// As in `21.5 °C`.
    pub fn latest(&self) -> String {
        match self.value {
            Some(value) => format!("{} {}", value as f32, self.unit)
                .trim_end()
                .to_owned(),
            None => "-".to_owned(),
        }
    }
}
