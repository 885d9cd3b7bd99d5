//! Clusters along the time line, and the labels that naming one proposes.

use std::sync::Arc;

use serde::Serialize;
use tacit_recording::{Millis, Origin, Span, Table};

use crate::cluster::{Clustering, Error};

/// A stay in one cluster, from `start` up to but not including `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Stretch {
    pub start: Millis,
    pub end: Millis,
    pub cluster: u8,
}

/// A visit of fewer than `settle` rows counts for the stay before it. No stay crosses a gap.
pub(crate) fn timeline(table: &Table, membership: &[u8], settle: usize) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for run in table.runs() {
        let mut row = run.start;
        for visit in membership[run.clone()].chunk_by(|a, b| a == b) {
            let (first, cluster) = (row, visit[0]);
            row += visit.len();
            let end = if row < run.end {
                table.times[row]
            } else {
                table.times[row - 1] + table.period
            };
            match stretches.last_mut().filter(|_| first > run.start) {
                Some(stay) if stay.cluster == cluster || visit.len() < settle => stay.end = end,
                _ => stretches.push(Stretch {
                    start: table.times[first],
                    end,
                    cluster,
                }),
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
