//! What the tables' figures mean, in the same words in a terminal, on a screen and on a page.

use itertools::Itertools;
use tacit_learn::features::{Clock, Features, Senses};

use crate::{NodeTraining, Score, Study, ZoneTraining, text};

/// What the marks of [`cost_grids`](super::cost_grids) mean.
pub const MARKS: &str = "> is recommended, and * marks the best trade-offs between packets and F1.";

/// Why the reproduction is not what choices go by.
pub const PAPER: &str = "The paper's ten folds, and days left out, test a model on the neighbours \
                         of rows that it learned from, and show it the readings alone.";

const FORWARD: &str = "Each model learned from the past and was tested on what followed, from several \
                       starting points.";

// What the ranges in a paper's tables are.
pub(super) const OVER_STARTS: &str =
    "A range over starts runs from the F1 of the test's worst starting point to that of its best.";
pub(super) const EXPECTED: &str = "A range to expect is a forecast for days to come, from the spread \
                                   between days and starting points. It is no confidence interval.";
pub(super) const NO_RANGES: &str = "The recording is too short for ranges.";

/// What a table of numbers shows.
pub const NUMBERS: [&str; 3] = [
    FORWARD,
    "Errors are in the labels' own units, and packets are over the whole recording.",
    "The constant is the past's median, and the timetable has one for each half hour.",
];

/// Why a zone's choice does not go by its forward test.
const FEW_DAYS: &str = "With so few days the paper's tests decide, and they flatter a model. The test \
                        on later rows is harsh, since it learns from only the first part.";

/// How the models were tested, given the score of any of them.
pub fn test(score: &Score) -> &'static str {
    match score.outlook {
        Some(_) => FORWARD,
        None => {
            "There is too little to test forward in time, so these are the paper's tests, which \
             flatter a model."
        }
    }
}

/// `None` if every day kept to the routine.
pub fn unusual_days(score: &Score) -> Option<String> {
    let days = text::counted(score.off_routine()?.days, "day");
    Some(format!(
        "Unusual days break the room's routine, as a holiday does. The test had {days} like that."
    ))
}

/// What a model with these `features` is shown, without our terms.
pub fn shown(features: Features) -> String {
    let senses = match features.senses {
        Senses::Readings => "the sensors' levels",
        Senses::ReadingsAndTrends => "the sensors' levels, and how they rise and fall",
        Senses::Trends => "how the readings rise and fall, without levels that drift",
    };
    let clock = match features.clock {
        Clock::Unread => "",
        Clock::TimeOfDay => ", with the time of day",
        Clock::TimeOfWeek => ", with the time and weekday",
    };
    format!("{senses}{clock}")
}

/// The lines under a node's [`candidate_grid`](super::candidate_grid).
pub fn of_candidates(node: &NodeTraining) -> Vec<String> {
    let of_numbers = node.number.iter().flat_map(|_| NUMBERS.map(str::to_owned));
    let features = node.candidates.iter().map(|candidate| candidate.features);
    of_numbers
        .chain(of_models(node.any_score(), features))
        .collect()
}

/// Given the score of any of some models, and what each is shown.
fn of_models(score: Option<&Score>, features: impl Iterator<Item = Features>) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(score) = score {
        lines.push(test(score).to_owned());
        if score.outlook.is_some() {
            lines.push(
                "Packets are over the whole recording, and events over the tested part.".to_owned(),
            );
        }
        lines.extend(unusual_days(score));
    }
    for features in features.unique().filter(|&set| set != Features::READINGS) {
        lines.push(format!("{features}: {}.", shown(features)));
    }
    lines
}

/// The heading of a study's first test, and how that went.
pub fn first_test(study: &Study) -> (&'static str, &'static str) {
    if study.has_too_few_days {
        ("The test on later rows", FEW_DAYS)
    } else {
        ("The test that decides", test(study.any_score()))
    }
}

/// The lines under a [`zone_grid`](super::zone_grid).
pub fn of_zone(zone: &ZoneTraining) -> Vec<String> {
    let first = zone.candidates.first();
    let features = zone.candidates.iter().map(|candidate| candidate.features);
    let mut lines = Vec::from_iter(zone.number.iter().flat_map(|_| NUMBERS.map(str::to_owned)));
    lines.extend(of_models(
        first.and_then(|first| first.score.as_ref()),
        features,
    ));
    if first.is_some_and(|first| first.macro_f1_later_rows.is_some()) {
        lines[0] = FEW_DAYS.to_owned();
    }
    lines
}

/// A line for each set of features in a study's forward test, with the schemes that had it.
pub fn shown_by_scheme(study: &Study) -> Vec<String> {
    let results = || study.results.iter();
    let line = |features: Features| {
        let alike = results().filter(|result| result.score.features() == Some(features));
        let schemes = alike.map(|result| result.scheme.to_string()).unique();
        let schemes = text::list(&schemes.collect_vec());
        format!(
            "Under {schemes}, models are shown {features}: {}.",
            shown(features)
        )
    };
    let features = results().filter_map(|result| result.score.features());
    features.unique().map(line).collect()
}

/// What the confusion matrix of a trained model counts.
pub fn confusion(score: &Score) -> &'static str {
    match score.outlook {
        Some(_) => "in rows, averaged over the starting points",
        None => "in rows",
    }
}
