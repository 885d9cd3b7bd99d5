//! A study's page: the paper's table 2 and figures 4 and 5 on the user's own data, and the
//! trade-off plot.

use serde::Serialize;
use serde_json::{Value, json};

use super::figures::{MAX_NODES, beliefs_svg, packet_bars_svg, readings_svg, trade_off_svg};
use super::files::{Report, ReportError};
use super::grid::Grid;
use super::page::{Page, SIMULATED_NOTE};
use super::tables::{
    MARKS_LEGEND, confusion_grid, cost_grids, highlights, score_grid, threshold_grid,
};
use crate::{NodeResult, Options, Provenance, SchemeResult, Score, Study};

struct ScoreTable {
    heading: &'static str,
    file: &'static str,
    pick_score: fn(&Score) -> Option<f64>,
}

const SCORE_TABLES: [ScoreTable; 3] = [
    ScoreTable {
        heading: "macro F1",
        file: "f1.csv",
        pick_score: |score| Some(score.macro_f1),
    },
    ScoreTable {
        heading: "accuracy",
        file: "accuracy.csv",
        pick_score: |score| Some(score.accuracy),
    },
    ScoreTable {
        heading: "macro F1, days left out",
        file: "f1-by-day.csv",
        pick_score: |score| score.macro_f1_by_day,
    },
];

pub fn of_study(
    study: &Study,
    options: &Options,
    provenance: &Provenance,
) -> Result<Report, ReportError> {
    let mut page = Page::new("study", "What should these nodes run?");
    add_introduction(&mut page, study);
    add_trade_off(&mut page, study)?;
    add_scores(&mut page, study);
    add_packets(&mut page, study)?;
    add_beliefs(&mut page, study)?;
    add_readings(&mut page, study)?;
    add_highlights(&mut page, study, options);
    add_confusion(&mut page, study);
    add_every_result(&mut page, study);
    attach_tables(&mut page, study);
    Ok(page.finish(provenance))
}

fn add_introduction(page: &mut Page, study: &Study) {
    let dataset = &study.dataset;
    let date = |row: usize| dataset.times[row].format(&dataset.time_zone, "%-d %b %Y");
    let first_day = date(0);
    let last_day = date(study.rows - 1);
    page.paragraph(&format!(
        "{} From {first_day} to {last_day}.",
        study.summary()
    ));

    page.lead(&study.sentence);
    if study.simulated {
        page.note(SIMULATED_NOTE);
    }
    for note in &study.notes {
        page.note(note);
    }
}

fn add_trade_off(page: &mut Page, study: &Study) -> Result<(), ReportError> {
    page.section(
        "Packets against F1",
        "Each dot is one model in one experiment. A ring marks a best trade-off: no other result \
         has both as few packets and as high an F1. Results far below every experiment's best are \
         left out.",
    );
    page.figure("trade-off", trade_off_svg(study)?);
    Ok(())
}

fn add_scores(page: &mut Page, study: &Study) {
    page.section(
        "Scores",
        "Ten stratified folds without shuffling, as in Singh and Chaudhari's table 2, and then \
         whole days left out where there are three or more. Under full and shewhart the model runs \
         at the sink.",
    );
    for table in SCORE_TABLES {
        // Either all results have a score or none has.
        if (table.pick_score)(&study.results[0].score).is_none() {
            continue;
        }
        let mut grid = score_grid(study, table.pick_score);
        page.attach(table.file, grid.csv());
        grid.header[0] = table.heading.to_owned();
        page.table(&grid);
    }

    let thresholds = threshold_grid(study);
    if !thresholds.rows.is_empty() {
        page.table(&thresholds);
    }
}

fn add_packets(page: &mut Page, study: &Study) -> Result<(), ReportError> {
    page.section(
        "Packets by node",
        "Without heartbeats. On a node, the model is the scheme's best.",
    );
    page.figure("packets", packet_bars_svg(study)?);
    Ok(())
}

fn add_beliefs(page: &mut Page, study: &Study) -> Result<(), ReportError> {
    if let Some(svg) = beliefs_svg(study)? {
        page.section(
            "What the sink believes",
            "Each scheme's best model, out of fold, while the label changed most often.",
        );
        page.figure("beliefs", svg);
    }
    Ok(())
}

/// The page shows the first node, and the folder has the others too.
fn add_readings(page: &mut Page, study: &Study) -> Result<(), ReportError> {
    page.section(
        "Readings and truth",
        "The stretch in which the label changed most often, as in the paper's figure 4.",
    );
    let first = study
        .learners
        .first()
        .map_or(&study.dataset, |node| &node.dataset);
    page.figure("readings-1", readings_svg(first, study)?);

    for (number, node) in (1..=MAX_NODES).zip(&study.learners).skip(1) {
        let svg = readings_svg(&node.dataset, study)?;
        page.attach(&format!("readings-{number}.svg"), svg);
    }
    Ok(())
}

fn add_highlights(page: &mut Page, study: &Study, options: &Options) {
    page.section("The whole cost", &options.conditions());
    page.paragraph(MARKS_LEGEND);
    for grid in cost_grids(study, &highlights(study)) {
        page.table(&grid);
    }
}

fn add_confusion(page: &mut Page, study: &Study) {
    if let Some(result) = study.recommended_result() {
        page.section(
            &format!("Where {} errs", result.title()),
            "Rows by true and given class, on the paper's folds.",
        );
        page.table(&confusion_grid(&result.score.confusion, &study.classes));
    }
}

fn add_every_result(page: &mut Page, study: &Study) {
    page.section("Every result", MARKS_LEGEND);
    let all: Vec<_> = (0..study.results.len()).collect();
    for grid in cost_grids(study, &all) {
        page.table(&grid);
    }
}

fn attach_tables(page: &mut Page, study: &Study) {
    let results = study.results.iter().map(result_fields);
    page.attach("results.csv", Grid::of_json(results).csv());

    let mut nodes = Vec::new();
    for result in &study.results {
        for node in &result.nodes {
            let result = result.title();
            nodes.push(json!(NodeFields { result, node }));
        }
    }
    page.attach("nodes.csv", Grid::of_json(nodes).csv());
}

fn result_fields(result: &SchemeResult) -> Value {
    let mut fields = json!(result);
    fields["thresholds"] = result.thresholds_text().into();
    fields
}

#[derive(Serialize)]
struct NodeFields<'a> {
    result: String,
    #[serde(flatten)]
    node: &'a NodeResult,
}
