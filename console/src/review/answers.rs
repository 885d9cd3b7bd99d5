//! What nodes have said, from the rows of the reports.

use std::collections::{BTreeSet, HashMap};

use tacit_lab::{Event, NodeNumber, ReportRow};
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Timeline};

/// What is held of each node, so that memory stays flat. Under Shewhart, packets far outnumber
/// changes.
const KEPT_CHANGES: usize = 500;
const KEPT_PACKETS: usize = 3_000;

/// One node's reports.
#[derive(Clone, Debug, Default)]
pub struct NodeReports {
    pub classes: Timeline<Mark>,
    /// When each packet was heard. Streamed samples are not among them.
    pub packets: BTreeSet<LabTime>,
}

/// Paints what a row about a node or a zone, or about the collector, says of its class.
pub(super) fn paint(classes: &mut Timeline<Mark>, row: &ReportRow) {
    let mark = match row.event {
        event if event.is_answer() => Mark::answer(&row.class),
        Event::Zone | Event::Degraded => Mark::answer(&row.class),
        // The model that gave the last answer is gone.
        Event::Upload if row.model == tacit_lab::FULL => Mark::Unknown,
        Event::Stale | Event::Stop | Event::Vote => Mark::Unknown,
        _ => return,
    };
    classes.paint(row.time..LabTime::MAX, mark);
}

/// The recent reports of all nodes, by their numbers.
#[derive(Clone, Debug, Default)]
pub struct RecentReports {
    nodes: HashMap<NodeNumber, NodeReports>,
    /// What the models that span zones have answered, by the zones' names in lower case.
    zones: HashMap<String, Timeline<Mark>>,
    last: Option<ReportRow>,
}

impl RecentReports {
    /// `rows` are in the order of hearing.
    pub fn of(rows: &[ReportRow]) -> Self {
        let mut heard = Self::default();
        for row in rows {
            heard.add(row);
        }
        heard
    }

    pub fn node(&self, number: NodeNumber) -> Option<&NodeReports> {
        self.nodes.get(&number)
    }

    pub fn zone(&self, name: &str) -> Option<&Timeline<Mark>> {
        self.zones.get(&name.to_lowercase())
    }

    /// Adds the new ones of `recent`, which is newest first. Gives `false` if rows may lie between
    /// the last that it knew and these.
    pub fn follow(&mut self, recent: &[ReportRow]) -> bool {
        let last_known = recent
            .iter()
            .position(|row| Some(row) == self.last.as_ref());
        let new_rows = &recent[..last_known.unwrap_or(recent.len())];
        for row in new_rows.iter().rev() {
            self.add(row);
        }
        last_known.is_some() || recent.is_empty()
    }

    fn add(&mut self, row: &ReportRow) {
        self.last = Some(row.clone());
        if row.event.is_of_zone() {
            let classes = self.zones.entry(row.name.to_lowercase()).or_default();
            paint(classes, row);
            classes.keep_last(KEPT_CHANGES);
            return;
        }
        let Some(number) = row.node else {
            // A row about the collector concerns every node and zone.
            for classes in self.zones.values_mut() {
                paint(classes, row);
            }
            for node in self.nodes.values_mut() {
                paint(&mut node.classes, row);
            }
            return;
        };
        let node = self.nodes.entry(number).or_default();
        paint(&mut node.classes, row);
        node.classes.keep_last(KEPT_CHANGES);
        if row.event.is_packet() {
            node.packets.insert(row.heard);
        }
        if node.packets.len() > KEPT_PACKETS {
            node.packets.pop_first();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(time: LabTime, class: &str) -> ReportRow {
        ReportRow {
            node: Some(NodeNumber(1)),
            class: class.to_owned(),
            ..ReportRow::new(Event::Change, time)
        }
    }

    #[test]
    fn following_notices_missed_rows_and_a_stop_ends_every_answer() {
        let mut heard = RecentReports::of(&[change(LabTime(10), "a")]);
        assert!(heard.follow(&[change(LabTime(20), "b"), change(LabTime(10), "a")]));
        assert!(!heard.follow(&[ReportRow::new(Event::Stop, LabTime(40))]));
        let node = heard.node(NodeNumber(1)).unwrap();
        assert_eq!(
            [15, 25, 45].map(|time| node.classes.at(LabTime(time)).clone()),
            ["a", "b", ""].map(Mark::answer)
        );
        assert_eq!(
            Vec::from_iter(node.packets.iter().copied()),
            [10, 20].map(LabTime)
        );
    }
}
