//! From nodes to zones and the room, and how well each follows the ground truth.

use std::ops::Range;

use tacit_lab::time::Millis;
use tacit_lab::{Action, Config, Labels, Mark, NodeEntry, Roster, Timeline, Zone, names};
use tacit_learn::score::Confusion;
use tacit_recording::{Origin, class_count};

use super::belief::{self, Trail};
use super::{RoomView, Score, Sink, World, ZoneView};

fn is_in(node: &NodeEntry, zone: &Zone) -> bool {
    !node.retired
        && node
            .zone
            .as_ref()
            .is_some_and(|name| names::same(name, &zone.name))
}

/// A label that came from a cluster is no test truth.
fn true_class(truth: &Timeline, time: Millis) -> Option<&str> {
    match truth.at(time) {
        Mark::Class(class, origin) if *origin != Origin::Cluster => Some(class),
        _ => None,
    }
}

/// Scores the time in `span` for which `judge` knows both truth and belief. They change only at `changes`.
fn score(
    span: Range<Millis>,
    changes: impl Iterator<Item = Millis>,
    judge: impl Fn(Millis) -> Option<(u8, u8)>,
) -> Option<Score> {
    let mut bounds: Vec<_> = changes
        .chain([span.start, span.end.max(span.start)])
        .collect();
    bounds.sort_unstable();
    let mut confusion = Confusion::default();
    for pair in bounds.windows(2) {
        if let Some((truth, belief)) = judge(pair[0]) {
            confusion.add(truth, belief, pair[0].abs_diff(pair[1]));
        }
    }
    let judged = confusion.total().cast_signed();
    (judged > 0).then(|| Score {
        accuracy: confusion.accuracy(),
        macro_f1: confusion.macro_f1(),
        judged,
    })
}

pub(super) fn score_trail(
    zone: &Zone,
    truth: &Timeline,
    trail: &Trail,
    span: Range<Millis>,
) -> Option<Score> {
    let span = span
        .start
        .max(trail.changes(tacit_lab::time::ALWAYS).next()?)..span.end;
    let position = |class: &str| zone.position(class).map(|position| position as u8);
    score(
        span.clone(),
        truth.changes(span.clone()).chain(trail.changes(span)),
        |time| {
            Some((
                position(true_class(truth, time)?)?,
                position(trail.at(time).as_deref()?)?,
            ))
        },
    )
}

impl Sink {
    /// Stale nodes have no say.
    pub(super) fn refresh_zone(&mut self, world: &World, name: &str, time: Millis) {
        let Ok(zone) = world.config.zone(name) else {
            return;
        };
        let members = world
            .roster
            .nodes
            .iter()
            .zip(&self.peers)
            .filter(|(node, _)| is_in(node, zone));
        let classes: Vec<_> = members
            .filter_map(|(_, peer)| zone.position(peer.trail.at(Millis::MAX).as_ref()?))
            .collect();
        let class = zone
            .rule
            .combine(&classes)
            .map(|position| zone.classes[position].as_str().into());
        let trail = self.zones.entry(zone.name.to_lowercase()).or_default();
        belief::extend(
            trail,
            time.max(trail.since(Millis::MAX).unwrap_or(time))
                .min(world.now.lab),
            class,
        );
    }

    pub fn zone_belief(&self, zone: &Zone) -> Option<&str> {
        self.zone_trail(zone)?.at(Millis::MAX).as_deref()
    }

    fn zone_trail(&self, zone: &Zone) -> Option<&Trail> {
        self.zones.get(&zone.name.to_lowercase())
    }

    /// When the last of these nodes began to run what it runs now.
    fn scored_since(&self, roster: &Roster, is_member: impl Fn(&NodeEntry) -> bool) -> Millis {
        let members = roster
            .nodes
            .iter()
            .zip(&self.peers)
            .filter(|(node, _)| is_member(node));
        members
            .map(|(_, peer)| peer.traffic.since)
            .max()
            .unwrap_or(Millis::MIN)
    }

    pub fn zone_view(
        &self,
        zone: &Zone,
        config: &Config,
        roster: &Roster,
        labels: &Labels,
        now: Millis,
    ) -> ZoneView {
        let (truth, open) = (labels.timeline(&zone.name), labels.open_event(&zone.name));
        let is_doubtful = open.is_some_and(|event| {
            (event.action, event.origin) == (Action::Label, Origin::Person)
                && now - event.recorded > config.long_label.0
        });
        let since = self.scored_since(roster, |node| is_in(node, zone));
        ZoneView {
            name: zone.name.clone(),
            classes: zone.classes.clone(),
            rule: zone.rule,
            nodes: roster.nodes.iter().filter(|node| is_in(node, zone)).count(),
            truth: truth.at(now).class().map(|class| class.to_string()),
            truth_since: truth.since(now),
            is_away: open.is_some_and(|event| event.action == Action::Away),
            is_doubtful,
            belief: self.zone_belief(zone).map(str::to_owned),
            score: self
                .zone_trail(zone)
                .and_then(|trail| score_trail(zone, truth, trail, since..now)),
        }
    }

    /// The sum of the zones that have a node with a model. A zone without one has no belief to add.
    pub fn room_view(
        &self,
        config: &Config,
        roster: &Roster,
        labels: &Labels,
        now: Millis,
    ) -> RoomView {
        let has_belief = |trail: &&Trail| trail.since(Millis::MAX).is_some();
        let zones = config.zones.iter().map(|zone| {
            (
                zone,
                labels.timeline(&zone.name),
                self.zone_trail(zone).filter(has_belief),
            )
        });
        let (judged, unjudged): (Vec<_>, Vec<_>) = zones.partition(|(_, _, trail)| trail.is_some());
        let truth_of = |zones: &[(&Zone, &Timeline, Option<&Trail>)], time| -> Option<u32> {
            zones.iter().try_fold(0u32, |sum, (_, truth, _)| {
                sum.checked_add(class_count(true_class(truth, time)?)?)
            })
        };
        let truth = |time| truth_of(&judged, time)?.checked_add(truth_of(&unjudged, time)?);
        let belief = |time| -> Option<u32> {
            judged.iter().try_fold(0u32, |sum, (_, _, trail)| {
                sum.checked_add(class_count((*trail)?.at(time).as_ref()?)?)
            })
        };
        let span = self.scored_since(roster, |node| !node.retired)..now;
        let changes = judged
            .iter()
            .chain(&unjudged)
            .flat_map(|(_, truth, trail)| {
                truth
                    .changes(span.clone())
                    .chain(trail.iter().flat_map(|trail| trail.changes(span.clone())))
            });
        let class = |count: u32| count.min(200) as u8;
        let has_beliefs = !judged.is_empty();
        RoomView {
            truth: truth(now).filter(|_| !config.zones.is_empty()),
            belief: belief(now).filter(|_| has_beliefs),
            score: has_beliefs
                .then(|| {
                    score(span.clone(), changes, |time| {
                        Some((class(truth(time)?), class(belief(time)?)))
                    })
                })
                .flatten(),
        }
    }
}
