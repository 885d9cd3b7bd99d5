//! What crosses the air: the real node's state machine, run against a sink over a link that loses packets.

use std::ops::AddAssign;

use serde::Serialize;
use tacit_node::store::{self, Area, Memory, Record, Slot};
use tacit_node::{Board, Inference, Node, Step, shewhart};
use tacit_protocol::downlink::Ack;
use tacit_protocol::packet::{self, Recipient, Sender};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::{BoardKind, Limits, Outcome, Reason, ResetCause, Scores, Uplink};
use tacit_protocol::wire::clipped;
use tacit_protocol::{BoardId, Channel, Label, MAX_CHANNELS, Packet, Scale, Settings};
use tacit_recording::Dataset;

use crate::Options;

/// In place of a row, while the sink has heard nothing.
pub(crate) const NOTHING: u32 = u32::MAX;

const NODE_ID: BoardId = BoardId(1);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Traffic {
    /// The first packet and every change; under `full`, every sample.
    pub packets: usize,
    /// Packets that only say that the node is alive.
    pub heartbeats: usize,
    /// Packets sent again for want of an acknowledgement.
    pub retries: usize,
    /// From the sink.
    pub acknowledgements: usize,
    /// The nodes' packets that did not arrive.
    pub lost: usize,
    /// In all the nodes' packets, before a link wraps them.
    pub bytes_sent: usize,
    #[serde(skip)]
    pub(crate) timeouts: usize,
    #[serde(skip)]
    pub(crate) samples: usize,
    /// A gap counts as one period.
    #[serde(skip)]
    pub(crate) seconds: f64,
}

impl Traffic {
    /// All that the nodes transmit.
    pub fn sent(&self) -> usize {
        self.packets + self.heartbeats + self.retries
    }

    /// All packets in both directions.
    pub fn on_air(&self) -> usize {
        self.sent() + self.acknowledgements
    }
}

impl AddAssign for Traffic {
    fn add_assign(&mut self, other: Self) {
        self.packets += other.packets;
        self.heartbeats += other.heartbeats;
        self.retries += other.retries;
        self.acknowledgements += other.acknowledgements;
        self.lost += other.lost;
        self.bytes_sent += other.bytes_sent;
        self.timeouts += other.timeouts;
        self.samples += other.samples;
        self.seconds += other.seconds;
    }
}

pub(crate) struct Replay {
    pub traffic: Traffic,
    /// For each row, the row that the sink has last heard of by the time of the next, or [`NOTHING`].
    pub heard: Vec<u32>,
}

/// Takes the node called `name`, with `width` channels, along the rows of `dataset`. Its readings or its label
/// change on the rows where `has_news`. The same name always loses the same packets.
pub(crate) fn replay(
    dataset: &Dataset,
    (name, width): (&str, usize),
    scheme: ProgramKind,
    options: &Options,
    has_news: impl Fn(usize) -> bool,
) -> Replay {
    let mut board = Script {
        width: width.min(MAX_CHANNELS) as u8,
        ..Script::default()
    };
    let mut program = Record::next(&mut board, Area::Program);
    program.append(&mut board, &scheme.header());
    if scheme == ProgramKind::Shewhart {
        program.append(&mut board, &shewhart::entry(1, 0));
    }
    program.commit(&mut board);

    let period_ms = dataset
        .period
        .as_node_ms()
        .clamp(Settings::MIN_PERIOD_MS, Settings::MAX_PERIOD_MS);
    let heartbeat_s = options.heartbeat_s;
    let mut node = Node::<Echo>::OFF;
    node.boot(
        &mut board,
        ResetCause::PowerOn,
        &Settings {
            node: NODE_ID,
            period_ms,
            heartbeat_s,
            ..Settings::FACTORY
        },
    );

    let mut link = Link {
        random: fastrand::Rng::with_seed(packet::checksum(name.as_bytes()).into()),
        loss: options.loss,
        news_is_a_report: scheme == ProgramKind::Classifier,
        traffic: Traffic {
            samples: dataset.times.len(),
            ..Traffic::default()
        },
        in_flight: None,
        heard: NOTHING,
    };
    let mut heard = Vec::with_capacity(dataset.times.len());
    for (row, time) in dataset.times.iter().enumerate() {
        board.reading ^= i16::from(has_news(row));
        node.sample(&mut board);
        let mut left_ms = (dataset.row_end(row) - *time).as_node_ms();
        link.traffic.seconds += f64::from(left_ms) / 1e3;
        let mut wait_ms = link.exchange(&mut node, &mut board, 0);
        while left_ms > 0 {
            let elapsed_ms = wait_ms.min(left_ms);
            left_ms -= elapsed_ms;
            wait_ms = link.exchange(&mut node, &mut board, elapsed_ms);
        }
        heard.push(link.heard);
    }
    Replay {
        traffic: link.traffic,
        heard,
    }
}

/// The air and the sink.
struct Link {
    random: fastrand::Rng,
    loss: f64,
    news_is_a_report: bool,
    traffic: Traffic,
    /// The sequence number of the last packet that wanted an acknowledgement.
    in_flight: Option<u16>,
    heard: u32,
}

impl Link {
    /// Lets time pass and carries packets both ways until the node is quiet. Returns how long it then waits.
    fn exchange(&mut self, node: &mut Node<Echo>, board: &mut Script, elapsed_ms: u32) -> u32 {
        let mut wait = node.run(board, elapsed_ms, None);
        while !board.sent.is_empty() {
            if let Some(reply) = self.carry(&board.sent.remove(0)) {
                wait = node.run(board, 0, Some(&reply));
            }
        }
        wait.ms
    }

    /// Counts one packet from the node, and returns the acknowledgement if that gets back.
    fn carry(&mut self, sent: &[u8]) -> Option<Packet> {
        let (Sender { boot, sequence, .. }, message) = packet::decode(sent).ok()?;
        let (stamp, is_news) = match message {
            Uplink::Sample(sample) => (sample.stamp, true),
            Uplink::Report(report) => (report.stamp, self.news_is_a_report),
            _ => return None,
        };
        let is_streamed = stamp.reason == Reason::Stream;
        let traffic = &mut self.traffic;
        if !is_streamed && self.in_flight.replace(sequence) == Some(sequence) {
            traffic.retries += 1;
        } else if is_news && stamp.reason != Reason::Heartbeat {
            traffic.packets += 1;
        } else {
            traffic.heartbeats += 1;
        }
        traffic.bytes_sent += sent.len();

        let arrives = self.random.f64() >= self.loss;
        traffic.lost += usize::from(!arrives);
        if arrives && is_news {
            self.heard = stamp.index - 1;
        }
        if is_streamed {
            return None;
        }
        traffic.acknowledgements += usize::from(arrives);
        let is_answered = arrives && self.random.f64() >= self.loss;
        traffic.timeouts += usize::from(!is_answered);
        is_answered.then(|| {
            packet::encode(
                &Recipient { node: NODE_ID },
                &Ack {
                    boot,
                    sequence,
                    more: false,
                },
            )
        })
    }
}

/// A board whose channels all read 0 or 1, as it is told.
#[derive(Default)]
struct Script {
    width: u8,
    reading: i16,
    sent: Vec<Packet>,
    /// By area and slot. Its records are only a few bytes long.
    memory: [[[u8; 32]; 2]; 3],
}

impl Script {
    fn stored(&mut self, slot: Slot, offset: u16, length: usize) -> &mut [u8] {
        &mut self.memory[slot.area as usize][usize::from(slot.second)][offset.into()..][..length]
    }
}

impl Memory for Script {
    const PROGRAM_BYTES: u16 = 32 - store::HEADER_BYTES;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        bytes.copy_from_slice(self.stored(slot, offset, bytes.len()));
    }

    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        self.stored(slot, offset, bytes.len())
            .copy_from_slice(bytes);
    }
}

impl Board for Script {
    const KIND: BoardKind = BoardKind::StandIn;

    fn configure(&mut self, _: &Settings) {}

    fn channel(&self, position: u8) -> Option<Channel> {
        let scale = Scale {
            step: 1,
            exponent: 0,
            offset: 0,
        };
        (position < self.width).then(|| Channel {
            id: position + 1,
            scale,
            name: clipped(""),
            unit: clipped(""),
        })
    }

    fn sense(&mut self, _: &[u8], readings: &mut [i16]) {
        readings.fill(self.reading);
    }

    fn send(&mut self, packet: &[u8]) {
        self.sent.extend(Packet::from_slice(packet));
    }

    fn blink(&mut self) {}

    fn paces_samples(&self) -> bool {
        true
    }
}

/// A model whose label is its reading. The labels that it stands for came from a different model in each fold.
struct Echo;

impl Inference for Echo {
    const LIMITS: Limits = Limits {
        schemes: ProgramKind::Classifier.bit(),
        program_bytes: u16::MAX,
        cluster_bytes: 0,
    };
    const EMPTY: Self = Self;

    fn load(&mut self, _: ProgramKind, _: usize, _: impl FnOnce(&mut [u8])) -> Result<(), Outcome> {
        Ok(())
    }

    fn channels(&self) -> &[u8] {
        &[1]
    }

    fn restart(&mut self) {}

    fn step(&mut self, readings: &[i16]) -> Step {
        Step::label(Label(readings[0] as u8))
    }

    fn probe(&self, _: &[i16], _: u8, _: &mut Scores) {}
}
