//! What needs a person, in the same words on the screen and from a command.

use itertools::Itertools;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_lab::{AlertKind, NodeEntry, names};
use tacit_recording::time::{DAY, LabTime};
use tacit_sink::{ANOMALY, NodeState, NodeView, Score, Upload, ZoneView};
use tacit_study::text;

use crate::standing::Standing;

/// More alerts of one kind than this share a line, as when a link fails or batteries run down together.
const MOST_APART: usize = 2;
const MOST_NAMES: usize = 3;

/// One of a node's open alerts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeAlert {
    /// When it was raised.
    pub time: LabTime,
    pub node: String,
    pub kind: AlertKind,
    pub channel: Option<String>,
    pub since: LabTime,
    pub detail: String,
}

impl NodeAlert {
    pub fn of_node(node: &NodeEntry, time_zone: &TimeZone) -> impl Iterator<Item = Self> {
        node.alerts.iter().map(|alert| Self {
            time: alert.raised,
            node: node.name.clone(),
            kind: alert.kind,
            channel: alert.channel.as_deref().map(names::printable),
            since: alert.since,
            detail: alert.detail(time_zone),
        })
    }

    /// The gravest first, and then the oldest.
    pub fn of_nodes(nodes: &[NodeEntry], time_zone: &TimeZone) -> Vec<Self> {
        let alerts = nodes.iter().flat_map(|node| Self::of_node(node, time_zone));
        alerts
            .sorted_by_key(|alert| (alert.kind, alert.since))
            .collect()
    }

    fn sentence(&self) -> String {
        format!("{}: {}", self.node, self.detail)
    }
}

/// A few lines for any number of [sorted](NodeAlert::of_nodes) alerts.
pub fn summary(alerts: &[NodeAlert]) -> Vec<String> {
    let mut lines = Vec::new();
    for of_kind in alerts.chunk_by(|one, other| one.kind == other.kind) {
        let nodes = Vec::from_iter(of_kind.iter().map(|alert| &alert.node).unique());
        if nodes.len() <= MOST_APART {
            lines.extend(of_kind.iter().map(NodeAlert::sentence));
            continue;
        }
        let (kind, count) = (of_kind[0].kind.describe(), text::count(nodes.len()));
        let first = nodes.iter().take(MOST_NAMES).join(", ");
        let more = if nodes.len() > MOST_NAMES {
            ", …"
        } else {
            ""
        };
        lines.push(format!("{kind} on {count} nodes: {first}{more}"));
    }
    lines
}

/// For a remark beside the node's state and trouble, which say the rest.
pub fn concerns(node: &NodeView) -> impl Iterator<Item = &'static str> {
    let kinds = node.entry.alerts.iter().map(|alert| alert.kind).dedup();
    let is_said = |kind: &AlertKind| match kind {
        AlertKind::Stale => true,
        AlertKind::Fault | AlertKind::Drift => node.trouble.is_some(),
        _ => false,
    };
    kinds
        .filter(move |kind| !is_said(kind))
        .map(AlertKind::describe)
}

/// As in `F1 0.39`, if the score is poor.
pub fn poor_figure(score: Score) -> Option<String> {
    let is_poor = Standing::of_classes(score).is_poor();
    is_poor.then(|| match score.macro_f1 {
        Some(f1) => format!("F1 {f1:.2}"),
        None => format!("{} right", text::share(score.accuracy)),
    })
}

/// For a zone whose labels show its answers to be wrong, unless a node's alert says why.
pub fn poor_score(zone: &ZoneView, nodes: &[NodeEntry]) -> Option<String> {
    let (figure, judged) = match (zone.score, zone.number_score) {
        _ if zone.nodes == 0 => return None,
        (_, Some(score)) if score.judged >= DAY && score.loses_to_constant() => (
            format!("{} does better", text::constant(&score)),
            score.judged,
        ),
        (Some(score), None) => (poor_figure(score)?, score.judged),
        _ => return None,
    };
    let own = nodes.iter().filter(|node| node.is_in(&zone.name));
    let mut alerts = own.flat_map(|node| &node.alerts);
    let is_explained = alerts.any(|alert| alert.kind <= AlertKind::Implausible);
    (!is_explained).then(|| {
        format!(
            "the answers for {} do not match its labels: {figure} over {}. Check both in Review, \
             and retrain",
            zone.name,
            judged.roughly()
        )
    })
}

pub fn failed_upload(node: &NodeView) -> Option<String> {
    let Upload::Failed { why } = &node.upload else {
        return None;
    };
    (!node.is_retired()).then(|| format!("the upload to {} failed: {why}", node.entry.name))
}

/// All that needs a person and that the lab's `brief` alerts leave out, or only count.
pub fn particulars(nodes: &[NodeView], health: &[NodeAlert], brief: &[String]) -> Vec<String> {
    let mut sentences = Vec::from_iter(health.iter().map(NodeAlert::sentence));
    sentences.retain(|sentence| !brief.contains(sentence));
    let in_use = nodes.iter().filter(|node| !node.is_retired());
    sentences.extend(in_use.filter_map(|node| {
        let is_silent = matches!(node.state, NodeState::Stale | NodeState::Offline);
        let trouble = node.trouble.clone().filter(|trouble| trouble != ANOMALY);
        let trouble = trouble.or_else(|| is_silent.then(|| node.state.name()))?;
        let sentence = names::printable(&format!("{}: {trouble}", node.entry.name));
        node.entry.alerts.is_empty().then_some(sentence)
    }));
    sentences
}

/// What no alert could tell of, if there is anything.
pub fn blind_spots(nodes: &[NodeView]) -> Option<String> {
    let blind = nodes
        .iter()
        .filter(|node| node.is_blind_to_drift && !node.is_retired());
    let names = Vec::from_iter(blind.map(|node| node.entry.name.as_str()));
    (!names.is_empty()).then(|| {
        format!(
            "Drift would go unnoticed on {}, for want of history, or of the samples that the model \
             learned from.",
            names::listed(names)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alert(node: &str, kind: AlertKind) -> NodeAlert {
        NodeAlert {
            time: LabTime(0),
            node: node.to_owned(),
            kind,
            channel: None,
            since: LabTime(0),
            detail: "why".to_owned(),
        }
    }

    #[test]
    fn many_alerts_of_a_kind_share_a_line_and_hide_no_other_kind() {
        let stale = (1..=1_000).map(|number| alert(&format!("n{number}"), AlertKind::Stale));
        let alerts = Vec::from_iter(stale.chain([alert("door", AlertKind::Drift)]));
        assert_eq!(
            summary(&alerts),
            ["silence on 1,000 nodes: n1, n2, n3, …", "door: why"]
        );
    }
}
