//! The sink's state as screens and commands show it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tacit_lab::{Config, Labels, NodeEntry, Roster};
use tacit_learn::fusion::Rule;
use tacit_protocol::{BoardSpec, ProgramId};
use tacit_recording::time::{LabTime, Length};

use super::belief::trouble;
use super::peer::Peer;
use super::reconcile::QUICK_ATTEMPTS;
use super::replies::reset_cause;
use super::zones::score_trail;
use super::{LinkId, Sink};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeView {
    #[serde(flatten)]
    pub entry: NodeEntry,
    pub state: NodeState,
    /// A failed sensor, an anomaly, drift, or a model that the lab does not have.
    pub trouble: Option<String>,
    pub hardware: Option<String>,
    pub last_reset: Option<String>,
    /// Its link's position in the snapshot, and its address there.
    pub link: Option<usize>,
    pub address: String,
    pub last_heard: Option<LabTime>,
    /// The last value of each channel.
    pub values: Vec<Option<f64>>,
    /// The id and title of the model that it runs.
    pub running: Option<String>,
    pub running_title: Option<String>,
    pub upload: Upload,
    /// Never a stale one.
    pub belief: Option<String>,
    pub belief_since: Option<LabTime>,
    pub centres: Vec<Vec<f64>>,
    /// Samples that a fed node has yet to take.
    pub feed_backlog: usize,
    pub traffic: Traffic,
    pub score: Option<Score>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NodeState {
    /// It has samples, and no board.
    Imported,
    Retired,
    /// Not heard since the collector started.
    Unheard,
    /// Saying what it is and what it measures.
    Joining,
    Streaming,
    /// Running a model, and streaming too.
    Auditing,
    /// Sending only changes and heartbeats.
    Quiet,
    /// A sensor that it needs gives no reading.
    Fault,
    /// Overdue, so its label is unknown.
    Stale,
    /// The broker has published its last will.
    Offline,
}

impl NodeState {
    pub fn name(self) -> String {
        tacit_lab::word(self)
    }
}

/// How far a node is from the model and settings that it should have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "state")]
pub enum Upload {
    /// Nothing to do. A model has been verified.
    Done,
    /// The node does not answer. If it sleeps, `expected` is when it will speak at the latest.
    Waiting {
        expected: Option<LabTime>,
    },
    Configuring,
    Sending {
        sent: usize,
        total: usize,
    },
    Verifying,
    /// The node is back on the model before.
    Failed {
        why: String,
    },
}

impl Upload {
    pub fn describe(&self, now: LabTime) -> String {
        match self {
            Self::Done => "verified".to_owned(),
            Self::Waiting { expected: None } => "waits until the node is heard".to_owned(),
            Self::Waiting {
                expected: Some(time),
            } => {
                format!(
                    "waits until the node wakes, within {}",
                    (time - now).roughly()
                )
            }
            Self::Configuring => "sending settings".to_owned(),
            Self::Sending { sent, total } => format!("sending, {sent} of {total} bytes"),
            Self::Verifying => "verifying".to_owned(),
            Self::Failed { why } => format!("failed: {why}"),
        }
    }
}

/// Since the node began to run its present program, or since the collector started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traffic {
    pub since: LabTime,
    /// Samples taken, which is what streaming would have sent. Estimated since a quiet node's last packet.
    pub sampled: u64,
    /// The first packet and every change. On a board without our firmware, those that it would have sent.
    pub changes: u64,
    pub heartbeats: u64,
    pub centres: u64,
    /// Samples received under `full` or in audit mode.
    pub streamed: u64,
    /// Packets that came again because an acknowledgement was lost.
    pub repeats: u64,
    pub lost: u64,
    /// Audited samples whose label the console could check, and those where it got another.
    pub audited: u64,
    pub disagreements: u64,
    /// A sample was lost, so labels cannot be checked until the node's model restarts.
    pub is_audit_suspended: bool,
}

impl Traffic {
    /// What the scheme sent, without audit traffic.
    pub fn scheme_packets(&self) -> u64 {
        self.changes + self.heartbeats + self.centres + self.repeats
    }
}

/// LastAnswer against ground truth, weighted by time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub accuracy: f64,
    pub macro_f1: f64,
    /// For how long both were known.
    pub judged: Length,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ZoneView {
    pub name: String,
    pub classes: Vec<String>,
    pub rule: Rule,
    pub nodes: usize,
    pub truth: Option<String>,
    pub truth_since: Option<LabTime>,
    /// The label holds until someone returns.
    pub is_away: bool,
    /// The label has gone unconfirmed for implausibly long. Giving it again confirms it.
    pub is_doubtful: bool,
    pub belief: Option<String>,
    pub score: Option<Score>,
}

/// Head counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoomView {
    pub truth: Option<u32>,
    pub belief: Option<u32>,
    pub score: Option<Score>,
}

/// The lab at one moment, as views need it.
#[derive(Clone, Copy)]
pub struct LabView<'a> {
    pub config: &'a Config,
    pub roster: &'a Roster,
    pub labels: &'a Labels,
    pub now: LabTime,
}

impl Sink {
    pub fn node_view(
        &self,
        position: usize,
        lab: LabView,
        link_position: impl Fn(LinkId) -> Option<usize>,
    ) -> NodeView {
        let LabView {
            config,
            roster,
            labels,
            now,
        } = lab;
        let entry = &roster.nodes[position];
        let peer = &self.peers[position];
        let running = peer.running(entry, &self.programs);
        let zone = entry.zone.as_ref().and_then(|zone| config.zone(zone).ok());
        let belief = peer.last_answer.as_ref();
        let unknown_model = (peer.program.is_some() && running.is_none() && entry.model.is_none())
            .then(|| "runs a model from another lab: upload one, or `full`".to_owned());
        let mut traffic = peer.traffic;
        if let (Some((_, time)), Some(settings)) = (peer.last_stamp, entry.settings())
            && !(peer.is_stale || peer.streams() || settings.fed)
        {
            traffic.sampled += ((now - time) / settings.period).max(0).unsigned_abs();
        }
        let values = peer.last_sample.iter().flat_map(|(_, values)| values);
        NodeView {
            entry: entry.clone(),
            state: state(peer, entry),
            trouble: belief
                .and_then(|belief| trouble(entry, running.map(Arc::as_ref), belief.answer))
                .or(unknown_model),
            hardware: peer
                .status
                .as_ref()
                .map(|status| BoardSpec::of(status.board).name.to_owned()),
            last_reset: peer
                .status
                .as_ref()
                .map(|status| reset_cause(status.reset).to_owned()),
            link: peer
                .route
                .as_ref()
                .and_then(|route| link_position(route.link)),
            address: peer
                .route
                .as_ref()
                .map(|route| tacit_lab::names::printable(&route.address))
                .unwrap_or_default(),
            last_heard: peer.heard,
            values: values
                .map(|value| value.is_finite().then_some(*value))
                .collect(),
            running: running.map(|program| program.stored.id.clone()),
            running_title: running.map(|program| program.stored.title()),
            upload: self.upload(peer, entry, now),
            belief: belief
                .and_then(|belief| belief.class.as_deref())
                .map(str::to_owned),
            belief_since: belief.and(peer.trail.last_change()),
            centres: peer.centres.clone(),
            feed_backlog: peer.feed.len(),
            traffic,
            score: zone.and_then(|zone| {
                score_trail(
                    zone,
                    labels.timeline(&zone.name),
                    &peer.trail,
                    traffic.since..now,
                )
            }),
        }
    }

    fn upload(&self, peer: &Peer, entry: &NodeEntry, now: LabTime) -> Upload {
        if let Some(why) = &peer.failure {
            return Upload::Failed { why: why.clone() };
        }
        let wanted = entry.model.as_ref().and_then(|id| self.programs.get(id));
        let lacks_model = wanted
            .filter(|wanted| !entry.verified || peer.program.is_some_and(|id| id != wanted.id));
        let lacks_settings = peer.status.as_ref().zip(entry.settings());
        let lacks_settings = lacks_settings
            .is_some_and(|(has, wants)| has.settings != wants.to_wire(has.settings.node));
        let is_silent = peer.route.is_none()
            || peer
                .asked
                .as_ref()
                .is_some_and(|asked| asked.attempts >= QUICK_ATTEMPTS);
        match lacks_model {
            None if !lacks_settings => Upload::Done,
            _ if is_silent => Upload::Waiting {
                expected: next_packet(peer, entry, now),
            },
            None => Upload::Configuring,
            Some(wanted) if peer.program == Some(wanted.id) => Upload::Verifying,
            Some(wanted) => Upload::Sending {
                sent: peer.bytes_received(wanted.id).into(),
                total: wanted.stored.model.program.len(),
            },
        }
    }
}

/// When a sleeping node will speak at the latest.
fn next_packet(peer: &Peer, entry: &NodeEntry, now: LabTime) -> Option<LabTime> {
    let settings = entry.settings().filter(|wanted| {
        !peer.is_stale
            && peer
                .status
                .as_ref()
                .map_or(wanted.sleep, |status| status.settings.sleep)
    })?;
    match &peer.status {
        Some(status) if peer.streams() => {
            Some(peer.heard? + Length(status.settings.period_ms.into()))
        }
        _ => Some(
            peer.last_answer.as_ref().map_or(now, |belief| belief.heard)
                + peer.heartbeat.unwrap_or(settings.heartbeat),
        ),
    }
}

fn state(peer: &Peer, entry: &NodeEntry) -> NodeState {
    let is_described = |layout| {
        entry
            .board
            .as_ref()
            .is_some_and(|board| board.layout == Some(layout))
    };
    match &peer.status {
        _ if entry.retired => NodeState::Retired,
        _ if !entry.is_connected() => NodeState::Imported,
        _ if peer.heard.is_none() => NodeState::Unheard,
        _ if peer.is_offline => NodeState::Offline,
        _ if peer.is_stale => NodeState::Stale,
        _ if entry.source.is_some() => NodeState::Streaming,
        _ if peer
            .last_answer
            .as_ref()
            .is_some_and(|belief| belief.answer.failed_channel != 0) =>
        {
            NodeState::Fault
        }
        Some(status) if is_described(status.layout) => match peer.streams() {
            true if status.program == ProgramId::FULL => NodeState::Streaming,
            true => NodeState::Auditing,
            false => NodeState::Quiet,
        },
        _ => NodeState::Joining,
    }
}
