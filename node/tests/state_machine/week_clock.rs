//! How a node learns the time of week, keeps it, and gives it to its model.

use tacit_protocol::downlink::{AckWithTime, Feed, Query};
use tacit_protocol::uplink::Uplink;
use tacit_protocol::{
    CLOCK_CHANNEL, Label, MINUTES_PER_WEEK, NO_TIME, Readings, Settings, TimeOfWeek,
};

use crate::bench::{Bench, SETTINGS};
use crate::board::LIGHT;
use crate::model::threshold;

const SECOND: u32 = 1_000;
const MINUTE: u32 = 60 * SECOND;
const DAY: u32 = 24 * 60 * MINUTE;

/// Label 1 once the week is past this minute.
fn after_minute(minute: u8) -> Vec<u8> {
    threshold(CLOCK_CHANNEL, minute, 8)
}

/// Has the node repeat its answer, and gives the acknowledgement that puts its last sample at `minute`.
fn ack_with_time(bench: &mut Bench, minute: i16) -> AckWithTime {
    bench.is_heard = false;
    bench.command(&Query { report: true });
    AckWithTime {
        ack: bench.report_ack.clone().unwrap(),
        sampled_at: TimeOfWeek {
            minute,
            ms_into_minute: 0,
        },
    }
}

pub fn tell(bench: &mut Bench, minute: i16) -> Vec<Uplink> {
    let ack = ack_with_time(bench, minute);
    bench.is_heard = true;
    bench.command(&ack)
}

/// The index and the clock's reading of each audited sample.
fn audited(heard: &[Uplink]) -> Vec<(u32, i16)> {
    let pick = |message: &Uplink| match message {
        Uplink::SampleWithTime(sample) => Some((sample.index, sample.minute)),
        _ => None,
    };
    heard.iter().filter_map(pick).collect()
}

#[test]
fn a_model_runs_without_the_time_and_answers_again_as_soon_as_it_has_it() {
    let mut bench = Bench::running(&after_minute(100), SETTINGS);
    bench.pass(5 * MINUTE + SECOND);
    assert_eq!(bench.node.minute_of_week(), NO_TIME);
    assert_eq!(bench.node.answer().label, Label(0));

    let heard = tell(&mut bench, 500);
    assert!(matches!(&heard[..], [Uplink::Report(report)] if report.answer.label == Label(1)));
    assert_eq!(bench.rebooted().node.minute_of_week(), NO_TIME);
}

#[test]
fn a_time_that_comes_late_is_still_right() {
    let mut bench = Bench::running(&after_minute(100), SETTINGS);
    let ack = ack_with_time(&mut bench, 500);
    bench.pass(90 * MINUTE - 1);
    bench.command(&ack);
    assert_eq!(bench.node.minute_of_week(), 589);
    bench.pass(1);
    assert_eq!(bench.node.minute_of_week(), 590);
}

#[test]
fn a_time_is_ignored_unless_it_is_sound_and_for_the_report_in_flight() {
    let mut bench = Bench::running(&after_minute(100), SETTINGS);
    let first = ack_with_time(&mut bench, 10);
    bench.command(&first);
    bench.pass(10 * MINUTE);

    let mut of_another_boot = ack_with_time(&mut bench, 5_000);
    of_another_boot.ack.boot += 1;
    for ack in [first, of_another_boot] {
        bench.command(&ack);
        assert_eq!(bench.node.minute_of_week(), 20);
    }
    for minute in [MINUTES_PER_WEEK, NO_TIME, i16::MIN] {
        tell(&mut bench, minute);
        assert_eq!(bench.node.minute_of_week(), 20);
    }
}

#[test]
fn it_keeps_time_alone_for_longer_than_its_milliseconds_count() {
    let mut bench = Bench::running(&after_minute(100), SETTINGS);
    tell(&mut bench, MINUTES_PER_WEEK - 1);
    bench.is_heard = false;
    for day in 1..=60 {
        bench.pass(DAY);
        assert_eq!(
            bench.node.minute_of_week(),
            (day % 7 * 1_440 - 1_i16).rem_euclid(MINUTES_PER_WEEK)
        );
    }
}

#[test]
fn a_step_in_the_time_adds_no_sample_and_moves_none() {
    let audit = Settings {
        audit: true,
        ..SETTINGS
    };
    let mut bench = Bench::running(&after_minute(100), audit);
    let [(index, 500)] = audited(&tell(&mut bench, 500))[..] else {
        panic!("no sample was taken with the time");
    };
    bench.pass(10 * SECOND);

    assert_eq!(tell(&mut bench, 440), []);
    assert_eq!(bench.pass(20 * SECOND - 1), []);
    assert_eq!(audited(&bench.pass(1)), [(index + 1, 440)]);
}

#[test]
fn the_time_outlasts_an_upload_unless_nothing_reads_it_any_more() {
    let mut bench = Bench::running(&after_minute(100), SETTINGS);
    tell(&mut bench, 500);
    bench.upload(&after_minute(200));
    assert_eq!(bench.node.answer().label, Label(1));

    bench.upload(&threshold(LIGHT, 100, 8));
    assert_eq!(bench.node.minute_of_week(), NO_TIME);
}

#[test]
fn a_fed_node_adds_its_clock_to_what_it_is_fed() {
    let fed = Settings {
        fed: true,
        ..SETTINGS
    };
    let mut bench = Bench::running(&after_minute(100), fed);
    let label_after = |bench: &mut Bench, number| {
        let readings = Readings::new();
        bench.command(&Feed { number, readings });
        bench.node.answer().label
    };
    assert_eq!(label_after(&mut bench, 1), Label(0));
    tell(&mut bench, 500);
    assert_eq!(label_after(&mut bench, 2), Label(1));
}
