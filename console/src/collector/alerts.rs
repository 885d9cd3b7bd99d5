//! What needs a person, as sentences for a snapshot.

use itertools::Itertools;
use tacit_lab::{NodeEntry, Via, names};
use tacit_recording::time::Length;
use tacit_sink::ZoneView;

use super::Collector;
use crate::health::{self, NodeAlert};

impl Collector {
    pub(super) fn alerts(&self, health: &[NodeAlert], zones: &[ZoneView]) -> Vec<String> {
        let mut alerts = self.journal.alerts();
        alerts.extend(self.clock.disagreement().map(clock_alert));
        let links = self.links.views();
        alerts.extend(links.filter_map(|(_, view)| view.problem.clone()));
        alerts.extend(self.links.alerts());
        alerts.extend(self.labeller.labels().mistake().map(str::to_owned));
        alerts.extend(self.claim_alerts());
        alerts.extend(self.calibration_alert());
        alerts.extend(health::summary(health));
        alerts.extend(self.warnings.iter().cloned());
        if self.started.is_some() {
            let nodes = &self.lab.roster.nodes;
            let poor_score = |zone| health::poor_score(zone, nodes);
            alerts.extend(zones.iter().filter_map(degraded_alert));
            alerts.extend(zones.iter().filter_map(poor_score));
        }
        alerts
    }

    fn claim_alerts(&self) -> Vec<String> {
        let mut alerts = Vec::new();
        for via in self.refused_claims.all().map(|claim| claim.via).dedup() {
            let nodes = self.claimed_nodes(via);
            if nodes.is_empty() || self.is_revoked(via).unwrap_or(false) {
                continue;
            }
            let nodes = names::listed(nodes.iter().map(String::as_str));
            let accept = format!("If that is a move of yours, run `tacit device accept {via}`");
            alerts.push(match via {
                Via::Local => format!("the lab's own links are refused for {nodes}. {accept}"),
                Via::Device(_) => format!(
                    "the device {via} is refused for {nodes}. {accept}, and if not, \
                     `tacit device revoke {via}`"
                ),
            });
        }
        alerts
    }

    fn calibration_alert(&self) -> Option<String> {
        let misreads = |node: &&NodeEntry| {
            let program = node.model.as_ref().and_then(|id| self.sink.program(id));
            program.is_some_and(|own| node.input_misread_by_board(own.model()).is_some())
        };
        let nodes = self.lab.roster.nodes.iter().filter(|node| node.is_in_use());
        let found = Vec::from_iter(nodes.filter(misreads).map(|node| node.name.as_str()));
        (!found.is_empty()).then(|| {
            format!(
                "the model on {} was made for another calibration. Train and upload again",
                names::listed(found)
            )
        })
    }
}

fn degraded_alert(zone: &ZoneView) -> Option<String> {
    let degraded = zone.degraded.as_ref()?;
    Some(format!("{} is degraded, {degraded}", zone.name))
}

/// For a system's clock that is `ahead` of the lab's, or behind it.
fn clock_alert(ahead: Length) -> String {
    let length = ahead.abs().roughly();
    if ahead > Length::ZERO {
        format!("the system's clock has jumped {length} forward. The lab's follows if that lasts")
    } else {
        format!(
            "the lab's time is {length} ahead of the system's clock. Set that, or if it is right, \
             use `tacit run --trust-clock`, which sets rows from the future aside"
        )
    }
}
