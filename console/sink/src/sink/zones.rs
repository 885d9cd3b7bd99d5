//! What is believed of each zone, and how well that follows the ground truth.

use std::ops::Range;

use tacit_lab::{Action, NodeEntry, Roster, Zone, names};
use tacit_learn::fusion::class_label;
use tacit_learn::score::NumberScore;
use tacit_recording::time::LabTime;
use tacit_recording::{Origin, Timeline};

use super::Sink;
use crate::context::LabView;
use crate::peer::Peer;
use crate::trail::Trail;
use crate::view::{Score, ZoneView};
use crate::zone_program::serves_zone;

/// When the last of these nodes began to run what it runs now.
pub(super) fn last_program_change<'a>(peers: impl Iterator<Item = &'a Peer>) -> LabTime {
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
        self.zone_trails.forget_since(zone, since);
    }

    pub fn zone_belief(&self, zone: &Zone) -> Option<&str> {
        self.zone_trails.get(&zone.name)?.latest().class()
    }

    /// Whether the zone has a model that lacks some of its nodes.
    pub fn is_degraded(&self, zone: &Zone, roster: &Roster) -> bool {
        !self.zone_runs.is_empty() && self.decide(zone, roster).degraded.is_some()
    }

    /// When all of the zone's nodes that run a model had an input that was dead or stuck.
    pub(super) fn outages(&self, zone: &Zone, roster: &Roster) -> Vec<Range<LabTime>> {
        let members = self.peers_where(roster, |node| {
            serves_zone(node, &zone.name) && node.assigned_model().is_some()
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
        let members = || self.peers_where(lab.roster, |node| serves_zone(node, &zone.name));
        let scored_since = last_program_change(members());
        let outages = self.outages(zone, lab.roster);
        let trail = self.zone_trails.get(&zone.name);
        let trail = trail.map(|trail| trail.without(outages));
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
}
