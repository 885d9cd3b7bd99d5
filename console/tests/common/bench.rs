//! The real sink with one node, joined by a wire that loses only what it is told to.

// Each test file uses its own part of this.
#![allow(dead_code)]

use std::sync::Arc;

use tacit::sim::{SimBoard, SimInference};
use tacit_lab::time::RealTime;
use tacit_lab::{Config, Labels, NodeEntry, NodeSettings, Roster, StoredModel, Zone};
use tacit_learn::SavedModel;
use tacit_node::Node;
use tacit_protocol::uplink::ResetCause;
use tacit_protocol::{Packet, Settings};
use tacit_recording::time::{LabTime, SECOND};
use tacit_recording::{NamedValue, Sample};
use tacit_sink::{
    Arrived, Effect, LabContext, LabView, LinkId, NodeView, Now, Program, Route, Sink,
};

/// A sink, with the parts of a lab that it needs.
pub struct Console {
    pub sink: Sink,
    pub config: Config,
    pub roster: Roster,
    pub now: LabTime,
    pub is_clock_trusted: bool,
}

impl Console {
    pub fn new(now: LabTime) -> Self {
        let roster = Roster::default();
        Self {
            sink: Sink::new(&roster, 0),
            config: Config {
                zones: vec![Zone::new(Zone::DEFAULT_NAME)],
                ..Config::default()
            },
            roster,
            now,
            is_clock_trusted: true,
        }
    }

    pub fn with_sink(&mut self, act: impl FnOnce(&mut Sink, &mut LabContext)) -> Vec<Effect> {
        let mut context = LabContext {
            config: &self.config,
            roster: &mut self.roster,
            now: Now {
                lab: self.now,
                real: RealTime(self.now.0),
            },
            is_clock_trusted: self.is_clock_trusted,
        };
        act(&mut self.sink, &mut context);
        self.sink.take_effects()
    }

    pub fn hear(&mut self, packet: &[u8]) -> Vec<Effect> {
        let route = Route::whole_link(LinkId(0));
        self.with_sink(|sink, context| {
            sink.hear(context, route, packet, Arrived::at(context.now.lab))
        })
    }

    /// From a device without our firmware.
    pub fn hear_values(&mut self, time: LabTime, values: &[NamedValue]) {
        let route = Route {
            link: LinkId(0),
            address: "device".into(),
        };
        self.now = time;
        self.with_sink(|sink, context| {
            sink.tick(context);
            sink.hear_values(
                context,
                route,
                &Sample::new("device", values.to_vec()),
                Arrived::at(time),
            );
        });
    }

    /// Says that the node should run `model`.
    pub fn assign(&mut self, model: &SavedModel) {
        let stored = StoredModel {
            id: model.id().0.to_string(),
            model: model.clone(),
            ..StoredModel::full()
        };
        self.entry().assign_model(&stored);
        self.sink
            .register_program(Arc::new(Program::new(stored).unwrap()));
        self.sink.forget_failure(0);
    }

    pub fn entry(&mut self) -> &mut NodeEntry {
        &mut self.roster.nodes[0]
    }

    pub fn settings(&mut self) -> &mut NodeSettings {
        let board = self.entry().board.as_mut().unwrap();
        board.settings.as_mut().unwrap()
    }

    pub fn view(&self) -> NodeView {
        let lab = LabView {
            config: &self.config,
            roster: &self.roster,
            labels: &Labels::default(),
            now: self.now,
        };
        self.sink.node_view(0, lab, |_| None)
    }
}

/// The node samples only when it is told to.
pub struct Bench {
    pub console: Console,
    pub node: Box<Node<SimInference>>,
    pub board: SimBoard,
    /// How much faster the node's timer runs than the lab's clock.
    pub drift_percent: i64,
    /// This many of the next acknowledgements never arrive.
    pub acks_to_lose: usize,
}

impl Bench {
    /// The node has joined the lab, and has the channels that `model` reads.
    pub fn new(model: &SavedModel, now: LabTime) -> Self {
        let inputs = model.inputs.iter();
        let channels = inputs
            .map(|input| SimBoard::describe_channel(&input.name, &input.unit, &input.encoding));
        let mut bench = Self {
            console: Console::new(now),
            node: Box::new(Node::OFF),
            board: SimBoard {
                paces_samples: true,
                ..SimBoard::new(channels)
            },
            drift_percent: 0,
            acks_to_lose: 0,
        };
        bench.reboot();
        bench
    }

    /// Has the node run `model`, and stream its samples too.
    pub fn audit(&mut self, model: &SavedModel) {
        self.console.settings().audit = true;
        self.upload(model);
        assert_eq!(self.node.program_id(), model.id());
    }

    pub fn reboot(&mut self) {
        *self.node = Node::OFF;
        self.node
            .boot(&mut self.board, ResetCause::PowerOn, &Settings::FACTORY);
        self.exchange();
    }

    /// As a collector does when it starts, or has put its clock right.
    pub fn ask_for_report(&mut self) {
        let effects = self.console.with_sink(|sink, context| {
            sink.link_up(LinkId(0), context.now);
            sink.tick(context);
        });
        self.deliver(effects);
        self.exchange();
    }

    pub fn upload(&mut self, model: &SavedModel) {
        self.console.assign(model);
        self.console.now += SECOND;
        let effects = self.console.with_sink(Sink::tick);
        self.deliver(effects);
        self.exchange();
    }

    pub fn sample(&mut self, time: LabTime, readings: &[i16]) {
        self.take_sample(time, readings);
        self.exchange();
    }

    /// The same, but what the node sends at once never arrives.
    pub fn sample_unheard(&mut self, time: LabTime, readings: &[i16]) {
        self.take_sample(time, readings);
        self.board.sent.clear();
    }

    fn take_sample(&mut self, time: LabTime, readings: &[i16]) {
        let elapsed = (time - self.console.now) * (100 + self.drift_percent) / 100;
        self.console.now = time;
        self.node.run(&mut self.board, elapsed.as_node_ms(), None);
        self.exchange();
        self.board.readings.copy_from_slice(readings);
        self.node.sample(&mut self.board);
    }

    /// Carries packets both ways until nobody has more to say.
    fn exchange(&mut self) {
        self.node.run(&mut self.board, 0, None);
        while !self.board.sent.is_empty() {
            let packet: Packet = self.board.sent.remove(0);
            let effects = self.console.hear(&packet);
            self.deliver(effects);
        }
    }

    fn deliver(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            match effect {
                Effect::Acknowledge(..) if self.acks_to_lose > 0 => self.acks_to_lose -= 1,
                Effect::Send(_, packet) | Effect::Acknowledge(_, packet) => {
                    self.node.run(&mut self.board, 0, Some(&packet));
                }
                _ => {}
            }
        }
    }
}
