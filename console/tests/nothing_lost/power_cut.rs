//! What is left of a lab when every write that was not synced is dropped.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serialport::{SerialPort, TTYPort};
use tacit_lab::Event;
use tacit_protocol::downlink::Downlink;
use tacit_protocol::frame::{self, Deframer};
use tacit_protocol::packet::{self, Recipient, Sender};
use tacit_protocol::uplink::{Answer, Reason, Report, Stamp};
use tacit_protocol::{BoardId, Label, ProgramId};
use tacit_recording::time::LabTime;

use crate::common::{Process, Scratch, wait_for, words};

fn collect_on_slow_disk(scratch: &Scratch, port: &str) -> Process {
    scratch.write("slow_disk.c", include_str!("slow_disk.c"));
    let mut compiler = Command::new("gcc");
    compiler.args(words("-shared -fPIC slow_disk.c -o slow_disk.so"));
    assert!(
        compiler
            .current_dir(scratch.path(""))
            .status()
            .unwrap()
            .success()
    );
    fs::create_dir(scratch.path("disk")).unwrap();

    let mut command = scratch.command(&["run", "--headless", "--serial", port]);
    command.env("LD_PRELOAD", scratch.path("slow_disk.so"));
    command.env("DISK", scratch.path("disk"));
    let mut collector = scratch.spawn_command(command);
    collector.wait_to_print("Collecting");
    collector
}

/// The lab as it would be found if the power failed now.
fn after_power_cut(scratch: &Scratch) -> Scratch {
    let found = Scratch::new();
    let inode = scratch.folder().metadata().unwrap().ino();
    restore_folder(&scratch.path("disk"), &inode.to_string(), &found.folder());
    found
}

fn restore_folder(disk: &Path, inode: &str, folder: &Path) {
    let synced = |inode: &str| fs::read_to_string(disk.join(inode)).unwrap_or_default();
    fs::create_dir(folder).unwrap();
    for line in synced(inode).lines() {
        match words(line)[..] {
            ["d", inode, name] => restore_folder(disk, inode, &folder.join(name)),
            ["f", inode, name] => fs::write(folder.join(name), synced(inode)).unwrap(),
            _ => panic!("the disk holds `{line}`"),
        }
    }
}

fn report_until_acknowledged(port: &mut TTYPort, sequence: u16) {
    let sender = Sender {
        node: BoardId(7),
        boot: 1,
        sequence,
    };
    let report = Report {
        stamp: Stamp {
            reason: Reason::Change,
            index: sequence.into(),
            age_ms: 0,
        },
        answer: Answer::of(Label(0)),
        program: ProgramId::FULL,
        settings: 0,
        layout: 0,
    };
    let mut deframer = Deframer::new();
    wait_for("the acknowledgement", || {
        frame::write(&packet::encode(&sender, &report), |bytes| {
            port.write_all(bytes).unwrap()
        });
        let mut byte = [0];
        while port.read_exact(&mut byte).is_ok() {
            if let Some(Ok(packet)) = deframer.push(byte[0])
                && let Ok((Recipient { .. }, Downlink::Ack(ack))) = packet::decode(packet)
                && ack.sequence == sequence
            {
                return Some(());
            }
        }
        None
    });
}

#[test]
fn what_was_acknowledged_or_confirmed_outlasts_it() {
    let scratch = Scratch::new();
    let (mut node, far_end) = TTYPort::pair().unwrap();
    let port = far_end.name().unwrap();
    drop(far_end);
    node.set_timeout(Duration::from_millis(300)).unwrap();
    let _collector = collect_on_slow_disk(&scratch, &port);

    for sequence in 1..=5 {
        report_until_acknowledged(&mut node, sequence);
        let found = after_power_cut(&scratch);
        let rows = found.lab().reports(LabTime::ALWAYS).unwrap();
        let changes = rows.iter().filter(|row| row.event == Event::Change);
        assert_eq!(changes.count(), usize::from(sequence));
    }

    scratch.run(&["label", "occupied"]);
    scratch.run(&["node", "set", "node-1", "--name", "desk"]);
    let found = after_power_cut(&scratch);
    assert_eq!(found.lab().labels().unwrap().last_edit(), 1);
    assert_eq!(found.lab().roster.nodes[0].name, "desk");
}

/// Few files are synced one by one, and many all at once.
#[test]
fn streamed_samples_reach_the_disk_unasked() {
    for nodes in [2, 60] {
        let scratch = Scratch::new();
        let _sim = scratch.sim(
            "port",
            &words(&format!("--live --period 50ms --nodes {nodes}")),
        );
        let _collector = collect_on_slow_disk(&scratch, "port");
        let all_heard = scratch.wait_until("the nodes", |now| {
            now.nodes
                .iter()
                .filter(|node| !node.values.is_empty())
                .count()
                == nodes
        });

        wait_for("every node's later samples", || {
            let logs = after_power_cut(&scratch).recording().nodes;
            let later = logs
                .iter()
                .filter(|log| log.times.last() > Some(&all_heard.now));
            (later.count() == nodes).then_some(())
        });
    }
}
