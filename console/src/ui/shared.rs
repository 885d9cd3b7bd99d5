//! What all screens and dialogs may read. Only the app changes it.

use std::sync::Arc;
use std::time::Instant;

use color_eyre::eyre::Result;
use jiff::tz::TimeZone;
use ratatui::layout::Rect;
use tacit_lab::{Lab, NodeNumber, Scale, names};
use tacit_recording::time::Length;
use tacit_sink::{NodeView, ZoneView};

use super::jobs::Job;
use super::movement::Zoom;
use super::node_list::NodeList;
use super::readers::{LabelReader, NoteReader, ReportReader, TailReader, UpkeepReader};
use super::results::NodeClusters;
use super::screen::Screen;
use super::{chart_window, format};
use crate::collector::Snapshot;

/// What the console was opened on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A lab whose collector can outlive the screen.
    Lab,
    /// The simulated room, which ends with its screen.
    Demo,
}

pub struct Shared {
    pub mode: Mode,
    /// For its folder and its settings. The snapshot has the nodes and zones as they are now.
    pub lab: Arc<Lab>,
    pub snapshot: Snapshot,
    /// When the collector last answered, or was found to be gone.
    pub last_contact: Instant,
    /// Why there is no collector to talk to.
    pub disconnection: Option<String>,
    pub screen: Screen,
    /// The area that the screen is drawn in.
    pub body: Rect,
    pub node_list: NodeList,
    pub labels: LabelReader,
    pub notes: NoteReader,
    pub reports: ReportReader,
    pub tails: TailReader,
    pub upkeep: UpkeepReader,
    /// The last result stays on the screen while other settings are worked out.
    pub last_clustering: Option<ClusteringResult>,
    chosen_window: Option<Length>,
}

pub struct ClusteringResult {
    pub node: NodeNumber,
    pub clusters: Result<Arc<NodeClusters>>,
}

impl Shared {
    pub fn new(lab: Lab, snapshot: Snapshot, mode: Mode) -> Self {
        let mut node_list = NodeList::default();
        node_list.update(&snapshot.nodes);
        Self {
            mode,
            lab: Arc::new(lab),
            snapshot,
            last_contact: Instant::now(),
            disconnection: None,
            screen: Screen::Collect,
            body: Rect::ZERO,
            node_list,
            labels: LabelReader::default(),
            notes: NoteReader::default(),
            reports: ReportReader::default(),
            tails: TailReader::default(),
            upkeep: UpkeepReader::default(),
            last_clustering: None,
            chosen_window: None,
        }
    }

    /// Without a new snapshot, the last one stays.
    pub fn apply_snapshot(&mut self, snapshot: Result<Snapshot>) {
        self.last_contact = Instant::now();
        self.disconnection = snapshot.as_ref().err().map(format::error);
        if let Ok(snapshot) = snapshot {
            if snapshot.folder != self.snapshot.folder {
                Arc::make_mut(&mut self.lab).follow_move(snapshot.folder.clone());
            }
            self.node_list.update(&snapshot.nodes);
            self.reports.follow(&snapshot);
            self.snapshot = snapshot;
        }
    }

    pub fn is_connected(&self) -> bool {
        self.disconnection.is_none()
    }

    pub fn time_zone(&self) -> &TimeZone {
        &self.lab.config.time_zone
    }

    pub fn selected_node(&self) -> Option<&NodeView> {
        Some(&self.snapshot.nodes[self.node_list.selected()?])
    }

    /// The zone that the selected node stands in.
    pub fn selected_zone(&self) -> Option<&ZoneView> {
        self.zone_of(self.selected_node()?)
    }

    pub fn is_selected(&self, number: NodeNumber) -> bool {
        self.selected_node()
            .is_some_and(|node| node.entry.number == number)
    }

    /// How many nodes the search finds.
    pub fn listed_count(&self) -> usize {
        self.node_list.listed().len()
    }

    pub fn listed_node(&self, row: usize) -> &NodeView {
        &self.snapshot.nodes[self.node_list.listed()[row]]
    }

    pub fn listed_nodes(&self) -> impl Iterator<Item = &NodeView> {
        (0..self.listed_count()).map(|row| self.listed_node(row))
    }

    /// The page of `size` nodes that holds the selected one.
    pub fn node_page(&self, size: usize) -> Vec<&NodeView> {
        self.node_list.page(size, &self.snapshot.nodes)
    }

    pub fn zone(&self, name: &str) -> Option<&ZoneView> {
        let mut zones = self.snapshot.zones.iter();
        zones.find(|zone| names::same(&zone.name, name))
    }

    pub fn zone_of(&self, node: &NodeView) -> Option<&ZoneView> {
        self.zone(node.entry.zone.as_deref()?)
    }

    pub fn classes_of(&self, node: &NodeView) -> &[String] {
        self.zone_of(node).map_or(&[], |zone| &zone.classes)
    }

    /// `None` unless the node's zone holds numbers.
    pub fn scale_of(&self, node: &NodeView) -> Option<&Scale> {
        self.zone_of(node)?.number.as_ref()
    }

    /// The selected node's clusters.
    pub fn clusters(&self) -> Option<&Arc<NodeClusters>> {
        self.selected_clustering()?.as_ref().ok()
    }

    /// Why the selected node has no clusters.
    pub fn clustering_failure(&self) -> Option<String> {
        let result = self.selected_clustering()?;
        result.as_ref().err().map(format::error)
    }

    fn selected_clustering(&self) -> Option<&Result<Arc<NodeClusters>>> {
        let last = self.last_clustering.as_ref()?;
        self.is_selected(last.node).then_some(&last.clusters)
    }

    /// How much time the live charts show. Until the user chooses, it grows with a young log, so
    /// that its first samples can be seen.
    pub fn chart_window(&self) -> Length {
        let window = self.window_to_read();
        match self.tails.earliest_sample() {
            Some(first) if self.chosen_window.is_none() => {
                window.min(chart_window::holding(self.snapshot.now - first))
            }
            _ => window,
        }
    }

    pub fn zoom_charts(&mut self, zoom: Zoom) {
        self.chosen_window = Some(chart_window::zoomed(self.chart_window(), zoom));
    }

    fn window_to_read(&self) -> Length {
        self.chosen_window.unwrap_or_else(|| {
            let mut nodes = self.snapshot.nodes.iter();
            let settings = nodes.find_map(|node| node.entry.settings());
            chart_window::usual(settings.map_or(self.lab.config.period, |settings| settings.period))
        })
    }

    /// Reads what is new of the page of `page_size` nodes that holds the selected one.
    pub fn next_tails_job(&mut self, page_size: usize) -> Option<Job> {
        let window = self.window_to_read();
        let nodes = self.node_list.page(page_size, &self.snapshot.nodes);
        self.tails.next_job(&nodes, window)
    }
}
