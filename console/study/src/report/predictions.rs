//! Every row's out-of-fold label under every result, so that anyone can recompute the scores.

use std::io;

use tacit_protocol::Label;

use super::grid::inert;
use crate::Study;
use crate::packed::PackedLabels;

const FIRST_COLUMNS: [&str; 4] = ["time", "truth", "fold", "day_fold"];

/// Whether `input` starts as [`write_predictions`] does.
pub fn holds_predictions(mut input: impl io::Read) -> bool {
    let header = FIRST_COLUMNS.join(",");
    let mut start = vec![0; header.len()];
    input.read_exact(&mut start).is_ok() && start == header.as_bytes()
}

/// CSV: `time`, `truth`, `fold`, `day_fold`, one column named after each result, and then one for each on the
/// folds of days. A cell is empty where there is no truth, or the sink had heard nothing.
pub fn write_predictions(study: &Study, output: impl io::Write) -> io::Result<()> {
    let paper = study.results.iter().map(|row| (row.title(), &row.labels));
    let by_day = study
        .results
        .iter()
        .filter_map(|row| Some((row.title() + " by day", row.labels_by_day.as_ref()?)));
    let (titles, columns): (Vec<_>, Vec<_>) = paper.chain(by_day).unzip();
    let mut columns: Vec<_> = columns.into_iter().map(PackedLabels::iter).collect();
    let classes: Vec<_> = study.classes.iter().map(|class| inert(class)).collect();
    let class = |label: Label| classes.get(label.index()).map_or("", |class| class);

    let mut writer = csv::Writer::from_writer(output);
    writer.write_record(
        FIRST_COLUMNS
            .into_iter()
            .chain(titles.iter().map(String::as_str)),
    )?;
    for (row, truth) in study.dataset.target.truth().into_iter().enumerate() {
        let time = study.dataset.times[row].format(&study.dataset.time_zone, "%FT%T%.3f%:z");
        let [fold, day_fold] = [Some(&study.folds.paper), study.folds.by_day.as_ref()]
            .map(|folds| folds.map_or(String::new(), |folds| folds.of_rows()[row].to_string()));
        let mut cells = vec![
            time.as_str(),
            class(truth.unwrap_or(Label::NONE)),
            &fold,
            &day_fold,
        ];
        for label in columns.iter_mut().filter_map(Iterator::next) {
            cells.push(class(label));
        }
        writer.write_record(cells)?;
    }
    writer.flush()
}
