//! The tables of a training.

use itertools::Itertools;

use super::BASELINES;
use super::deciding::DecidingColumns;
use super::numbers::{NumberRow, number_grid};
use crate::report::grid::{Grid, choice_mark};
use crate::{Baseline, Candidate, Cost, NodeTraining, Score, ZoneCandidate, ZoneTraining, text};

/// More channels than this are counted, and not named.
const MAX_CHANNELS_IN_CELL: usize = 2;

/// One node's models, under what they read and are shown, and then the baselines. `>` marks the
/// model at `chosen`.
pub fn candidate_grid(node: &NodeTraining, chosen: Option<usize>) -> Grid {
    if let Some(number) = &node.number {
        let rows = node.candidates.iter().filter_map(|candidate| {
            Some(NumberRow {
                inputs: inputs_line(candidate),
                name: candidate.model.to_string(),
                errors: candidate.errors?,
                cost: &candidate.cost,
            })
        });
        return number_grid("model", &Vec::from_iter(rows), chosen, &number.baselines);
    }
    let deciding = DecidingColumns::like(node.any_score());
    let mut grid = Grid::new(&["", "model"], &deciding.headings_before(&COST_HEADINGS));
    let schemes = node.candidates.iter().map(|candidate| candidate.scheme);
    let has_one_scheme = schemes.dedup().count() == 1;

    for (index, candidate) in node.candidates.iter().enumerate() {
        grid.group_under(inputs_line(candidate));

        let name = if has_one_scheme {
            candidate.model.to_string()
        } else {
            format!("{} {}", candidate.scheme, candidate.model)
        };
        let mut cells = vec![choice_mark(chosen == Some(index)), name];
        cells.extend(deciding.of_model(candidate.score.as_ref()));
        cells.extend(cost_cells(candidate.score.as_ref(), &candidate.cost));
        grid.rows.push(cells);
    }
    add_baselines(&mut grid, &node.baselines, &deciding);
    grid
}

/// The ways to decide a zone, under what they read, and then the baselines. `>` marks the one at
/// `chosen`.
pub fn zone_grid(zone: &ZoneTraining, chosen: Option<usize>) -> Grid {
    let inputs_line =
        |way: &ZoneCandidate| format!("From {}, shown {}:", way.reads(), way.features);
    if let Some(number) = &zone.number {
        let rows = zone.candidates.iter().filter_map(|candidate| {
            Some(NumberRow {
                inputs: inputs_line(candidate),
                name: candidate.to_string(),
                errors: candidate.errors?,
                cost: &candidate.cost,
            })
        });
        return number_grid("way", &Vec::from_iter(rows), chosen, &number.baselines);
    }
    let deciding = DecidingColumns::like(
        zone.candidates
            .first()
            .and_then(|first| first.score.as_ref()),
    );
    let mut candidates = zone.candidates.iter();
    let has_later_rows = candidates.any(|candidate| candidate.macro_f1_later_rows.is_some());
    let mut headings = Vec::from_iter(has_later_rows.then_some("F1 on\nlater rows"));
    headings.extend(COST_HEADINGS);
    let mut grid = Grid::new(&["", "way"], &deciding.headings_before(&headings));
    for (index, candidate) in zone.candidates.iter().enumerate() {
        grid.group_under(inputs_line(candidate));

        let mut cells = vec![choice_mark(chosen == Some(index)), candidate.to_string()];
        cells.extend(deciding.of_model(candidate.score.as_ref()));
        cells.extend(
            candidate
                .macro_f1_later_rows
                .map(|f1| text::score(Some(f1))),
        );
        cells.extend(cost_cells(candidate.score.as_ref(), &candidate.cost));
        grid.rows.push(cells);
    }
    add_baselines(&mut grid, &zone.baselines, &deciding);
    grid
}

fn inputs_line(candidate: &Candidate) -> String {
    let channels = text::channels(&candidate.channels);
    format!("On {channels}, shown {}:", candidate.features)
}

const COST_HEADINGS: [&str; 4] = ["packets", "events\nmissed", "bytes", "battery\n(estimate)"];

fn cost_cells(score: Option<&Score>, cost: &Cost) -> [String; 4] {
    let missed_events = score.map(|score| format!("{}/{}", score.missed_events, score.events));
    [
        text::count(cost.traffic.packets),
        text::or_dash(missed_events),
        cost.model_bytes.to_string(),
        text::battery_life(cost.battery_days),
    ]
}

fn add_baselines(grid: &mut Grid, baselines: &[Baseline], deciding: &DecidingColumns) {
    if !baselines.is_empty() {
        grid.add_subheading(BASELINES.to_owned());
    }
    for baseline in baselines {
        let mut cells = vec![String::new(), baseline.name.clone()];
        cells.extend(deciding.of_baseline(baseline));
        cells.extend(baseline.packets.map(text::count));
        grid.add_short_row(cells);
    }
}

/// One line for each node, with the candidate that was chosen for it.
pub fn choice_grid<'a>(choices: impl Iterator<Item = (&'a NodeTraining, Option<usize>)>) -> Grid {
    let choices: Vec<_> = choices.collect();
    let has_classes = choices.iter().any(|(node, _)| !node.classes.is_empty());
    let has_numbers = choices.iter().any(|(node, _)| node.number.is_some());
    let [score, expected] = match (has_classes, has_numbers) {
        (_, false) => ["F1", "F1 to\nexpect"],
        (false, true) => ["mean\nerror", "error to\nexpect"],
        (true, true) => ["F1, or\nmean error", "to\nexpect"],
    };
    let mut grid = Grid::new(
        &["node", "model", "reads"],
        &[score, expected, "packets", "battery\n(estimate)"],
    );
    for (node, chosen) in choices {
        let mut cells = vec![node.name.clone()];
        match chosen {
            Some(index) => cells.extend(choice_cells(&node.candidates[index])),
            None => cells.push("none".to_owned()),
        }
        grid.add_short_row(cells);
    }
    grid
}

fn choice_cells(candidate: &Candidate) -> Vec<String> {
    let score = candidate.score.as_ref();
    let (figure, expected) = match &candidate.errors {
        Some(errors) => (
            text::error(errors.mae),
            errors.expected.as_ref().map(text::error_range),
        ),
        None => (
            text::score(score.map(Score::deciding_f1)),
            score.and_then(Score::expected).as_ref().map(text::range),
        ),
    };
    vec![
        candidate.model.to_string(),
        channels_cell(&candidate.channels),
        figure,
        text::or_dash(expected),
        text::count(candidate.cost.traffic.packets),
        text::battery_life(candidate.cost.battery_days),
    ]
}

fn channels_cell(channels: &[String]) -> String {
    if channels.len() > MAX_CHANNELS_IN_CELL {
        format!("{} channels", channels.len())
    } else {
        channels.join(",")
    }
}
