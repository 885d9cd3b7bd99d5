//! A serial node behind a bridge, while the broker, the console and the bridge each go down.

use std::time::{Duration, Instant};

use tacit::sim::pty::Pty;
use tacit::sim::{SimBoard, SimInference};
use tacit_lab::{Event, Lab};
use tacit_link::Transport;
use tacit_node::Node;
use tacit_protocol::uplink::ResetCause;
use tacit_protocol::wire::clipped;
use tacit_protocol::{BoardId, Channel, MISSING, Scale, Settings};
use tacit_recording::time::{LabTime, Length};
use tacit_sink::NodeState;

use crate::common::broker::Mosquitto;
use crate::common::{Process, Scratch, wait_for};
use crate::{assert_contains, sample_rows};

/// A round is five readings and then two missed ones, which are a fault. The fault and its end are
/// changes, which must be acknowledged.
const ROUND: usize = 7;
const READINGS_IN_ROUND: usize = 5;

const SUPPLY_MV: u16 = 3_100;

/// The real node code, which samples when it is told to.
struct SerialNode {
    node: Box<Node<SimInference>>,
    board: SimBoard,
    port: Pty,
    last_run: Instant,
    /// When each sample was taken. Its reading is its position here.
    sample_times: Vec<LabTime>,
}

impl SerialNode {
    fn plug_in(scratch: &Scratch) -> Self {
        let counter = Channel {
            id: 1,
            scale: Scale {
                step: 1,
                exponent: 0,
                offset: 0,
            },
            name: clipped("count"),
            unit: clipped(""),
        };
        let mut board = SimBoard::new(vec![counter]);
        board.paces_samples = true;
        board.supply_mv = Some(SUPPLY_MV);
        let mut node = Box::new(Node::OFF);
        node.boot(&mut board, ResetCause::PowerOn, &Settings::FACTORY);
        Self {
            node,
            board,
            port: Pty::open(Some(&scratch.path("port"))).unwrap(),
            last_run: Instant::now(),
            sample_times: Vec::new(),
        }
    }

    fn run_once(&mut self) {
        let command = self.port.receive(Duration::from_millis(1)).unwrap();
        let elapsed_ms = self.last_run.elapsed().as_millis() as u32;
        self.last_run = Instant::now();
        self.node
            .run(&mut self.board, elapsed_ms, command.as_deref());
        for packet in self.board.sent.drain(..) {
            self.port.send(BoardId::UNNAMED, &packet).unwrap();
        }
    }

    fn run_until(&mut self, what: &str, mut is_done: impl FnMut(&Self) -> bool) {
        wait_for(what, || {
            self.run_once();
            is_done(self).then_some(())
        });
    }

    fn sample_one_round(&mut self) {
        for step in 0..ROUND {
            self.board.readings[0] = if step < READINGS_IN_ROUND {
                self.sample_times.len() as i16
            } else {
                MISSING
            };
            self.sample_times.push(LabTime::wall_clock());
            self.node.sample(&mut self.board);
            self.run_until("an acknowledgement", |serial| !serial.node.awaits_ack());
        }
    }
}

fn start_bridge(scratch: &Scratch) -> Process {
    let mut bridge = scratch.spawn(&["bridge", "pass", "--serial", "port"]);
    bridge.wait_to_print("Listening on");
    bridge
}

/// Each reading in the lab, which is its sample's position, with the time that it was logged at.
fn logged_readings(lab: &Lab) -> Vec<(usize, LabTime)> {
    let log = &lab.recording(LabTime::ALWAYS).unwrap().nodes[0];
    let rows = log.channels[0].values.iter().zip(&log.times);
    let mut readings: Vec<_> = rows
        .filter(|(value, _)| !value.is_nan())
        .map(|(&value, &time)| (value as usize, time))
        .collect();
    readings.sort();
    readings
}

#[test]
fn a_bridge_delivers_every_sample_once_with_its_true_time() {
    let mut broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    let provision = ["provision", "--bridge", "pass"];
    scratch.run(&provision);
    assert_contains(&scratch.error(&provision), "exists");

    let mut node = SerialNode::plug_in(&scratch);
    let bridge = start_bridge(&scratch);
    let second_bridge = scratch.error(&["bridge", "pass", "--serial", "other"]);
    assert_contains(&second_bridge, "another bridge");
    let mut client = scratch.client();
    node.run_until("the node to join", |_| {
        let nodes = client.snapshot().unwrap().nodes;
        nodes.first().map(|view| view.state) == Some(NodeState::Streaming)
    });
    node.sample_one_round();

    // Two rounds without the broker, and a restart of the bridge between them.
    broker.kill();
    node.sample_one_round();
    drop(bridge);
    node.port.receive(Duration::ZERO).unwrap();
    let _bridge = start_bridge(&scratch);
    node.sample_one_round();
    let held_until = LabTime::wall_clock() + Length::seconds(2);
    node.run_until("the backlog to age", |_| LabTime::wall_clock() > held_until);
    broker.restart();
    node.run_until("the backlog", |_| sample_rows(&scratch) >= 3 * ROUND);

    // A round without the console, and a last one with everything up.
    scratch.run(&["stop"]);
    node.sample_one_round();
    let _collector = scratch.collect(&[]);
    node.run_until("the second backlog", |_| sample_rows(&scratch) >= 4 * ROUND);
    node.sample_one_round();
    node.run_until("the last samples", |_| sample_rows(&scratch) >= 5 * ROUND);
    scratch.run(&["stop"]);
    assert_eq!(sample_rows(&scratch), 5 * ROUND);

    let lab = scratch.lab();
    let logged = logged_readings(&lab);
    let positions: Vec<_> = logged.iter().map(|&(position, _)| position).collect();
    let expected: Vec<_> = (0..5 * ROUND)
        .filter(|position| position % ROUND < READINGS_IN_ROUND)
        .collect();
    assert_eq!(positions, expected);

    let without_broker = ROUND..3 * ROUND;
    for (position, time) in logged {
        if without_broker.contains(&position) {
            let earliest = node.sample_times[position] - 50 * Length::MILLISECOND;
            assert!((earliest..held_until).contains(&time), "sample {position}");
        }
    }

    let reports = lab.reports(LabTime::ALWAYS).unwrap();
    let changes = reports.iter().filter(|row| row.event == Event::Change);
    let supplies: Vec<_> = changes.map(|row| row.supply_mv).collect();
    assert_eq!(supplies, [Some(SUPPLY_MV); 9]);
}
