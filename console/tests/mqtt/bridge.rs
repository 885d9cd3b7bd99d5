//! A serial node behind a bridge, while the broker, the console and the bridge each go down.

use std::time::{Duration, Instant};

use tacit::sim::pty::Pty;
use tacit::sim::{SimBoard, SimInference};
use tacit_lab::Event;
use tacit_link::Transport;
use tacit_node::Node;
use tacit_protocol::uplink::ResetCause;
use tacit_protocol::wire::clipped;
use tacit_protocol::{BoardId, Channel, MISSING, Scale, Settings};
use tacit_recording::time::{LabTime, Length};
use tacit_sink::NodeState;

use crate::common::broker::Mosquitto;
use crate::common::{Scratch, wait_for};
use crate::open_files;

/// The real node code, which samples when it is told to.
struct Desk {
    node: Box<Node<SimInference>>,
    board: SimBoard,
    port: Pty,
    ran: Instant,
    /// When each sample was taken. Its reading is its position here.
    times: Vec<LabTime>,
}

impl Desk {
    fn plug_in(scratch: &Scratch) -> Self {
        let scale = Scale {
            step: 1,
            exponent: 0,
            offset: 0,
        };
        let mut board = SimBoard::new(vec![Channel {
            id: 1,
            scale,
            name: clipped("count"),
            unit: clipped(""),
        }]);
        board.paces_samples = true;
        let mut node = Box::new(Node::OFF);
        node.boot(&mut board, ResetCause::PowerOn, &Settings::FACTORY);
        Self {
            node,
            board,
            port: Pty::open(Some(&scratch.path("port"))).unwrap(),
            ran: Instant::now(),
            times: Vec::new(),
        }
    }

    fn run_until(&mut self, what: &str, mut is_done: impl FnMut(&Self) -> bool) {
        wait_for(what, || {
            let command = self.port.receive(Duration::from_millis(1)).unwrap();
            let elapsed = std::mem::replace(&mut self.ran, Instant::now()).elapsed();
            self.node.run(
                &mut self.board,
                elapsed.as_millis() as u32,
                command.as_deref(),
            );
            self.board
                .sent
                .drain(..)
                .for_each(|packet| self.port.send(BoardId(0), &packet).unwrap());
            is_done(self).then_some(())
        });
    }

    /// Five samples and then a fault, which is a change that must be acknowledged, as is its end.
    fn take_samples(&mut self) {
        for step in 0..7 {
            self.board.readings[0] = if step < 5 {
                self.times.len() as i16
            } else {
                MISSING
            };
            self.times.push(LabTime::wall_clock());
            self.node.sample(&mut self.board);
            self.run_until("an acknowledgement", |desk| !desk.node.has_news());
        }
    }
}

#[test]
fn a_bridge_delivers_every_sample_once_with_its_true_time() {
    let (mut broker, scratch) = (Mosquitto::start(), Scratch::new());
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    scratch.run(&["provision", "--bridge", "pass"]);
    assert!(
        scratch
            .error(&["provision", "--bridge", "pass"])
            .contains("exists")
    );
    let mut desk = Desk::plug_in(&scratch);
    let start_bridge = || {
        let mut bridge = scratch.spawn(&["bridge", "pass", "--serial", "port"]);
        bridge.wait_to_print("Listening on");
        bridge
    };
    let bridge = start_bridge();
    assert!(
        scratch
            .error(&["bridge", "pass", "--serial", "other"])
            .contains("another bridge")
    );
    let mut client = scratch.client();
    desk.run_until("the node to join", |_| {
        client
            .snapshot()
            .unwrap()
            .nodes
            .first()
            .is_some_and(|node| node.state == NodeState::Streaming)
    });
    desk.take_samples();

    broker.kill();
    desk.take_samples();
    drop(bridge);
    desk.port.receive(Duration::ZERO).unwrap();
    let _bridge = start_bridge();
    desk.take_samples();
    let rows = || {
        open_files(&scratch.folder().join("samples"))
            .lines()
            .count()
            - 1
    };
    let held_until = LabTime::wall_clock() + Length(2_000);
    desk.run_until("the backlog to age", |_| LabTime::wall_clock() > held_until);
    broker.restart();
    desk.run_until("the backlog", |_| rows() >= 21);

    scratch.run(&["stop"]);
    desk.take_samples();
    let _collector = scratch.collect(&[]);
    desk.run_until("the second backlog", |_| rows() >= 28);
    desk.take_samples();
    desk.run_until("the last samples", |_| rows() >= 35);
    scratch.run(&["stop"]);

    assert_eq!(rows(), 35);
    let lab = scratch.lab();
    let log = &lab.recording(LabTime::ALWAYS).unwrap().nodes[0];
    let mut logged: Vec<_> = log.channels[0]
        .values
        .iter()
        .zip(&log.times)
        .filter(|(value, _)| !value.is_nan())
        .collect();
    logged.sort_by(|a, b| a.0.total_cmp(b.0));
    let positions: Vec<_> = logged.iter().map(|(value, _)| **value as usize).collect();
    assert_eq!(
        positions,
        (0..35)
            .filter(|position| position % 7 < 5)
            .collect::<Vec<_>>()
    );
    for (&position, (_, time)) in positions
        .iter()
        .zip(logged)
        .filter(|(position, _)| (7..21).contains(*position))
    {
        assert!(
            (desk.times[position] - Length(50)..held_until).contains(time),
            "sample {position}"
        );
    }
    let changes = lab
        .reports(LabTime::ALWAYS)
        .unwrap()
        .iter()
        .filter(|row| row.event == Event::Change)
        .count();
    assert_eq!(changes, 9);
}
