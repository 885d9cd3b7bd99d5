//! A model that reads the clock, and its labels in every part of Tacit.

use tacit_learn::quantise::quantise;
use tacit_learn::{Fitted, SavedModel, Tree, TreeNode};
use tacit_node::settle::{FULL_VOTE, Rule};
use tacit_protocol::{CLOCK_CHANNEL, Label, NO_TIME};
use tacit_recording::time::MINUTE;

use crate::paths;
use crate::story::{self, Follows, PERIOD, Row};

/// Friday 00:30, as the clock reads it.
const SHIFT_BEGINS: i16 = 4 * 24 * 60 + 30;

const LIT: [i16; 2] = [140, 70];

/// Occupied while the light is on, but only once the shift has begun. A change takes four samples.
pub fn model() -> SavedModel {
    let split = |feature, threshold, left| TreeNode::Split {
        feature,
        threshold,
        left,
        right: left + 1,
    };
    let leaf = |counts: [u32; 2]| TreeNode::Leaf {
        counts: counts.into(),
    };
    let nodes = vec![
        split(2, f64::from(SHIFT_BEGINS) - 0.5, 1),
        leaf([9, 1]),
        split(0, 120.5, 3),
        leaf([9, 1]),
        leaf([1, 9]),
    ];
    let rule = Rule {
        patience: 8,
        threshold: 4 * FULL_VOTE as u16,
        cooling: 0,
        weights: [u8::MAX; _],
    };
    let probes = vec![vec![100, 50, NO_TIME], vec![140, 70, SHIFT_BEGINS]];
    let tree = Fitted::Trees(vec![Tree { nodes }]);
    let program = quantise(&tree, &[1, 2, CLOCK_CHANNEL], &[], &rule, &probes.concat());
    story::saved_model("tree", program.unwrap(), probes)
}

fn has_begun(row: &Row) -> bool {
    row.time.minute_of_week(&story::time_zone()) >= SHIFT_BEGINS
}

#[test]
fn every_path_reads_the_same_clock() {
    let model = model();
    let rows = story::rows(3);
    let live = paths::agreed(&model, &rows);

    let (before, after) = live
        .on_node
        .split_at(rows.partition_point(|row| !has_begun(row)));
    assert!(before.len() > 100 && !before.contains(&Label(1)));
    assert!(after[..60].contains(&Label(1)));
}

#[test]
fn what_was_settled_without_the_time_does_not_delay_the_first_answer_with_it() {
    let model = model();
    let first = story::rows(3).into_iter().find(has_begun).unwrap();
    let rows = Vec::from_iter((0..20).map(|index| Row {
        time: first.time + index * PERIOD,
        follows: Follows::OnTime,
        class: 1,
        readings: LIT,
    }));
    let expected = [[Label(0); 10], [Label(1); 10]].concat();
    assert_eq!(
        paths::c_header_with_time_from(rows[10].time, &model, &rows),
        expected
    );

    let mut bench = paths::audited_node(&model, first.time - MINUTE);
    bench.acks_to_lose = usize::MAX;
    bench.reboot();
    for (row, label) in rows.iter().zip(expected) {
        if row.time == rows[10].time {
            bench.acks_to_lose = 0;
            bench.ask_for_report();
        }
        bench.sample(row.time, &row.readings);
        assert_eq!(bench.node.answer().label, label);
    }
    let traffic = bench.console.view().traffic;
    assert_eq!((traffic.audited, traffic.disagreements), (20, 0));
}
