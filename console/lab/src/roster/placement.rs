//! The zones that a node has stood in.

use std::collections::HashSet;
use std::ops::Range;

use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Placement};

use super::{NodeEntry, Roster};
use crate::error::Result;
use crate::{Lab, Labels, Zone, names};

impl NodeEntry {
    pub fn placement(&self) -> Placement {
        Placement::of(&self.earlier_zones, self.zone.as_deref())
    }

    /// Puts it in `zone`, or in none, from `since` on. [`LabTime::MIN`] covers its whole past.
    pub fn place(&mut self, zone: Option<&str>, since: LabTime) {
        let mut placement = self.placement();
        placement.paint(since..LabTime::MAX, zone.map(str::to_owned));
        self.set_placement(&placement);
        self.zone_is_default = false;
    }

    /// It stood where `other` did, during `span`.
    pub fn follow(&mut self, other: &Self, span: Range<LabTime>) {
        let mut placement = self.placement();
        for (stay, zone) in other.placement().stretches(span) {
            placement.paint(stay, zone.clone());
        }
        self.set_placement(&placement);
    }

    /// It was in no zone whenever it stood in `zone`, from `since` on.
    pub fn leave(&mut self, zone: &str, since: LabTime) {
        let mut placement = self.placement();
        for (stay, own) in self.placement().stays() {
            if names::same(own, zone) {
                placement.paint(stay.start.max(since)..stay.end, None);
            }
        }
        self.set_placement(&placement);
    }

    fn set_placement(&mut self, placement: &Placement) {
        self.earlier_zones = placement.earlier_zones();
        self.zone.clone_from(placement.last());
    }

    pub fn is_in(&self, zone: &str) -> bool {
        self.zone.as_ref().is_some_and(|own| names::same(own, zone))
    }

    pub fn was_in(&self, zone: &str, time: LabTime) -> bool {
        let placement = self.placement();
        let own = placement.at(time).as_ref();
        own.is_some_and(|own| names::same(own, zone))
    }

    pub fn was_ever_in(&self, zone: &str) -> bool {
        self.placement()
            .stays()
            .any(|(_, own)| names::same(own, zone))
    }

    /// When it came to its present zone, if it has moved.
    pub fn last_move(&self) -> Option<LabTime> {
        Some(self.earlier_zones.last()?.until.into())
    }

    pub fn has_never_had_a_zone(&self) -> bool {
        self.zone.is_none() && self.earlier_zones.is_empty()
    }

    /// Whether nobody has said where it stands. It may be in a zone by default.
    pub(crate) fn is_unplaced(&self) -> bool {
        // Format 1 did not note which zones were defaults.
        let is_default = self.zone_is_default || self.is_in(Zone::DEFAULT_NAME);
        self.earlier_zones.is_empty() && (self.zone.is_none() || is_default)
    }
}

impl Lab {
    /// Adds to `lab.toml` every zone that a node stands in.
    pub fn add_missing_zones(&mut self) -> Result<()> {
        let known = self
            .config
            .zones
            .iter()
            .map(|zone| zone.name.to_lowercase());
        let mut seen: HashSet<_> = known.collect();
        let mut missing = Vec::from_iter(
            self.roster
                .nodes
                .iter()
                .filter_map(|node| node.zone.clone()),
        );
        missing.retain(|zone| seen.insert(zone.to_lowercase()));
        if !missing.is_empty() {
            self.edit_config(|config| {
                missing.iter().for_each(|zone| config.add_zone_if_new(zone))
            })?;
        }
        Ok(())
    }

    /// Whether a zone that the node is given now should cover its past. Once the zone that it had
    /// by default has labels of its samples, they are ground truth like any other.
    pub fn awaits_first_placement(&self, node: &NodeEntry, labels: &Labels) -> Result<bool> {
        if !node.is_unplaced() {
            return Ok(false);
        }
        let (Some(zone), Some(&day)) = (&node.zone, self.sample_days(node)?.first()) else {
            return Ok(true);
        };
        let samples = self.samples_of_day(node, day)?;
        let start = samples.times.first().copied().unwrap_or(LabTime::MIN);
        let mut marks = labels.timeline(zone).stretches(start..LabTime::MAX);
        Ok(!marks.any(|(_, mark)| matches!(mark, Mark::Class(..))))
    }
}

impl Roster {
    /// Moves every time that it holds within `span` by `shift`, for a clock that was wrong. Gives
    /// whether there was any, in which case the roster needs saving.
    pub(crate) fn shift_times(&mut self, span: Range<LabTime>, shift: Length) -> bool {
        let mut has_shifted = false;
        for node in self.nodes.iter_mut().chain(&mut self.removed) {
            // A move may not pass the one after it, or their order would be lost.
            let mut latest = LabTime::MAX;
            for earlier in node.earlier_zones.iter_mut().rev() {
                let mut time = earlier.until.into();
                if span.contains(&time) {
                    time += shift;
                    has_shifted = true;
                }
                latest = latest.min(time);
                earlier.until = latest.timestamp();
            }
            node.set_placement(&node.placement());
            has_shifted |= node.calibrations.shift_times(&span, shift);
            if let Some(vitals) = &mut node.vitals {
                has_shifted |= vitals.shift_times(&span, shift);
            }
            let alerts = node.alerts.iter_mut();
            let times = alerts.flat_map(|alert| [&mut alert.since, &mut alert.raised]);
            for time in times.filter(|time| span.contains(time)) {
                *time += shift;
                has_shifted = true;
            }
        }
        has_shifted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node(moves: &[(i64, &str)]) -> NodeEntry {
        let mut node = NodeEntry::default();
        node.place(Some("a"), LabTime::MIN);
        for &(time, zone) in moves {
            node.place(Some(zone), LabTime(time));
        }
        node
    }

    fn shifted(node: NodeEntry, span: Range<i64>, shift: i64) -> Option<NodeEntry> {
        let mut roster = Roster::default();
        roster.nodes.push(node);
        let span = LabTime(span.start)..LabTime(span.end);
        let has_shifted = roster.shift_times(span, Length(shift));
        roster.nodes.pop().filter(|_| has_shifted)
    }

    #[test]
    fn a_move_covers_later_ones_and_a_move_back_at_its_time_undoes_it() {
        assert_eq!(node(&[(20, "b"), (10, "c")]), node(&[(10, "c")]));
        assert_eq!(node(&[(20, "b"), (20, "a")]), node(&[]));
    }

    #[test]
    fn only_the_moves_within_the_span_are_shifted() {
        let moved = node(&[(10, "b"), (100, "c")]);
        assert_eq!(
            shifted(moved.clone(), 50..150, -80),
            Some(node(&[(10, "b"), (20, "c")]))
        );
        assert_eq!(
            shifted(moved.clone(), 50..150, -95),
            Some(node(&[(5, "c")]))
        );
        assert_eq!(shifted(moved, 20..100, -5), None);
    }

    #[test]
    fn moves_are_stored_only_if_there_are_any() {
        assert!(!toml::to_string(&node(&[])).unwrap().contains("earlier"));
        let moved = node(&[(1_500, "b")]);
        let text = toml::to_string(&moved).unwrap();
        assert!(
            text.contains(r#"until = "1970-01-01T00:00:01.5Z""#),
            "{text}"
        );
        assert_eq!(toml::from_str::<NodeEntry>(&text).unwrap(), moved);
    }
}
