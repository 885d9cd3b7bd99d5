//! A node runs its old program or its new one, and never part of either.

use tacit_protocol::downlink::Configure;
use tacit_protocol::uplink::Outcome;
use tacit_protocol::{ProgramId, Settings};

use crate::bench::{Bench, LIGHT, SETTINGS, chunks, threshold};

#[test]
fn chunks_may_repeat_and_come_early_and_the_switch_is_at_the_last() {
    let (old, new) = (threshold(LIGHT, 1, 4), threshold(LIGHT, 2, 100));
    let (mut bench, chunks) = (Bench::running(&old, SETTINGS), chunks(&new));
    assert_eq!(
        [1, 0, 0, 2, 1].map(|at| bench.send_chunk(&chunks[at]).0),
        [0, 40, 40, 40, 80]
    );
    assert_eq!(bench.node.program_id(), ProgramId::of(&old));
    assert_eq!(
        [2, 2].map(|at| bench.send_chunk(&chunks[at]).1),
        [Outcome::Running; 2]
    );
    assert_eq!(
        Bench::boot(&bench.board).node.program_id(),
        ProgramId::of(&new)
    );
}

#[test]
fn a_refused_program_leaves_the_old_one_running() {
    let old = threshold(LIGHT, 100, 4);
    let mut bench = Bench::running(&old, SETTINGS);
    assert_eq!(bench.upload(&threshold(LIGHT, 1, 479)), Outcome::TooLarge);
    assert_eq!(bench.upload(&threshold(0, 1, 100)), Outcome::Invalid);
    assert_eq!(bench.upload(&[2, 2, LIGHT, 1]), Outcome::Unsupported);
    assert_eq!(bench.upload(&[1, 3, LIGHT, 1]), Outcome::Unsupported);
    let mut damaged = chunks(&threshold(LIGHT, 1, 10)).remove(0);
    damaged.bytes[5] ^= 1;
    assert_eq!(bench.send_chunk(&damaged).1, Outcome::Corrupt);

    bench.board.readings[1] = 50;
    assert_eq!(bench.pass(SETTINGS.period_ms), []);
    assert_eq!(
        [
            bench.node.program_id(),
            Bench::boot(&bench.board).node.program_id()
        ],
        [ProgramId::of(&old); 2]
    );
}

/// Cuts the power at each byte that `write` stores, and gives what `look` finds after the reboot.
fn after_each_cut<T>(
    start: &Bench,
    write: impl Fn(&mut Bench),
    look: impl Fn(&Bench) -> T,
) -> Vec<T> {
    let mut found = Vec::new();
    loop {
        let mut bench = Bench::boot(&start.board);
        bench.board.writes_left = Some(found.len());
        write(&mut bench);
        found.push(look(&Bench::boot(&bench.board)));
        if bench.board.has_power {
            return found;
        }
    }
}

#[test]
fn a_power_cut_at_any_byte_of_an_upload_leaves_the_old_model_or_the_new() {
    let [older, old, new] = [1, 2, 3].map(|level| threshold(LIGHT, level, 478));
    let mut bench = Bench::running(&older, SETTINGS);
    bench.upload(&old);
    let ids = after_each_cut(
        &bench,
        |bench| _ = bench.upload(&new),
        |bench| bench.node.program_id(),
    );
    assert!(ids.len() > new.len());
    let runs: Vec<_> = ids.chunk_by(ProgramId::eq).map(|run| run[0]).collect();
    assert_eq!(runs, [ProgramId::of(&old), ProgramId::of(&new)]);
}

#[test]
fn a_power_cut_at_any_byte_of_the_settings_keeps_the_node_s_identity() {
    let new = Settings {
        period_ms: 1_000,
        ..SETTINGS
    };
    let bench = Bench::running(&threshold(LIGHT, 1, 4), SETTINGS);
    let mut found = after_each_cut(
        &bench,
        |bench| drop(bench.command(&Configure { settings: new })),
        |bench| *bench.node.settings(),
    );
    found.dedup();
    assert_eq!(found, [SETTINGS, new]);
}

#[test]
fn the_newest_program_is_found_when_generations_wrap() {
    let mut bench = Bench::running(&threshold(LIGHT, 0, 4), SETTINGS);
    for round in 1..600 {
        let program = threshold(LIGHT, round as u8, 8);
        bench.upload(&program);
        bench = Bench::boot(&bench.board);
        assert_eq!(
            (bench.node.program_id(), bench.node.boot_count()),
            (ProgramId::of(&program), round + 1)
        );
    }
}
