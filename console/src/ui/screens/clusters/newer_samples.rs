//! The samples that have come since the clustering.

use tacit_lab::names;
use tacit_recording::time::LabTime;
use tacit_recording::{Channel, NodeLog};

use crate::ui::results::{MOST_POINTS, NodeClusters};

pub struct NewerSample {
    pub time: LabTime,
    /// One for each channel that was clustered.
    pub values: Vec<f64>,
    /// That of the nearest centre.
    pub cluster: u8,
}

/// The complete ones, thinned out to what a plot can show.
pub fn find(samples: &NodeLog, clusters: &NodeClusters) -> Vec<NewerSample> {
    let Some(channels) = clustered_channels(samples, clusters) else {
        return Vec::new();
    };
    let times = &samples.times;
    let rows = times.partition_point(|&time| time < clusters.span.end)..times.len();
    let step = rows.len() / MOST_POINTS + 1;

    let mut newer = Vec::new();
    for row in rows.step_by(step) {
        let values: Vec<_> = channels.iter().map(|channel| channel.values[row]).collect();
        if values.iter().all(|value| value.is_finite()) {
            newer.push(NewerSample {
                time: times[row],
                cluster: clusters.clustering().nearest(&values),
                values,
            });
        }
    }
    newer
}

/// If `samples` has them all.
fn clustered_channels<'a>(
    samples: &'a NodeLog,
    clusters: &NodeClusters,
) -> Option<Vec<&'a Channel>> {
    let found = clusters.channels.iter().map(|clustered| {
        let mut channels = samples.channels.iter();
        channels.find(|channel| names::same(&channel.name, &clustered.name))
    });
    found.collect()
}
