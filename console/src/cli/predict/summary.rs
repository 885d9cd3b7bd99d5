//! A prediction, for people.

use itertools::Itertools;
use tacit_lab::names;
use tacit_learn::Scheme;
use tacit_study::predict::{NodePrediction, Prediction, PromiseCheck, Scores, ZonePrediction};
use tacit_study::report::confusion_grid;
use tacit_study::text;

use crate::cli::output::table::{Table, left, right};

/// More days than this are shown by the week.
const MOST_DAYS: usize = 16;

pub fn print(prediction: &Prediction) {
    print_rows(prediction);
    print_nodes(&prediction.nodes);
    print_line!();
    print_zones(&prediction.zones);
    if let Some(scores) = &prediction.scores {
        print_line!("{}", confusion_grid(&scores.confusion, &scores.classes));
        print_stretches(scores);
        print_scores(scores);
    } else if prediction.nodes.iter().all(|node| node.scores.is_none())
        && prediction.zones.iter().all(|zone| zone.scores.is_none())
    {
        print_line!(
            "No answer has a label to be scored against. If the source has labels, name them with --label."
        );
    }

    for node in &prediction.nodes {
        print_verdict(&node.name, node.poor, node.promise, node.scores.as_ref());
    }
    for zone in &prediction.zones {
        print_verdict(&zone.name, zone.poor, zone.promise, zone.scores.as_ref());
        print_fallbacks(zone);
    }
    for note in &prediction.notes {
        print_line!("{note}");
    }
    if prediction.simulated {
        print_line!("The source, or what the models learned from, is simulated.");
    }
}

fn print_rows(prediction: &Prediction) {
    let Prediction {
        times, time_zone, ..
    } = prediction;
    let ends = times.first().into_iter().chain(times.last());
    let of_classes = prediction.rows_of_class.iter();
    let mut shares: Vec<_> = of_classes
        .map(|(class, &rows)| format!("{} \"{class}\"", text::count(rows)))
        .collect();
    if prediction.unanswered_rows > 0 {
        shares.push(format!(
            "{} without an answer",
            text::count(prediction.unanswered_rows)
        ));
    }
    print_line!(
        "{} from {}: {}.\n",
        text::counted(prediction.rows, "row"),
        ends.map(|time| time.readable(time_zone)).join(" to "),
        text::list(&shares)
    );
}

fn print_nodes(nodes: &[NodePrediction]) {
    let mut table = Table::new([
        left("node"),
        left("model"),
        left("reads"),
        right("packets"),
        right("with heartbeats"),
        right("accuracy"),
        right("F1"),
    ]);
    for node in nodes {
        let scores = node.scores.as_ref();
        table.add_row([
            node.name.clone(),
            match node.scheme {
                Scheme::Idle => node.scheme.to_string(),
                scheme => format!("{}, {scheme}", node.model),
            },
            names::listed(node.channels.iter().map(String::as_str)),
            text::count(node.packets.packets),
            text::count(node.packets.packets_with_heartbeats),
            text::score(scores.map(|scores| scores.accuracy)),
            text::score(scores.map(|scores| scores.macro_f1)),
        ]);
    }
    table.print();
}

fn print_zones(zones: &[ZonePrediction]) {
    if zones.is_empty() {
        return;
    }
    let mut table = Table::new([
        left("zone"),
        left("model"),
        right("nodes"),
        right("packets"),
        right("degraded rows"),
        right("accuracy"),
        right("F1"),
    ]);
    for zone in zones {
        let scores = zone.scores.as_ref();
        let members = zone.members.len();
        table.add_row([
            zone.name.clone(),
            format!("{}, {}", zone.model, zone.scheme),
            format!("{} of {members}", members - zone.absent.len()),
            text::count(zone.packets.packets),
            text::count(zone.degraded_rows),
            text::score(scores.map(|scores| scores.accuracy)),
            text::score(scores.map(|scores| scores.macro_f1)),
        ]);
    }
    table.print();
    print_line!();
}

fn print_fallbacks(zone: &ZonePrediction) {
    // The note on absent members already tells of their one fallback.
    if !zone.absent.is_empty() && zone.fallbacks.len() == 1 {
        return;
    }
    for fallback in &zone.fallbacks {
        let expect = |f1| format!(", of which training expected an F1 of {f1:.3}");
        print_line!(
            "{}: for {} it fell back on {}{}.",
            zone.name,
            text::counted(fallback.rows, "row"),
            text::list(&fallback.members),
            fallback.expected_macro_f1.map(expect).unwrap_or_default()
        );
    }
}

fn print_stretches(scores: &Scores) {
    let (heading, stretches) = match scores.days.len() {
        ..=1 => return,
        2..=MOST_DAYS => ("day", &scores.days),
        _ => ("week from", &scores.weeks),
    };
    let mut table = Table::new([left(heading), right("rows"), right("accuracy"), right("F1")]);
    for stretch in stretches {
        table.add_row([
            stretch.start.strftime("%a %F").to_string(),
            text::count(stretch.rows),
            text::score(Some(stretch.accuracy)),
            text::score((stretch.true_classes > 1).then_some(stretch.macro_f1)),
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
    print_line!(
        "The F1 is {macro_f1:.3} and the accuracy {accuracy:.3}. Always answering \"{}\" would give {:.3} and {:.3}.",
        baseline.class,
        baseline.macro_f1,
        baseline.accuracy
    );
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
    if scores.rows_in_training_time > 0 {
        print_line!(
            "{} of the {} scored rows lie in the time that it learned from. In the same room those are no test: \
             leave them out with --from.",
            text::count(scores.rows_in_training_time),
            text::count(scores.scored_rows)
        );
    }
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

fn print_verdict(name: &str, is_poor: bool, check: PromiseCheck, scores: Option<&Scores>) {
    if is_poor {
        print_line!("{name}: training found this model poor, and did not recommend it.");
    }
    let Some((promise, scores)) = check.expected.zip(scores) else {
        return;
    };
    let place = match check.within_expected {
        Some(true) => "within",
        _ if scores.macro_f1 < promise.low => "below",
        _ => "above",
    };
    print_line!(
        "{name}: its F1 of {:.3} is {place} the {} that training expected.",
        scores.macro_f1,
        text::range(&promise)
    );
}
