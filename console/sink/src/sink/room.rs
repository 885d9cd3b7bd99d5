//! The room's head count, true and believed, as the sum of its zones.

use std::ops::Range;

use tacit_lab::{NodeEntry, Roster, Zone};
use tacit_learn::Belief;
use tacit_protocol::Label;
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Timeline, class_count};

use super::Sink;
use super::zones::last_program_change;
use crate::context::LabView;
use crate::trail::Trail;
use crate::view::RoomView;
use crate::zone_program::serves_zone;

/// Larger head counts are scored as this one, since each needs a label.
const MOST_PEOPLE: u32 = 200;

impl Sink {
    /// Its belief is the sum of the zones that have a node with a model.
    pub fn room_view(&self, lab: LabView) -> RoomView {
        let zones = Vec::from_iter(lab.config.zones.iter().filter(|zone| zone.counts_people()));
        let (answering, beliefs): (Vec<&Zone>, Vec<_>) = zones
            .iter()
            .filter(|zone| {
                lab.roster
                    .nodes
                    .iter()
                    .any(|node| serves_zone(node, &zone.name))
            })
            .filter_map(|&zone| Some((zone, &self.zone_trails.get(&zone.name)?.0)))
            .filter(|(_, beliefs)| beliefs.last_change().is_some())
            .unzip();

        let mut room = RoomView::default();
        if !zones.is_empty() {
            let truths = zones.iter().map(|zone| lab.labels.timeline(&zone.name));
            room.truth = head_count(&zones, truths.map(|truth| truth.at(lab.now).truth()));
        }
        if beliefs.is_empty() {
            return room;
        }
        let present = beliefs.iter().map(|belief| belief.at(lab.now).class());
        room.belief = head_count(&answering, present);

        let span = self.room_scored_since(lab.roster)..lab.now;
        let truth = true_counts(span.clone(), &zones, lab);
        let believed = believed_counts(span.clone(), &answering, &beliefs);
        let outages = answering
            .iter()
            .flat_map(|zone| self.outages(zone, lab.roster));
        let trail = believed.without(outages);
        let label_of = |count: &str| Some(Label(class_count(count)?.min(MOST_PEOPLE) as u8));
        room.score = trail.score(&truth, span.clone(), label_of);
        if zones.iter().any(|zone| zone.number.is_some()) {
            room.number_score = trail.number_score(&truth, span);
        }
        room
    }

    /// Any node's new model or new place starts a new score.
    fn room_scored_since(&self, roster: &Roster) -> LabTime {
        let peers = self.peers_where(roster, |node| !node.retired);
        let moves = roster.nodes.iter().filter_map(NodeEntry::last_move);
        moves.fold(last_program_change(peers), LabTime::max)
    }
}

/// The people in `zones`, which have these labels. `None` if any is unknown, or is no count.
fn head_count<'a>(zones: &[&Zone], labels: impl Iterator<Item = Option<&'a str>>) -> Option<u32> {
    let mut counts = zones.iter().zip(labels);
    counts.try_fold(0_u32, |sum, (zone, label)| {
        sum.checked_add(zone.count_of(label?)?)
    })
}

/// The room's truth along `span`.
fn true_counts(span: Range<LabTime>, zones: &[&Zone], lab: LabView) -> Timeline<Mark> {
    let truths = Vec::from_iter(zones.iter().map(|zone| lab.labels.timeline(&zone.name)));
    Timeline::merge(span, &truths, |marks| {
        let count = head_count(zones, marks.iter().map(|mark| mark.truth()));
        count.map_or(Mark::Unknown, |count| Mark::answer(&count.to_string()))
    })
}

/// What was believed of the room, given that of each of its `zones`.
fn believed_counts(span: Range<LabTime>, zones: &[&Zone], beliefs: &[&Timeline<Belief>]) -> Trail {
    Trail(Timeline::merge(span, beliefs, |beliefs| {
        let count = head_count(zones, beliefs.iter().map(|belief| belief.class()));
        count.map_or(Belief::Unknown, |count| {
            Belief::of_class(&count.to_string())
        })
    }))
}
