//! Seeded streams of points to cluster.

use std::f64::consts::TAU;

use fastrand::Rng;
use tacit_learn::cluster::ClusterOptions;
use tacit_recording::Dataset;
use tacit_recording::time::{Length, MINUTE};

use crate::support::{column, normal, unlabelled_dataset};

pub const PERIOD: Length = MINUTE;
pub const ROWS_PER_DAY: usize = 1_440;

const BLOBS: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Uniform,
    Blobs,
    SortedBlobs,
    DriftingBlobs,
    RandomWalk,
    HeavyTailed,
    LogNormal,
    Daily,
}

impl Shape {
    pub const ALL: [Self; 8] = [
        Self::Uniform,
        Self::Blobs,
        Self::SortedBlobs,
        Self::DriftingBlobs,
        Self::RandomWalk,
        Self::HeavyTailed,
        Self::LogNormal,
        Self::Daily,
    ];

    pub fn points(self, count: usize, width: usize, seed: u64) -> Vec<Vec<f64>> {
        let random = &mut Rng::with_seed(seed);
        let blobs: Vec<Vec<f64>> = (0..BLOBS)
            .map(|_| (0..width).map(|_| 20.0 * random.f64()).collect())
            .collect();

        let mut points = Vec::new();
        let mut point = vec![0.0; width];
        for row in 0..count {
            // The lower of two draws makes blobs of unequal sizes.
            let blob = &blobs[random.usize(..BLOBS).min(random.usize(..BLOBS))];
            let progress = row as f64 / count as f64;
            for (channel, value) in point.iter_mut().enumerate() {
                *value = match self {
                    Self::Uniform => f64::from(random.u32(1..=10_000_000)),
                    Self::Blobs | Self::SortedBlobs => blob[channel] + normal(random),
                    Self::DriftingBlobs => {
                        blob[channel] + normal(random) + 3.0 * blobs[0][channel] * progress
                    }
                    Self::RandomWalk => *value + normal(random),
                    Self::HeavyTailed => blob[channel] + heavy_tailed(random),
                    Self::LogNormal => (1.5 * normal(random)).exp(),
                    Self::Daily => {
                        let angle = TAU * row as f64 / ROWS_PER_DAY as f64 + blobs[0][channel];
                        angle.sin().max(0.0) + 0.05 * normal(random)
                    }
                };
            }
            points.push(point.clone());
        }

        if self == Self::SortedBlobs {
            points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        }
        points
    }
}

/// Student's t with two degrees of freedom, whose variance is infinite.
fn heavy_tailed(random: &mut Rng) -> f64 {
    normal(random) / (-(1.0 - random.f64()).ln()).sqrt()
}

pub fn dataset(points: &[Vec<f64>]) -> Dataset {
    let columns = (0..points[0].len()).map(|channel| {
        let values = points.iter().map(|point| point[channel]).collect();
        column(channel as u8 + 1, &format!("c{channel}"), values)
    });
    unlabelled_dataset(PERIOD, columns.collect())
}

pub fn with_k(k: usize) -> ClusterOptions {
    ClusterOptions {
        k,
        ..ClusterOptions::default()
    }
}
