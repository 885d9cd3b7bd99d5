//! When a node speaks.

use tacit_node::shewhart;
use tacit_protocol::downlink::{Configure, Feed, Query};
use tacit_protocol::program::{FULL, ProgramKind};
use tacit_protocol::uplink::{Reason, Uplink};
use tacit_protocol::wire::List;
use tacit_protocol::{BoardId, Label, MISSING, Settings};

use crate::bench::{Bench, SETTINGS};
use crate::board::LIGHT;
use crate::model::threshold;

pub const HOUR_MS: u32 = 3_600_000;

pub fn reports(heard: &[Uplink]) -> Vec<(Reason, Label)> {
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

/// Lets one period pass at each level of light.
pub fn lights(bench: &mut Bench, levels: &[i16]) -> Vec<Uplink> {
    let mut heard = Vec::new();
    for &level in levels {
        bench.board.light = level;
        heard.extend(bench.pass(SETTINGS.period_ms));
    }
    heard
}

/// Its label is 1 where the light is above 100.
fn quiet_node(settings: Settings) -> Bench {
    Bench::running(&threshold(LIGHT, 100, 4), settings)
}

/// In how many tenths of a second the node listens without sending.
fn listening_tenths(bench: &mut Bench, seconds: u32) -> usize {
    let mut tenths = 0;
    for _ in 0..10 * seconds {
        if bench.pass(100).is_empty() && bench.wait.listen {
            tenths += 1;
        }
    }
    tenths
}

#[test]
fn a_new_board_only_announces_itself_until_it_is_named() {
    let mut bench = Bench::blank();
    let heard = bench.pass(10_000);
    assert_eq!(heard.len(), 4);
    for message in heard {
        assert!(matches!(message, Uplink::Status(_)), "{message:?}");
    }

    let heard = bench.command(&Configure { settings: SETTINGS });
    assert_eq!(samples(&heard), [[20, 0]]);
}

#[test]
fn a_named_node_answers_a_roll_call_and_no_other_node_s_command() {
    let mut bench = quiet_node(SETTINGS);
    let rename = Configure {
        settings: Settings {
            node: BoardId(9),
            ..SETTINGS
        },
    };
    assert_eq!(bench.command_to(BoardId::UNNAMED, &rename), []);
    assert_eq!(bench.command_to(BoardId(9), &rename), []);

    let heard = bench.command_to(BoardId::UNNAMED, &Query { report: true });
    assert_eq!(reports(&heard), [(Reason::Heartbeat, Label(0))]);
}

#[test]
fn full_sends_every_sample_on_the_period_that_was_set() {
    let settings = Settings {
        period_ms: 500,
        ..SETTINGS
    };
    let mut bench = Bench::running(&FULL, settings);
    assert_eq!(samples(&bench.pass(10_000)).len(), 20);
}

#[test]
fn shewhart_sends_all_channels_when_one_passes_its_threshold() {
    let mut program = ProgramKind::Shewhart.header().to_vec();
    program.extend(shewhart::entry(LIGHT, 10));
    let mut bench = Bench::running(&program, SETTINGS);

    bench.board.temperature = 99;
    let heard = lights(&mut bench, &[5, 10, 11, 2, 0, MISSING]);
    assert_eq!(samples(&heard), [[99, 11], [99, 0], [99, MISSING]]);
}

#[test]
fn a_model_sends_changes_and_heartbeats_and_reads_only_its_own_sensor() {
    let mut bench = quiet_node(SETTINGS);
    let heard = lights(&mut bench, &[0, 200, 300, 200, 0]);
    let changes = [(Reason::Change, Label(1)), (Reason::Change, Label(0))];
    assert_eq!(reports(&heard), changes);
    assert_eq!(heard.len(), changes.len());

    let heard = bench.pass(3 * HOUR_MS);
    assert_eq!(reports(&heard), [(Reason::Heartbeat, Label(0)); 3]);
    assert_eq!(bench.board.sensed, [LIGHT]);
}

#[test]
fn audit_mode_streams_every_channel_with_the_label() {
    let mut bench = quiet_node(Settings {
        audit: true,
        ..SETTINGS
    });
    let heard = lights(&mut bench, &[200]);

    let Uplink::Sample(sample) = &heard[0] else {
        panic!("{heard:?}")
    };
    assert_eq!(sample.label, Label(1));
    assert_eq!(sample.readings, [20, 200]);
    assert_eq!(reports(&heard), [(Reason::Change, Label(1))]);
}

#[test]
fn an_unheard_change_is_retried_ever_more_seldom_and_keeps_its_time() {
    let mut bench = quiet_node(SETTINGS);
    bench.is_heard = false;
    lights(&mut bench, &[200]);

    let mut ages_s = Vec::new();
    for message in bench.pass(HOUR_MS) {
        let Uplink::Report(report) = message else {
            panic!("{message:?}")
        };
        assert_eq!(report.stamp.reason, Reason::Change);
        ages_s.push(report.stamp.age_ms / 1_000);
    }
    assert_eq!(
        ages_s,
        [1, 3, 7, 15, 31, 63, 127, 255, 511, 1_023, 1_923, 2_823]
    );

    bench.is_heard = true;
    assert_eq!(reports(&bench.pass(HOUR_MS)), [(Reason::Change, Label(1))]);
}

#[test]
fn a_sensor_that_fails_twice_is_a_reported_state_and_never_a_value() {
    let mut bench = quiet_node(SETTINGS);
    assert_eq!(lights(&mut bench, &[200, MISSING, 200]).len(), 1);

    let heard = lights(&mut bench, &[MISSING; 5]);
    assert_eq!(reports(&heard), [(Reason::Change, Label::NONE)]);
    assert_eq!(bench.node.answer().failed_channel, LIGHT);

    let heard = lights(&mut bench, &[200]);
    assert_eq!(reports(&heard), [(Reason::Change, Label(1))]);
}

#[test]
fn a_channel_that_the_board_lacks_is_a_fault() {
    let bench = Bench::running(&threshold(9, 100, 4), SETTINGS);
    assert_eq!(bench.node.answer().label, Label::NONE);
    assert_eq!(bench.node.answer().failed_channel, 9);
}

#[test]
fn a_sleeping_node_listens_often_after_an_upload_and_then_only_for_a_reply() {
    let mut bench = quiet_node(Settings {
        sleep: true,
        ..SETTINGS
    });
    assert!(listening_tenths(&mut bench, 180) > 150);
    // Its last listen ends within this.
    listening_tenths(&mut bench, 1);
    assert_eq!(listening_tenths(&mut bench, 600), 0);

    bench.is_heard = false;
    bench.board.light = 200;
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
        let readings = List::from_slice(&[level]).unwrap();
        reports(&bench.command(&Feed { number, readings }))
    };
    assert_eq!(feed(1, 200), [(Reason::First, Label(1))]);
    assert_eq!(feed(1, 0), []);
    assert_eq!(feed(2, 0), [(Reason::Change, Label(0))]);
    assert_eq!(bench.board.sensed, []);
}
