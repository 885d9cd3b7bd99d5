//! The nodes and channels that a person ticks in a survey, and the link that takes just those.

use std::collections::HashMap;

use tacit_lab::TOPIC_SOURCE;
use tacit_lab::links::{Choice, LinkConfig};

use super::{Findings, SurveyedChannel, SurveyedNode};
use crate::choice::is_place_of;
use crate::mqtt::filter::covers;
use crate::text;

pub struct Picks {
    /// A channel's tick changes this at once. The nodes' ticks are applied at the end, when it is
    /// known which nodes share a topic.
    link: LinkConfig,
    /// By source. A node that is not here is taken or not as it was.
    ticks: HashMap<String, bool>,
}

impl Picks {
    pub fn new(link: LinkConfig) -> Self {
        let ticks = HashMap::new();
        Self { link, ticks }
    }

    pub fn takes(&self, node: &SurveyedNode) -> bool {
        let tick = self.ticks.get(&node.source).copied();
        tick.unwrap_or_else(|| self.was_taken(node))
    }

    fn was_taken(&self, node: &SurveyedNode) -> bool {
        let Some(choice) = self.link.choice() else {
            return false;
        };
        let mut places = self
            .link
            .places()
            .filter(|place| carries(place, node))
            .peekable();
        match places.peek() {
            None if !node.is_heard() => !choice.skips_node(&node.speaker()),
            _ => choice.takes(&node.speaker(), places),
        }
    }

    pub fn tick(&mut self, node: &SurveyedNode, is_taken: bool) {
        self.ticks.insert(node.source.clone(), is_taken);
    }

    /// Whether the channel would be logged if its node were.
    pub fn takes_channel(&self, node: &SurveyedNode, channel: &SurveyedChannel) -> bool {
        let skips =
            |choice: &Choice| choice.skips_channel(&node.speaker(), &channel.name_on_device);
        !self.link.choice().is_some_and(skips)
    }

    pub fn tick_channel(
        &mut self,
        findings: &Findings,
        node: &SurveyedNode,
        channel: &SurveyedChannel,
        is_taken: bool,
    ) {
        let Some(choice) = self.link.choice_mut() else {
            return;
        };
        if is_taken {
            let sources = findings.nodes.iter().map(|other| other.source.as_str());
            let others = sources.filter(|&source| source != node.source);
            choice.take_channel(&node.speaker(), &channel.name_on_device, others);
        } else {
            choice.skip_channel(&node.source, &channel.name_on_device);
        }
    }

    /// The link that takes what is ticked.
    pub fn link(&self, findings: &Findings) -> LinkConfig {
        let mut draft = Draft {
            places: self.link.places().map(str::to_owned).collect(),
            choice: self.link.choice().cloned().unwrap_or_default(),
        };
        let nodes = findings.nodes.iter();
        let (ticked, unticked): (Vec<_>, Vec<_>) = nodes.partition(|node| self.takes(node));
        let dropped = Vec::from_iter(unticked.iter().copied().filter(|node| self.was_taken(node)));

        for node in &dropped {
            draft.drop_node(node);
        }
        for node in &ticked {
            draft.take_node(node, !self.was_taken(node));
        }
        draft.close_shared_places(&ticked, &unticked);
        draft.end_unused_topics(&dropped);

        let mut link = self.link.clone();
        match &mut link {
            LinkConfig::Mqtt(broker) => {
                broker.topics = draft.places;
                broker.choice = draft.choice;
            }
            LinkConfig::Text(port) => {
                port.choice = draft.choice;
                if !findings.columns.is_empty() {
                    port.columns = findings.columns.clone();
                } else if findings.nodes.is_empty() && port.columns.is_empty() {
                    port.columns = text::header_in(&findings.last_line).unwrap_or_default();
                }
            }
            LinkConfig::Serial(_) | LinkConfig::Xbee(_) => {}
        }
        link
    }
}

/// A link's topics and choice, while the nodes' ticks are applied to them.
struct Draft {
    /// The port, or the topics.
    places: Vec<String>,
    choice: Choice,
}

impl Draft {
    fn drop_node(&mut self, node: &SurveyedNode) {
        self.choice.forget(&node.speaker());
        // Named, since the collector may not be able to tell from its source that it is left out.
        if node.is_in_lab {
            self.choice.skip_nodes.push(node.source.clone());
        }
    }

    fn take_node(&mut self, node: &SurveyedNode, is_newly_ticked: bool) {
        let speaker = node.speaker();
        if is_newly_ticked {
            self.choice.forget(&speaker);
            let closed = self
                .places
                .iter()
                .filter(|place| !self.choice.is_open(place));
            for place in Vec::from_iter(closed.filter(|place| self.may_carry(place, node))) {
                self.choice.name_for(place, &speaker);
            }
        }
        for heard in &node.topics {
            if !self.places.iter().any(|place| covers(place, &heard.topic)) {
                self.places.push(heard.filter.clone());
                // Other devices may turn up below a node's own topics.
                if heard.filter != heard.topic {
                    self.choice.name_for(&heard.filter, &speaker);
                }
            }
        }
    }

    /// Where anyone is unticked, senders that come later are not taken either.
    fn close_shared_places(&mut self, ticked: &[&SurveyedNode], unticked: &[&SurveyedNode]) {
        for place in &self.places {
            let was_open = self.choice.is_open(place);
            if was_open && unticked.iter().any(|node| carries(place, node)) {
                self.choice.only.insert(place.clone(), Vec::new());
            }
            if !self.choice.is_open(place) {
                for node in ticked {
                    if carries(place, node) || (was_open && self.may_carry(place, node)) {
                        self.choice.name_for(place, &node.speaker());
                    }
                }
            }
        }
    }

    /// One of the lab's nodes that has been silent must not be lost because its topic is unknown.
    fn may_carry(&self, place: &str, node: &SurveyedNode) -> bool {
        let address = node.source.strip_prefix(TOPIC_SOURCE);
        let is_its_own = |own: &String| Some(own.trim_end_matches("/#")) == address;
        carries(place, node) || (!node.is_heard() && !self.places.iter().any(is_its_own))
    }

    /// A lab node's topic stays, so that the node can be ticked again while it is silent.
    fn end_unused_topics(&mut self, dropped: &[&SurveyedNode]) {
        let not_in_lab = dropped.iter().filter(|node| !node.is_in_lab);
        for heard in not_in_lab.flat_map(|node| &node.topics) {
            let taken = self.choice.only.get(&heard.filter);
            if taken.is_some_and(Vec::is_empty) {
                self.choice.only.remove(&heard.filter);
                self.places.retain(|place| *place != heard.filter);
            }
        }
    }
}

fn carries(place: &str, node: &SurveyedNode) -> bool {
    match &node.topics[..] {
        [] => is_place_of(place, &node.source),
        topics => topics.iter().any(|heard| covers(place, &heard.topic)),
    }
}
