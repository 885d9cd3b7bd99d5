//! What a prediction of numbers scored, for people.

use tacit_learn::score::ExpectedError;
use tacit_study::predict::NumberScores;
use tacit_study::{NumberBaseline, text};

use super::wording::{days_or_weeks, print_training_time};
use crate::cli::output::table::{Table, left, right};

pub fn print(scores: &NumberScores) {
    print_stretches(scores);
    let mut table = Table::new([left(""), right("mean error"), right("within one")]);
    let row = |name: String, mae, share| [name, text::error(mae), text::share(share)];
    table.add_row(row("the answers".to_owned(), scores.mae, scores.within_one));
    for baseline in &scores.baselines {
        table.add_row(row(
            baseline_name(baseline, scores),
            baseline.mae,
            baseline.within_one,
        ));
    }
    table.print();
    print_line!();

    if let Some(best) = NumberBaseline::best(&scores.baselines) {
        let errors = format!(
            "they are off by {} on average, and {} by {}",
            text::error(scores.mae),
            baseline_name(best, scores),
            text::error(best.mae)
        );
        if scores.beats_baselines {
            print_line!("The answers beat every baseline: {errors}.");
        } else {
            print_line!(
                "The answers are no better than a baseline that needs no sensor: {errors}."
            );
        }
    }
    print_training_time(scores.rows_in_training_time, scores.scored_rows);
}

pub fn print_promise(name: &str, promise: &ExpectedError, scores: &NumberScores) {
    let place = match scores.mae {
        mae if mae > promise.high => "worse than",
        mae if mae < promise.low => "better than",
        _ => "within",
    };
    print_line!(
        "{name}: its mean error of {} is {place} the {} that training expected.",
        text::error(scores.mae),
        text::error_range(promise)
    );
}

fn baseline_name(baseline: &NumberBaseline, scores: &NumberScores) -> String {
    match baseline.name {
        NumberBaseline::CONSTANT => format!("always {}", scores.best_constant),
        name => format!("training's {name}"),
    }
}

fn print_stretches(scores: &NumberScores) {
    let Some((heading, stretches)) = days_or_weeks(&scores.days, &scores.weeks) else {
        return;
    };
    let mut table = Table::new([
        left(heading),
        right("rows"),
        right("mean error"),
        right("within one"),
    ]);
    for stretch in stretches {
        table.add_row([
            stretch.start.strftime("%a %F").to_string(),
            text::count(stretch.rows),
            text::error(stretch.mae),
            text::share(stretch.within_one),
        ]);
    }
    table.print();
    print_line!();
}
