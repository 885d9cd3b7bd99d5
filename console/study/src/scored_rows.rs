//! Which rows a test was on, so that two tests can be told apart.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_recording::Dataset;

use crate::Score;
use crate::forward::ForwardTest;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScoredRows {
    pub count: usize,
    pub first: Timestamp,
    pub last: Timestamp,
    /// A CRC-32 of the rows' times.
    pub times_checksum: u32,
    /// A CRC-32 of the rows' labels.
    pub labels_checksum: u32,
}

impl ScoredRows {
    /// The rows with truth, without those that the `forward` test only learns from if `score` is of
    /// that test. A number has no such score, and no other test. `None` if there are no rows.
    pub(crate) fn of(
        dataset: &Dataset,
        forward: Option<&ForwardTest>,
        score: Option<&Score>,
    ) -> Option<Self> {
        let forward = forward.filter(|_| score.is_none_or(|score| score.outlook.is_some()));
        let target = &dataset.target;
        let start = forward.map_or(0, |test| test.folds.start(0, dataset));
        let rows = start..dataset.times.len();
        let scored = rows.filter_map(|row| Some((row, target.truth_of(row)?)));

        let mut count = 0;
        let mut times = crc32fast::Hasher::new();
        let mut labels = crc32fast::Hasher::new();
        for (row, label) in scored.clone() {
            count += 1;
            times.update(&dataset.times[row].0.to_le_bytes());
            match target.numbers.get(row) {
                Some(number) => labels.update(&number.to_le_bytes()),
                None => labels.update(target.classes[label.index()].as_bytes()),
            }
        }

        let scored_times = scored.map(|(row, _)| dataset.times[row].timestamp());
        Some(Self {
            count,
            first: scored_times.clone().next()?,
            last: scored_times.clone().next_back()?,
            times_checksum: times.finalize(),
            labels_checksum: labels.finalize(),
        })
    }
}
