//! Reading what other people's devices publish.

use tacit_lab::links::{MqttConfig, Speaker};
use tacit_lab::{Lab, TOPIC_SOURCE};
use tacit_recording::time::LabTime;
use tacit_recording::{Decoder, FamilyError, Heard, Listener, OwnLabel};

use super::filter::covers;
use super::own_label::{self, OwnLabelError};
use crate::{LinkEvent, choice, foreign};

const NO_NUMBER: &str = "a message with no number in it";

/// A link and a survey share it, so that a survey shows what the link would log.
pub struct ForeignReader {
    pub config: MqttConfig,
    listener: Listener,
}

impl ForeignReader {
    pub fn new(config: &MqttConfig, lab: Option<&Lab>) -> Result<Self, FamilyError> {
        let listener = foreign::listener(lab, config.family.as_deref(), |source| {
            source.strip_prefix(TOPIC_SOURCE)
        })?;
        Ok(Self {
            config: config.clone(),
            listener,
        })
    }

    pub fn decoder(&self) -> &Decoder {
        self.listener.decoder()
    }

    /// The events of a message, whether the link's choice keeps them or not.
    pub fn read(&mut self, topic: &str, payload: &[u8]) -> Vec<LinkEvent> {
        if let Some(label) = own_label::parse(payload) {
            return Vec::from_iter(self.own_label_event(topic, label));
        }
        let payload = str::from_utf8(payload).unwrap_or_default();
        let is_named_exactly = self.config.topics.iter().any(|filter| filter == topic);
        let now = LabTime::wall_clock();
        match self
            .listener
            .hear_payload(topic, payload, is_named_exactly, now)
        {
            Heard::Chatter => vec![LinkEvent::Refused(format!("{NO_NUMBER}, on {topic}"))],
            heard => foreign::events(heard, TOPIC_SOURCE, topic),
        }
    }

    /// Only the events that the link's choice keeps.
    pub fn read_chosen(&mut self, topic: &str, payload: &[u8]) -> Vec<LinkEvent> {
        let mut events = self.read(topic, payload);
        events.retain_mut(|event| self.keeps(topic, event));
        events
    }

    fn own_label_event(
        &self,
        topic: &str,
        label: Result<OwnLabel, OwnLabelError>,
    ) -> Option<LinkEvent> {
        let device = self.decoder().device_on(topic)?;
        Some(match label {
            Ok(label) => LinkEvent::OwnLabel {
                address: format!("{TOPIC_SOURCE}{}", device.address).into(),
                name: device.name.into(),
                label,
            },
            Err(error) => LinkEvent::Refused(format!("a label on {topic}, in which {error}")),
        })
    }

    fn keeps(&self, topic: &str, event: &mut LinkEvent) -> bool {
        let choice = &self.config.choice;
        let filters = self.config.topics.iter().map(String::as_str);
        let places = filters.filter(|filter| covers(filter, topic));
        // A refusal names no sender, but its topic may.
        if !choice.is_everything()
            && matches!(event, LinkEvent::Refused(_))
            && let Some(device) = self.decoder().device_on(topic)
        {
            let source = format!("{TOPIC_SOURCE}{}", device.address);
            let speaker = Speaker::new(&source, &device.name);
            if !is_chatter(event) || choice.skips_node(&speaker) {
                return choice.takes(&speaker, places);
            }
        }
        choice::keeps(choice, places, event)
    }
}

/// Whether `event` refuses a message that was never meant as a reading.
pub fn is_chatter(event: &LinkEvent) -> bool {
    matches!(event, LinkEvent::Refused(why) if why.starts_with(NO_NUMBER))
}
