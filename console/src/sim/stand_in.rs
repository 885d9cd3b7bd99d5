//! One node of a recording, played by the node's own state machine.

use std::sync::Arc;

use color_eyre::eyre::{Result, ensure};
use tacit_node::Node;
use tacit_protocol::packet::{self, Message};
use tacit_protocol::uplink::{self, ResetCause, Truth};
use tacit_protocol::wire::clipped;
use tacit_protocol::{BoardId, Channel, MAX_CHANNELS, ProgramId, Settings};
use tacit_recording::time::{LabTime, Length, SECOND};
use tacit_recording::{Encoding, NodeLog, Recording, ZoneLog};

use super::{SimBoard, SimInference};

pub struct StandIn {
    pub node: Box<Node<SimInference>>,
    pub board: SimBoard,
    /// Which of the recording's nodes it plays.
    log: usize,
    period: Length,
    encodings: Vec<Encoding>,
    introduction: uplink::StandIn,
    /// The zone whose ground truth it tells, and what it last told.
    pub witnessed: Option<usize>,
    told: Option<Arc<str>>,
    /// The time at which the node last ran.
    pub ran: LabTime,
    /// The next row of a recording that sets the pace.
    row: usize,
}

impl StandIn {
    pub fn new(
        recording: &Recording,
        position: usize,
        name: &str,
        period: Length,
        start: LabTime,
    ) -> Result<Self> {
        let log = &recording.nodes[position];
        let count = log.channels.len();
        ensure!(
            count <= MAX_CHANNELS,
            "`{name}` has {count} channels, and a node holds {MAX_CHANNELS}. Choose some with --features"
        );
        let encodings: Vec<_> = (0..count).map(|position| log.encoding(position)).collect();
        let channels = log
            .channels
            .iter()
            .zip(&encodings)
            .map(|(channel, encoding)| Channel {
                id: encoding.id,
                scale: encoding.scale(),
                name: clipped(&channel.name),
                unit: clipped(&channel.unit),
            });
        let (mut node, mut board) = (Box::new(Node::OFF), SimBoard::new(channels.collect()));
        let period_ms = period
            .as_node_ms()
            .clamp(Settings::MIN_PERIOD_MS, Settings::MAX_PERIOD_MS);
        // The same name is the same node to a lab, run after run.
        let id = BoardId(ProgramId::of(name.as_bytes()).0.max(1));
        node.count_boots_from((LabTime::wall_clock().0 / 100) as u16);
        node.boot(
            &mut board,
            ResetCause::PowerOn,
            &Settings {
                node: id,
                period_ms,
                ..Settings::FACTORY
            },
        );
        let zone = clipped(log.zone.as_deref().unwrap_or_default());
        Ok(Self {
            node,
            board,
            log: position,
            period: log.period().unwrap_or(30 * SECOND),
            encodings,
            introduction: uplink::StandIn {
                name: clipped(name),
                zone,
                simulated: recording.simulated,
            },
            witnessed: None,
            told: None,
            ran: start,
            row: log.times.partition_point(|&time| time < start),
        })
    }

    pub fn name(&self) -> &str {
        &self.introduction.name
    }

    fn say(&mut self, message: &impl Message) {
        self.board
            .sent
            .push(packet::encode(&self.node.next_header(), message));
    }

    /// Says who it is, and the ground truth again.
    pub fn introduce(&mut self) {
        self.say(&self.introduction.clone());
        if let Some(class) = self.told.clone() {
            self.say(&Truth {
                class: clipped(&class),
            });
        }
    }

    /// Runs the node at `now`, with its sensors at the recording's time `scene`. Gives the wait until it
    /// has more to do, if it ever has.
    pub fn run(
        &mut self,
        recording: &Recording,
        now: LabTime,
        scene: LabTime,
        packet: Option<&[u8]>,
    ) -> Option<Length> {
        let (log, zone) = (
            &recording.nodes[self.log],
            self.witnessed.map(|zone| &recording.zones[zone]),
        );
        let truth_wait = zone.and_then(|zone| self.tell_truth(zone, scene));
        self.set_sensors(log, scene);
        let elapsed = (now - std::mem::replace(&mut self.ran, now)).as_node_ms();
        let node_wait = Length(self.node.run(&mut self.board, elapsed, packet).ms.into());
        if !self.board.paces_samples {
            return Some(node_wait.min(truth_wait.unwrap_or(node_wait)));
        }
        if log.times.get(self.row).is_some_and(|&time| time <= scene) {
            self.row += 1;
            if !self.node.settings().fed {
                self.node.sample(&mut self.board);
                self.node.run(&mut self.board, 0, None);
            }
        }
        // Between rows the node wakes only to retry, so in a recording's gap it is off.
        let row_wait = log.times.get(self.row).map(|time| time - scene);
        let retry_wait =
            Some(node_wait.min(SECOND)).filter(|_| self.node.has_news() && row_wait.is_some());
        [row_wait, truth_wait, retry_wait]
            .into_iter()
            .flatten()
            .min()
    }

    /// Gives the wait until the truth next changes.
    fn tell_truth(&mut self, zone: &ZoneLog, scene: LabTime) -> Option<Length> {
        let class = zone.at(scene).map(|span| Arc::clone(&span.class));
        if class != self.told {
            self.say(&Truth {
                class: clipped(class.as_deref().unwrap_or_default()),
            });
            self.told = class;
        }
        let next = zone
            .spans
            .get(zone.spans.partition_point(|span| span.end <= scene))?;
        Some(
            if next.start > scene {
                next.start
            } else {
                next.end
            } - scene,
        )
    }

    fn set_sensors(&mut self, log: &NodeLog, scene: LabTime) {
        let row = log
            .times
            .partition_point(|&time| time <= scene)
            .checked_sub(1);
        let row = row.filter(|&row| scene - log.times[row] <= self.period.longest_step());
        for ((reading, encoding), channel) in self
            .board
            .readings
            .iter_mut()
            .zip(&self.encodings)
            .zip(&log.channels)
        {
            *reading = encoding.reading(row.map_or(f64::NAN, |row| channel.values[row]));
        }
    }
}
