//! Every row's out-of-fold label under every result, so that anyone can recompute the scores.

use std::io;

use tacit_protocol::Label;

use super::escape::for_spreadsheet;
use crate::Study;

const FIRST_COLUMNS: [&str; 4] = ["time", "truth", "fold", "day_fold"];

const TIME_FORMAT: &str = "%FT%T%.3f%:z";

/// Whether `input` starts as [`write_predictions`] does.
pub fn holds_predictions(mut input: impl io::Read) -> bool {
    let header = FIRST_COLUMNS.join(",");
    let mut start = vec![0; header.len()];
    input.read_exact(&mut start).is_ok() && start == header.as_bytes()
}

/// CSV: `time`, `truth`, `fold`, `day_fold`, one column named after each result, and then one for
/// each on the folds of days. A cell is empty where there is no truth, or the sink has no label.
pub fn write_predictions(study: &Study, output: impl io::Write) -> io::Result<()> {
    let mut header = FIRST_COLUMNS.map(str::to_owned).to_vec();
    let mut columns = Vec::new();
    for result in &study.results {
        header.push(result.title());
        columns.push(result.predictions.paper.iter());
    }
    for result in &study.results {
        if let Some(labels) = &result.predictions.by_day {
            header.push(format!("{} by day", result.title()));
            columns.push(labels.iter());
        }
    }

    let classes: Vec<_> = study
        .classes
        .iter()
        .map(|class| for_spreadsheet(class))
        .collect();
    let class_name = |label: Label| classes.get(label.index()).map_or("", |class| class);

    let mut writer = csv::Writer::from_writer(output);
    writer.write_record(header)?;
    let dataset = &study.dataset;
    for (row, truth) in dataset.target.truth().into_iter().enumerate() {
        let time = dataset.times[row].format(&dataset.time_zone, TIME_FORMAT);
        let fold = study.folds.map(|folds| folds.of_rows()[row].to_string());
        let mut cells = vec![
            time.as_str(),
            class_name(truth.unwrap_or(Label::NONE)),
            &fold.paper,
            fold.by_day.as_deref().unwrap_or(""),
        ];
        for label in columns.iter_mut().filter_map(Iterator::next) {
            cells.push(class_name(label));
        }
        writer.write_record(cells)?;
    }
    writer.flush()
}
