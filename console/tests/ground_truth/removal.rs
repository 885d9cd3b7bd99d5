//! Nodes that leave the lab, by a command or by the loss of `nodes.toml`.

use std::fmt::Write;
use std::fs;

use tacit_lab::MAX_NODES;
use tacit_sink::{NodeState, Upload};

use crate::common::broker::Mosquitto;
use crate::common::{Scratch, assert_contains, words};
use crate::{ROWS, collect_all_topics, doctor, import_morning, lab_with_two_zones, run};

/// Each node's number, name and count of samples.
fn sampled(scratch: &Scratch) -> Vec<String> {
    let lab = scratch.lab();
    let logs = scratch.recording().nodes.into_iter();
    logs.map(|log| {
        let number = lab.roster.node(&log.name).unwrap().number;
        format!("{number} {} {}", log.name, log.times.len())
    })
    .collect()
}

#[test]
fn without_the_roster_samples_stay_in_sight_and_no_number_is_used_again() {
    let scratch = lab_with_two_zones();
    fs::remove_file(scratch.path("lab/nodes.toml")).unwrap();
    import_morning(&scratch, "door", "2026-03-15", 20, "--zone A");
    let expected = ["1 desk", "2 shelf", "3 door"].map(|node| format!("{node} {ROWS}"));
    assert_eq!(sampled(&scratch), expected);
    assert_eq!(scratch.lab().roster.nodes[0].channels[0].name, "light");
}

#[test]
fn a_number_that_only_the_reports_know_is_not_used_again() {
    let scratch = Scratch::new();
    run(&scratch, "init");
    fs::create_dir(scratch.path("lab/reports")).unwrap();
    scratch.write(
        "lab/reports/2026-03-14.csv",
        "time,heard,node,name,class,model,streamed,lost,detail,event\n\
         2026-03-14T08:00:00Z,2026-03-14T08:00:00Z,7,quiet,empty,,0,0,,first\n",
    );
    import_morning(&scratch, "door", "2026-03-15", 20, "");
    assert_eq!(sampled(&scratch), [format!("8 door {ROWS}")]);
}

#[test]
fn a_running_collector_writes_a_deleted_roster_again() {
    let scratch = lab_with_two_zones();
    let _collector = scratch.collect(&[]);
    let roster = scratch.lab().roster;
    fs::remove_file(scratch.path("lab/nodes.toml")).unwrap();
    run(&scratch, "stop");
    assert_eq!(scratch.lab().roster, roster);
}

#[test]
fn a_removed_node_keeps_its_number_and_samples_and_can_be_restored() {
    let scratch = lab_with_two_zones();
    let before = scratch.lab().roster.nodes;
    assert_contains(&run(&scratch, "node remove shelf"), "tacit node restore");
    assert_contains(&run(&scratch, "node list --removed"), "shelf");
    assert_contains(&doctor(&scratch), "1 removed node");
    assert_eq!(sampled(&scratch), [format!("1 desk {ROWS}")]);

    run(&scratch, "node restore sh*");
    assert_eq!(scratch.lab().roster.nodes, before);
    assert_contains(
        &scratch.error(&words("node remove hall*")),
        "no node `hall*`",
    );

    run(&scratch, "node remove * --except desk --delete-samples");
    assert!(!scratch.path("lab/samples/2-shelf").exists());
    import_morning(&scratch, "door", "2026-03-15", 20, "--zone A");
    assert_eq!(sampled(&scratch)[1], format!("3 door {ROWS}"));
}

#[test]
fn strays_that_are_removed_while_collecting_stay_out() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _collector = collect_all_topics(&scratch, &broker);
    let publish_all = |received| {
        for device in ["junk/a", "desk", "junk/b"] {
            broker.publish(&format!("{device}/light"), "1");
        }
        scratch.wait_until("the messages", |now| now.links[0].received == received)
    };
    publish_all(3);
    let removed = run(&scratch, "node remove junk/*");
    assert_contains(&removed, "junk/a, junk/b");
    assert_contains(&removed, "`#`");

    let after = publish_all(6);
    assert_eq!(after.nodes.len(), 1);
    assert_eq!(after.nodes[0].traffic.sampled, 2);

    run(&scratch, "node restore junk/b");
    publish_all(9);
    run(&scratch, "stop");
    assert_eq!(sampled(&scratch), ["2 desk 3", "3 junk/b 2"]);
}

#[test]
fn a_removed_board_that_speaks_on_is_refused_until_it_is_restored() {
    let scratch = Scratch::new();
    let _board = scratch.sim("port", &["--live", "--nodes", "1"]);
    let _collector = scratch.collect(&["--serial", "port"]);
    scratch.wait_until("the board", |now| {
        now.nodes.iter().any(|node| node.entry.settings().is_some())
    });
    run(&scratch, "node set --all --period 100ms");
    scratch.wait_until("its settings", |now| now.nodes[0].upload == Upload::Done);

    run(&scratch, "node remove *");
    let refused = scratch.wait_until("the refusal", |now| now.links[0].last_refusal.is_some());
    assert_contains(
        refused.links[0].last_refusal.as_ref().unwrap(),
        "tacit node restore",
    );
    assert!(refused.nodes.is_empty());

    run(&scratch, "node restore *");
    scratch.wait_until("its samples", |now| {
        now.nodes[0].state == NodeState::Streaming
    });
}

#[test]
fn a_lab_full_of_strays_still_takes_boards_and_named_topics() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    run(&scratch, "init");
    let mut roster = String::new();
    for number in 1..=MAX_NODES {
        let name = format!("junk/{number}");
        let entry = format!("number = {number}\nname = '{name}'\nsource = 'mqtt:{name}'");
        writeln!(roster, "[[nodes]]\n{entry}").unwrap();
    }
    scratch.write("lab/nodes.toml", &roster);
    let _collector = collect_all_topics(&scratch, &broker);

    broker.publish("desk/light", "1");
    let refused = scratch.wait_until("the refusal", |now| now.links[0].refused > 0);
    assert_contains(
        refused.links[0].last_refusal.as_ref().unwrap(),
        "tacit node remove",
    );

    run(&scratch, "link add --topic desk/light");
    scratch.wait_until("the named topic", |now| {
        broker.publish("desk/light", "1");
        now.nodes.len() == MAX_NODES + 1
    });
    let _board = scratch.sim("port", &["--live", "--nodes", "1"]);
    run(&scratch, "link add --serial port");
    scratch.wait_until("the board", |now| now.nodes.len() == MAX_NODES + 2);

    assert_contains(&run(&scratch, "node remove junk/*"), "5,000 nodes");
    let emptied = scratch.snapshot();
    assert_eq!(emptied.nodes.len(), 2);
    assert_eq!(emptied.links[0].last_refusal, None);
}
