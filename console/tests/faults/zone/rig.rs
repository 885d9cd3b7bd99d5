//! A door, a window and a shelf with our firmware, and their sink, joined by a [`Radio`].

use std::sync::Arc;

use fastrand::Rng;
use tacit::sim::{SimBoard, SimInference};
use tacit_lab::{Labels, NodeEntry, ReportRow, StoredModel, StoredZoneModel};
use tacit_node::Node;
use tacit_protocol::uplink::ResetCause;
use tacit_protocol::{BoardId, Settings};
use tacit_recording::time::{HOUR, LabTime, Length, MINUTE, SECOND};
use tacit_sink::{
    Effect, LabContext, LabView, LinkId, NodeView, Program, Sink, ZoneProgram, ZoneView,
};

use super::models::{self, CLASSES, DARK, IDLE, MEMBERS, PERIOD};
use crate::bench::Console;
use crate::radio::{Direction, Radio};

pub const DOOR: usize = 0;
pub const WINDOW: usize = 1;
pub const SHELF: usize = 2;

/// Long enough for a silent node to be stale.
pub const SILENCE: Length = Length::minutes(80);

pub struct RigNode {
    pub board: SimBoard,
    node: Box<Node<SimInference>>,
    ran_at: LabTime,
    /// Never, without power.
    wakes_at: LabTime,
}

pub struct Rig {
    pub console: Console,
    pub radio: Radio,
    pub nodes: Vec<RigNode>,
    pub rows: Vec<ReportRow>,
    pub samples_logged: usize,
    zone_models: Vec<StoredZoneModel>,
    node_models: Vec<StoredModel>,
    next_tick: LabTime,
}

impl Rig {
    /// The nodes have joined the lab, and stream in the dark over a link that loses nothing.
    pub fn new(seed: u64) -> Self {
        let mut console = Console::new(LabTime(0));
        console.config.zones[0].classes = CLASSES.map(String::from).to_vec();
        let mut rig = Self {
            console,
            radio: Radio::new(Rng::with_seed(seed), LabTime::MAX),
            nodes: Vec::new(),
            rows: Vec::new(),
            samples_logged: 0,
            zone_models: Vec::new(),
            node_models: Vec::new(),
            next_tick: LabTime(0),
        };
        let light = models::light();
        let channel = SimBoard::describe_channel(&light.name, &light.unit, &light.encoding);
        for (node, name) in MEMBERS.into_iter().chain([IDLE]).enumerate() {
            rig.nodes.push(RigNode {
                board: SimBoard::new([channel.clone()]),
                node: Box::new(Node::OFF),
                ran_at: LabTime(0),
                wakes_at: LabTime::MAX,
            });
            rig.set_light(DARK);
            rig.power_on(node);
            rig.pass(MINUTE);
            rig.entry(node).name = name.into();
        }
        rig
    }

    /// The same, once all run their programs of `model`.
    pub fn running(model: &StoredZoneModel) -> Self {
        let mut rig = Self::new(0);
        rig.upload(model, &[DOOR, WINDOW, SHELF]);
        rig.pass(3 * PERIOD);
        rig
    }

    pub fn entry(&mut self, node: usize) -> &mut NodeEntry {
        &mut self.console.roster.nodes[node]
    }

    pub fn set_light(&mut self, light: i16) {
        for node in &mut self.nodes {
            node.board.readings[0] = light;
        }
    }

    pub fn power_on(&mut self, node: usize) {
        let factory = Settings {
            node: BoardId(node as u32 + 1),
            period_ms: 2 * PERIOD.as_node_ms(),
            heartbeat_s: HOUR.as_seconds() as u16,
            ..Settings::FACTORY
        };
        let node = &mut self.nodes[node];
        *node.node = Node::OFF;
        node.node
            .boot(&mut node.board, ResetCause::PowerOn, &factory);
        node.ran_at = self.console.now;
        node.wakes_at = self.console.now;
    }

    pub fn power_off(&mut self, node: usize) {
        self.nodes[node].wakes_at = LabTime::MAX;
    }

    pub fn restart_sink(&mut self) {
        self.console.sink = Sink::new(&self.console.roster, 0);
        self.register_models();
        self.with_sink(|sink, context| sink.link_up(LinkId(0), context.now));
    }

    fn register_models(&mut self) {
        let sink = &mut self.console.sink;
        for model in &self.zone_models {
            sink.register_zone_program(Arc::new(ZoneProgram::new(model.clone())));
        }
        for model in &self.node_models {
            sink.register_program(Arc::new(Program::new(model.clone()).unwrap()));
        }
    }

    pub fn upload(&mut self, model: &StoredZoneModel, nodes: &[usize]) {
        if !self.zone_models.contains(model) {
            self.zone_models.push(model.clone());
        }
        let programs = model.node_models();
        for &node in nodes {
            self.upload_one(node, &programs[node]);
        }
    }

    pub fn upload_one(&mut self, node: usize, model: &StoredModel) {
        if self.node_models.iter().all(|known| known.id != model.id) {
            self.node_models.push(model.clone());
            self.register_models();
        }
        self.entry(node).assign_model(model);
        self.console.sink.forget_failure(node);
        self.with_sink(Sink::roster_changed);
    }

    pub fn with_sink(&mut self, act: impl FnOnce(&mut Sink, &mut LabContext)) {
        let effects = self.console.with_sink(act);
        self.carry_out(effects);
    }

    pub fn pass(&mut self, length: Length) {
        let end = self.console.now + length;
        while self.console.now < end {
            let wakings = self.nodes.iter().map(|node| node.wakes_at);
            let others = [self.next_tick, self.radio.next_arrival()];
            let now = wakings.chain(others).fold(end, LabTime::min);
            self.console.now = now.max(self.console.now);

            if let Some(node) = self.nodes.iter().position(|node| node.wakes_at <= now) {
                self.run_node(node, None);
            } else if let Some((direction, packet)) = self.radio.take_arrival(now) {
                self.deliver(direction, &packet);
            } else if self.next_tick <= now {
                self.next_tick = now + 10 * SECOND;
                self.with_sink(Sink::tick);
            }
        }
    }

    fn deliver(&mut self, direction: Direction, packet: &[u8]) {
        if let Direction::ToSink = direction {
            let effects = self.console.hear(packet);
            return self.carry_out(effects);
        }
        for node in 0..self.nodes.len() {
            if self.nodes[node].wakes_at != LabTime::MAX {
                self.run_node(node, Some(packet));
            }
        }
    }

    fn run_node(&mut self, node: usize, packet: Option<&[u8]>) {
        let now = self.console.now;
        let node = &mut self.nodes[node];
        let elapsed_ms = (now - node.ran_at).as_node_ms();
        let wait = node.node.run(&mut node.board, elapsed_ms, packet);
        node.ran_at = now;
        node.wakes_at = now + Length(wait.ms.into());
        for packet in node.board.sent.drain(..) {
            self.radio.send(now, Direction::ToSink, &packet);
        }
    }

    fn carry_out(&mut self, effects: Vec<Effect>) {
        let now = self.console.now;
        for effect in effects {
            match effect {
                Effect::Send(_, packet) | Effect::Acknowledge(_, packet) => {
                    self.radio.send(now, Direction::ToNode, &packet);
                    self.next_tick = self.next_tick.min(now + SECOND);
                }
                Effect::Report(row) => self.rows.push(row),
                Effect::Sample { .. } => self.samples_logged += 1,
                _ => {}
            }
        }
    }

    fn view<T>(&self, look: impl FnOnce(&Sink, LabView) -> T) -> T {
        let lab = LabView {
            config: &self.console.config,
            roster: &self.console.roster,
            labels: &Labels::default(),
            now: self.console.now,
        };
        look(&self.console.sink, lab)
    }

    pub fn zone(&self, zone: usize) -> ZoneView {
        self.view(|sink, lab| sink.zone_view(&lab.config.zones[zone], lab))
    }

    pub fn node(&self, node: usize) -> NodeView {
        self.view(|sink, lab| sink.node_view(node, lab, |_| None))
    }

    /// The first zone's class, and what it lacks.
    pub fn says(&self) -> String {
        let zone = self.zone(0);
        let class = zone.belief.unwrap_or("-".into());
        match zone.degraded {
            Some(degraded) => format!("{class}, {degraded}"),
            None => class,
        }
    }
}
