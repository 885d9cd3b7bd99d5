//! The tables of a training.

use crate::report::grid::Grid;
use crate::{Candidate, NodeTraining, Score, text};

/// More channels than this are counted, and not named.
const MAX_NAMED_CHANNELS: usize = 2;

/// One node's models side by side. `>` marks the one at `chosen`.
pub fn candidate_grid(node: &NodeTraining, chosen: Option<usize>) -> Grid {
    let mut grid = Grid::new(&["", "model", "reads"], &CANDIDATE_HEADINGS);
    for (index, candidate) in node.candidates.iter().enumerate() {
        let mark = if chosen == Some(index) { ">" } else { "" };
        let is_only_scheme = node
            .candidates
            .iter()
            .all(|other| other.scheme == candidate.scheme);
        let name = if is_only_scheme {
            candidate.model.to_string()
        } else {
            format!("{} {}", candidate.scheme, candidate.model)
        };

        let mut cells = vec![mark.to_owned(), name, channels_cell(&candidate.channels)];
        cells.extend(candidate_cells(candidate));
        grid.rows.push(cells);
    }
    grid
}

const CANDIDATE_HEADINGS: [&str; 9] = [
    "accuracy",
    "F1",
    "F1\nby day",
    "packets",
    "with\nheartbeats",
    "events\nmissed",
    "median\ndelay",
    "bytes",
    "battery\n(estimate)",
];

fn candidate_cells(Candidate { score, cost, .. }: &Candidate) -> Vec<String> {
    let score = score.as_ref();
    let missed_events = match score {
        Some(score) => format!("{}/{}", score.missed_events, score.events),
        None => text::DASH.to_owned(),
    };
    vec![
        text::score(score.map(|score| score.accuracy)),
        text::score(score.map(|score| score.macro_f1)),
        text::score(score.and_then(|score| score.macro_f1_by_day)),
        text::count(cost.traffic.packets),
        text::count(cost.packets_with_heartbeats),
        missed_events,
        text::delay(score.and_then(|score| score.median_delay_s)),
        cost.model_bytes.to_string(),
        text::battery_life(cost.battery_days),
    ]
}

/// One line for each node, with the candidate that was chosen for it.
pub fn choice_grid<'a>(choices: impl Iterator<Item = (&'a NodeTraining, Option<usize>)>) -> Grid {
    let mut grid = Grid::new(
        &["node", "model", "reads"],
        &["F1", "packets", "battery\n(estimate)"],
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
    vec![
        candidate.model.to_string(),
        channels_cell(&candidate.channels),
        text::score(candidate.score.as_ref().map(Score::deciding_f1)),
        text::count(candidate.cost.traffic.packets),
        text::battery_life(candidate.cost.battery_days),
    ]
}

fn channels_cell(channels: &[String]) -> String {
    if channels.len() > MAX_NAMED_CHANNELS {
        format!("{} channels", channels.len())
    } else {
        channels.join(",")
    }
}
