//! From what the sink remembers of a node to what screens and commands show.

use std::sync::Arc;

use tacit_lab::{NodeEntry, Zone, names};
use tacit_learn::fusion::class_label;
use tacit_protocol::program::ProgramKind;
use tacit_protocol::{BoardSpec, ProgramId};
use tacit_recording::time::LabTime;
use tacit_recording::{OwnLabel, Timeline};

use super::Sink;
use super::zones::{number_score_in_zone, score_in_zone};
use crate::context::LabView;
use crate::effect::LinkId;
use crate::node::{no_reading_from, reset_cause, trouble};
use crate::peer::{Peer, PendingCommand};
use crate::program::Program;
use crate::view::{NodeState, NodeView, Role, Traffic, Upload};

impl Sink {
    pub fn node_view(
        &self,
        node: usize,
        lab: LabView,
        link_position: impl Fn(LinkId) -> Option<usize>,
    ) -> NodeView {
        let entry = &lab.roster.nodes[node];
        let peer = &self.peers[node];
        let running = peer.running(entry, &self.programs).map(Arc::as_ref);
        let zone = entry
            .zone
            .as_ref()
            .and_then(|zone| lab.config.zone(zone).ok());
        let status = peer.status.as_ref();
        let route = peer.route.as_ref();
        let answer = peer.last_answer.as_ref();
        let values = peer.last_sample.iter().flat_map(|sample| &sample.values);

        let is_misplaced = running.is_some_and(|program| self.is_of_other_zone(program, entry));
        let role = running.filter(|_| !is_misplaced).and_then(Program::role);
        let trouble = if is_misplaced {
            Some("runs a part of its old zone's model: upload another, or `full`".to_owned())
        } else {
            node_trouble(peer, entry, running, zone)
        };
        // Like a new model, a new place starts a new score.
        let scored_since = entry
            .last_move()
            .unwrap_or(LabTime::MIN)
            .max(peer.traffic.since);
        let trail = peer
            .trail
            .without(Timeline::where_all(&[&peer.health.outages]));
        NodeView {
            entry: entry.clone(),
            state: state(peer, entry, role),
            role,
            trouble,
            is_blind_to_drift: running
                .is_some_and(|program| is_blind_to_drift(peer, entry, program)),
            hardware: status.map(|status| BoardSpec::of(status.board).name.to_owned()),
            last_reset: status.map(|status| reset_cause(status.reset).to_owned()),
            link: route.and_then(|route| link_position(route.link)),
            address: route.map_or_else(String::new, |route| names::printable(&route.address)),
            last_heard: peer.last_heard,
            values: values
                .map(|&value| value.is_finite().then_some(value))
                .collect(),
            running: running.map(|program| program.stored.id.clone()),
            running_title: match peer.own_label {
                Some(_) => Some("its own model".to_owned()),
                None => running.map(|program| program.stored.title()),
            },
            runs_own_model: peer.own_label.is_some(),
            upload: self.upload(peer, entry, lab.now),
            belief: answer.and_then(|last| last.class.as_deref().map(str::to_owned)),
            belief_since: answer.and(peer.trail.last_change()),
            centres: peer.centres.clone(),
            feed_backlog: peer.feed.len(),
            traffic: traffic_until(lab.now, peer, entry),
            imported_samples: None,
            score: zone.and_then(|zone| score_in_zone(&trail, zone, scored_since, lab)),
            number_score: zone
                .and_then(|zone| number_score_in_zone(&trail, zone, scored_since, lab)),
        }
    }

    /// Whether `program` is a member of the model of a zone that the node has left.
    fn is_of_other_zone(&self, program: &Program, entry: &NodeEntry) -> bool {
        let link = program.stored.zone.as_ref();
        let model = link.and_then(|link| self.zone_program(&link.model));
        program.role() != Some(Role::Idle) && model.is_some_and(|model| !entry.is_in(&model.zone))
    }

    fn upload(&self, peer: &Peer, entry: &NodeEntry, now: LabTime) -> Upload {
        if let Some(failure) = &peer.upload_failure {
            let why = failure.to_string();
            return Upload::Failed { why };
        }
        let wanted = entry.model.as_ref().and_then(|id| self.programs.get(id));
        let lacking_model = wanted.filter(|wanted| {
            let runs_another = peer.program.is_some_and(|id| id != wanted.id);
            runs_another || !entry.verified
        });
        let lacks_settings = match (&peer.status, entry.settings()) {
            (Some(status), Some(wanted)) => status.settings != wanted.to_wire(status.settings.node),
            _ => false,
        };
        let pending = peer.pending_command.as_ref();
        let is_silent = peer.route.is_none() || pending.is_some_and(PendingCommand::is_ignored);
        match lacking_model {
            None if !lacks_settings => Upload::Done,
            _ if is_silent => Upload::Waiting {
                expected: next_packet(peer, entry, now),
            },
            None => Upload::Configuring,
            Some(wanted) if peer.program == Some(wanted.id) => Upload::Verifying,
            Some(wanted) => Upload::Sending {
                sent: peer.bytes_received(wanted.id).into(),
                total: wanted.model().program.len(),
            },
        }
    }
}

fn is_blind_to_drift(peer: &Peer, entry: &NodeEntry, running: &Program) -> bool {
    if running.model().inputs.is_empty() || running.kind == ProgramKind::Clusters {
        return false;
    }
    let is_quiet = entry.board.is_some() && running.kind.sends_only_answers() && !peer.streams();
    peer.health.model.is_none() || (is_quiet && !entry.keeps_history())
}

fn node_trouble(
    peer: &Peer,
    entry: &NodeEntry,
    running: Option<&Program>,
    zone: Option<&Zone>,
) -> Option<String> {
    if let Some(label) = peer.own_label.as_ref().filter(|_| !peer.is_stale) {
        return own_trouble(label, zone);
    }
    let answer = peer.last_answer.as_ref();
    let of_answer = answer.and_then(|last| trouble(entry, running, last.answer));
    let runs_unknown_model = peer.program.is_some() && running.is_none() && entry.model.is_none();
    if of_answer.is_none() && runs_unknown_model {
        return Some("runs a model from another lab: upload one, or `full`".to_owned());
    }
    of_answer
}

/// For a device that runs its own model. No upload has checked its classes against its zone's.
fn own_trouble(label: &OwnLabel, zone: Option<&Zone>) -> Option<String> {
    if let Some(sensor) = &label.failed_sensor {
        return Some(no_reading_from(sensor));
    }
    let (class, zone) = label.class.as_ref().zip(zone)?;
    if zone.number.is_some() {
        return zone.label(class).err().map(|error| error.to_string());
    }
    class_label(&zone.classes, class).is_none().then(|| {
        format!(
            "`{class}` is no class of {}: add it with `tacit zone set`",
            zone.name
        )
    })
}

/// With the samples that a quiet node must have taken since its last packet.
fn traffic_until(now: LabTime, peer: &Peer, entry: &NodeEntry) -> Traffic {
    let mut traffic = peer.traffic;
    if let (Some(last), Some(settings)) = (peer.last_stamp, entry.settings())
        && !(peer.is_stale || peer.streams() || settings.fed)
    {
        let periods = (now - last.time) / settings.period;
        traffic.sampled += periods.max(0).unsigned_abs();
    }
    traffic
}

/// When a sleeping node will speak at the latest.
fn next_packet(peer: &Peer, entry: &NodeEntry, now: LabTime) -> Option<LabTime> {
    let settings = entry.settings()?;
    if peer.is_stale || !peer.sleeps(entry) {
        return None;
    }
    if let Some(period) = peer.streaming_period() {
        return Some(peer.last_heard? + period);
    }
    let last_report = peer.last_answer.as_ref().map_or(now, |last| last.heard);
    Some(last_report + peer.heartbeat.unwrap_or(settings.heartbeat))
}

fn state(peer: &Peer, entry: &NodeEntry, role: Option<Role>) -> NodeState {
    let program = peer.status.as_ref().map(|status| status.program);
    if entry.retired {
        NodeState::Retired
    } else if !entry.is_connected() {
        NodeState::Imported
    } else if peer.last_heard.is_none() {
        NodeState::Unheard
    } else if peer.is_offline {
        NodeState::Offline
    } else if peer.is_stale {
        NodeState::Stale
    } else if let Some(label) = &peer.own_label {
        match label.failed_sensor {
            Some(_) => NodeState::Fault,
            None => NodeState::Quiet,
        }
    } else if role == Some(Role::Idle) {
        NodeState::Idle
    } else if peer.has_failed_sensor() {
        NodeState::Fault
    } else if entry.source.is_some() {
        NodeState::Streaming
    } else if !peer.is_described(entry) {
        NodeState::Joining
    } else if !peer.streams() {
        NodeState::Quiet
    } else if program == Some(ProgramId::FULL) {
        NodeState::Streaming
    } else {
        NodeState::Auditing
    }
}
