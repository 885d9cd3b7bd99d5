//! The tables of a training.

use itertools::Itertools;

use super::deciding::DecidingColumns;
use super::numbers::{NumberRow, number_grid};
use crate::report::grid::Grid;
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

    let mut last_inputs = String::new();
    for (index, candidate) in node.candidates.iter().enumerate() {
        let inputs = inputs_line(candidate);
        if inputs != last_inputs {
            grid.add_subheading(inputs.clone());
            last_inputs = inputs;
        }

        let mark = if chosen == Some(index) { ">" } else { "" };
        let name = if has_one_scheme {
            candidate.model.to_string()
        } else {
            format!("{} {}", candidate.scheme, candidate.model)
        };
        let mut cells = vec![mark.to_owned(), name];
        cells.extend(deciding.of_model(candidate.score.as_ref()));
        cells.extend(cost_cells(candidate.score.as_ref(), &candidate.cost));
        grid.rows.push(cells);
    }
    add_baselines(&mut grid, &node.baselines, &deciding);
    grid
}

/// The ways to decide a zone, under what they read, and then the baselines. `>` marks the one at `chosen`.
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
    let mut last_inputs = String::new();
    for (index, candidate) in zone.candidates.iter().enumerate() {
        let inputs = inputs_line(candidate);
        if inputs != last_inputs {
            grid.add_subheading(inputs.clone());
            last_inputs = inputs;
        }

        let mark = if chosen == Some(index) { ">" } else { "" };
        let mut cells = vec![mark.to_owned(), candidate.to_string()];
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

fn inputs_line(
    Candidate {
        channels, features, ..
    }: &Candidate,
) -> String {
    format!("On {}, shown {features}:", text::channels(channels))
}

const COST_HEADINGS: [&str; 4] = ["packets", "events\nmissed", "bytes", "battery\n(estimate)"];

fn cost_cells(score: Option<&Score>, cost: &Cost) -> [String; 4] {
    let missed_events = match score {
        Some(score) => format!("{}/{}", score.missed_events, score.events),
        None => text::DASH.to_owned(),
    };
    [
        text::count(cost.traffic.packets),
        missed_events,
        cost.model_bytes.to_string(),
        text::battery_life(cost.battery_days),
    ]
}

fn add_baselines(grid: &mut Grid, baselines: &[Baseline], deciding: &DecidingColumns) {
    if !baselines.is_empty() {
        grid.add_subheading("Baselines, which a model should beat:".to_owned());
    }
    for baseline in baselines {
        let mut cells = vec![String::new(), baseline.name.clone()];
        cells.extend(deciding.of_baseline(baseline));
        cells.extend(baseline.packets.map(text::count));
        cells.resize(grid.header.len(), String::new());
        grid.rows.push(cells);
    }
}

/// One line for each node, with the candidate that was chosen for it.
pub fn choice_grid<'a>(choices: impl Iterator<Item = (&'a NodeTraining, Option<usize>)>) -> Grid {
    let choices: Vec<_> = choices.collect();
    let with_numbers = choices
        .iter()
        .filter(|(node, _)| node.number.is_some())
        .count();
    let with_classes = choices
        .iter()
        .filter(|(node, _)| !node.classes.is_empty())
        .count();
    let [score, expected] = match (with_classes, with_numbers) {
        (_, 0) => ["F1", "F1 to\nexpect"],
        (0, _) => ["mean\nerror", "error to\nexpect"],
        _ => ["F1, or\nmean error", "to\nexpect"],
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
        cells.resize(grid.header.len(), String::new());
        grid.rows.push(cells);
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
        expected.unwrap_or_else(|| text::DASH.to_owned()),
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
