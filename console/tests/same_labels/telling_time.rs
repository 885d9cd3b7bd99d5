//! The real sink tells a real node the time.

use jiff::Timestamp;
use tacit_protocol::NO_TIME;
use tacit_protocol::downlink::Downlink;
use tacit_protocol::packet::{self, Recipient};
use tacit_protocol::uplink::{Outcome, Progress};
use tacit_recording::time::{DAY, HOUR, LabTime, Length, MINUTE, SECOND};
use tacit_sink::{Arrived, Effect, LinkId, Route, Upload};

use crate::bench::Bench;
use crate::story::{self, PERIOD};
use crate::{interruptions, night_shift, paths};

const HEARTBEAT: Length = HOUR;

// When Berlin's clocks change.
const SPRING: &str = "2026-03-29T01:00:00Z";
const AUTUMN: &str = "2026-10-25T01:00:00Z";

const THURSDAY_EVENING: &str = "2026-06-04T18:00:20Z";

fn at(time: &str) -> LabTime {
    time.parse::<Timestamp>().unwrap().into()
}

fn node_at(time: LabTime) -> Bench {
    paths::audited_node(&night_shift::model(), time)
}

/// In minutes.
fn lead_of_node(bench: &Bench) -> i16 {
    bench.node.minute_of_week() - bench.console.now.minute_of_week(&story::time_zone())
}

/// Samples a lit room, and gives the node's lead at each sample.
fn run_for(bench: &mut Bench, length: Length) -> Vec<i16> {
    let lead_at_next_sample = |_| {
        bench.sample(bench.console.now + PERIOD, &[140, 70]);
        lead_of_node(bench)
    };
    (0..length / PERIOD).map(lead_at_next_sample).collect()
}

#[track_caller]
fn assert_audit_is_exact(bench: &Bench, length: Length) {
    let traffic = bench.console.view().traffic;
    assert_eq!(traffic.audited, (length / PERIOD) as u64);
    assert_eq!(traffic.disagreements, 0);
}

/// Whether the acknowledgement of the node's next report has the time.
fn is_told_time(bench: &mut Bench, is_untimed: bool) -> bool {
    bench
        .node
        .run(&mut bench.board, HEARTBEAT.as_node_ms(), None);
    let report = bench.board.sent.pop().unwrap();
    let effects = bench.console.with_sink(|sink, context| {
        let time = context.now.lab;
        sink.hear(
            context,
            Route::whole_link(LinkId(0)),
            &report,
            Arrived { time, is_untimed },
        );
    });
    let ack = effects.iter().find_map(|effect| match effect {
        Effect::Acknowledge(_, ack) => packet::decode::<Recipient, Downlink>(ack).ok(),
        _ => None,
    });
    matches!(ack.unwrap(), (_, Downlink::AckWithTime(_)))
}

#[test]
fn a_node_has_the_time_right_after_an_upload_and_after_a_reboot() {
    let mut bench = node_at(at(THURSDAY_EVENING));
    assert_eq!(bench.console.view().upload, Upload::Done);
    assert_eq!(bench.node.minute_of_week(), (3 * 24 + 20) * 60);
    run_for(&mut bench, 10 * MINUTE);
    bench.reboot();
    assert_eq!(run_for(&mut bench, 10 * MINUTE), [0; 20]);
}

#[test]
fn daylight_saving_reaches_a_node_within_a_heartbeat() {
    for (change, lead) in [(SPRING, -60), (AUTUMN, 60)] {
        let mut bench = node_at(at(change) - 20 * MINUTE);
        let mut leads = run_for(&mut bench, 20 * MINUTE + HEARTBEAT);
        leads.dedup();
        assert_eq!(leads, [0, lead, 0]);
        assert_audit_is_exact(&bench, 20 * MINUTE + HEARTBEAT);
    }
}

#[test]
fn a_report_that_was_retried_across_daylight_saving_brings_the_new_time() {
    for change in [SPRING, AUTUMN] {
        let mut bench = node_at(at(change) - 2 * HOUR);
        bench.acks_to_lose = usize::MAX;
        bench.reboot();
        run_for(&mut bench, 5 * HOUR);
        assert_eq!(bench.node.minute_of_week(), NO_TIME);

        bench.acks_to_lose = 0;
        run_for(&mut bench, HEARTBEAT / 4);
        assert_eq!(lead_of_node(&bench), 0);
    }
}

#[test]
fn a_timer_that_is_a_tenth_off_costs_minutes_and_no_audited_label() {
    for drift_percent in [-10, 10] {
        let mut bench = node_at(at(THURSDAY_EVENING));
        bench.drift_percent = drift_percent;
        let leads = run_for(&mut bench, DAY);
        let worst = leads.into_iter().map(i16::abs).max().unwrap();
        assert!((5..=7).contains(&worst), "{worst} minutes");
        assert_audit_is_exact(&bench, DAY);
    }
}

#[test]
fn no_doubtful_time_is_handed_out() {
    let mut bench = node_at(at(THURSDAY_EVENING));
    assert!(is_told_time(&mut bench, false));
    assert!(!is_told_time(&mut bench, true));
    bench.console.is_clock_trusted = false;
    assert!(!is_told_time(&mut bench, false));
}

/// The first firmware would not know the other acknowledgement.
#[test]
fn a_node_whose_model_reads_no_clock_gets_plain_acknowledgements() {
    let mut bench = node_at(at(THURSDAY_EVENING));
    bench.upload(&interruptions::settled_model());
    bench.console.assign(&night_shift::model());
    assert!(!is_told_time(&mut bench, false));
}

#[test]
fn a_node_that_refuses_format_2_is_said_to_need_flashing() {
    let working = interruptions::settled_model();
    let mut bench = paths::audited_node(&working, at(THURSDAY_EVENING));
    let model = night_shift::model();
    bench.console.assign(&model);
    let refusal = Progress {
        program: model.id(),
        received: 0,
        outcome: Outcome::Unsupported,
    };
    bench
        .console
        .hear(&packet::encode(&bench.node.next_header(), &refusal));

    let Upload::Failed { why } = bench.console.view().upload else {
        panic!("the upload goes on");
    };
    assert!(
        why.contains("too old") && why.contains("keeps its id"),
        "{why}"
    );
    bench.sample(bench.console.now + SECOND, &[140, 70]);
    assert_eq!(bench.node.program_id(), working.id());
}
