//! The collector's state at one moment. Screens draw from it, and `tacit status --json` prints it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tacit_lab::{Clock, NodeEntry, ReportRow, names};
use tacit_recording::time::LabTime;
use tacit_sink::{LabView, NodeView, RoomView, ZoneView};

use super::Collector;
use crate::health::{self, NodeAlert};

/// Times are milliseconds since 1970, on the lab's clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub name: String,
    pub folder: PathBuf,
    pub now: LabTime,
    pub clock: Clock,
    /// The collector's process and the time that it started, if one runs.
    pub process: Option<u32>,
    pub started: Option<LabTime>,
    pub simulated: bool,
    /// What needs a person: a disk that refuses writes, a clock that is behind, a link that is
    /// down, a zone that is degraded or wrong, and `health` in brief.
    pub alerts: Vec<String>,
    /// Every node's open alerts, the gravest first.
    #[serde(default)]
    pub health: Vec<NodeAlert>,
    pub links: Vec<LinkView>,
    pub nodes: Vec<NodeView>,
    pub zones: Vec<ZoneView>,
    pub room: RoomView,
    pub last_label_edit: u64,
    /// Changes whenever the labels do.
    pub labels_version: u32,
    /// Changes whenever the notes do.
    pub notes_version: u32,
    /// The latest rows of the reports, newest first.
    pub recent: Vec<ReportRow>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LinkView {
    pub name: String,
    pub kind: String,
    pub is_up: bool,
    /// Why it is down.
    pub problem: Option<String>,
    pub received: u64,
    /// How much could not be used, and why the last of it could not.
    pub refused: u64,
    pub last_refusal: Option<String>,
}

impl Snapshot {
    pub fn unretired_nodes(&self) -> impl Iterator<Item = &NodeView> + Clone {
        self.nodes.iter().filter(|node| !node.is_retired())
    }

    pub fn particulars(&self) -> Vec<String> {
        health::particulars(&self.nodes, &self.health, &self.alerts)
    }
}

impl Collector {
    pub(super) fn snapshot(&mut self, now: LabTime) -> Snapshot {
        self.imported_counts.count_new_nodes(&self.lab);
        let lab = LabView {
            config: &self.lab.config,
            roster: &self.lab.roster,
            labels: self.labeller.labels(),
            now,
        };
        let link_position = |link| self.links.views().position(|(id, _)| id == link);
        let node_view = |(position, node): (usize, &NodeEntry)| NodeView {
            imported_samples: self
                .imported_counts
                .of(node.number)
                .filter(|_| !node.is_connected()),
            ..self.sink.node_view(position, lab, link_position)
        };
        let zones = lab.config.zones.iter();
        let zones: Vec<_> = zones.map(|zone| self.sink.zone_view(zone, lab)).collect();
        let nodes = &lab.roster.nodes;
        let health = NodeAlert::of_nodes(nodes, &lab.config.time_zone);
        let alerts = self.alerts(&health, &zones);
        Snapshot {
            name: names::printable(&lab.config.name),
            folder: self.lab.folder().to_owned(),
            now,
            clock: lab.config.clock,
            process: self.started.map(|_| std::process::id()),
            started: self.started,
            simulated: lab.roster.nodes.iter().any(|node| node.simulated),
            alerts: alerts.iter().map(|alert| names::printable(alert)).collect(),
            health,
            links: self.links.views().map(|(_, view)| view.clone()).collect(),
            nodes: nodes.iter().enumerate().map(node_view).collect(),
            zones,
            room: self.sink.room_view(lab),
            last_label_edit: lab.labels.last_edit(),
            labels_version: lab.labels.version(),
            notes_version: self.lab.notes_version(),
            recent: self.journal.recent(),
        }
    }
}
