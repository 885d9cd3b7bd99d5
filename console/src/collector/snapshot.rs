//! The collector's state at one moment. Screens draw from it, and `tacit status --json` prints it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tacit_lab::{Clock, ReportRow};
use tacit_recording::time::{LabTime, SECOND};
use tacit_sink::{NodeView, RoomView, ZoneView};

use super::Collector;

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
    /// What needs a person: a disk that refuses writes, a clock that is behind, a link that is down.
    pub alerts: Vec<String>,
    pub links: Vec<LinkView>,
    pub nodes: Vec<NodeView>,
    pub zones: Vec<ZoneView>,
    pub room: RoomView,
    /// Changes whenever the labels do.
    pub last_label_edit: u64,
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

impl Collector {
    pub(super) fn snapshot(&mut self) -> Snapshot {
        let now = self.clock.now().lab;
        let (config, roster) = (&self.lab.config, &self.lab.roster);
        let nodes = roster.nodes.iter().enumerate().map(|(position, entry)| {
            let view = self
                .sink
                .node_view(position, entry, config, &self.labels, now);
            // Removed links leave no place in the snapshot.
            let link = view.link.filter(|&link| self.links[link].is_some());
            NodeView {
                link: link.map(|link| self.links[..link].iter().flatten().count()),
                ..view
            }
        });
        Snapshot {
            name: tacit_lab::names::printable(&config.name),
            folder: self.lab.folder().to_owned(),
            now,
            clock: config.clock,
            process: self.started.map(|_| std::process::id()),
            started: self.started,
            simulated: roster.nodes.iter().any(|node| node.simulated),
            alerts: self
                .alerts()
                .iter()
                .map(|alert| tacit_lab::names::printable(alert))
                .collect(),
            links: self
                .links
                .iter()
                .flatten()
                .map(|slot| slot.view.clone())
                .collect(),
            nodes: nodes.collect(),
            zones: self.zone_views(),
            room: self.sink.room_view(config, roster, &self.labels, now),
            last_label_edit: self.labels.last_edit(),
            recent: self.recent.iter().cloned().collect(),
        }
    }

    pub(super) fn zone_views(&self) -> Vec<ZoneView> {
        let (config, now) = (&self.lab.config, self.clock.last());
        config
            .zones
            .iter()
            .map(|zone| {
                self.sink
                    .zone_view(zone, config, &self.lab.roster, &self.labels, now)
            })
            .collect()
    }

    fn alerts(&self) -> Vec<String> {
        let mut alerts = Vec::new();
        if let Some(error) = &self.write_error {
            let waiting = self.writer.waiting_bytes().div_ceil(1_024);
            alerts.push(format!(
                "NOT SAVING: free some space or mend the permissions. {waiting} KB wait in memory ({error})"
            ));
        }
        if self.writer.dropped > 0 {
            alerts.push(format!(
                "{} rows were lost while the disk refused writes",
                self.writer.dropped
            ));
        }
        if self.clock.lead() > 10 * SECOND {
            let lead = self.clock.lead().roughly();
            alerts.push(format!(
                "the system's clock is {lead} behind the lab's, which runs 5% slow until they meet"
            ));
        }
        alerts.extend(
            self.links
                .iter()
                .flatten()
                .filter_map(|slot| slot.view.problem.clone()),
        );
        alerts.extend(self.warnings.iter().cloned());
        alerts
    }
}
