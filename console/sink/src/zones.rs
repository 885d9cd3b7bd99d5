//! From nodes to zones and the room, and how well each follows the ground truth.

use std::ops::Range;

use tacit_lab::{Action, NodeEntry, Roster, Zone, names};
use tacit_learn::fusion::{class_label, head_count};
use tacit_learn::{Belief, score};
use tacit_protocol::Label;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Origin, Timeline, class_count};

use super::belief::{self, Trail};
use super::{LabContext, LabView, RoomView, Score, Sink, ZoneView};

/// Larger head counts are scored as this one, since each needs a label.
const MOST_PEOPLE: u32 = 200;

fn is_in(node: &NodeEntry, zone: &Zone) -> bool {
    !node.retired
        && node
            .zone
            .as_ref()
            .is_some_and(|name| names::same(name, &zone.name))
}

/// `None` if truth and belief were never both known.
fn score(
    span: Range<LabTime>,
    truth: &Timeline<Mark>,
    trail: &Trail,
    label_of: impl Fn(&str) -> Option<Label>,
) -> Option<Score> {
    let span = span.start.max(trail.changes(LabTime::ALWAYS).next()?)..span.end;
    let score = score::Score::by_time(span, truth, trail, label_of);
    (score.judged() > Length::ZERO).then(|| Score {
        accuracy: score.confusion.accuracy(),
        macro_f1: score.confusion.macro_f1(),
        judged: score.judged(),
    })
}

pub(super) fn score_trail(
    zone: &Zone,
    truth: &Timeline<Mark>,
    trail: &Trail,
    span: Range<LabTime>,
) -> Option<Score> {
    score(span, truth, trail, |class| {
        class_label(&zone.classes, class)
    })
}

impl Sink {
    /// Stale nodes have no say.
    pub(super) fn refresh_zone(&mut self, context: &LabContext, name: &str, time: LabTime) {
        let Ok(zone) = context.config.zone(name) else {
            return;
        };
        let members = context
            .roster
            .nodes
            .iter()
            .zip(&self.peers)
            .filter(|(node, _)| is_in(node, zone));
        let beliefs: Vec<_> = members.map(|(_, peer)| peer.trail.last()).collect();
        let class = zone.rule.zone_belief(&zone.classes, &beliefs);
        let trail = self.zones.entry(zone.name.to_lowercase()).or_default();
        belief::extend(
            trail,
            time.max(trail.last_change().unwrap_or(time))
                .min(context.now.lab),
            class,
        );
    }

    pub fn zone_belief(&self, zone: &Zone) -> Option<&str> {
        self.zone_trail(zone)?.last().class()
    }

    fn zone_trail(&self, zone: &Zone) -> Option<&Trail> {
        self.zones.get(&zone.name.to_lowercase())
    }

    /// When the last of these nodes began to run what it runs now.
    fn scored_since(&self, roster: &Roster, is_member: impl Fn(&NodeEntry) -> bool) -> LabTime {
        let members = roster
            .nodes
            .iter()
            .zip(&self.peers)
            .filter(|(node, _)| is_member(node));
        members
            .map(|(_, peer)| peer.traffic.since)
            .max()
            .unwrap_or(LabTime::MIN)
    }

    pub fn zone_view(&self, zone: &Zone, lab: LabView) -> ZoneView {
        let LabView {
            config,
            roster,
            labels,
            now,
        } = lab;
        let (truth, open) = (labels.timeline(&zone.name), labels.open_event(&zone.name));
        let is_doubtful = open.is_some_and(|event| {
            (event.action, event.origin) == (Action::Label, Origin::Person)
                && now - event.recorded > config.long_label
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
    pub fn room_view(&self, lab: LabView) -> RoomView {
        let LabView {
            config,
            roster,
            labels,
            now,
        } = lab;
        let truths: Vec<_> = config
            .zones
            .iter()
            .map(|zone| labels.timeline(&zone.name))
            .collect();
        let trails = config.zones.iter().filter_map(|zone| self.zone_trail(zone));
        let trails: Vec<_> = trails
            .filter(|trail| trail.last_change().is_some())
            .collect();
        let span = self.scored_since(roster, |node| !node.retired)..now;

        let score = || {
            let truth = Timeline::merge(span.clone(), &truths, |marks| {
                let count = head_count(marks.iter().map(|mark| mark.truth()));
                count.map_or(Mark::Unknown, |count| Mark::answer(&count.to_string()))
            });
            let belief = Timeline::merge(span.clone(), &trails, |beliefs| {
                let count = head_count(beliefs.iter().map(|belief| belief.class()));
                count.map_or(Belief::Unknown, |count| {
                    Belief::of_class(&count.to_string())
                })
            });
            let label_of = |count: &str| Some(Label(class_count(count)?.min(MOST_PEOPLE) as u8));
            score(span.clone(), &truth, &belief, label_of)
        };
        RoomView {
            truth: head_count(truths.iter().map(|truth| truth.at(now).truth()))
                .filter(|_| !truths.is_empty()),
            belief: head_count(trails.iter().map(|trail| trail.at(now).class()))
                .filter(|_| !trails.is_empty()),
            score: (!trails.is_empty()).then(score).flatten(),
        }
    }
}
