//! How a study combines nodes, weighs its results and reports its progress.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use tacit_learn::fusion::Rule;
use tacit_learn::{Kind, Scheme};
use tacit_recording::{Origin, Recording};
use tacit_study::{Error, Options, Progress, SchemeResult};

use crate::room::{
    EVENTS, FLICKERS, ON_CHANGE_PACKETS, ROWS, assert_starts_with, channel, is_flicker, no_visits,
    only_lda, recording, result, study, visits,
};

#[test]
fn zones_are_summed_and_one_that_was_never_occupied_is_told_so() {
    let room = recording(&[visits(0), visits(20), no_visits()]);
    let study = study(&room, &only_lda(&[]));
    assert_eq!(study.classes, ["0", "1", "2"]);
    assert_starts_with(&study.notes[0], "zone 3 was never occupied");

    let full = result(&study, "full lda");
    assert_eq!(full.cost.traffic.packets, 3 * ROWS);
    assert_eq!(full.cost.ideal_packets, 2 * EVENTS + 1);

    let on_change = result(&study, "on-change lda");
    let names: Vec<_> = on_change.nodes.iter().map(|node| &node.name).collect();
    assert_eq!(names, ["S1", "S2"]);
    assert_eq!(on_change.cost.ideal_packets, 2 * EVENTS);
    assert_eq!(on_change.cost.traffic.packets, 2 * ON_CHANGE_PACKETS);
    assert_eq!(
        on_change.score.accuracy,
        (ROWS - FLICKERS) as f64 / ROWS as f64 + cancelling_flickers()
    );
    assert!(on_change.score.macro_f1_by_day.unwrap() > 0.9);

    let settled = result(&study, "settled lda");
    assert!(settled.cost.traffic.packets <= on_change.cost.traffic.packets);
}

/// The share of rows on which one node wrongly gains a person as the other loses one.
fn cancelling_flickers() -> f64 {
    let first = visits(0);
    let second = visits(20);
    let cancelling = (0..ROWS).filter(|&row| is_flicker(row) && first[row] != second[row]);
    cancelling.count() as f64 / ROWS as f64
}

fn nodes_in_one_zone(count: usize) -> Recording {
    let mut room = recording(&vec![visits(0); count]);
    room.zones.truncate(1);
    for node in &mut room.nodes {
        node.zone = Some("zone 1".to_owned());
    }
    room
}

fn missed_events(room: &Recording, rule: Rule) -> usize {
    let options = Options {
        rules: [("zone 1".to_owned(), rule)].into(),
        ..only_lda(&[Scheme::OnChange])
    };
    study(room, &options).results[0].score.missed_events
}

#[test]
fn nodes_that_share_a_zone_follow_its_rule() {
    let mut room = nodes_in_one_zone(3);
    // The third node sees nothing, and so always says "empty".
    room.nodes[2].channels = vec![channel("Light", std::iter::repeat_n(5.0, ROWS))];

    assert_eq!(missed_events(&room, Rule::Any), 0);
    assert_eq!(missed_events(&room, Rule::All), 8);
    assert_eq!(missed_events(&room, Rule::Majority), 0);
}

#[test]
fn a_node_that_died_has_no_more_say() {
    // Its last word is "occupied", during the second day.
    const ROWS_LIVED: usize = 400;
    let mut room = nodes_in_one_zone(2);
    let dead = &mut room.nodes[1];
    dead.times.truncate(ROWS_LIVED);
    for channel in &mut dead.channels {
        channel.values.truncate(ROWS_LIVED);
    }

    assert_eq!(missed_events(&room, Rule::Any), 0);
}

fn is_as_good(result: &SchemeResult, other: &SchemeResult) -> bool {
    result.deciding_cost().traffic.packets <= other.deciding_cost().traffic.packets
        && result.score.deciding_f1() >= other.score.deciding_f1()
}

#[test]
fn no_result_beats_a_best_trade_off_and_every_other_is_matched() {
    let options = Options {
        models: vec![Kind::Lda, Kind::Gnb, Kind::Tree],
        ..Options::default()
    };
    let study = study(&recording(&[visits(0), visits(20)]), &options);

    for result in &study.results {
        let is_matched = study
            .results
            .iter()
            .filter(|other| other.best_trade_off && other.title() != result.title())
            .any(|other| is_as_good(other, result));
        assert_ne!(is_matched, result.best_trade_off, "{}", result.title());
    }
}

#[test]
fn a_result_gives_each_node_its_model() {
    let options = Options {
        models: vec![Kind::Lda, Kind::Tree],
        ..Options::default()
    };
    let study = study(&recording(&[visits(0), visits(20)]), &options);
    let index = study
        .results
        .iter()
        .position(|result| result.title() == "settled tree");

    let models = study.saved_models(index.unwrap()).unwrap();
    assert_eq!(models.len(), 2);
    for (_, model) in models {
        assert_eq!(model.scheme, Scheme::Settled);
        assert_eq!(model.model, "tree");
    }
}

#[test]
fn unlabelled_and_proposed_rows_are_lived_through_and_not_scored() {
    let mut room = recording(&[visits(0)]);
    room.zones[0].spans.drain(..100);
    for span in &mut room.zones[0].spans[..50] {
        span.origin = Origin::Cluster;
    }
    let study = study(&room, &only_lda(&[Scheme::OnChange]));

    assert_eq!(study.rows, ROWS);
    assert_eq!(study.labelled_rows, ROWS - 150);
    assert_eq!(study.results[0].score.confusion.total(), ROWS as u64 - 150);
    assert_eq!(study.results[0].cost.traffic.packets, ON_CHANGE_PACKETS);
}

#[test]
fn progress_reaches_its_total() {
    let has_finished = AtomicBool::new(false);
    let on_progress = |progress: Progress| {
        if progress.done == progress.total {
            has_finished.store(true, Relaxed);
        }
        true
    };
    let room = recording(&[visits(0), visits(20)]);
    tacit_study::study(&room, &only_lda(&[]), &on_progress).unwrap();
    assert!(has_finished.into_inner());
}

#[test]
fn a_study_and_a_training_can_be_cancelled() {
    let room = recording(&[visits(0), visits(20)]);
    let options = only_lda(&[]);
    let cancel_early = |progress: Progress| progress.done < 5;

    let studied = tacit_study::study(&room, &options, &cancel_early);
    assert!(matches!(studied, Err(Error::Cancelled)));
    let trained = tacit_study::train(&room, &options, &cancel_early);
    assert!(matches!(trained, Err(Error::Cancelled)));
}
