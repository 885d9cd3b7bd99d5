//! The tables of a study.

use tacit_learn::Kind;

use crate::report::grid::Grid;
use crate::{SchemeResult, Score, Study, text};

/// What the marks of [`cost_grids`] mean.
pub const MARKS_LEGEND: &str =
    "> is recommended, and * marks the best trade-offs between packets and F1.";

/// The paper's table 2: one of the scores, by experiment and model. Each experiment's best is bold.
pub fn score_grid(study: &Study, pick_score: impl Fn(&Score) -> Option<f64>) -> Grid {
    let mut kinds: Vec<_> = Kind::at_sink().collect();
    kinds.push(Kind::Logistic);
    kinds.retain(|&kind| study.results.iter().any(|result| result.model == kind));
    let kind_names: Vec<_> = kinds.iter().map(|kind| kind.name()).collect();

    let mut grid = Grid::new(&["experiment"], &kind_names);
    for (row, results) in study.experiments().enumerate() {
        let score_of = |&kind: &Kind| {
            let result = results.iter().find(|result| result.model == kind)?;
            pick_score(&result.score)
        };
        let scores: Vec<Option<f64>> = kinds.iter().map(score_of).collect();
        let best = scores.iter().flatten().copied().reduce(f64::max);

        let mut cells = vec![results[0].experiment.clone()];
        for score in scores {
            if score.is_some() && score == best {
                grid.embolden(row, cells.len());
            }
            cells.push(text::score(score));
        }
        grid.rows.push(cells);
    }
    grid
}

/// What each Shewhart experiment's thresholds were.
pub fn threshold_grid(study: &Study) -> Grid {
    let mut grid = Grid::new(&["experiment", "thresholds"], &[]);
    for result in study.experiments().filter_map(<[_]>::first) {
        if result.thresholds.is_some() {
            grid.rows
                .push(vec![result.experiment.clone(), result.thresholds_text()]);
        }
    }
    grid
}

/// The indexes of each experiment's best result, the best trade-offs and the recommended one.
pub fn highlights(study: &Study) -> Vec<usize> {
    let best_titles: Vec<_> = study
        .best_of_each_experiment()
        .map(SchemeResult::title)
        .collect();
    let stands_out = |&index: &usize| {
        let result = &study.results[index];
        result.best_trade_off
            || study.recommended == Some(index)
            || best_titles.contains(&result.title())
    };
    (0..study.results.len()).filter(stands_out).collect()
}

/// The whole cost of the results at `indexes`: on the air, and then to the user and the node.
pub fn cost_grids(study: &Study, indexes: &[usize]) -> [Grid; 2] {
    [
        marked_grid(study, indexes, &TRAFFIC_HEADINGS, traffic_cells),
        marked_grid(study, indexes, &CONSEQUENCE_HEADINGS, consequence_cells),
    ]
}

/// The results at `indexes`, each behind its [`MARKS_LEGEND`].
fn marked_grid(
    study: &Study,
    indexes: &[usize],
    headings: &[&str],
    figure_cells: fn(&SchemeResult) -> Vec<String>,
) -> Grid {
    let mut grid = Grid::new(&["", "result"], headings);
    for &index in indexes {
        let result = &study.results[index];
        let mut marks = String::new();
        if study.recommended == Some(index) {
            marks.push('>');
        }
        if result.best_trade_off {
            marks.push('*');
        }

        let mut cells = vec![marks, result.title()];
        cells.extend(figure_cells(result));
        grid.rows.push(cells);
    }
    grid
}

const TRAFFIC_HEADINGS: [&str; 6] = [
    "F1",
    "F1\nby day",
    "packets",
    "ideal",
    "with\nheartbeats",
    "with\nacks",
];

fn traffic_cells(SchemeResult { score, cost, .. }: &SchemeResult) -> Vec<String> {
    vec![
        text::score(Some(score.macro_f1)),
        text::score(score.macro_f1_by_day),
        text::count(cost.traffic.packets),
        text::count(cost.ideal_packets),
        text::count(cost.packets_with_heartbeats),
        text::count(cost.packets_with_acknowledgements),
    ]
}

const CONSEQUENCE_HEADINGS: [&str; 7] = [
    "events\nmissed",
    "false\nchanges",
    "median\ndelay",
    "worst\ndelay",
    "bytes",
    "fits",
    "battery\n(estimate)",
];

fn consequence_cells(SchemeResult { score, cost, .. }: &SchemeResult) -> Vec<String> {
    let fits = match cost.fits.as_slice() {
        [] => "none",
        [board] => board,
        _ => "any",
    };
    vec![
        format!("{}/{}", score.missed_events, score.events),
        text::count(score.false_changes),
        text::delay(score.median_delay_s),
        text::delay(score.worst_delay_s),
        cost.model_bytes.to_string(),
        fits.to_owned(),
        text::battery_life(cost.battery_days),
    ]
}
