//! A node runs its old program or its new one, and never part of either.

use tacit_protocol::downlink::Configure;
use tacit_protocol::uplink::Outcome;
use tacit_protocol::{ProgramId, Settings};

use crate::bench::{Bench, SETTINGS, chunks};
use crate::board::LIGHT;
use crate::model::threshold;

#[test]
fn chunks_may_repeat_and_come_early_and_the_switch_is_at_the_last() {
    let old = threshold(LIGHT, 1, 4);
    let new = threshold(LIGHT, 2, 100);
    let [first, second, last] = &chunks(&new)[..] else {
        panic!("100 bytes are three chunks")
    };
    let mut bench = Bench::running(&old, SETTINGS);

    assert_eq!(bench.send_chunk(second).received, 0);
    assert_eq!(bench.send_chunk(first).received, 40);
    assert_eq!(bench.send_chunk(first).received, 40);
    assert_eq!(bench.send_chunk(last).received, 40);
    assert_eq!(bench.send_chunk(second).received, 80);
    assert_eq!(bench.node.program_id(), ProgramId::of(&old));

    assert_eq!(bench.send_chunk(last).outcome, Outcome::Running);
    assert_eq!(bench.send_chunk(last).outcome, Outcome::Running);
    assert_eq!(bench.rebooted().node.program_id(), ProgramId::of(&new));
}

#[test]
fn a_refused_program_leaves_the_old_one_running() {
    let old = threshold(LIGHT, 100, 4);
    let mut bench = Bench::running(&old, SETTINGS);

    let newer_format = [3, 2, LIGHT, 1];
    let clustering = [1, 3, LIGHT, 1];
    assert_eq!(bench.upload(&threshold(LIGHT, 1, 479)), Outcome::TooLarge);
    assert_eq!(bench.upload(&threshold(0, 1, 100)), Outcome::Invalid);
    assert_eq!(bench.upload(&newer_format), Outcome::Unsupported);
    assert_eq!(bench.upload(&clustering), Outcome::Unsupported);

    let mut damaged = chunks(&threshold(LIGHT, 1, 10)).remove(0);
    damaged.bytes[5] ^= 1;
    assert_eq!(bench.send_chunk(&damaged).outcome, Outcome::Corrupt);

    // Only the refused programs would take this for a change.
    bench.board.light = 50;
    assert_eq!(bench.pass(SETTINGS.period_ms), []);
    assert_eq!(bench.node.program_id(), ProgramId::of(&old));
    assert_eq!(bench.rebooted().node.program_id(), ProgramId::of(&old));
}

/// Cuts the power at each byte that `write` stores in turn, and gives the rebooted benches.
fn after_each_cut(start: &Bench, write: impl Fn(&mut Bench)) -> Vec<Bench> {
    let mut rebooted = Vec::new();
    loop {
        let mut bench = start.rebooted();
        bench.board.writes_left = Some(rebooted.len());
        write(&mut bench);
        rebooted.push(bench.rebooted());
        if bench.board.has_power {
            return rebooted;
        }
    }
}

#[test]
fn a_power_cut_at_any_byte_of_an_upload_leaves_the_old_model_or_the_new() {
    let older = threshold(LIGHT, 1, 478);
    let old = threshold(LIGHT, 2, 478);
    let new = threshold(LIGHT, 3, 478);
    let mut bench = Bench::running(&older, SETTINGS);
    bench.upload(&old);

    let rebooted = after_each_cut(&bench, |bench| {
        bench.upload(&new);
    });
    assert!(rebooted.len() > new.len());

    let mut ids = Vec::from_iter(rebooted.iter().map(|bench| bench.node.program_id()));
    ids.dedup();
    assert_eq!(ids, [ProgramId::of(&old), ProgramId::of(&new)]);
}

#[test]
fn a_power_cut_at_any_byte_of_the_settings_keeps_the_node_s_identity() {
    let new = Settings {
        period_ms: 1_000,
        ..SETTINGS
    };
    let bench = Bench::running(&threshold(LIGHT, 1, 4), SETTINGS);

    let rebooted = after_each_cut(&bench, |bench| {
        bench.command(&Configure { settings: new });
    });

    let mut settings = Vec::from_iter(rebooted.iter().map(|bench| *bench.node.settings()));
    settings.dedup();
    assert_eq!(settings, [SETTINGS, new]);
}

#[test]
fn the_newest_program_is_found_when_generations_wrap() {
    let mut bench = Bench::running(&threshold(LIGHT, 0, 4), SETTINGS);
    for round in 1..600 {
        let program = threshold(LIGHT, round as u8, 8);
        bench.upload(&program);
        bench = bench.rebooted();
        assert_eq!(bench.node.program_id(), ProgramId::of(&program));
        assert_eq!(bench.node.boot_count(), round + 1);
    }
}
