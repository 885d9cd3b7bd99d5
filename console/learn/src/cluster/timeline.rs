//! Clusters along the time line, and the labels that naming one proposes.

use std::sync::Arc;

use serde::Serialize;
use tacit_recording::time::LabTime;
use tacit_recording::{Dataset, Origin, Span};

use crate::cluster::{Clustering, Error};

/// A stay in one cluster, from `start` up to but not including `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Stretch {
    pub start: LabTime,
    pub end: LabTime,
    pub cluster: u8,
}

/// A visit of fewer than `settle` rows counts for the stay before it, as does a short run of missed readings.
/// No stay crosses a gap.
pub(crate) fn timeline(
    dataset: &Dataset,
    membership: &[Option<u8>],
    settle: usize,
) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for run in dataset.runs() {
        let mut row = run.start;
        for visit in membership[run].chunk_by(|a, b| a == b) {
            let start = dataset.times[row];
            row += visit.len();
            let end = dataset.row_end(row - 1);
            match (
                stretches.last_mut().filter(|stay| stay.end == start),
                visit[0],
            ) {
                (Some(stay), cluster) if cluster == Some(stay.cluster) || visit.len() < settle => {
                    stay.end = end
                }
                (_, Some(cluster)) => stretches.push(Stretch {
                    start,
                    end,
                    cluster,
                }),
                (_, None) => {}
            }
        }
    }
    stretches
}

impl Clustering {
    /// The stays in `cluster` as spans of `class`, for a user to accept or reject. They leave out the time of
    /// `labelled`, a zone's spans, except where those came from clusters too.
    pub fn propose(
        &self,
        cluster: usize,
        class: &str,
        labelled: &[Span],
    ) -> Result<Vec<Span>, Error> {
        if cluster >= self.config.k {
            return Err(Error::NoCluster {
                cluster,
                k: self.config.k,
            });
        }
        let (class, mut spans) = (Arc::<str>::from(class), Vec::new());
        let mut propose = |start, end| {
            spans.extend((start < end).then(|| Span {
                start,
                end,
                class: class.clone(),
                origin: Origin::Cluster,
            }));
        };
        for stay in self
            .timeline
            .iter()
            .filter(|stay| usize::from(stay.cluster) == cluster)
        {
            let later = &labelled[labelled.partition_point(|span| span.end <= stay.start)..];
            let mut start = stay.start;
            for known in later.iter().take_while(|span| span.start < stay.end) {
                if known.origin != Origin::Cluster {
                    propose(start, known.start);
                    start = known.end;
                }
            }
            propose(start, stay.end);
        }
        Ok(spans)
    }
}
