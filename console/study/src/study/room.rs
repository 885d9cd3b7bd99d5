//! Distributed detection: from each node's label to its zone's, and from the zones to the room's.

use std::collections::BTreeSet;
use std::ops::Range;

use tacit_learn::fusion::Rule;
use tacit_protocol::Label;
use tacit_recording::{Dataset, NodeLog, Placement, Watch, class_count};

use super::context::StudyContext;
use crate::Options;
use crate::score::Predictions;
use crate::vote::{MAX_ROOM_CLASSES, Zone, matching_rows, room_class};

pub(super) struct Room {
    /// In order, and together over all rows.
    layouts: Vec<Layout>,
    /// For each node and each of the room's rows, the node's own row, or
    /// [`NO_ROW`](crate::replay::NO_ROW).
    node_rows: Vec<Vec<u32>>,
    /// If not, the room is one zone at a time, whose class is the room's.
    is_summed: bool,
    /// The room's classes, and after them the sums that only a mistake can give.
    pub classes: Vec<String>,
}

/// What gives a label: a node, or a zone that one model spans.
pub(super) struct Voice<'a> {
    pub placement: &'a Placement,
    pub dataset: &'a Dataset,
}

/// A node that has nothing to learn, because its labels were always of one class.
pub(super) struct ConstantNode {
    placement: Placement,
    count: u32,
}

impl ConstantNode {
    pub fn new(log: &NodeLog, class: &str) -> Self {
        Self {
            placement: log.placement(),
            count: class_count(class).unwrap_or(0),
        }
    }
}

pub(super) struct SharedZone {
    pub rule: Rule,
    pub node_count: usize,
}

/// The zones, on rows in which no node moves.
struct Layout {
    rows: Range<usize>,
    zones: Vec<Zone>,
    /// What the zones without a learner add to the head count.
    constant_count: u32,
}

impl Layout {
    fn new(
        dataset: &Dataset,
        watch: &Watch,
        nodes: &[Voice],
        constant_nodes: &[ConstantNode],
        options: &Options,
    ) -> Self {
        let rows_before = |end| dataset.times.partition_point(|&time| time < end);
        let mut layout = Self {
            rows: rows_before(watch.time.start)..rows_before(watch.time.end),
            zones: Vec::new(),
            constant_count: 0,
        };
        for name in watch.zones.iter().map(|zone| &zone.name) {
            let is_there = |node: &Placement| node.at(watch.time.start).as_ref() == Some(name);
            let rule = options.rule_of(name);
            let members = nodes
                .iter()
                .enumerate()
                .filter(|(_, node)| is_there(node.placement));
            let zone = Zone::new(
                rule,
                members.map(|(index, node)| (index, &node.dataset.target.classes[..])),
            );
            // One node of a zone may have seen it change while another did not.
            if !zone.members.is_empty() {
                layout.zones.push(zone);
            } else if let Some(node) = constant_nodes
                .iter()
                .rfind(|node| is_there(&node.placement))
            {
                layout.constant_count = layout.constant_count.saturating_add(node.count);
            }
        }
        layout
    }
}

impl Room {
    /// Its classes start with `known_classes`, and those with the dataset's.
    pub fn new(
        context: &StudyContext,
        known_classes: &[String],
        nodes: &[Voice],
        constant_nodes: &[ConstantNode],
    ) -> Self {
        let StudyContext {
            recording, dataset, ..
        } = context;
        let watches = Watch::all(recording, &Vec::from_iter(&recording.nodes));
        let layouts: Vec<_> = watches
            .iter()
            .map(|watch| Layout::new(dataset, watch, nodes, constant_nodes, context.options))
            .collect();
        let is_summed = !nodes.is_empty() && watches.iter().any(|watch| watch.zones.len() > 1);

        let mut classes = known_classes.to_vec();
        for layout in &layouts {
            let zones = &layout.zones;
            let possible_classes = if is_summed {
                possible_sums(zones, layout.constant_count)
            } else {
                zones.iter().flat_map(|zone| zone.classes.clone()).collect()
            };
            for class in possible_classes {
                if !classes.contains(&class) {
                    classes.push(class);
                }
            }
        }
        classes.truncate(MAX_ROOM_CLASSES);
        Self {
            layouts,
            node_rows: nodes
                .iter()
                .map(|node| matching_rows(dataset, node.dataset))
                .collect(),
            is_summed,
            classes,
        }
    }

    /// The first zone that has several nodes.
    pub fn first_shared_zone(&self) -> Option<SharedZone> {
        let mut zones = self.layouts.iter().flat_map(|layout| &layout.zones);
        let zone = zones.find(|zone| zone.members.len() > 1)?;
        Some(SharedZone {
            rule: zone.rule,
            node_count: zone.members.len(),
        })
    }

    /// The room's label on each of its rows, from each node's labels on that node's rows.
    pub fn labels(&self, labels_of_node: &[&[Label]]) -> Vec<Label> {
        let mut current = vec![Label::NONE; labels_of_node.len()];
        let mut room_label = Label::NONE;
        let mut labels = Vec::new();
        for layout in &self.layouts {
            for row in layout.rows.clone() {
                let mut has_changed = row == layout.rows.start;
                for (node, own_labels) in labels_of_node.iter().enumerate() {
                    let own_row = self.node_rows[node][row] as usize;
                    let label = own_labels.get(own_row).copied().unwrap_or(Label::NONE);
                    has_changed |= label != current[node];
                    current[node] = label;
                }
                if has_changed {
                    room_label = self.combine(layout, &current).unwrap_or(Label::NONE);
                }
                labels.push(room_label);
            }
        }
        labels
    }

    /// There are predictions for days left out only if the room and every node have enough days.
    pub fn predictions(&self, context: &StudyContext, of_nodes: &[&Predictions]) -> Predictions {
        let paper: Vec<_> = of_nodes.iter().map(|node| node.paper.as_slice()).collect();
        let by_day: Option<Vec<_>> = match context.folds.by_day {
            Some(_) => of_nodes.iter().map(|node| node.by_day.as_deref()).collect(),
            None => None,
        };
        Predictions {
            paper: self.labels(&paper),
            by_day: by_day.map(|by_day| self.labels(&by_day)),
        }
    }

    /// `None` if a zone has no node with a label.
    fn combine(&self, layout: &Layout, label_of_node: &[Label]) -> Option<Label> {
        let zone_classes = layout.zones.iter().map(|zone| zone.class(label_of_node));
        let class = room_class(
            zone_classes,
            self.is_summed.then_some(layout.constant_count),
        )?;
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
