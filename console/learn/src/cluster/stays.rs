//! Clusters along the time line.

use std::ops::Range;

use serde::Serialize;
use tacit_recording::time::LabTime;
use tacit_recording::{Dataset, Span};

/// A stay in one cluster, from `start` up to but not including `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Stay {
    pub start: LabTime,
    pub end: LabTime,
    pub cluster: u8,
}

impl Stay {
    /// What the rising `labelled` spans leave of it. Those that came from clusters do not count.
    pub(super) fn unlabelled_parts(&self, labelled: &[Span]) -> Vec<Range<LabTime>> {
        let first_overlap = labelled.partition_point(|span| span.end <= self.start);
        let overlaps = labelled[first_overlap..]
            .iter()
            .take_while(|span| span.start < self.end)
            .filter(|span| span.origin.is_test());

        let mut parts = Vec::new();
        let mut start = self.start;
        for span in overlaps {
            parts.push(start..span.start);
            start = span.end;
        }
        parts.push(start..self.end);
        parts.retain(|part| !part.is_empty());
        parts
    }
}

/// A visit of fewer than `settle` rows counts for the stay before it, as does a short run of missed
/// readings. No stay crosses a gap.
pub fn find_stays(dataset: &Dataset, membership: &[Option<u8>], settle: usize) -> Vec<Stay> {
    let mut stays: Vec<Stay> = Vec::new();
    for run in dataset.runs() {
        let mut row = run.start;
        for visit in membership[run].chunk_by(Option::eq) {
            let start = dataset.times[row];
            row += visit.len();
            let end = dataset.row_end(row - 1);

            if let Some(stay) = stays.last_mut()
                && stay.end == start
                && (visit[0] == Some(stay.cluster) || visit.len() < settle)
            {
                stay.end = end;
            } else if let Some(cluster) = visit[0] {
                stays.push(Stay {
                    start,
                    end,
                    cluster,
                });
            }
        }
    }
    stays
}
