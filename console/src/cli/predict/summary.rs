//! A prediction, for people.

use itertools::Itertools;
use tacit_lab::names;
use tacit_learn::Scheme;
use tacit_learn::score::Promise;
use tacit_recording::LabelNumber;
use tacit_study::predict::{
    NodePrediction, NumberScores, Prediction, PromiseCheck, Scores, ZonePrediction,
};
use tacit_study::text;

use super::{classes, numbers};
use crate::cli::output::table::{Column, Table, left, right};

/// How a node's or a zone's answers compare with the labels.
enum Scored<'a> {
    Classes(&'a Scores),
    Numbers(&'a NumberScores),
    Unscored,
}

impl<'a> Scored<'a> {
    fn new(scores: &'a Option<Scores>, errors: &'a Option<NumberScores>) -> Self {
        match (scores, errors) {
            (Some(scores), _) => Self::Classes(scores),
            (None, Some(errors)) => Self::Numbers(errors),
            (None, None) => Self::Unscored,
        }
    }

    fn of_node(node: &'a NodePrediction) -> Self {
        Self::new(&node.scores, &node.errors)
    }

    fn of_zone(zone: &'a ZonePrediction) -> Self {
        Self::new(&zone.scores, &zone.errors)
    }
}

pub fn print(prediction: &Prediction) {
    print_rows(prediction);
    print_nodes(&prediction.nodes, prediction.gives_numbers);
    print_line!();
    print_zones(&prediction.zones, prediction.gives_numbers);
    print_overall_scores(prediction);

    for node in &prediction.nodes {
        print_verdict(&node.name, node.poor, node.promise, Scored::of_node(node));
    }
    for zone in &prediction.zones {
        print_verdict(&zone.name, zone.poor, zone.promise, Scored::of_zone(zone));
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
    let mut shares = describe_answers(prediction);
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

/// The range of the numbers, or else the rows of each class.
fn describe_answers(prediction: &Prediction) -> Vec<String> {
    let rows_of_class = &prediction.rows_of_class;
    let numbers = rows_of_class
        .keys()
        .filter_map(|text| text.parse::<LabelNumber>().ok());
    if prediction.gives_numbers
        && let Some((lowest, highest)) = numbers.minmax().into_option()
    {
        return vec![format!("answers from {lowest} to {highest}")];
    }
    rows_of_class
        .iter()
        .map(|(class, &rows)| format!("{} \"{class}\"", text::count(rows)))
        .collect()
}

fn print_overall_scores(prediction: &Prediction) {
    let of_nodes = prediction.nodes.iter().map(Scored::of_node);
    let mut parts = of_nodes.chain(prediction.zones.iter().map(Scored::of_zone));
    let is_any_scored = parts.any(|part| !matches!(part, Scored::Unscored));
    match Scored::new(&prediction.scores, &prediction.errors) {
        Scored::Classes(scores) => classes::print(scores),
        Scored::Numbers(errors) => numbers::print(errors),
        Scored::Unscored if is_any_scored => {}
        Scored::Unscored => print_line!(
            "No answer has a label to be scored against. If the source has labels, name them with \
             --label."
        ),
    }
}

fn print_nodes(nodes: &[NodePrediction], gives_numbers: bool) {
    let [first, second] = score_columns(gives_numbers);
    let mut table = Table::new([
        left("node"),
        left("model"),
        left("reads"),
        right("packets"),
        right("with heartbeats"),
        first,
        second,
    ]);
    for node in nodes {
        let [first, second] = score_cells(Scored::of_node(node), gives_numbers);
        table.add_row([
            node.name.clone(),
            match node.scheme {
                Scheme::Idle => node.scheme.to_string(),
                scheme => format!("{}, {scheme}", node.model),
            },
            names::listed(node.channels.iter().map(String::as_str)),
            text::count(node.packets.packets),
            text::count(node.packets.packets_with_heartbeats),
            first,
            second,
        ]);
    }
    table.print();
}

fn print_zones(zones: &[ZonePrediction], gives_numbers: bool) {
    if zones.is_empty() {
        return;
    }
    let [first, second] = score_columns(gives_numbers);
    let mut table = Table::new([
        left("zone"),
        left("model"),
        right("nodes"),
        right("packets"),
        right("degraded rows"),
        first,
        second,
    ]);
    for zone in zones {
        let [first, second] = score_cells(Scored::of_zone(zone), gives_numbers);
        let members = zone.members.len();
        table.add_row([
            zone.name.clone(),
            format!("{}, {}", zone.model, zone.scheme),
            format!("{} of {members}", members - zone.absent.len()),
            text::count(zone.packets.packets),
            text::count(zone.degraded_rows),
            first,
            second,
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
        let expect = |score| format!(", of which training expected {score}");
        print_line!(
            "{}: for {} it fell back on {}{}.",
            zone.name,
            text::counted(fallback.rows, "row"),
            text::list(&fallback.members),
            text::about_score(fallback.expected_macro_f1, fallback.expected_mae)
                .map(expect)
                .unwrap_or_default()
        );
    }
}

fn score_columns(gives_numbers: bool) -> [Column; 2] {
    let headings = if gives_numbers {
        ["mean error", "within one"]
    } else {
        ["accuracy", "F1"]
    };
    headings.map(right)
}

/// Under the [`score_columns`].
fn score_cells(scored: Scored, gives_numbers: bool) -> [String; 2] {
    match scored {
        Scored::Numbers(errors) => [text::error(errors.mae), text::share(errors.within_one)],
        Scored::Classes(scores) if !gives_numbers => {
            [Some(scores.accuracy), scores.macro_f1].map(text::score)
        }
        _ => [None, None].map(text::score),
    }
}

fn print_verdict(name: &str, is_poor: bool, check: PromiseCheck, scored: Scored) {
    if is_poor {
        print_line!("{name}: training found this model poor, and did not recommend it.");
    }
    match (&check.expected, scored) {
        (Some(Promise::F1(promise)), Scored::Classes(scores)) => {
            classes::print_promise(name, promise, scores)
        }
        (Some(Promise::Error(promise)), Scored::Numbers(errors)) => {
            numbers::print_promise(name, promise, errors)
        }
        _ => {}
    }
}
