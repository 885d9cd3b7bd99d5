//! Of very many channels, those that are worth trying together.

use std::borrow::Cow;

use tacit_learn::evenly_spread;
use tacit_learn::features::FeatureMap;
use tacit_recording::Dataset;

/// Trying features and models takes time with the square of the channels, and more. So of more than
/// this, only the most telling are tried.
pub(crate) const MAX_COLUMNS: usize = 32;

/// Neighbouring rows say much the same.
const MAX_ROWS: usize = 2_000;

/// `count` rising columns, or all if there are no more. Looks at no label but those of `rows`.
pub(crate) fn most_telling_columns(dataset: &Dataset, rows: &[usize], count: usize) -> Vec<usize> {
    if dataset.columns.len() <= count {
        return Vec::from_iter(0..dataset.columns.len());
    }
    let table = FeatureMap::plain(dataset).table(dataset, &evenly_spread(rows, MAX_ROWS));
    table.most_telling_columns(count)
}

/// With only the `count` columns that tell most on all its rows.
pub(crate) fn narrowed(dataset: &Dataset, count: usize) -> Cow<'_, Dataset> {
    let columns = most_telling_columns(dataset, &dataset.target.labelled_rows(), count);
    with_columns(dataset, &columns)
}

/// [`Dataset::with_columns`], with no copy if they are all.
pub(crate) fn with_columns<'a>(dataset: &'a Dataset, columns: &[usize]) -> Cow<'a, Dataset> {
    if columns.iter().copied().eq(0..dataset.columns.len()) {
        Cow::Borrowed(dataset)
    } else {
        Cow::Owned(dataset.with_columns(columns))
    }
}
