//! Who decides a zone's class: its model, an earlier one, or its nodes' vote.

use tacit_lab::{Roster, Zone, names};
use tacit_learn::Belief;

use super::Sink;
use crate::degraded::{Absence, Degraded, Fallback};
use crate::zone_program::serves_zone;
use crate::zone_run::ZoneRun;

pub(super) struct Decision<'a> {
    pub belief: Belief,
    /// The run that decides, or else the one that should. `None` in a zone without a model.
    pub run: Option<&'a ZoneRun>,
    pub degraded: Option<Degraded>,
}

/// Compared field by field, in this order. Higher is better.
#[derive(PartialEq, PartialOrd)]
struct Merit {
    is_whole: bool,
    has_answer: bool,
    score: Option<f64>,
    is_wanted: bool,
}

impl Sink {
    /// Stale nodes have no say.
    pub(super) fn decide(&self, zone: &Zone, roster: &Roster) -> Decision<'_> {
        let voters = self.peers_where(roster, |node| serves_zone(node, &zone.name));
        let votes: Vec<_> = voters.map(|peer| peer.trail.latest()).collect();
        let vote = zone.rule.zone_belief(&zone.classes, &votes);
        let Some(run) = self.best_run(zone, roster) else {
            return Decision {
                belief: vote,
                run: None,
                degraded: None,
            };
        };

        let vote_f1 = self.best_voter_f1(zone, roster);
        let has_answer = run.answer.decider.is_some();
        let is_outvoted = vote.class().is_some() && (!has_answer || vote_f1 > run.expected_f1());
        let (belief, fallback, expected_f1) = if is_outvoted && !run.is_whole() {
            (vote, Fallback::Vote, vote_f1)
        } else if has_answer {
            (belief_of(run, zone), Fallback::Others, run.expected_f1())
        } else {
            (Belief::Unknown, Fallback::None, None)
        };
        let missing = run.lost_members().map(|member| {
            let why_silent = |node| self.why_silent(roster, node, run, member);
            run.program.missing(roster, member, why_silent)
        });
        Decision {
            belief,
            run: Some(run),
            degraded: (!run.is_whole()).then(|| Degraded {
                missing: missing.collect(),
                fallback,
                expected_f1,
                expected_mae: run.expected_mae().filter(|_| fallback == Fallback::Others),
            }),
        }
    }

    /// A zone has two runs while an upload is half done.
    fn best_run(&self, zone: &Zone, roster: &Roster) -> Option<&ZoneRun> {
        let merit = |run: &ZoneRun| Merit {
            is_whole: run.is_whole(),
            has_answer: run.answer.decider.is_some(),
            score: run.expected_f1().or(run.expected_mae().map(|mae| -mae)),
            is_wanted: run.program.is_wanted(roster),
        };
        let runs = self.zone_runs.iter();
        runs.filter(|run| names::same(&run.program.zone, &zone.name))
            .reduce(|best, run| if merit(run) > merit(best) { run } else { best })
    }

    /// A vote among whichever nodes are left is untested, so the best voter's F1 stands in for it.
    fn best_voter_f1(&self, zone: &Zone, roster: &Roster) -> Option<f64> {
        let nodes = roster.nodes.iter().zip(&self.peers);
        nodes
            .filter(|(node, peer)| {
                serves_zone(node, &zone.name) && peer.trail.latest().class().is_some()
            })
            .filter_map(|(node, peer)| peer.running(node, &self.programs)?.stored.expected()?.f1())
            .map(|expected| expected.macro_f1)
            .reduce(f64::max)
    }

    fn why_silent(&self, roster: &Roster, node: usize, run: &ZoneRun, member: usize) -> Absence {
        let entry = &roster.nodes[node];
        let peer = &self.peers[node];
        let is_seated = run.seats[member] == Some(entry.number);
        let lacks_reading = peer.last_sample.as_ref().is_some_and(|sample| {
            entry.source.is_some() && sample.values.iter().any(|value| value.is_nan())
        });
        if peer.is_stale {
            Absence::Stale
        } else if !is_seated && entry.model.as_ref() != Some(&run.program.node_models[member]) {
            Absence::OtherModel
        } else if !is_seated && !entry.verified {
            Absence::Uploading
        } else if peer.has_failed_sensor() || lacks_reading {
            Absence::Fault
        } else {
            Absence::Unheard
        }
    }
}

/// An answer that is no label of the zone is passed over, as a node's is.
fn belief_of(run: &ZoneRun, zone: &Zone) -> Belief {
    let label = run.class().and_then(|class| zone.label(&class).ok());
    label.map_or(Belief::Unknown, |label| Belief::of_class(&label))
}
