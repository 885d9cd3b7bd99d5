//! Taking nodes out of a lab, and the strays that a wildcard brings into it.

use std::collections::HashSet;

use super::{NodeEntry, NodeNumber, Roster};
use crate::Config;
use crate::links::LinkConfig;

/// What the source of a topic's device starts with.
pub const TOPIC_SOURCE: &str = "mqtt:";

impl Config {
    fn topics(&self) -> impl Iterator<Item = &str> {
        let of_links = self.links.iter().flat_map(|link| match link {
            LinkConfig::Mqtt(broker) => &broker.topics[..],
            _ => &[],
        });
        of_links.map(String::as_str)
    }

    /// The lab's topics that can take in devices which nobody named.
    pub fn wildcards(&self) -> impl Iterator<Item = &str> {
        self.topics().filter(|topic| topic.contains(['+', '#']))
    }

    /// Whether `source` is one of the senders on a port or a topic, or a device that none of the
    /// lab's topics spells out.
    pub fn is_from_wildcard(&self, source: &str) -> bool {
        source.contains('#')
            || source.strip_prefix(TOPIC_SOURCE).is_some_and(|device| {
                let mut rests = self.topics().filter_map(|topic| topic.strip_prefix(device));
                !rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
            })
    }
}

impl NodeEntry {
    pub fn is_from_wildcard(&self, config: &Config) -> bool {
        let source = self.source.as_ref();
        source.is_some_and(|source| config.is_from_wildcard(source))
    }
}

impl Roster {
    /// Boards, named sources and imported nodes, of which a lab holds
    /// [`MAX_NODES`](super::MAX_NODES). What wildcards brought in does not count, so that strays
    /// cannot shut those out.
    pub fn chosen_count(&self, config: &Config) -> usize {
        let nodes = self.nodes.iter();
        nodes.filter(|node| !node.is_from_wildcard(config)).count()
    }

    /// Gives the names of the nodes that were removed.
    pub fn remove(&mut self, numbers: &HashSet<NodeNumber>) -> Vec<String> {
        let mut names = Vec::new();
        for node in self
            .nodes
            .extract_if(.., |node| numbers.contains(&node.number))
        {
            names.push(node.name.clone());
            self.removed.push(node);
        }
        names
    }

    /// Gives the names of the restored nodes, which change if other nodes have taken them
    /// meanwhile.
    pub fn restore(&mut self, numbers: &HashSet<NodeNumber>) -> Vec<String> {
        let restored = self
            .removed
            .extract_if(.., |node| numbers.contains(&node.number));
        let mut names = Vec::new();
        for mut node in restored.collect::<Vec<_>>() {
            if self.find(&node.name).is_some() {
                node.name = self.free_name(&node.name);
            }
            names.push(node.name.clone());
            self.nodes.push(node);
        }
        self.nodes.sort_by_key(|node| node.number);
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::links::MqttConfig;

    #[test]
    fn a_topic_names_the_device_that_it_spells_out() {
        let mut broker = MqttConfig::new("mqtt://localhost".parse().unwrap());
        broker.topics = ["#", "tele/+/SENSOR", "tele/desk/#", "door"]
            .map(String::from)
            .into();
        let config = Config {
            links: vec![LinkConfig::Mqtt(broker)],
            ..Config::default()
        };
        for named in ["mqtt:tele/desk", "mqtt:door", "/dev/ttyUSB0"] {
            assert!(!config.is_from_wildcard(named), "{named}");
        }
        for stray in ["mqtt:tele/des", "mqtt:tele/hall", "mqtt:door/bell"] {
            assert!(config.is_from_wildcard(stray), "{stray}");
        }
    }

    #[test]
    fn a_restored_node_whose_name_was_taken_gets_another() {
        let desk = |number| NodeEntry {
            number: NodeNumber(number),
            name: "desk".to_owned(),
            ..NodeEntry::default()
        };
        let mut roster = Roster {
            nodes: vec![desk(2)],
            removed: vec![desk(1)],
            ..Roster::default()
        };
        assert_eq!(roster.restore(&[NodeNumber(1)].into()), ["desk-2"]);
    }
}
