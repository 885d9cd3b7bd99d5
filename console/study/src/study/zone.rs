//! The nodes that share a zone, and the class that they give it together.

use tacit_learn::fusion::Rule;
use tacit_protocol::Label;
use tacit_recording::{class_count, compare_classes};

use crate::node_data::NodeData;

pub(super) struct Zone {
    pub rule: Rule,
    /// The emptiest first.
    pub classes: Vec<String>,
    pub members: Vec<Member>,
}

impl Zone {
    pub fn new(rule: Rule, nodes: &[NodeData], is_member: impl Fn(&NodeData) -> bool) -> Self {
        let own_nodes = || nodes.iter().enumerate().filter(|(_, node)| is_member(node));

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
    pub fn class(&self, label_of_node: &[Label]) -> Option<&str> {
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
pub(super) struct Member {
    /// Where it stands among the room's nodes.
    node: usize,
    /// Where each of the node's classes stands among the zone's.
    class_positions: Vec<usize>,
}
