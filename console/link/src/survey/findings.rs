//! What has come on a port or a broker so far, and how it was read.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use tacit_lab::{MAX_NODES, names};
use tacit_recording::text;
use tacit_recording::time::LabTime;

use super::SurveyedNode;
use crate::LinkEvent;

/// The raw messages that are kept for each node, and of those that gave no reading.
const LAST_MESSAGES: usize = 6;

/// What a line of a wide terminal shows.
const MOST_LETTERS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub nodes: Vec<SurveyedNode>,
    /// The last of the lines or messages that gave no reading, and how many there were.
    pub unread: VecDeque<RawMessage>,
    pub unread_count: u64,
    /// The header that a sketch has printed.
    pub columns: Vec<String>,
    /// Uncut, since it may be a header whose first row is still to come.
    pub last_line: String,
    /// Why nothing can be heard just now.
    pub problem: Option<String>,
    /// The last bytes were no text.
    pub has_noise: bool,
    pub has_tacit_frames: bool,
}

/// A line or a message as it came, cut short and safe for a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RawMessage {
    pub topic: Option<String>,
    pub text: String,
    /// Why it was not read, where that is known.
    pub fault: Option<String>,
    /// As its [`Arrival`] had it.
    pub time: Option<LabTime>,
}

/// How a line or a message came.
pub struct Arrival<'a> {
    pub topic: Option<&'a str>,
    pub text: &'a str,
    /// `None` for a retained message, which says nothing of the present.
    pub time: Option<LabTime>,
}

impl<'a> Arrival<'a> {
    pub fn of_line(text: &'a str, time: LabTime) -> Self {
        Self {
            topic: None,
            text,
            time: Some(time),
        }
    }
}

impl Findings {
    /// Notes a line or a message, with the `events` that it gave. Gives the positions of its nodes.
    pub fn note(&mut self, arrival: &Arrival, events: &[LinkEvent]) -> Vec<usize> {
        let is_blank = arrival.text.trim().is_empty();
        if !is_blank && arrival.topic.is_none() {
            arrival.text.clone_into(&mut self.last_line);
        }
        let is_sample = |event: &&LinkEvent| matches!(event, LinkEvent::Values { .. });
        let samples = events.iter().filter(is_sample).count();
        // One sample is of this arrival. Any others were held back, and come first.
        let earlier_samples = samples.saturating_sub(usize::from(!is_blank));
        let waited = self.take_back_unread(earlier_samples, arrival.topic);
        let (of_waited, own) = events.split_at(waited.len());

        let mut speakers = Vec::new();
        for (raw, event) in waited.into_iter().zip(of_waited) {
            speakers.extend(self.note_events(raw, std::slice::from_ref(event), arrival));
        }
        if !is_blank || !own.is_empty() {
            let raw = RawMessage {
                topic: arrival.topic.map(one_line),
                text: one_line(arrival.text),
                fault: None,
                time: arrival.time,
            };
            speakers.extend(self.note_events(raw, own, arrival));
        }
        speakers
    }

    /// The decoder holds a sample back until it knows the sender, or that the line is no banner.
    /// The messages of such samples were noted as unread: they are the last on `topic` with digits.
    fn take_back_unread(&mut self, most: usize, topic: Option<&str>) -> VecDeque<RawMessage> {
        let may_have_waited =
            |raw: &RawMessage| raw.topic.as_deref() == topic && raw.may_hold_reading();
        let mut waited = VecDeque::new();
        while waited.len() < most
            && let Some(position) = self.unread.iter().rposition(may_have_waited)
            && let Some(raw) = self.unread.remove(position)
        {
            self.unread_count -= 1;
            waited.push_front(raw);
        }
        waited
    }

    fn note_events(
        &mut self,
        mut raw: RawMessage,
        events: &[LinkEvent],
        arrival: &Arrival,
    ) -> Vec<usize> {
        let mut speakers = Vec::new();
        for event in events {
            let position = match event {
                LinkEvent::Values { address, sample } => {
                    if let Some(columns) = &sample.columns {
                        self.columns = columns.to_vec();
                    }
                    let position = self.find_or_add(address, &sample.device.name);
                    if let Some(position) = position {
                        self.nodes[position].note_sample(sample, arrival.topic, raw.time);
                    }
                    position
                }
                LinkEvent::OwnLabel { address, name, .. } => self.find_or_add(address, name),
                LinkEvent::Refused(why) => {
                    raw.fault = Some(one_line(why));
                    None
                }
                _ => None,
            };
            speakers.extend(position.filter(|position| !speakers.contains(position)));
        }

        for &position in &speakers {
            let node = &mut self.nodes[position];
            node.messages += u64::from(raw.time.is_some());
            keep_last(&mut node.last_messages, raw.clone());
        }
        if speakers.is_empty() && !raw.text.is_empty() {
            self.unread_count += 1;
            keep_last(&mut self.unread, raw);
        }
        speakers
    }

    fn find_or_add(&mut self, source: &str, name: &str) -> Option<usize> {
        let known = self.nodes.iter().position(|node| node.source == source);
        if known.is_some() || self.nodes.len() == MAX_NODES {
            return known;
        }
        self.nodes.push(SurveyedNode::new(source, name));
        Some(self.nodes.len() - 1)
    }

    /// What to say above [`unread`](Self::unread).
    pub fn unread_heading(&self) -> String {
        let count = text::count(self.unread_count as usize);
        if self.hint().is_none() && self.has_unread_numbers() {
            format!("{count} gave no reading. If one should, give a family file")
        } else {
            format!("{count} gave no reading")
        }
    }

    fn has_unread_numbers(&self) -> bool {
        self.unread.iter().any(RawMessage::may_hold_reading)
    }

    /// What stands in the way of readings, and the next step.
    pub fn hint(&self) -> Option<String> {
        if let Some(problem) = &self.problem {
            return Some(names::printable(problem));
        }
        let hint = if self.has_tacit_frames {
            "This board runs Tacit's firmware. Add its port as such, or with --serial."
        } else if self.nodes.iter().any(SurveyedNode::is_heard) {
            return None;
        } else if self.has_noise {
            "These bytes are no text. Is the baud that of the sketch's Serial.begin? A board with \
             Tacit's firmware is no sketch, and is added with --serial."
        } else if self.has_unread_numbers() {
            "Numbers come, but no readings yet. A family file (--family) can say how to read them, \
             and `tacit family` prints some to start from."
        } else {
            return None;
        };
        Some(hint.to_owned())
    }
}

impl RawMessage {
    /// It has digits, and no fault explains why they were not read.
    fn may_hold_reading(&self) -> bool {
        self.fault.is_none() && self.text.contains(|letter: char| letter.is_ascii_digit())
    }
}

impl std::fmt::Display for RawMessage {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        // A fault names the topic itself.
        match (&self.fault, &self.topic) {
            (Some(fault), _) => write!(out, "({fault}) {}", self.text),
            (None, Some(topic)) => write!(out, "{topic} {}", self.text),
            (None, None) => write!(out, "{}", self.text),
        }
    }
}

fn keep_last(messages: &mut VecDeque<RawMessage>, message: RawMessage) {
    if messages.len() == LAST_MESSAGES {
        messages.pop_front();
    }
    messages.push_back(message);
}

fn one_line(text: &str) -> String {
    let start = String::from_iter(text.trim().chars().take(MOST_LETTERS));
    names::printable(&start.replace(['\t', '\r', '\n'], " "))
}
