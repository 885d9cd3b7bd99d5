//! From the labels of nodes to the class of their zone, and from the zones to the room's. A study
//! and a prediction both decide here.

use tacit_learn::fusion::{Rule, head_count};
use tacit_protocol::Label;
use tacit_recording::time::Length;
use tacit_recording::{Dataset, class_count, compare_classes};

use crate::replay::NO_ROW;

/// A label is a byte, and its last value means none.
pub(crate) const MAX_ROOM_CLASSES: usize = Label::NONE.0 as usize;

pub(crate) struct Zone {
    pub rule: Rule,
    /// The emptiest first.
    pub classes: Vec<String>,
    pub members: Vec<Member>,
}

/// A node in a zone.
pub(crate) struct Member {
    /// Where it stands among the room's nodes.
    node: usize,
    /// Where each of the node's classes stands among the zone's.
    class_positions: Vec<usize>,
}

impl Zone {
    /// Each of `members` is a node's place among the room's, with what its labels mean.
    pub fn new<'a>(
        rule: Rule,
        members: impl Iterator<Item = (usize, &'a [String])> + Clone,
    ) -> Self {
        let mut classes: Vec<_> = members.clone().flat_map(|(_, own)| own.to_vec()).collect();
        // Unless words say otherwise, the class that was said to be empty is every model's first.
        let first = classes.first().cloned();
        let rank = |class: &String| {
            (
                class_count(class).unwrap_or(1),
                Some(class) != first.as_ref(),
            )
        };
        classes.sort_by(|a, b| {
            let by_count = rank(a).cmp(&rank(b));
            by_count.then_with(|| compare_classes(a, b))
        });
        classes.dedup();

        let position = |class: &String| classes.iter().position(|known| known == class);
        let members = members
            .map(|(node, own)| Member {
                node,
                class_positions: own.iter().filter_map(position).collect(),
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

/// A room of several zones has their head count, on top of what it is `summed_from`. Otherwise it
/// has its one zone's class. `None` if a zone has none.
pub(crate) fn room_class<'a>(
    mut zones: impl Iterator<Item = Option<&'a str>>,
    summed_from: Option<u32>,
) -> Option<String> {
    match summed_from {
        Some(constant) => Some(head_count(zones)?.checked_add(constant)?.to_string()),
        None => zones.next()?.map(str::to_owned),
    }
}

/// For each row of `room`, the row of `node` that was aligned with it: the first at its time, or
/// else the last before. A node has no say before its first row, nor in its gaps.
pub(crate) fn matching_rows(room: &Dataset, node: &Dataset) -> Vec<u32> {
    let allowed_ages = Length::ZERO..=node.period.longest_step();
    let mut rows = Vec::with_capacity(room.times.len());
    let mut row = 0;
    for &time in &room.times {
        while node.times[row] < time
            && let Some(&next) = node.times.get(row + 1)
            && next <= time
        {
            row += 1;
        }
        let is_recent = allowed_ages.contains(&(time - node.times[row]));
        rows.push(if is_recent { row as u32 } else { NO_ROW });
    }
    rows
}
