//! Where a node stood at each time, and so whose labels its samples have.

use std::borrow::Cow;
use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::time::{LabTime, Length};
use crate::{NodeLog, Recording, Span, Timeline, ZoneLog};

/// The name of a node's zone at each time.
pub type Placement = Timeline<Option<String>>;

/// A zone, or none, that a node stood in before it moved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EarlierZone {
    pub zone: Option<String>,
    pub until: Timestamp,
}

impl Placement {
    /// `earlier` is in order, and its first zone reaches back for ever.
    pub fn of(earlier: &[EarlierZone], present: Option<&str>) -> Self {
        let mut placement = Self::default();
        placement.paint(LabTime::ALWAYS, present.map(str::to_owned));
        for EarlierZone { zone, until } in earlier.iter().rev() {
            placement.paint(LabTime::MIN..(*until).into(), zone.clone());
        }
        placement
    }

    /// All but the last.
    pub fn earlier_zones(&self) -> Vec<EarlierZone> {
        let ended = self
            .pieces(LabTime::ALWAYS)
            .filter(|stay| stay.end != LabTime::MAX);
        ended
            .map(|stay| EarlierZone {
                zone: self.at(stay.start).clone(),
                until: stay.end.timestamp(),
            })
            .collect()
    }

    /// Without the moves outside `span`.
    pub fn during(mut self, span: Range<LabTime>) -> Self {
        let last = span.end - Length::MILLISECOND;
        self.paint(LabTime::MIN..span.start, self.at(span.start).clone());
        self.paint(last..LabTime::MAX, self.at(last).clone());
        self
    }

    /// Each time in a zone, in order.
    pub fn stays(&self) -> impl Iterator<Item = (Range<LabTime>, &str)> {
        let known = self.stretches(LabTime::ALWAYS);
        known.filter_map(|(stay, zone)| Some((stay, zone.as_deref()?)))
    }

    /// What the time line of the node's zone holds, at each time.
    pub fn follow<'a, T: Clone + Default + PartialEq + 'a>(
        &self,
        of_zone: impl Fn(&str) -> Option<&'a Timeline<T>>,
    ) -> Timeline<T> {
        let mut own = Timeline::default();
        for (stay, zone) in self.stays() {
            let Some(timeline) = of_zone(zone) else {
                continue;
            };
            for (stretch, value) in timeline.stretches(stay) {
                own.paint(stretch, value.clone());
            }
        }
        own
    }
}

impl NodeLog {
    /// Without the moves before its first sample and after its last, which change no label.
    pub fn placement(&self) -> Placement {
        let placement = Placement::of(&self.earlier_zones, self.zone.as_deref());
        match (self.times.first(), self.times.last()) {
            (Some(&first), Some(last)) => placement.during(first..last.just_after()),
            _ => placement,
        }
    }

    /// Replaces each zone that it stood in.
    pub fn change_zones(&mut self, change: impl Fn(&str) -> Option<String>) {
        let earlier = self
            .earlier_zones
            .iter_mut()
            .map(|earlier| &mut earlier.zone);
        for zone in earlier.chain([&mut self.zone]) {
            *zone = zone.as_deref().and_then(&change);
        }
    }
}

impl ZoneLog {
    /// Its spans, cut to `time`.
    pub fn within(&self, time: Range<LabTime>) -> impl Iterator<Item = Span> {
        let cut = self.spans.iter().map(move |span| Span {
            start: span.start.max(time.start),
            end: span.end.min(time.end),
            ..span.clone()
        });
        cut.filter(|span| span.start < span.end)
    }
}

impl Recording {
    pub(crate) fn zone(&self, name: &str) -> Option<&ZoneLog> {
        self.zones.iter().find(|zone| zone.name == name)
    }

    /// The labels that `node` should learn: at each time, those of the zone that it stood in. They
    /// go by the name of the last such zone.
    pub fn labels_of(&self, node: &NodeLog) -> Option<Cow<'_, ZoneLog>> {
        if node.earlier_zones.is_empty() {
            return self.zone(node.zone.as_ref()?).map(Cow::Borrowed);
        }
        let mut own = None;
        for (stay, name) in node.placement().stays() {
            if let Some(zone) = self.zone(name) {
                let own: &mut ZoneLog = own.get_or_insert_default();
                own.name.clone_from(&zone.name);
                own.holds_numbers |= zone.holds_numbers;
                own.spans.extend(zone.within(stay));
            }
        }
        own.map(Cow::Owned)
    }

    /// For a table, in which no zone's column would say what a node that moved has seen: adds
    /// such a node's labels as those of a zone `NODE_own`.
    pub fn add_labels_of_moved_nodes(&mut self) {
        let mut added = Vec::new();
        for node in self
            .nodes
            .iter()
            .filter(|node| !node.earlier_zones.is_empty())
        {
            added.extend(self.labels_of(node).map(|labels| ZoneLog {
                name: format!("{}_own", node.name),
                ..labels.into_owned()
            }));
        }
        self.zones.extend(added);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn earlier(zone: Option<&str>, until: i64) -> EarlierZone {
        EarlierZone {
            zone: zone.map(str::to_owned),
            until: LabTime(until).timestamp(),
        }
    }

    #[test]
    fn a_placement_gives_its_earlier_zones_back() {
        let history = [earlier(None, 10), earlier(Some("a"), 20), earlier(None, 30)];
        let placement = Placement::of(&history, Some("b"));
        assert_eq!(placement.earlier_zones(), history);
        assert_eq!(
            Vec::from_iter(placement.stays()),
            [
                (LabTime(10)..LabTime(20), "a"),
                (LabTime(30)..LabTime::MAX, "b")
            ]
        );
    }

    #[test]
    fn moves_outside_the_samples_do_not_count() {
        let node = NodeLog {
            earlier_zones: vec![earlier(Some("a"), 10), earlier(Some("b"), 21)],
            zone: Some("c".to_owned()),
            times: vec![LabTime(10), LabTime(20)],
            ..NodeLog::default()
        };
        assert_eq!(node.placement(), Placement::of(&[], Some("b")));
    }
}
