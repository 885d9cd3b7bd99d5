//! From nodes to zones and the room, and how well each follows the ground truth.

use std::ops::Range;

use tacit_lab::{Action, NodeEntry, Roster, Zone, names};
use tacit_learn::Belief;
use tacit_learn::fusion::{class_label, head_count};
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

/// The room's truth and belief along `span`.
fn head_counts(
    span: Range<LabTime>,
    truths: &[&Timeline<Mark>],
    beliefs: &[&Timeline<Belief>],
) -> (Timeline<Mark>, Trail) {
    let truth = Timeline::merge(span.clone(), truths, |marks| {
        let count = head_count(marks.iter().map(|mark| mark.truth()));
        count.map_or(Mark::Unknown, |count| Mark::answer(&count.to_string()))
    });
    let belief = Timeline::merge(span, beliefs, |beliefs| {
        let count = head_count(beliefs.iter().map(|belief| belief.class()));
        count.map_or(Belief::Unknown, |count| {
            Belief::of_class(&count.to_string())
        })
    });
    (truth, Trail(belief))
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
            number: zone.number.clone(),
            rule: zone.rule,
            nodes: members().count(),
            truth: truth.at(lab.now).class().map(|class| class.to_string()),
            truth_since: truth.since(lab.now),
            is_away: open_event.is_some_and(|event| event.action == Action::Away),
            is_doubtful,
            belief: self.zone_belief(zone).map(str::to_owned),
            score: self
                .zone_trail(zone)
                .and_then(|trail| score_in_zone(trail, zone, scored_since, lab)),
            number_score: self
                .zone_trail(zone)
                .and_then(|trail| number_score_in_zone(trail, zone, scored_since, lab)),
        }
    }

    /// The sum of the zones that have a node with a model. A zone without one has no belief to add.
    pub fn room_view(&self, lab: LabView) -> RoomView {
        let zones = lab.config.zones.iter().filter(|zone| zone.counts_people());
        let has_count = zones.clone().any(|zone| zone.number.is_some());
        let truths: Vec<_> = zones
            .clone()
            .map(|zone| lab.labels.timeline(&zone.name))
            .collect();
        let beliefs: Vec<_> = zones
            .filter(|zone| lab.roster.nodes.iter().any(|node| is_in(node, zone)))
            .filter_map(|zone| self.zone_trail(zone))
            .filter(|trail| trail.last_change().is_some())
            .map(|trail| &trail.0)
            .collect();

        let mut room = RoomView::default();
        if !truths.is_empty() {
            room.truth = head_count(truths.iter().map(|truth| truth.at(lab.now).truth()));
        }
        if !beliefs.is_empty() {
            let moves = lab.roster.nodes.iter().filter_map(NodeEntry::last_move);
            let changed = last_program_change(self.peers_where(lab.roster, |node| !node.retired));
            let since = moves.fold(changed, LabTime::max);
            room.belief = head_count(beliefs.iter().map(|belief| belief.at(lab.now).class()));
            let (truth, trail) = head_counts(since..lab.now, &truths, &beliefs);
            let label_of = |count: &str| Some(Label(class_count(count)?.min(MOST_PEOPLE) as u8));
            room.score = trail.score(&truth, since..lab.now, label_of);
            if has_count {
                room.number_score = trail.number_score(&truth, since..lab.now);
            }
        }
        room
    }
}
