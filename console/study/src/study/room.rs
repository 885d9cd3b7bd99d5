//! Distributed detection: from each node's label to its zone's, and from the zones to the room's.

use std::collections::{BTreeMap, BTreeSet};

use tacit_learn::fusion::{Rule, head_count};
use tacit_protocol::Label;
use tacit_recording::{Dataset, class_count, compare_classes};

use crate::node_data::NodeData;
use crate::replay::NO_ROW;

/// A label is a byte, and its last value means none.
const MAX_ROOM_CLASSES: usize = Label::NONE.0 as usize;

pub(super) struct Room {
    zones: Vec<Zone>,
    /// What the zones that never change add to the head count. `None` if the room is one zone,
    /// whose class is the room's.
    constant_count: Option<u32>,
    /// The room's classes, and after them the sums that only a mistake can give.
    pub classes: Vec<String>,
    row_count: usize,
}

pub(super) struct SharedZone {
    pub rule: Rule,
    pub node_count: usize,
}

impl Room {
    /// `constant_counts` are those of the zones that were always in one class.
    pub fn new(
        dataset: &Dataset,
        nodes: &[NodeData],
        constant_counts: &[u32],
        rules: &BTreeMap<String, Rule>,
    ) -> Self {
        let zone_names: BTreeSet<_> = nodes.iter().map(|node| &node.zone).collect();
        let mut zones = Vec::new();
        for name in zone_names {
            let rule = rules.get(name).copied().unwrap_or_default();
            zones.push(Zone::new(name, rule, dataset, nodes));
        }

        let is_summed = !zones.is_empty() && zones.len() + constant_counts.len() > 1;
        let constant_count =
            is_summed.then(|| constant_counts.iter().copied().fold(0, u32::saturating_add));
        let possible_classes = match constant_count {
            Some(constant_count) => possible_sums(&zones, constant_count),
            None => zones.iter().flat_map(|zone| zone.classes.clone()).collect(),
        };

        let mut classes = dataset.target.classes.clone();
        for class in possible_classes {
            if !classes.contains(&class) {
                classes.push(class);
            }
        }
        classes.truncate(MAX_ROOM_CLASSES);
        Self {
            zones,
            constant_count,
            classes,
            row_count: dataset.times.len(),
        }
    }

    /// The first zone that has several nodes.
    pub fn first_shared_zone(&self) -> Option<SharedZone> {
        let zone = self.zones.iter().find(|zone| zone.members.len() > 1)?;
        Some(SharedZone {
            rule: zone.rule,
            node_count: zone.members.len(),
        })
    }

    /// The room's label on each of its rows, from each node's labels on that node's rows.
    pub fn labels(&self, labels_of_node: &[&[Label]]) -> Vec<Label> {
        let mut current = vec![Label::NONE; labels_of_node.len()];
        let mut room_label = Label::NONE;
        let mut labels = Vec::with_capacity(self.row_count);
        for row in 0..self.row_count {
            let mut has_changed = false;
            for member in self.zones.iter().flat_map(|zone| &zone.members) {
                let label = member.label_at(row, labels_of_node[member.node]);
                if label != current[member.node] {
                    current[member.node] = label;
                    has_changed = true;
                }
            }
            if has_changed {
                room_label = self.combine(&current).unwrap_or(Label::NONE);
            }
            labels.push(room_label);
        }
        labels
    }

    /// `None` if a zone has no node with a label.
    fn combine(&self, label_of_node: &[Label]) -> Option<Label> {
        let class = match self.constant_count {
            None => self.zones.first()?.class(label_of_node)?.to_owned(),
            Some(constant_count) => {
                let zone_classes = self.zones.iter().map(|zone| zone.class(label_of_node));
                head_count(zone_classes)?
                    .checked_add(constant_count)?
                    .to_string()
            }
        };
        let position = self.classes.iter().position(|known| *known == class)?;
        Some(Label(position as u8))
    }
}

/// The head counts that `zones` can add up to, the lowest first.
fn possible_sums(zones: &[Zone], constant_count: u32) -> Vec<String> {
    let mut sums = BTreeSet::from([constant_count]);
    for zone in zones {
        let counts: Vec<_> = zone
            .classes
            .iter()
            .filter_map(|class| class_count(class))
            .collect();
        sums = sums
            .iter()
            .take(MAX_ROOM_CLASSES)
            .flat_map(|sum| counts.iter().map(|&count| sum.saturating_add(count)))
            .collect();
    }
    sums.iter().map(u32::to_string).collect()
}

struct Zone {
    rule: Rule,
    /// The emptiest first.
    classes: Vec<String>,
    members: Vec<Member>,
}

impl Zone {
    fn new(name: &str, rule: Rule, room: &Dataset, nodes: &[NodeData]) -> Self {
        let own_nodes = || {
            nodes
                .iter()
                .enumerate()
                .filter(|(_, node)| node.zone == name)
        };

        let mut classes: Vec<_> = own_nodes()
            .flat_map(|(_, node)| node.dataset.target.classes.clone())
            .collect();
        classes.sort_by(|a, b| {
            let by_count = class_count(a).cmp(&class_count(b));
            by_count.then_with(|| compare_classes(a, b))
        });
        classes.dedup();

        let position = |class: &String| classes.iter().position(|known| known == class);
        let members = own_nodes()
            .map(|(index, node)| Member {
                node: index,
                node_rows: matching_rows(room, &node.dataset),
                class_positions: node
                    .dataset
                    .target
                    .classes
                    .iter()
                    .filter_map(position)
                    .collect(),
            })
            .collect();
        Self {
            rule,
            classes,
            members,
        }
    }

    /// A node without a label has no say.
    fn class(&self, label_of_node: &[Label]) -> Option<&str> {
        let votes: Vec<usize> = self
            .members
            .iter()
            .filter_map(|member| {
                member
                    .class_positions
                    .get(label_of_node[member.node].index())
            })
            .copied()
            .collect();
        let position = self.rule.combine(&votes)?;
        Some(&self.classes[position])
    }
}

/// A node in a zone.
struct Member {
    /// Where it stands among the room's nodes.
    node: usize,
    /// For each of the room's rows, the node's own, or [`NO_ROW`].
    node_rows: Vec<u32>,
    /// Where each of the node's classes stands among the zone's.
    class_positions: Vec<usize>,
}

impl Member {
    fn label_at(&self, room_row: usize, labels: &[Label]) -> Label {
        let node_row = self.node_rows[room_row] as usize;
        labels.get(node_row).copied().unwrap_or(Label::NONE)
    }
}

/// For each row of `room`, the row of `node` that was aligned with it: the first at its time or up
/// to half a period later, or else the last before. A node has no say before its first row, nor in
/// its gaps.
fn matching_rows(room: &Dataset, node: &Dataset) -> Vec<u32> {
    let allowed_ages = -node.period..=node.period.longest_step();
    let mut rows = Vec::with_capacity(room.times.len());
    let mut row = 0;
    for &time in &room.times {
        while node.times[row] < time
            && let Some(&next) = node.times.get(row + 1)
            && next - time <= node.period / 2
        {
            row += 1;
        }
        let is_recent = allowed_ages.contains(&(time - node.times[row]));
        rows.push(if is_recent { row as u32 } else { NO_ROW });
    }
    rows
}
