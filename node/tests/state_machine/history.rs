//! Which packets carry a quiet node's history, and what is left of it after trouble.

use tacit_protocol::downlink::{Configure, Query, Record};
use tacit_protocol::history::{Block, Grid, Plan};
use tacit_protocol::uplink::{BriefReport, History, Reason, Recording, Uplink};
use tacit_protocol::{MISSING, Settings};

use crate::bench::{Bench, SETTINGS};
use crate::board::LIGHT;
use crate::model::threshold;
use crate::schemes::{HOUR_MS, lights};

const PER_HOUR: usize = (HOUR_MS / SETTINGS.period_ms) as usize;

/// Its label is 1 where the light is above 100. The light is kept exactly, and the temperature rests.
fn recording_node() -> (Bench, Plan) {
    let mut bench = Bench::running(&threshold(LIGHT, 100, 4), SETTINGS);
    let Uplink::Status(status) = bench.command(&Query { report: false }).remove(0) else {
        panic!("a query is answered with a status");
    };
    let plan = Plan {
        id: 9,
        layout: status.layout,
        grids: [Grid::resting(1), Grid::sampled(1)].into(),
    };
    let replies = bench.command(&Record { plan: plan.clone() });
    assert_eq!(replies, [Uplink::Recording(Recording { plan: 9 })]);
    (bench, plan)
}

fn blocks(heard: &[Uplink]) -> Vec<Block> {
    let block = |message: &Uplink| match message {
        Uplink::History(history) | Uplink::BriefReport(BriefReport { history, .. }) => {
            Some(history.block.clone())
        }
        _ => None,
    };
    heard.iter().filter_map(block).collect()
}

/// The levels of the channel at `position`.
fn levels(heard: &[Uplink], plan: &Plan, position: usize) -> Vec<i16> {
    let mut levels = Vec::new();
    for block in blocks(heard) {
        block
            .read(plan, |row| levels.push(row.levels[position]))
            .unwrap();
    }
    levels
}

/// Never the same twice running, and always below the model's level.
fn flicker(samples: usize) -> Vec<i16> {
    (0..samples)
        .map(|sample| (sample * 37 % 100) as i16)
        .collect()
}

#[test]
fn heartbeats_and_changes_carry_every_sample_in_no_more_packets() {
    let (mut bench, plan) = recording_node();
    let played = [vec![5; PER_HOUR + 10], vec![300; 2 * PER_HOUR + 1]].concat();
    let heard = lights(&mut bench, &played);

    let reason = |message: &Uplink| match message {
        Uplink::BriefReport(report) => report.reason,
        other => panic!("{other:?} is a packet too many"),
    };
    let (heartbeat, change) = (Reason::Heartbeat, Reason::Change);
    let reasons = Vec::from_iter(heard.iter().map(reason));
    assert_eq!(reasons, [heartbeat, change, heartbeat, heartbeat]);
    assert_eq!(levels(&heard, &plan, 1), played);
}

#[test]
fn a_sensor_that_the_model_does_not_use_is_read_once_in_each_heartbeat() {
    let (mut bench, plan) = recording_node();
    let mut heard = Vec::new();
    let mut reads = 0;
    for _ in 0..3 * PER_HOUR {
        heard.extend(lights(&mut bench, &[5]));
        reads += bench
            .board
            .sensed
            .iter()
            .filter(|&&id| ![0, LIGHT].contains(&id))
            .count();
    }
    let mut temperatures = levels(&heard, &plan, 0);
    temperatures.retain(|&level| level != MISSING);
    assert_eq!((reads, temperatures), (3, vec![20; 3]));
}

#[test]
fn full_blocks_stand_in_for_heartbeats_but_not_for_ever() {
    let (mut bench, plan) = recording_node();
    let played = flicker(8 * PER_HOUR);
    let heard = lights(&mut bench, &played);

    let is_block = |message: &Uplink| matches!(message, Uplink::History(_));
    assert!(heard[..12].iter().all(is_block));
    assert!(!heard.iter().all(is_block));
    let kept = levels(&heard, &plan, 1);
    assert!(played.starts_with(&kept) && played.len() - kept.len() < PER_HOUR);
}

#[test]
fn after_an_outage_a_board_without_a_shelf_has_its_first_block_and_its_last() {
    let (mut bench, plan) = recording_node();
    let played = flicker(2 * PER_HOUR);
    bench.is_heard = false;
    lights(&mut bench, &played);
    bench.is_heard = true;
    let mut heard = bench.command(&Query { report: true });
    heard.extend(bench.command(&Query { report: true }));

    let [first, last] = &blocks(&heard)[..] else {
        panic!("{heard:?} are not two blocks");
    };
    assert!(last.number > first.number + 1);
    let kept = levels(&heard, &plan, 1);
    let (start, end) = kept.split_at(first.samples.into());
    assert!(played.starts_with(start) && played.ends_with(end));
}

#[test]
fn samples_behind_a_block_that_was_held_up_are_still_at_most_a_heartbeat_late() {
    let (mut bench, plan) = recording_node();
    bench.is_heard = false;
    lights(&mut bench, &[300; 40]);
    bench.is_heard = true;
    let heard = lights(&mut bench, &[300; PER_HOUR - 38]);
    assert_eq!(levels(&heard, &plan, 1), [300; PER_HOUR + 2]);
}

#[test]
fn a_sample_that_is_taken_while_a_heartbeat_is_on_its_way_does_not_bring_the_next_forward() {
    let (mut bench, _) = recording_node();
    lights(&mut bench, &[5; PER_HOUR - 1]);
    bench.is_heard = false;
    lights(&mut bench, &[5]);
    bench.node.sample(&mut bench.board);
    bench.is_heard = true;
    assert_eq!(bench.pass(1_000).len(), 1);
    assert_eq!(bench.pass(HOUR_MS - 2_000), []);
}

#[test]
fn a_new_plan_or_new_settings_send_what_was_kept_so_far() {
    let (mut bench, plan) = recording_node();
    lights(&mut bench, &[1, 2]);
    let coarser = Plan {
        id: 10,
        grids: [Grid::resting(1), Grid::sampled(10)].into(),
        ..plan
    };
    let heard = bench.command(&Record {
        plan: coarser.clone(),
    });
    assert_eq!(levels(&heard, &plan, 1), [1, 2]);

    lights(&mut bench, &[31, 69]);
    let settings = Settings {
        audit: true,
        ..SETTINGS
    };
    let heard = bench.command(&Configure { settings });
    assert_eq!(levels(&heard, &coarser, 1), [3, 7]);

    // An audit streams every sample as it is.
    assert_eq!(blocks(&bench.pass(2 * HOUR_MS)), []);
}

#[test]
fn a_plan_waits_for_the_block_that_is_on_its_way() {
    let (mut bench, plan) = recording_node();
    bench.is_heard = false;
    lights(&mut bench, &[300]);
    let replies = bench.command(&Record { plan: Plan::OFF });
    assert_eq!(replies, [Uplink::Recording(Recording { plan: plan.id })]);
}

#[test]
fn a_failed_sensor_is_named_by_a_whole_report_and_is_a_hole_in_the_history() {
    let (mut bench, plan) = recording_node();
    let mut heard = lights(&mut bench, &[5, MISSING, MISSING]);
    assert!(
        matches!(&heard[..], [Uplink::Report(report)] if report.answer.failed_channel == LIGHT)
    );

    heard.extend(bench.pass(HOUR_MS));
    assert!(matches!(heard[1], Uplink::History(History { .. })));
    assert_eq!(levels(&heard, &plan, 1)[..3], [5, MISSING, MISSING]);
}
