//! One node's clusters, with what it takes to draw them quickly.

use std::ops::Range;

use tacit_learn::cluster::{ClusterOptions, Clustering};
use tacit_recording::time::LabTime;
use tacit_recording::{Dataset, Timeline};

use crate::ui::widgets::bounds::Bounds;
use crate::workflow::cluster::Clustered;

/// More would not show on a terminal's dots.
pub const MOST_POINTS: usize = 10_000;

#[derive(Clone, Default, PartialEq)]
pub struct ClusterSettings {
    pub options: ClusterOptions,
    /// An empty list means all.
    pub channels: Vec<String>,
}

pub struct NodeClusters {
    pub clustered: Clustered,
    /// The cluster that the node was in, along time.
    pub stays: Timeline<Option<u8>>,
    /// From the first row to the last.
    pub span: Range<LabTime>,
    pub channels: Vec<ChannelRange>,
    /// Rows spread evenly over the dataset.
    pub points: Vec<ClusteredPoint>,
    /// The share of the rows that each centre has.
    pub shares: Vec<f64>,
}

pub struct ChannelRange {
    pub name: String,
    pub bounds: Bounds,
}

pub struct ClusteredPoint {
    pub values: Vec<f64>,
    pub cluster: u8,
}

impl NodeClusters {
    pub fn new(clustered: Clustered) -> Self {
        let dataset = &clustered.dataset;
        let clustering = &clustered.clustering;
        let rows = dataset.times.len();

        let mut stays = Timeline::default();
        for stay in &clustering.stays {
            stays.paint(stay.start..stay.end, Some(stay.cluster));
        }
        let shares = clustering
            .centres
            .iter()
            .map(|centre| clustering.size(centre.cluster) as f64 / rows as f64)
            .collect();
        Self {
            stays,
            span: dataset.times[0]..dataset.times[rows - 1],
            channels: channel_ranges(dataset),
            points: spread_points(dataset, clustering),
            shares,
            clustered,
        }
    }

    pub fn clustering(&self) -> &Clustering {
        &self.clustered.clustering
    }
}

fn channel_ranges(dataset: &Dataset) -> Vec<ChannelRange> {
    let ranges = dataset.columns.iter().filter_map(|column| {
        Some(ChannelRange {
            name: column.name.clone(),
            bounds: Bounds::of(column.values.iter().copied())?,
        })
    });
    ranges.collect()
}

fn spread_points(dataset: &Dataset, clustering: &Clustering) -> Vec<ClusteredPoint> {
    let count = dataset.times.len();
    let rows = (0..count).step_by(count.div_ceil(MOST_POINTS));
    let points = rows.filter_map(|row| {
        Some(ClusteredPoint {
            cluster: clustering.membership[row]?,
            values: dataset.values(row).collect(),
        })
    });
    points.collect()
}
