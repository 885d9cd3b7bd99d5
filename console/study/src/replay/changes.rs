//! The rows on which a node that runs a classifier has something to report.

use tacit_protocol::Label;
use tacit_recording::Dataset;

/// For each row, whether the node's answer is new. In a fault there is no label, and the answer
/// names the first of `columns` that failed.
pub(crate) fn answer_changes(dataset: &Dataset, columns: &[usize], labels: &[Label]) -> Vec<bool> {
    let failed_column = |row: usize| {
        let has_failed = |&column: &usize| dataset.columns[column].values[row].is_nan();
        columns.iter().position(has_failed)
    };
    let has_changed = |row: usize| {
        if row == 0 || labels[row] != labels[row - 1] {
            return true;
        }
        labels[row] == Label::NONE && failed_column(row) != failed_column(row - 1)
    };
    (0..labels.len()).map(has_changed).collect()
}
