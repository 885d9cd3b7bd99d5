//! Clusters: what a node's samples fall into, with no labels at all.

mod draw;
mod settings;

use std::sync::Arc;

use color_eyre::eyre::{Result, eyre};
pub use draw::draw;
use tacit_lab::{Lab, NodeEntry, NodeNumber};
use tacit_learn::cluster::{Clustering, Config, Suggestion, suggest_k};
use tacit_protocol::MAX_CLUSTERS;
use tacit_recording::time::LabTime;
use tacit_recording::{Dataset, Timeline};

use crate::ui::app::{App, Tone};
use crate::ui::jobs::Task;
use crate::ui::node_list::stepped;
use crate::ui::widgets::plot::Bounds;
use crate::ui::widgets::text;

/// Of the days with samples, the latest so many are clustered. A node forgets at about that pace too.
const DAYS: usize = 31;

/// More would not show on a terminal's dots.
const MOST_POINTS: usize = 10_000;

#[derive(Default)]
pub struct Clusters {
    settings: Settings,
    /// The channels across and up, as positions among those clustered.
    axes: Option<[usize; 2]>,
    /// A position among the centres.
    selected: usize,
    /// The node and settings of the work that is running or done.
    asked: Option<(NodeNumber, Settings)>,
    task: Option<Task>,
    /// With its node's number. It stays on the screen while other settings are worked out.
    result: Option<(NodeNumber, Result<Clustered, String>)>,
}

#[derive(Clone, Default, PartialEq)]
struct Settings {
    config: Config,
    /// None means all.
    channels: Vec<String>,
}

pub struct Clustered {
    pub clustering: Arc<Clustering>,
    pub stays: Timeline<Option<u8>>,
    span: std::ops::Range<LabTime>,
    /// Each channel's name, unit and range.
    channels: Vec<(String, String, Bounds)>,
    /// Rows spread evenly over the dataset, each with its cluster.
    points: Vec<(Vec<f64>, u8)>,
    /// The share of the rows that each centre has.
    shares: Vec<f64>,
    suggestion: Suggestion,
    /// Its squared error over batch k-means++'s.
    ratio: f64,
}

fn cluster(lab: &Lab, node: &NodeEntry, settings: &Settings) -> Result<Clustered> {
    let days = lab.sample_days(node)?;
    let first = days
        .get(days.len().saturating_sub(DAYS))
        .and_then(|&day| LabTime::day_start(day, &lab.config.time_zone));
    let nothing = || {
        eyre!(
            "{} has no samples yet. Let it stream for a while, and press `r`",
            node.name
        )
    };
    let mut recording = lab.recording_of(&[node], first.ok_or_else(nothing)?..LabTime::MAX)?;
    recording.clean();
    let (mut dataset, _) =
        Dataset::unlabelled(&recording, &[recording.nodes.first().ok_or_else(nothing)?])?;
    dataset.select(&settings.channels)?;
    let clustering = Clustering::of(&dataset, &settings.config)?;

    let (rows, mut stays) = (dataset.times.len(), Timeline::default());
    clustering
        .timeline
        .iter()
        .for_each(|stay| stays.paint(stay.start..stay.end, Some(stay.cluster)));
    let point = |row: usize| Some((dataset.values(row).collect(), clustering.membership[row]?));
    let channels = dataset.columns.iter().filter_map(|column| {
        Some((
            column.name.clone(),
            column.unit.clone(),
            Bounds::of(column.values.iter().copied())?,
        ))
    });
    Ok(Clustered {
        stays,
        span: dataset.times[0]..dataset.times[rows - 1],
        channels: channels.collect(),
        points: (0..rows)
            .step_by(rows.div_ceil(MOST_POINTS))
            .filter_map(point)
            .collect(),
        shares: clustering
            .centres
            .iter()
            .map(|centre| clustering.size(centre.cluster) as f64 / rows as f64)
            .collect(),
        suggestion: suggest_k(&dataset, settings.config.scaling)?,
        ratio: clustering.quality(&dataset).ratio,
        clustering: Arc::new(clustering),
    })
}

impl Clusters {
    pub fn step(&mut self, steps: isize) {
        let clustered = self
            .result
            .as_ref()
            .and_then(|(_, result)| result.as_ref().ok());
        self.selected = stepped(
            self.selected,
            steps,
            clustered.map_or(0, |it| it.clustering.centres.len()),
        );
    }

    /// The first and the last channel, until the user chooses.
    fn axes(&self, channels: usize) -> [usize; 2] {
        self.axes
            .unwrap_or([channels - 1, 0])
            .map(|axis| axis % channels)
    }
}

impl App {
    fn clusters_result(&self) -> Option<&Result<Clustered, String>> {
        let (number, result) = self.clusters.result.as_ref()?;
        (*number == self.node()?.entry.number).then_some(result)
    }

    /// The selected node's clusters.
    pub fn clustered(&self) -> Option<&Clustered> {
        self.clusters_result()?.as_ref().ok()
    }

    pub fn clusters_failure(&self) -> Option<&str> {
        self.clusters_result()?.as_ref().err().map(String::as_str)
    }

    /// One clustering runs at a time, however fast the keys come.
    pub fn fetch_clusters(&mut self) {
        let Some(node) = self.node().map(|node| node.entry.clone()) else {
            return;
        };
        let (number, settings) = (node.number, self.clusters.settings.clone());
        let wanted = Some((number, settings.clone()));
        if self.clusters.asked == wanted || self.clusters.task.is_some() {
            return;
        }
        let lab = Arc::clone(&self.lab);
        let take = move |app: &mut Self, result: Result<Clustered>| {
            app.clusters.task = None;
            app.clusters.result = Some((number, result.map_err(|error| text::failure(&error))));
            app.clusters.step(0);
        };
        self.clusters.asked = wanted;
        self.clusters.task = Some(
            self.jobs
                .start(move |_| cluster(&lab, &node, &settings), take),
        );
    }

    pub fn cluster_again(&mut self) {
        self.clusters.asked = None;
    }

    /// It passes over the channel on the other axis.
    pub fn next_axis(&mut self, axis: usize) {
        let Some(count) = self.clustered().map(|clustered| clustered.channels.len()) else {
            return;
        };
        let mut axes = self.clusters.axes(count);
        axes[axis] = (axes[axis] + 1) % count;
        if axes[0] == axes[1] {
            axes[if count > 2 { axis } else { 1 - axis }] += 1;
        }
        self.clusters.axes = Some(axes);
    }

    pub fn change_k(&mut self, steps: isize) {
        let k = &mut self.clusters.settings.config.k;
        *k = k.saturating_add_signed(steps).clamp(1, MAX_CLUSTERS);
    }

    pub fn take_suggested_k(&mut self) {
        if let Some(k) = self.clustered().map(|clustered| clustered.suggestion.k) {
            self.clusters.settings.config.k = k;
        }
    }

    pub fn name_selected_cluster(&mut self) {
        let centre = self
            .clustered()
            .and_then(|it| it.clustering.centres.get(self.clusters.selected));
        centre
            .map(|centre| centre.cluster)
            .into_iter()
            .for_each(|cluster| self.name_cluster(cluster));
    }

    pub fn upload_clustering(&mut self) {
        let Clusters {
            asked,
            settings,
            task,
            ..
        } = &self.clusters;
        let is_current = task.is_none() && asked.as_ref().is_some_and(|asked| asked.1 == *settings);
        let Some((clustered, node)) = self.clustered().zip(self.node()).filter(|_| is_current)
        else {
            return self.say(Tone::Refused, "There is no clustering to upload yet.");
        };
        let (lab, clustering, target) = (
            Arc::clone(&self.lab),
            Arc::clone(&clustered.clustering),
            node.entry.clustering_board(),
        );
        let about = serde_json::json!({ "k": clustering.config.k, "ratio": clustered.ratio, "simulated": node.entry.simulated });
        self.store_and_upload(node.entry.name.clone(), move || {
            lab.store_model(&clustering.saved_model(target)?, about)
        });
    }
}
