//! The tables of a study.

use tacit_learn::Kind;
use tacit_learn::features::Features;

use super::deciding::DecidingColumns;
use crate::report::grid::Grid;
use crate::{SchemeResult, Score, Study, text};

/// One of the scores by experiment and model, as in the paper's table 2. Each row's best is bold.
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

/// What needs no sensor, in the forward test.
pub fn baseline_grid(study: &Study) -> Grid {
    let deciding = DecidingColumns::like(Some(study.any_score())).without_expected();
    let mut grid = Grid::new(&["with no sensor"], &deciding.headings_before(&[]));
    for baseline in &study.baselines {
        let mut cells = vec![baseline.name.clone()];
        cells.extend(deciding.of_baseline(baseline));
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

/// The results at `indexes` in the test that decides: what they give, and the rest of their cost.
pub fn cost_grids(study: &Study, indexes: &[usize]) -> [Grid; 2] {
    let deciding = DecidingColumns::like(Some(study.any_score()));
    let headings = deciding.headings_before(&["packets", "battery\n(estimate)"]);
    let mut outcomes = Grid::new(&["", "result"], &headings);
    let mut costs = Grid::new(&["", "result", "shown"], &COST_HEADINGS);

    for &index in indexes {
        let result = &study.results[index];
        let cost = result.deciding_cost();
        let name = vec![marks(study, index), result.title()];
        let outcome = vec![
            text::count(cost.traffic.packets),
            text::battery_life(cost.battery_days),
        ];
        let scores = deciding.of_model(Some(&result.score));
        outcomes.rows.push([name.clone(), scores, outcome].concat());
        costs.rows.push([name, cost_cells(result)].concat());
    }
    [outcomes, costs]
}

/// [`MARKS`](crate::report::captions::MARKS) explains them.
fn marks(study: &Study, index: usize) -> String {
    let mut marks = String::new();
    if study.recommended == Some(index) {
        marks.push('>');
    }
    if study.results[index].best_trade_off {
        marks.push('*');
    }
    marks
}

const COST_HEADINGS: [&str; 5] = [
    "ideal\npackets",
    "with\nheartbeats",
    "with\nacks",
    "bytes",
    "fits",
];

fn cost_cells(result: &SchemeResult) -> Vec<String> {
    let cost = result.deciding_cost();
    let features = result.score.features().unwrap_or(Features::READINGS);
    let fits = match cost.fits.as_slice() {
        [] => "none",
        [board] => board,
        _ => "any",
    };
    vec![
        features.to_string(),
        text::count(cost.ideal_packets),
        text::count(cost.packets_with_heartbeats),
        text::count(cost.packets_with_acknowledgements),
        cost.model_bytes.to_string(),
        fits.to_owned(),
    ]
}

/// The results at `indexes` in the reproduction of the paper, with the packets sent there.
pub fn paper_grid(study: &Study, indexes: &[usize]) -> Grid {
    let mut grid = Grid::new(&["result"], &PAPER_HEADINGS);
    let results = indexes.iter().map(|&index| &study.results[index]);
    grid.rows.extend(results.map(paper_cells));
    grid
}

const PAPER_HEADINGS: [&str; 7] = [
    "F1 on\nten folds",
    "F1 on days\nleft out",
    "packets",
    "events\nmissed",
    "false\nchanges",
    "median\ndelay",
    "worst\ndelay",
];

fn paper_cells(result: &SchemeResult) -> Vec<String> {
    let SchemeResult { score, cost, .. } = result;
    vec![
        result.title(),
        text::score(Some(score.macro_f1)),
        text::score(score.macro_f1_by_day),
        text::count(cost.traffic.packets),
        format!("{}/{}", score.missed_events, score.events),
        text::count(score.false_changes),
        text::delay(score.median_delay_s),
        text::delay(score.worst_delay_s),
    ]
}
