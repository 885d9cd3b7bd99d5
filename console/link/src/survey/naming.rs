//! Giving a survey's nodes the names that they have in the lab, or would get there.

use std::collections::{HashMap, HashSet};

use tacit_lab::{Lab, NodeEntry, Roster};

use super::SurveyedNode;

pub(super) struct Naming {
    /// A copy of the lab's, which gains a node for each name that is given out.
    roster: Roster,
    /// By source.
    in_lab: HashMap<String, LabDevice>,
    /// The sources that are listed even while they are silent.
    expected: Vec<String>,
    given_names: HashMap<String, String>,
}

struct LabDevice {
    entry: NodeEntry,
    is_removed: bool,
}

impl Naming {
    pub fn new(lab: Option<&Lab>, is_expected: impl Fn(&str) -> bool) -> Self {
        let roster = lab.map(|lab| lab.roster.clone()).unwrap_or_default();
        let mut in_lab = HashMap::new();
        for (nodes, is_removed) in [(&roster.removed, true), (&roster.nodes, false)] {
            for node in nodes {
                if let Some(source) = &node.source {
                    let entry = node.clone();
                    in_lab.insert(source.clone(), LabDevice { entry, is_removed });
                }
            }
        }
        let sources = roster.nodes.iter().filter_map(|node| node.source.clone());
        Self {
            expected: sources.filter(|source| is_expected(source)).collect(),
            roster,
            in_lab,
            given_names: HashMap::new(),
        }
    }

    pub fn apply(&mut self, nodes: &mut Vec<SurveyedNode>) {
        let heard: HashSet<_> = nodes.iter().map(|node| node.source.clone()).collect();
        let silent = self
            .expected
            .iter()
            .filter(|&source| !heard.contains(source));
        for source in silent {
            nodes.push(SurveyedNode::new(source, &self.in_lab[source].entry.name));
        }
        for node in nodes.iter_mut() {
            let Some(LabDevice { entry, is_removed }) = self.in_lab.get(&node.source) else {
                node.name = self.name_for_new(node);
                continue;
            };
            node.name = entry.name.clone();
            node.is_in_lab = true;
            node.is_removed = *is_removed;
            for channel in &entry.channels {
                node.recall_channel(channel);
            }
        }
        nodes.sort_by_cached_key(|node| node.name.to_lowercase());
    }

    /// The same each time that it is asked.
    fn name_for_new(&mut self, node: &SurveyedNode) -> String {
        let given = self.given_names.entry(node.source.clone());
        let name = given.or_insert_with(|| enrol(&mut self.roster, node));
        name.clone()
    }
}

/// Adds `node` to `roster` as the collector would, and gives the name that it gets.
fn enrol(roster: &mut Roster, node: &SurveyedNode) -> String {
    if let Some(position) = roster.imported_past(&node.name_on_device, &node.values()) {
        let past = &mut roster.nodes[position];
        past.connect_device(&node.source);
        return past.name.clone();
    }
    let name = roster.free_name(&node.name_on_device);
    roster.nodes.push(NodeEntry {
        name: name.clone(),
        ..NodeEntry::default()
    });
    name
}
