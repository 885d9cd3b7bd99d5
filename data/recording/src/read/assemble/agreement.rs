//! Whether the labels of several nodes agree, and so describe one zone.

use std::ops::Range;
use std::sync::Arc;

use crate::time::LabTime;
use crate::{Origin, Span};

pub struct NodeLabels<'a> {
    /// Of the node's rows.
    pub times: &'a [LabTime],
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy)]
struct Change<'a> {
    time: LabTime,
    class: &'a Arc<str>,
}

/// The spans of all nodes as one, in which the latest row of any node gives the label.
///
/// They agree if no two differ at one time, and together they change hardly more than each alone.
pub fn agreed_spans(nodes: &[NodeLabels]) -> Option<Vec<Span>> {
    let changes = joint_changes(nodes)?;
    let mut spans = Vec::new();
    for labelled in labelled_time(nodes) {
        let begun = changes.partition_point(|change| change.time <= labelled.start);
        let mut changes = changes[begun.saturating_sub(1)..].iter().peekable();
        while let Some(change) = changes.next_if(|change| change.time < labelled.end) {
            let next_change = changes.peek().map_or(LabTime::MAX, |next| next.time);
            spans.push(Span {
                start: change.time.max(labelled.start),
                end: next_change.min(labelled.end),
                class: change.class.clone(),
                origin: Origin::Recording,
            });
        }
    }
    Some(spans)
}

/// `None` if the nodes disagree.
fn joint_changes<'a>(nodes: &'a [NodeLabels]) -> Option<Vec<Change<'a>>> {
    let most_alone = nodes.iter().map(NodeLabels::change_count).max()?;
    let change_after = |last: Option<Change>| {
        let candidates = nodes.iter().filter_map(|node| node.first_row_unlike(last));
        candidates.min_by_key(|change| change.time)
    };

    let mut changes: Vec<Change> = Vec::new();
    while let Some(change) = change_after(changes.last().copied()) {
        let is_contradiction = changes.last().is_some_and(|last| last.time == change.time);
        changes.push(change);
        if is_contradiction || changes.len() * 2 > most_alone * 3 {
            return None;
        }
    }
    Some(changes)
}

impl NodeLabels<'_> {
    fn change_count(&self) -> usize {
        self.spans
            .chunk_by(|span, next| span.class == next.class)
            .count()
    }

    /// Its first row with another class than `last`, at that time or later.
    fn first_row_unlike(&self, last: Option<Change>) -> Option<Change<'_>> {
        let from = last.map_or(LabTime::MIN, |last| last.time);
        let ended = self.spans.partition_point(|span| span.end <= from);
        self.spans[ended..]
            .iter()
            .filter(|span| last.is_none_or(|last| span.class != *last.class))
            .find_map(|span| {
                let time = if span.start >= from {
                    span.start
                } else {
                    *self
                        .times
                        .get(self.times.partition_point(|&time| time < from))?
                };
                let class = &span.class;
                (time < span.end).then_some(Change { time, class })
            })
    }
}

/// The stretches in which any node has a label.
fn labelled_time(nodes: &[NodeLabels]) -> Vec<Range<LabTime>> {
    let mut spans: Vec<_> = nodes.iter().flat_map(|node| &node.spans).collect();
    spans.sort_unstable_by_key(|span| span.start);

    let mut stretches: Vec<Range<LabTime>> = Vec::new();
    for span in spans {
        match stretches.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => stretches.push(span.start..span.end),
        }
    }
    stretches
}
