//! A study's page: the paper's dataset 2 and figures 4 and 5 on the user's own data, and the trade-off plot.

use std::ops::Range;

use serde_json::json;
use tacit_protocol::Label;
use tacit_recording::{Column, Dataset};

use super::figures::{self, BLUE, INK, MOST_NODES, colour};
use super::page::{Page, SIMULATED};
use super::strips::{self, Strip};
use super::{
    Grid, MARKS, Report, ReportError, confusion_grid, cost_grids, highlights, score_grid,
    threshold_grid,
};
use crate::{Options, Provenance, Row, Score, Study};

/// Eight hours at the paper's period, and about one row for each pixel.
const WINDOW_ROWS: usize = 960;

const MOST_CHANNELS: usize = 6;

pub fn of_study(
    study: &Study,
    options: &Options,
    provenance: &Provenance,
) -> Result<Report, ReportError> {
    let mut page = Page::new("study", "What should these nodes run?");
    let date = |row: usize| study.dataset.times[row].format(&study.dataset.time_zone, "%-d %b %Y");
    let extent = format!(
        "{} From {} to {}.",
        study.summary(),
        date(0),
        date(study.rows - 1)
    );
    page.paragraph("plain", &extent);
    page.paragraph("lead", &study.sentence);
    for note in study
        .simulated
        .then_some(SIMULATED)
        .into_iter()
        .chain(study.notes.iter().map(String::as_str))
    {
        page.paragraph("note", note);
    }

    page.section(
        "Packets against F1",
        "Each dot is one model in one experiment. A ring marks a best trade-off: no other result has both as few \
         packets and as high an F1. Results far below every experiment's best are left out.",
    );
    page.figure("trade-off", figures::trade_off(study)?);
    add_scores(&mut page, study);
    page.section(
        "Packets by node",
        "Without heartbeats. On a node, the model is the scheme's best.",
    );
    page.figure("packets", figures::packets_by_node(study)?);
    add_series(&mut page, study)?;

    page.section("The whole cost", &options.conditions());
    page.paragraph("plain", MARKS);
    cost_grids(study, &highlights(study))
        .iter()
        .for_each(|grid| page.table(grid));
    if let Some(row) = study.recommended.map(|at| &study.results[at]) {
        page.section(
            &format!("Where {} errs", row.title()),
            "Rows by true and given class, on the paper's folds.",
        );
        page.table(&confusion_grid(&row.score.confusion, &study.classes));
    }
    page.section("Every result", MARKS);
    cost_grids(study, &(0..study.results.len()).collect::<Vec<_>>())
        .iter()
        .for_each(|grid| page.table(grid));
    attach_tables(&mut page, study);
    Ok(page.finish(provenance))
}

fn add_scores(page: &mut Page, study: &Study) {
    type Pick = fn(&Score) -> Option<f64>;
    let scores: [(&str, &str, Pick); 3] = [
        ("macro F1", "f1", |score| Some(score.macro_f1)),
        ("accuracy", "accuracy", |score| Some(score.accuracy)),
        ("macro F1, days left out", "f1-by-day", |score| {
            score.macro_f1_by_day
        }),
    ];
    page.section(
        "Scores",
        "Ten stratified folds without shuffling, as in Singh and Chaudhari's dataset 2, and then whole days left out \
         where there are three or more. Under full and shewhart the model runs at the sink.",
    );
    for (heading, name, pick) in scores
        .into_iter()
        .filter(|(.., pick)| pick(&study.results[0].score).is_some())
    {
        let mut grid = score_grid(study, pick);
        page.attach(&format!("{name}.csv"), grid.csv());
        grid.header[0] = heading.to_owned();
        page.table(&grid);
    }
    let thresholds = threshold_grid(study);
    if !thresholds.rows.is_empty() {
        page.table(&thresholds);
    }
}

fn attach_tables(page: &mut Page, study: &Study) {
    let result = |row: &Row| {
        let mut fields = json!(row);
        fields["thresholds"] = row.thresholds_text().into();
        fields
    };
    page.attach(
        "results.csv",
        Grid::of_fields(&study.results.iter().map(result).collect::<Vec<_>>()).csv(),
    );
    #[derive(serde::Serialize)]
    struct Share<'a> {
        result: String,
        #[serde(flatten)]
        node: &'a crate::NodeShare,
    }
    let shares = study.results.iter().flat_map(|row| {
        row.nodes.iter().map(|node| {
            json!(Share {
                result: row.title(),
                node
            })
        })
    });
    page.attach(
        "nodes.csv",
        Grid::of_fields(&shares.collect::<Vec<_>>()).csv(),
    );
}

/// The rows, within one run, in which the label changes most often.
fn busiest(dataset: &Dataset) -> Range<usize> {
    let changes = dataset.target.labels.windows(2).scan(0, |sum, pair| {
        *sum += usize::from(pair[0] != pair[1]);
        Some(*sum)
    });
    let before: Vec<_> = [0].into_iter().chain(changes).collect();
    let windows = dataset.runs().into_iter().flat_map(|run| {
        let length = run.len().min(WINDOW_ROWS);
        (run.start..=run.end - length).map(move |start| start..start + length)
    });
    let scored: Vec<_> = windows
        .map(|rows| (before[rows.end - 1] - before[rows.start], rows))
        .collect();
    // The middle of equally busy neighbours leaves some quiet on both sides.
    let equals = scored
        .chunk_by(|a, b| a.0 == b.0)
        .max_by_key(|equals| equals[0].0)
        .unwrap_or_default();
    equals
        .get(equals.len() / 2)
        .map_or(0..dataset.times.len(), |(_, rows)| rows.clone())
}

fn class_strip(
    name: String,
    colour: plotters::style::RGBColor,
    dataset: &Dataset,
    rows: Range<usize>,
    label: impl Fn(usize) -> Label,
) -> Strip {
    let stretch = |row: usize| (dataset.times[row]..dataset.row_end(row), label(row));
    Strip::of_classes(
        name,
        colour,
        &dataset.target.classes,
        (rows.start..rows.end - 1).map(stretch),
    )
}

fn add_series(page: &mut Page, study: &Study) -> Result<(), ReportError> {
    let draw = |dataset: &Dataset, rows: Range<usize>, mut strips: Vec<Strip>| {
        strips.push(class_strip(
            "truth".to_owned(),
            INK,
            dataset,
            rows.clone(),
            |row| dataset.target.labels[row].unwrap_or(Label::NONE),
        ));
        strips::draw(
            &strips,
            dataset.times[rows.start]..dataset.times[rows.end - 1],
            &dataset.time_zone,
            study.simulated,
        )
    };
    let (room, rows) = (&study.dataset, busiest(&study.dataset));
    let beliefs = study
        .experiments()
        .filter_map(Row::best)
        .filter(|row| row.scheme != tacit_learn::Scheme::Shewhart);
    let belief = |result: &Row| {
        let labels: Vec<_> = result
            .labels_by_day
            .as_ref()
            .unwrap_or(&result.labels)
            .iter()
            .collect();
        class_strip(
            result.title(),
            colour(result.scheme),
            room,
            rows.clone(),
            |row| labels[row],
        )
    };
    let beliefs: Vec<_> = beliefs.map(belief).collect();
    if !beliefs.is_empty() {
        page.section(
            "What the sink believes",
            "Each scheme's best model, out of fold, while the label changed most often.",
        );
        page.figure("beliefs", draw(room, rows.clone(), beliefs)?);
    }

    page.section(
        "Readings and truth",
        "The stretch in which the label changed most often, as in the paper's figure 4.",
    );
    let tasks = study
        .tasks
        .iter()
        .map(|task| &task.dataset)
        .take(MOST_NODES);
    for (number, dataset) in (1..).zip(tasks.chain(study.tasks.is_empty().then_some(room))) {
        let rows = busiest(dataset);
        let readings = |column: &Column| {
            let unit = if column.unit.is_empty() {
                String::new()
            } else {
                format!(" ({})", column.unit)
            };
            let line = rows
                .clone()
                .map(|row| (dataset.times[row], column.values[row]))
                .collect();
            let name = format!("{}: {}{unit}", column.node, column.name);
            Strip {
                name,
                colour: BLUE,
                classes: Vec::new(),
                lines: vec![line],
            }
        };
        let svg = draw(
            dataset,
            rows.clone(),
            dataset
                .columns
                .iter()
                .take(MOST_CHANNELS)
                .map(readings)
                .collect(),
        )?;
        // The page shows the first node, and the folder has them all.
        match number {
            1 => page.figure("readings-1", svg),
            _ => page.attach(&format!("readings-{number}.svg"), svg),
        }
    }
    Ok(())
}
