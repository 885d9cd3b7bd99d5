//! When a node speaks.

use tacit_node::shewhart;
use tacit_protocol::downlink::{Configure, Feed, Query};
use tacit_protocol::program::{FULL, ProgramKind};
use tacit_protocol::uplink::{Reason, Uplink};
use tacit_protocol::wire::List;
use tacit_protocol::{BoardId, Label, MISSING, Settings};

use crate::bench::{Bench, LIGHT, PERIOD, SETTINGS, threshold};

const HOUR: u32 = 3_600_000;

fn reports(heard: &[Uplink]) -> Vec<(Reason, Label)> {
    let report = |message: &Uplink| match message {
        Uplink::Report(report) => Some((report.stamp.reason, report.answer.label)),
        _ => None,
    };
    heard.iter().filter_map(report).collect()
}

fn samples(heard: &[Uplink]) -> Vec<Vec<i16>> {
    let sample = |message: &Uplink| match message {
        Uplink::Sample(sample) => Some(sample.readings.to_vec()),
        _ => None,
    };
    heard.iter().filter_map(sample).collect()
}

fn lights(bench: &mut Bench, levels: &[i16]) -> Vec<Uplink> {
    let sample = |&level: &i16| {
        bench.board.readings[1] = level;
        bench.pass(PERIOD)
    };
    levels.iter().flat_map(sample).collect()
}

fn quiet_node(settings: Settings) -> Bench {
    Bench::running(&threshold(LIGHT, 100, 4), settings)
}

#[test]
fn a_new_board_only_announces_itself_until_it_is_named() {
    let mut bench = Bench::blank();
    let heard = bench.pass(10_000);
    assert!(
        heard.len() == 4
            && heard
                .iter()
                .all(|message| matches!(message, Uplink::Status(_)))
    );
    assert_eq!(
        samples(&bench.command(&Configure { settings: SETTINGS })),
        [[20, 0]]
    );
}

#[test]
fn a_named_node_answers_a_roll_call_and_no_other_node_s_command() {
    let mut bench = quiet_node(SETTINGS);
    let other = Configure {
        settings: Settings {
            node: BoardId(9),
            ..SETTINGS
        },
    };
    assert_eq!(
        [
            bench.command_to(BoardId(0), &other),
            bench.command_to(BoardId(9), &other)
        ],
        [[], []]
    );
    assert_eq!(
        reports(&bench.command_to(BoardId(0), &Query { report: true })),
        [(Reason::Heartbeat, Label(0))]
    );
}

#[test]
fn full_sends_every_sample_on_the_period_that_was_set() {
    let mut bench = Bench::running(
        &FULL,
        Settings {
            period_ms: 500,
            ..SETTINGS
        },
    );
    assert_eq!(samples(&bench.pass(10_000)).len(), 20);
}

#[test]
fn shewhart_sends_all_channels_when_one_passes_its_threshold() {
    let program = [
        &ProgramKind::Shewhart.header()[..],
        &shewhart::entry(LIGHT, 10),
    ]
    .concat();
    let mut bench = Bench::running(&program, SETTINGS);
    bench.board.readings[0] = 99;
    assert_eq!(
        samples(&lights(&mut bench, &[5, 10, 11, 2, 0, MISSING])),
        [[99, 11], [99, 0], [99, MISSING]]
    );
}

#[test]
fn a_model_sends_changes_and_heartbeats_and_reads_only_its_own_sensor() {
    let mut bench = quiet_node(SETTINGS);
    let heard = lights(&mut bench, &[0, 200, 300, 200, 0]);
    assert_eq!(
        (reports(&heard), heard.len()),
        (
            vec![(Reason::Change, Label(1)), (Reason::Change, Label(0))],
            2
        )
    );
    assert_eq!(
        reports(&bench.pass(3 * HOUR)),
        [(Reason::Heartbeat, Label(0)); 3]
    );
    assert_eq!(bench.board.sensed, [LIGHT]);
}

#[test]
fn audit_mode_streams_every_channel_with_the_label() {
    let heard = lights(
        &mut quiet_node(Settings {
            audit: true,
            ..SETTINGS
        }),
        &[200],
    );
    assert!(
        matches!(&heard[0], Uplink::Sample(sample) if sample.label == Label(1) && sample.readings == [20, 200])
    );
    assert_eq!(reports(&heard), [(Reason::Change, Label(1))]);
}

#[test]
fn an_unheard_change_is_retried_ever_more_seldom_and_keeps_its_time() {
    let mut bench = quiet_node(SETTINGS);
    bench.is_heard = false;
    lights(&mut bench, &[200]);
    let ages = bench.pass(HOUR).into_iter().map(|message| match message {
        Uplink::Report(report) if report.stamp.reason == Reason::Change => {
            report.stamp.age_ms / 1_000
        }
        other => panic!("{other:?}"),
    });
    assert_eq!(
        ages.collect::<Vec<_>>(),
        [1, 3, 7, 15, 31, 63, 127, 255, 511, 1_023, 1_923, 2_823]
    );
    bench.is_heard = true;
    assert_eq!(reports(&bench.pass(HOUR)), [(Reason::Change, Label(1))]);
}

#[test]
fn a_sensor_that_fails_twice_is_a_reported_state_and_never_a_value() {
    let mut bench = quiet_node(SETTINGS);
    assert_eq!(lights(&mut bench, &[200, MISSING, 200]).len(), 1);
    assert_eq!(
        reports(&lights(&mut bench, &[MISSING; 5])),
        [(Reason::Change, Label::NONE)]
    );
    assert_eq!(bench.node.answer().failed_channel, LIGHT);
    assert_eq!(
        reports(&lights(&mut bench, &[200])),
        [(Reason::Change, Label(1))]
    );
}

#[test]
fn a_channel_that_the_board_lacks_is_a_fault() {
    let answer = Bench::running(&threshold(9, 100, 4), SETTINGS)
        .node
        .answer();
    assert_eq!((answer.label, answer.failed_channel), (Label::NONE, 9));
}

#[test]
fn a_sleeping_node_listens_often_after_an_upload_and_then_only_for_a_reply() {
    let mut bench = quiet_node(Settings {
        sleep: true,
        ..SETTINGS
    });
    let mut listening_tenths = |seconds: u32| {
        (0..10 * seconds)
            .filter(|_| bench.pass(100).is_empty() && bench.wait.listen)
            .count()
    };
    assert!(listening_tenths(180) > 150);
    listening_tenths(1);
    assert_eq!(listening_tenths(600), 0);
    bench.is_heard = false;
    bench.board.readings[1] = 200;
    while bench.pass(100).is_empty() {}
    assert!(bench.wait.listen);
}

#[test]
fn a_fed_node_takes_each_number_once_and_leaves_its_sensors_alone() {
    let mut bench = quiet_node(Settings {
        fed: true,
        ..SETTINGS
    });
    let mut feed = |number, level| {
        reports(&bench.command(&Feed {
            number,
            readings: List::from_slice(&[level]).unwrap(),
        }))
    };
    assert_eq!(
        [feed(1, 200), feed(1, 0), feed(2, 0)],
        [
            vec![(Reason::First, Label(1))],
            vec![],
            vec![(Reason::Change, Label(0))]
        ]
    );
    assert_eq!(bench.board.sensed, []);
}
