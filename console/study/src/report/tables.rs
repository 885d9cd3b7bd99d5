//! The tables of a study and of a training.

use tacit_learn::Kind;
use tacit_learn::score::Confusion;

use super::Grid;
use crate::{Candidate, Cost, NodeTraining, Row, Score, Study, text};

/// The paper's table 2: one of the scores, by experiment and model. Each experiment's best is strong.
pub fn score_grid(study: &Study, score: impl Fn(&Score) -> Option<f64>) -> Grid {
    let mut kinds = Kind::AT_SINK.to_vec();
    kinds.push(Kind::Logistic);
    kinds.retain(|&kind| study.results.iter().any(|row| row.model == kind));
    let header: Vec<_> = ["experiment"]
        .into_iter()
        .chain(kinds.iter().map(|kind| kind.name()))
        .collect();
    let mut grid = Grid::new(1, &header, []);
    for (line, rows) in study.experiments().enumerate() {
        let of = |&kind: &Kind| {
            rows.iter()
                .find(|row| row.model == kind)
                .and_then(|row| score(&row.score))
        };
        let best = kinds.iter().filter_map(of).reduce(f64::max);
        let is_best = |&column: &usize| best.is_some() && of(&kinds[column - 1]) == best;
        grid.strong.extend(
            (1..=kinds.len())
                .filter(is_best)
                .map(|column| (line, column)),
        );
        grid.rows.push(
            [rows[0].experiment.clone()]
                .into_iter()
                .chain(kinds.iter().map(of).map(text::score))
                .collect(),
        );
    }
    grid
}

/// Each experiment's best result, the best trade-offs and the recommended one, as indexes.
pub fn highlights(study: &Study) -> Vec<usize> {
    let best: Vec<_> = study.experiments().filter_map(Row::best).collect();
    let stands_out = |&at: &usize| {
        let row = &study.results[at];
        row.best_trade_off
            || study.recommended == Some(at)
            || best.iter().any(|&best| std::ptr::eq(best, row))
    };
    (0..study.results.len()).filter(stands_out).collect()
}

/// The results at `indexes`, each behind its marks: `>` if it is recommended, `*` if it is a best trade-off.
fn marked_grid(
    study: &Study,
    indexes: &[usize],
    header: &[&str],
    cells: fn(&Score, &Cost) -> Vec<String>,
) -> Grid {
    let line = |&at: &usize| {
        let row = &study.results[at];
        let marks = [
            (study.recommended == Some(at), ">"),
            (row.best_trade_off, "*"),
        ];
        let marks = marks
            .into_iter()
            .filter_map(|(applies, mark)| applies.then_some(mark))
            .collect();
        [vec![marks, row.title()], cells(&row.score, &row.cost)].concat()
    };
    Grid::new(
        2,
        &[&["", "result"], header].concat(),
        indexes.iter().map(line),
    )
}

/// The whole cost of the results at `indexes`: on the air, and then to the user and the node.
pub fn cost_grids(study: &Study, indexes: &[usize]) -> [Grid; 2] {
    let header = [
        "F1",
        "F1\nby day",
        "packets",
        "ideal",
        "with\nheartbeats",
        "with\nacks",
    ];
    let air = marked_grid(study, indexes, &header, |score, cost| {
        let scores = [Some(score.macro_f1), score.macro_f1_by_day].map(text::score);
        let counts = [
            cost.traffic.packets,
            cost.ideal_packets,
            cost.packets_with_heartbeats,
            cost.packets_with_acknowledgements,
        ];
        scores.into_iter().chain(counts.map(text::count)).collect()
    });
    let header = [
        "events\nmissed",
        "false\nchanges",
        "median\ndelay",
        "worst\ndelay",
        "bytes",
        "fits",
        "battery\n(estimate)",
    ];
    let rest = marked_grid(study, indexes, &header, |score, cost| {
        vec![
            format!("{}/{}", score.missed_events, score.events),
            text::count(score.false_changes),
            text::delay(score.median_delay_s),
            text::delay(score.worst_delay_s),
            cost.model_bytes.to_string(),
            if cost.fits.len() > 1 {
                "any"
            } else {
                cost.fits.first().map_or("none", String::as_str)
            }
            .to_owned(),
            text::life(cost.battery_days),
        ]
    });
    [air, rest]
}

/// One node's models side by side. `>` marks the one at `chosen`.
pub fn candidate_grid(node: &NodeTraining, chosen: Option<usize>) -> Grid {
    let header = [
        "",
        "model",
        "reads",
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
    let line = |(
        at,
        Candidate {
            model,
            scheme,
            channels,
            score,
            cost,
            ..
        },
    ): (usize, &Candidate)| {
        let score = score.as_ref();
        vec![
            if chosen == Some(at) { ">" } else { "" }.to_owned(),
            if node.candidates.iter().all(|it| it.scheme == *scheme) {
                model.to_string()
            } else {
                format!("{scheme} {model}")
            },
            reads(channels),
            text::score(score.map(|score| score.accuracy)),
            text::score(score.map(|score| score.macro_f1)),
            text::score(score.and_then(|score| score.macro_f1_by_day)),
            text::count(cost.traffic.packets),
            text::count(cost.packets_with_heartbeats),
            score.map_or("-".to_owned(), |score| {
                format!("{}/{}", score.missed_events, score.events)
            }),
            text::delay(score.and_then(|score| score.median_delay_s)),
            cost.model_bytes.to_string(),
            text::life(cost.battery_days),
        ]
    };
    Grid::new(3, &header, node.candidates.iter().enumerate().map(line))
}

/// One line for each node, with the candidate that was chosen for it.
pub fn choice_grid<'a>(choices: impl Iterator<Item = (&'a NodeTraining, Option<usize>)>) -> Grid {
    let header = [
        "node",
        "model",
        "reads",
        "F1",
        "packets",
        "battery\n(estimate)",
    ];
    let line = |(node, chosen): (&NodeTraining, Option<usize>)| {
        let Some(Candidate {
            model,
            channels,
            score,
            cost,
            ..
        }) = chosen.map(|at| &node.candidates[at])
        else {
            return [&node.name, "none", "", "", "", ""]
                .map(str::to_owned)
                .to_vec();
        };
        let (f1, packets) = (
            text::score(score.as_ref().map(Score::deciding_f1)),
            text::count(cost.traffic.packets),
        );
        vec![
            node.name.clone(),
            model.to_string(),
            reads(channels),
            f1,
            packets,
            text::life(cost.battery_days),
        ]
    };
    Grid::new(3, &header, choices.map(line))
}

fn reads(channels: &[String]) -> String {
    if channels.len() > 2 {
        format!("{} channels", channels.len())
    } else {
        channels.join(",")
    }
}

/// True classes down, and given ones across.
pub fn confusion_grid(confusion: &Confusion, classes: &[String]) -> Grid {
    let met: Vec<_> = (0..classes.len())
        .filter(|&class| confusion.f1(class).is_some())
        .collect();
    let header: Vec<_> = ["true \\ given"]
        .into_iter()
        .chain(met.iter().map(|&class| classes[class].as_str()))
        .collect();
    let line = |&truth: &usize| {
        let counts = met
            .iter()
            .map(|&given| text::count(confusion.count(truth, given) as usize));
        [classes[truth].clone()].into_iter().chain(counts).collect()
    };
    Grid {
        strong: (0..met.len()).map(|at| (at, at + 1)).collect(),
        ..Grid::new(1, &header, met.iter().map(line))
    }
}

/// What each Shewhart experiment's thresholds were.
pub fn threshold_grid(study: &Study) -> Grid {
    let sets = study
        .experiments()
        .map(|rows| &rows[0])
        .filter(|row| row.thresholds.is_some());
    Grid::new(
        2,
        &["experiment", "thresholds"],
        sets.map(|row| vec![row.experiment.clone(), row.thresholds_text()]),
    )
}
