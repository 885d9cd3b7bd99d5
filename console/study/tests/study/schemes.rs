use std::sync::Mutex;

use tacit_learn::fusion::Rule;
use tacit_learn::{Kind, Scheme};
use tacit_node::shewhart::entry;
use tacit_protocol::program;
use tacit_recording::Origin;
use tacit_study::{Error, Options};

use crate::room::{PERIOD, ROWS, channel, quick, recording, result, study, visits};

#[test]
fn zones_are_summed_and_one_that_was_never_occupied_is_told_so() {
    let room = recording(&[visits(0), visits(20), vec![false; ROWS]]);
    let study = study(&room, &quick(&[]));
    assert_eq!(study.classes, ["0", "1", "2"]);
    assert!(
        study
            .notes
            .iter()
            .any(|note| note.starts_with("zone 3 was never occupied")),
        "{:?}",
        study.notes
    );

    let (full, plain, settled) = (
        result(&study, "full lda"),
        result(&study, "on-change lda"),
        result(&study, "settled lda"),
    );
    assert_eq!(full.cost.traffic.packets, 3 * ROWS);
    assert_eq!(
        plain
            .nodes
            .iter()
            .map(|node| &node.name)
            .collect::<Vec<_>>(),
        ["S1", "S2"]
    );
    assert_eq!(
        (plain.cost.ideal_packets, full.cost.ideal_packets),
        (2 * 17, 2 * 17 + 1)
    );
    // Each node flickers on twelve rows, and a flicker is two packets.
    assert_eq!(plain.cost.traffic.packets, 2 * (17 + 2 * 12));
    assert_eq!(
        plain.score.accuracy,
        (ROWS - 12) as f64 / ROWS as f64 + cancelling_flickers()
    );
    assert!(settled.cost.traffic.packets <= plain.cost.traffic.packets);
    assert!(plain.score.macro_f1_by_day.is_some_and(|f1| f1 > 0.9));
}

/// The share of rows on which one node wrongly gains a person as the other loses one.
fn cancelling_flickers() -> f64 {
    let (first, second) = (visits(0), visits(20));
    (0..ROWS)
        .filter(|&row| row % 97 == 50 && first[row] != second[row])
        .count() as f64
        / ROWS as f64
}

#[test]
fn nodes_that_share_a_zone_follow_its_rule() {
    let mut room = recording(&[visits(0), visits(0), visits(0)]);
    room.zones.truncate(1);
    room.nodes
        .iter_mut()
        .for_each(|node| node.zone = Some("zone 1".to_owned()));
    // The third node sees nothing, and so always says "empty".
    room.nodes[2].channels = vec![channel("Light", std::iter::repeat_n(5.0, ROWS))];
    let missed = |rule| {
        let options = Options {
            rules: [("zone 1".to_owned(), rule)].into(),
            ..quick(&[Scheme::OnChange])
        };
        study(&room, &options).results[0].score.missed_events
    };
    assert_eq!(Rule::ALL.map(missed), [0, 8, 0]);
}

#[test]
fn a_node_that_died_has_no_more_say() {
    let mut room = recording(&[visits(0), visits(0)]);
    room.zones.truncate(1);
    let dead = &mut room.nodes[1];
    dead.zone = Some("zone 1".to_owned());
    // Its last word is "occupied", during the second day.
    dead.times.truncate(400);
    dead.channels
        .iter_mut()
        .for_each(|channel| channel.values.truncate(400));
    let options = Options {
        rules: [("zone 1".to_owned(), Rule::Any)].into(),
        ..quick(&[Scheme::OnChange])
    };
    assert_eq!(study(&room, &options).results[0].score.missed_events, 0);
}

#[test]
fn a_quiet_node_sends_one_heartbeat_an_hour_and_none_across_a_gap() {
    let mut room = recording(&[visits(0)]);
    let options = Options {
        thresholds: vec!["1000".parse().unwrap()],
        ..quick(&[Scheme::Shewhart])
    };
    let traffic = study(&room, &options).results[0].cost.traffic;
    assert_eq!(
        (
            traffic.packets,
            traffic.heartbeats,
            traffic.acknowledgements
        ),
        (1, 97, 98)
    );

    let week = 2_016 * PERIOD;
    room.nodes[0].times[ROWS / 2..]
        .iter_mut()
        .for_each(|time| *time += week);
    room.zones[0].spans[ROWS / 2..]
        .iter_mut()
        .for_each(|span| (span.start, span.end) = (span.start + week, span.end + week));
    assert_eq!(study(&room, &options).results[0].cost.traffic, traffic);
}

#[test]
fn loss_costs_retries_where_changes_are_acknowledged_and_accuracy_where_they_are_not() {
    let room = recording(&[visits(0)]);
    let options = quick(&[Scheme::Full, Scheme::OnChange]);
    let (clean, lossy) = (
        study(&room, &options),
        study(
            &room,
            &Options {
                loss: 0.3,
                ..options.clone()
            },
        ),
    );
    let (before, after) = (
        result(&clean, "on-change lda"),
        result(&lossy, "on-change lda"),
    );
    assert_eq!(
        (before.cost.traffic.retries, before.cost.traffic.lost),
        (0, 0)
    );
    assert_eq!(after.cost.traffic.packets, before.cost.traffic.packets);
    // A packet and its acknowledgement both get through 49 times in 100, so each takes about two tries.
    let tries = after.cost.traffic.sent() as f64 / before.cost.traffic.sent() as f64;
    assert!((1.7..2.4).contains(&tries), "{tries}");
    assert!(after.cost.battery_days < before.cost.battery_days);
    assert!(after.score.accuracy > before.score.accuracy - 0.002);

    let streamed = result(&lossy, "full lda");
    assert!(
        (0.26..0.34)
            .contains(&(streamed.cost.traffic.lost as f64 / streamed.cost.traffic.sent() as f64))
    );
    assert!(streamed.score.worst_delay_s > result(&clean, "full lda").score.worst_delay_s);
}

#[test]
fn thresholds_go_by_order_or_by_name_and_reach_the_node() {
    let room = recording(&[visits(0), visits(20)]);
    let with = |set: &str| {
        let options = Options {
            thresholds: vec![set.parse().unwrap()],
            ..quick(&[Scheme::Shewhart])
        };
        tacit_study::study(&room, &options, &|_| true)
    };
    let (ordered, named) = (with("5, 5, 50").unwrap(), with("light=50").unwrap());
    assert_eq!(
        ordered.results[0].thresholds_text(),
        "Temp=5,Humidity=5,Light=50"
    );
    assert_eq!(named.results[0].cost.traffic.packets, 2 * (17 + 2 * 12));
    assert_eq!(
        ordered.results[0].cost.traffic.packets,
        named.results[0].cost.traffic.packets
    );
    assert_eq!(
        with("S2.Light=50").unwrap().results[0].nodes[0]
            .cost
            .traffic
            .packets,
        1
    );
    assert!(matches!(
        with("1,2"),
        Err(Error::ThresholdCount { given: 2, .. })
    ));
    assert!(with("Sound=1").unwrap_err().to_string().contains("Sound"));

    let (node, model) = &named.saved_models(0).unwrap()[1];
    let steps = (50.0 / model.inputs[2].encoding.resolution()).round() as u16;
    let entries = [entry(1, u16::MAX), entry(2, u16::MAX), entry(3, steps)];
    assert_eq!(node, "S2");
    assert_eq!(
        model.program,
        [
            &program::ProgramKind::Shewhart.header(),
            entries.as_flattened()
        ]
        .concat()
    );
}

#[test]
fn shewhart_is_loosened_to_the_packets_of_the_node_models() {
    let thresholds = vec!["0.1,0.1,1".parse().unwrap()];
    let options = Options {
        thresholds,
        ..quick(&[Scheme::Shewhart, Scheme::OnChange])
    };
    let study = study(&recording(&[visits(0)]), &options);
    let (loose, rival) = (
        result(&study, "shewhart as on-change lda"),
        result(&study, "on-change lda"),
    );
    assert_eq!(loose.equal_packets_to.as_deref(), Some("on-change lda"));
    assert!(
        loose
            .cost
            .traffic
            .packets
            .abs_diff(rival.cost.traffic.packets)
            < 5
    );
    assert!(
        result(&study, "shewhart 1 lda").cost.traffic.packets > 10 * rival.cost.traffic.packets
    );
}

#[test]
fn no_result_beats_a_best_trade_off_and_every_other_is_matched() {
    let options = Options {
        models: vec![Kind::Lda, Kind::Gnb, Kind::Tree],
        ..Options::default()
    };
    let study = study(&recording(&[visits(0), visits(20)]), &options);
    for row in &study.results {
        let is_matched = study
            .results
            .iter()
            .filter(|other| other.best_trade_off && other.title() != row.title())
            .any(|other| {
                other.cost.traffic.packets <= row.cost.traffic.packets
                    && other.score.deciding_f1() >= row.score.deciding_f1()
            });
        assert_ne!(is_matched, row.best_trade_off, "{}", row.title());
    }
    let settled = study
        .results
        .iter()
        .position(|row| row.title() == "settled tree")
        .unwrap();
    let models = study.saved_models(settled).unwrap();
    assert_eq!(
        models
            .iter()
            .map(|(_, model)| (model.scheme.name(), &*model.model))
            .collect::<Vec<_>>(),
        [("settled", "tree"); 2]
    );
}

#[test]
fn unlabelled_and_proposed_rows_are_lived_through_and_not_scored() {
    let mut room = recording(&[visits(0)]);
    room.zones[0].spans.drain(..100);
    room.zones[0].spans[..50]
        .iter_mut()
        .for_each(|span| span.origin = Origin::Cluster);
    let study = study(&room, &quick(&[Scheme::OnChange]));
    assert_eq!((study.rows, study.labelled_rows), (ROWS, ROWS - 150));
    assert_eq!(study.results[0].score.confusion.total(), ROWS as u64 - 150);
    assert_eq!(study.results[0].cost.traffic.packets, 17 + 2 * 12);
}

#[test]
fn progress_reaches_its_total_and_can_be_cancelled() {
    let (room, options) = (recording(&[visits(0), visits(20)]), quick(&[]));
    let seen = Mutex::new(Vec::new());
    let note = |progress| {
        seen.lock().unwrap().push(progress);
        true
    };
    tacit_study::study(&room, &options, &note).unwrap();
    assert!(matches!(
        tacit_study::train(&room, &options, &|progress| progress.done < 5),
        Err(Error::Cancelled)
    ));
    assert!(
        seen.into_inner()
            .unwrap()
            .iter()
            .any(|progress| progress.done == progress.total)
    );
    assert!(matches!(
        tacit_study::study(&room, &options, &|progress| progress.done < 5),
        Err(Error::Cancelled)
    ));
}
