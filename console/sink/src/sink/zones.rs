//! From nodes to zones and the room, and how well each follows the ground truth.

use std::ops::Range;

use tacit_lab::{Action, NodeEntry, Roster, Zone, names};
use tacit_learn::Belief;
use tacit_learn::fusion::class_label;
use tacit_learn::score::NumberScore;
use tacit_protocol::Label;
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Origin, Timeline, class_count};

use super::Sink;
use crate::context::LabView;
use crate::peer::Peer;
use crate::trail::Trail;
use crate::view::{RoomView, Score, ZoneView};

/// Larger head counts are scored as this one, since each needs a label.
const MOST_PEOPLE: u32 = 200;

pub(super) fn is_in(node: &NodeEntry, zone: &Zone) -> bool {
    node.is_in(&zone.name) && !node.retired
}

/// When the last of these nodes began to run what it runs now.
fn last_program_change<'a>(peers: impl Iterator<Item = &'a Peer>) -> LabTime {
    let starts = peers.map(|peer| peer.traffic.since);
    starts.max().unwrap_or(LabTime::MIN)
}

/// How well `trail` has followed the labels of `zone`, from `since` until now.
pub(super) fn score_in_zone(
    trail: &Trail,
    zone: &Zone,
    since: LabTime,
    lab: LabView,
) -> Option<Score> {
    let truth = lab.labels.timeline(&zone.name);
    trail.score(truth, since..lab.now, |class| {
        class_label(&zone.classes, class)
    })
}

/// The same in a zone of numbers.
pub(super) fn number_score_in_zone(
    trail: &Trail,
    zone: &Zone,
    since: LabTime,
    lab: LabView,
) -> Option<NumberScore> {
    zone.number.as_ref()?;
    trail.number_score(lab.labels.timeline(&zone.name), since..lab.now)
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

impl Sink {
    pub(super) fn peers_where<'a>(
        &'a self,
        roster: &'a Roster,
        is_wanted: impl Fn(&NodeEntry) -> bool + 'a,
    ) -> impl Iterator<Item = &'a Peer> {
        let nodes = roster.nodes.iter().zip(&self.peers);
        nodes.filter_map(move |(node, peer)| is_wanted(node).then_some(peer))
    }

    /// Drops what was believed of a zone from `since` on, as it turns out to have had other nodes.
    pub fn forget_zone_belief(&mut self, zone: &str, since: LabTime) {
        if let Some(trail) = self.zone_trails.get_mut(&zone.to_lowercase()) {
            trail.0.paint(since..LabTime::MAX, Belief::Unknown);
        }
    }

    pub fn zone_belief(&self, zone: &Zone) -> Option<&str> {
        self.zone_trail(zone)?.latest().class()
    }

    /// Whether the zone has a model that lacks some of its nodes.
    pub fn is_degraded(&self, zone: &Zone, roster: &Roster) -> bool {
        !self.zone_runs.is_empty() && self.decide(zone, roster).degraded.is_some()
    }

    fn zone_trail(&self, zone: &Zone) -> Option<&Trail> {
        self.zone_trails.get(&zone.name.to_lowercase())
    }

    /// When each of its nodes that runs a model had an input that was dead or stuck.
    fn outages(&self, zone: &Zone, roster: &Roster) -> Vec<Range<LabTime>> {
        let members = self.peers_where(roster, |node| {
            is_in(node, zone) && node.assigned_model().is_some()
        });
        Timeline::where_all(&Vec::from_iter(members.map(|peer| &peer.health.outages)))
    }

    pub fn zone_view(&self, zone: &Zone, lab: LabView) -> ZoneView {
        let truth = lab.labels.timeline(&zone.name);
        let open_event = lab.labels.open_event(&zone.name);
        let is_doubtful = open_event.is_some_and(|event| {
            event.action == Action::Label
                && event.origin == Origin::Person
                && lab.now - event.recorded > lab.config.long_label
        });
        let members = || self.peers_where(lab.roster, |node| is_in(node, zone));
        let scored_since = last_program_change(members());
        let outages = self.outages(zone, lab.roster);
        let trail = self.zone_trail(zone).map(|trail| trail.without(outages));
        let trail = trail.as_deref();
        let decision = self.decide(zone, lab.roster);
        // With no collector nothing runs, but the roster still names the zone's model.
        let mut wanted = self.wanted_zone_programs(lab.roster);
        let program = (decision.run.map(|run| &run.program))
            .or_else(|| wanted.find(|program| names::same(&program.zone, &zone.name)));
        ZoneView {
            model: program.map(|program| program.id.clone()),
            model_title: program.map(|program| program.title.clone()),
            degraded: decision.degraded,
            name: zone.name.clone(),
            classes: zone.classes.clone(),
            empty: zone.nobody().map(str::to_owned),
            empty_is: zone.empty,
            number: zone.number.clone(),
            rule: zone.rule,
            nodes: members().count(),
            truth: truth.at(lab.now).class().map(|class| class.to_string()),
            truth_since: truth.since(lab.now),
            is_away: open_event.is_some_and(|event| event.action == Action::Away),
            is_doubtful,
            belief: self.zone_belief(zone).map(str::to_owned),
            score: trail.and_then(|trail| score_in_zone(trail, zone, scored_since, lab)),
            number_score: trail
                .and_then(|trail| number_score_in_zone(trail, zone, scored_since, lab)),
        }
    }

    /// The sum of the zones that have a node with a model. A zone without one has no belief to add.
    pub fn room_view(&self, lab: LabView) -> RoomView {
        let zones = Vec::from_iter(lab.config.zones.iter().filter(|zone| zone.counts_people()));
        let has_count = zones.iter().any(|zone| zone.number.is_some());
        let (answering, beliefs): (Vec<&Zone>, Vec<_>) = zones
            .iter()
            .filter(|zone| lab.roster.nodes.iter().any(|node| is_in(node, zone)))
            .filter_map(|&zone| Some((zone, &self.zone_trail(zone)?.0)))
            .filter(|(_, beliefs)| beliefs.last_change().is_some())
            .unzip();

        let mut room = RoomView::default();
        if !zones.is_empty() {
            let truths = zones.iter().map(|zone| lab.labels.timeline(&zone.name));
            room.truth = head_count(&zones, truths.map(|truth| truth.at(lab.now).truth()));
        }
        if !beliefs.is_empty() {
            let peers = self.peers_where(lab.roster, |node| !node.retired);
            let moves = lab.roster.nodes.iter().filter_map(NodeEntry::last_move);
            let since = moves.fold(last_program_change(peers), LabTime::max);
            let present = beliefs.iter().map(|belief| belief.at(lab.now).class());
            room.belief = head_count(&answering, present);
            let truth = true_counts(since..lab.now, &zones, lab);
            let trail = believed_counts(since..lab.now, &answering, &beliefs);
            let trail = trail.without(
                answering
                    .iter()
                    .flat_map(|zone| self.outages(zone, lab.roster)),
            );
            let label_of = |count: &str| Some(Label(class_count(count)?.min(MOST_PEOPLE) as u8));
            room.score = trail.score(&truth, since..lab.now, label_of);
            if has_count {
                room.number_score = trail.number_score(&truth, since..lab.now);
            }
        }
        room
    }
}
