//! A node in a fused zone: one that sends its part of the scores, and one that is idle.

use tacit_protocol::program::{IDLE, ProgramKind};
use tacit_protocol::uplink::{Outcome, Reason, Uplink};
use tacit_protocol::{CLOCK_CHANNEL, Label, MISSING, NO_TIME};

use crate::bench::{Bench, SETTINGS};
use crate::board::LIGHT;
use crate::model::threshold;
use crate::schemes::{HOUR_MS, lights, reports};
use crate::week_clock::tell;

const WIDTH: u8 = 10;

/// A linear part of two classes, whose one score is the reading of its last channel.
fn part(channels: &[u8], patience: u8) -> Vec<u8> {
    let mut program = ProgramKind::Part.header_2().to_vec();
    program.extend([0x02, channels.len() as u8, 0, 3]);
    program.extend(channels);
    program.extend([patience, 0, WIDTH]);
    // No extra bits, no shift and no constant. A plane gives the first class's lead.
    program.extend([0; 6]);
    program.extend([0, 0].repeat(channels.len() - 1));
    program.extend((-1_i16).to_le_bytes());
    program
}

fn fused_node(patience: u8) -> Bench {
    Bench::running(&part(&[LIGHT], patience), SETTINGS)
}

fn parts(heard: &[Uplink]) -> Vec<(Reason, i16)> {
    let part = |message: &Uplink| match message {
        Uplink::PartialScores(scores) => Some((scores.report.stamp.reason, scores.part[0])),
        _ => None,
    };
    heard.iter().filter_map(part).collect()
}

fn changes<const N: usize>(scores: [i16; N]) -> [(Reason, i16); N] {
    scores.map(|score| (Reason::Change, score))
}

#[test]
fn a_part_is_sent_first_and_then_only_when_it_leaves_the_band() {
    let mut bench = fused_node(0).rebooted();
    assert_eq!(parts(&bench.pass(1)), [(Reason::First, 0)]);

    let heard = lights(&mut bench, &[5, 10, 11, 20, 0]);
    assert_eq!(parts(&heard), changes([11, 0]));
    assert_eq!(heard.len(), 2);
    assert_eq!(bench.board.sensed, [LIGHT]);
    assert_eq!(bench.node.answer().label, Label::NONE);
}

#[test]
fn patience_passes_over_a_flicker() {
    let heard = lights(&mut fused_node(1), &[90, 0, 90, 0, 90, 95, 95]);
    assert_eq!(parts(&heard), changes([95]));
}

#[test]
fn a_heartbeat_repeats_the_part_that_was_sent_and_not_the_latest() {
    let mut bench = fused_node(0);
    lights(&mut bench, &[50, 55]);
    assert_eq!(
        parts(&bench.pass(2 * HOUR_MS)),
        [(Reason::Heartbeat, 50); 2]
    );
}

#[test]
fn a_part_is_repeated_until_it_is_acknowledged() {
    let mut bench = fused_node(0);
    bench.is_heard = false;
    let repeats = parts(&lights(&mut bench, &[50, 55]));
    assert!(repeats.len() > 1);
    assert!(repeats.iter().all(|&sent| sent == (Reason::Change, 50)));

    bench.is_heard = true;
    assert_eq!(parts(&bench.pass(HOUR_MS / 2)), changes([50]));
}

#[test]
fn a_fault_is_a_plain_report_and_its_end_sends_the_same_part_again() {
    let mut bench = fused_node(3);
    assert_eq!(lights(&mut bench, &[MISSING, 0, MISSING]), []);

    let heard = lights(&mut bench, &[MISSING, MISSING]);
    assert!(
        matches!(&heard[..], [Uplink::Report(report)] if report.answer.failed_channel == LIGHT)
    );
    assert_eq!(
        reports(&bench.pass(HOUR_MS)),
        [(Reason::Heartbeat, Label::NONE)]
    );
    assert_eq!(parts(&lights(&mut bench, &[0, 0])), changes([0]));
}

#[test]
fn the_first_sample_after_a_gap_is_sent() {
    let mut bench = fused_node(3);
    assert_eq!(
        parts(&bench.run(10 * SETTINGS.period_ms, None)),
        changes([0])
    );
}

#[test]
fn a_part_that_reads_the_clock_is_sent_as_soon_as_it_has_the_time() {
    let mut bench = Bench::running(&part(&[LIGHT, CLOCK_CHANNEL], 3), SETTINGS).rebooted();
    assert_eq!(parts(&bench.pass(1)), [(Reason::First, NO_TIME)]);
    assert_eq!(parts(&tell(&mut bench, 500)), changes([500]));
}

#[test]
fn an_idle_node_senses_nothing_and_keeps_its_heartbeat_through_a_reset() {
    let mut bench = Bench::running(&IDLE, SETTINGS).rebooted();
    bench.board.sensed = vec![LIGHT];
    bench.board.light = MISSING;
    let heard = bench.pass(2 * HOUR_MS + 1);
    let reasons = [Reason::First, Reason::Heartbeat, Reason::Heartbeat];
    assert_eq!(reports(&heard), reasons.map(|reason| (reason, Label::NONE)));
    assert_eq!(bench.board.sensed, []);
    assert_eq!(bench.node.answer().failed_channel, 0);
}

#[test]
fn a_node_goes_from_any_of_these_programs_to_any_other() {
    let mut bench = fused_node(0);
    assert_eq!(bench.upload(&[&IDLE[..], &[0]].concat()), Outcome::Invalid);
    assert_eq!(parts(&lights(&mut bench, &[200])), changes([200]));

    assert_eq!(bench.upload(&IDLE), Outcome::Running);
    assert_eq!(parts(&bench.pass(2 * HOUR_MS)), []);

    assert_eq!(bench.upload(&threshold(LIGHT, 100, 4)), Outcome::Running);
    assert_eq!(
        reports(&lights(&mut bench, &[0])),
        [(Reason::Change, Label(0))]
    );

    assert_eq!(bench.upload(&part(&[LIGHT], 0)), Outcome::Running);
    assert_eq!(parts(&lights(&mut bench, &[70])), changes([70]));
}
