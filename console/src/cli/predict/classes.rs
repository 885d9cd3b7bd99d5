//! What a prediction of classes scored, for people.

use tacit_lab::names;
use tacit_learn::score::Expected;
use tacit_study::predict::Scores;
use tacit_study::report::confusion_grid;
use tacit_study::text;

use super::wording::{days_or_weeks, print_training_time};
use crate::cli::output::table::{Table, left, right};

pub fn print(scores: &Scores) {
    print_line!("{}", confusion_grid(&scores.confusion, &scores.classes));
    print_stretches(scores);
    print_scores(scores);
}

pub fn print_promise(name: &str, promise: &Expected, scores: &Scores) {
    let Some(f1) = scores.macro_f1 else {
        return;
    };
    let place = match f1 {
        f1 if f1 < promise.low => "below",
        f1 if f1 > promise.high => "above",
        _ => "within",
    };
    print_line!(
        "{name}: its F1 of {f1:.3} is {place} the {} that training expected.",
        text::range(promise)
    );
}

fn print_stretches(scores: &Scores) {
    let Some((heading, stretches)) = days_or_weeks(&scores.days, &scores.weeks) else {
        return;
    };
    let mut table = Table::new([left(heading), right("rows"), right("accuracy"), right("F1")]);
    for stretch in stretches {
        table.add_row([
            stretch.start.strftime("%a %F").to_string(),
            text::count(stretch.rows),
            text::score(Some(stretch.accuracy)),
            text::score(stretch.macro_f1),
        ]);
    }
    table.print();
    print_line!();
}

fn print_scores(scores: &Scores) {
    let Scores {
        accuracy,
        macro_f1,
        commonest_class: baseline,
        ..
    } = scores;
    let class = &baseline.class;
    match macro_f1.zip(baseline.macro_f1) {
        Some((f1, baseline_f1)) => print_line!(
            "The F1 is {f1:.3} and the accuracy {accuracy:.3}. Always answering \"{class}\" would \
             give {baseline_f1:.3} and {:.3}.",
            baseline.accuracy
        ),
        None => print_line!(
            "The accuracy is {accuracy:.3}. Every label is \"{class}\", so there is no F1: \
             that takes two classes."
        ),
    }
    let delay = scores
        .median_delay_s
        .map(|delay| format!(" The median delay was {}.", text::delay(Some(delay))));
    print_line!(
        "It missed {} of {}, and made {}.{}",
        text::count(scores.missed_events),
        text::counted(scores.events, "event"),
        text::counted(scores.false_changes, "false change"),
        delay.unwrap_or_default()
    );
    print_training_time(scores.rows_in_training_time, scores.scored_rows);
    for (class, rows) in scores.unanswered_classes() {
        print_line!(
            "The source has {} of \"{class}\", and the models never gave that answer. \
             They may not have learned it: train on more of it, from several days.",
            text::counted(rows as usize, "row")
        );
    }
    if !scores.unknown_classes.is_empty() {
        print_line!(
            "The source has classes that the models never learned, which count as mistakes: {}. \
             For head counts, try --presence.",
            names::listed(scores.unknown_classes.iter().map(String::as_str))
        );
    }
}
