//! Every result of a run as CSV, and as a table for a paper.

use serde::Serialize;
use serde_json::json;

use super::cells;
use crate::report::files::{Report, ReportFile};
use crate::report::latex::PaperTable;
use crate::report::model_table::{self, Group};
use crate::report::study_csv;
use crate::runs::{Figures, Subject};

#[derive(Serialize)]
struct CsvRow<'a> {
    subject: &'a str,
    #[serde(flatten)]
    result: &'a Figures,
    test: Option<&'a str>,
    scored_rows: Option<usize>,
    simulated: bool,
}

/// `STEM.tex` and `STEM.csv`. The stem holds no text of a user's.
pub fn tables_of(stem: &str, subjects: &[Subject], simulated: bool) -> Report {
    let rows = subjects.iter().flat_map(|subject| {
        subject.results.iter().map(move |result| {
            json!(CsvRow {
                subject: &subject.name,
                result,
                test: subject.test.as_deref(),
                scored_rows: subject.scored_rows.as_ref().map(|rows| rows.count),
                simulated,
            })
        })
    });
    let table = paper_table(subjects, simulated);
    let [csv, latex] = ReportFile::of_table(stem, study_csv::csv(rows), &table);
    Report {
        page: latex,
        attachments: vec![csv],
    }
}

fn paper_table(subjects: &[Subject], simulated: bool) -> PaperTable {
    let mut groups = Vec::new();
    for subject in subjects {
        let name = cells::capitalised(&subject.name);
        let test = subject.test.as_deref().unwrap_or("with no test");
        groups.extend(cells::groups(subject).map(|(group, rows)| Group {
            subheading: Some(format!("{name}, {test}: {group}")),
            rows,
        }));
    }
    let mut caption = "Every model that was tested, and the baselines.".to_owned();
    if simulated {
        caption += " The data are simulated.";
    }
    model_table::of_groups("model", &groups, &caption)
}
