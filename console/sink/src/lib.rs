//! The console's belief about every node and zone, built from what it heard.
//!
//! Packets and the time go in, and [`Effect`]s come out: there is no I/O here. The roster says what each
//! node should run, the node says what it does run, and the sink closes the difference.

mod audit;
mod belief;
mod foreign;
mod hearing;

mod order;
mod peer;
mod program;
mod reconcile;
mod replies;

mod view;
mod zones;

use std::collections::HashMap;
use std::sync::Arc;

use belief::Trail;
pub use belief::heartbeat_bound;
use peer::Peer;
pub use program::Program;
use tacit_lab::time::RealTime;
use tacit_lab::{Config, Event, MAX_NODES, NodeEntry, ReportRow, Roster};
use tacit_protocol::downlink::Query;
use tacit_protocol::packet::{self, Recipient};
use tacit_protocol::uplink::BoardKind;
use tacit_protocol::{BoardId, Packet};
use tacit_recording::time::{LabTime, Length, MINUTE, SECOND};
pub use view::{LabView, NodeState, NodeView, RoomView, Score, Traffic, Upload, ZoneView};

/// The lab's clock may be a replay's. Waiting for a reply takes real time all the same.
#[derive(Clone, Copy, Debug, Default)]
pub struct Now {
    pub lab: LabTime,
    pub real: RealTime,
}

/// One of a collector's links, for as long as that runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(pub usize);

/// Where a node was last heard. An empty address means the whole link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    pub link: LinkId,
    pub address: Arc<str>,
}

#[derive(Debug)]
pub enum Effect {
    Send(Route, Packet),
    /// For the node at this position in the roster, in the order of its channels.
    Sample {
        node: usize,
        time: LabTime,
        values: Vec<f64>,
    },
    Report(ReportRow),
    /// The roster needs saving.
    RosterChanged,
    NewChannels {
        node: usize,
    },
    NewName {
        node: usize,
    },
    /// A stand-in's zone has this class from now on, or none.
    Truth {
        node: usize,
        class: Option<String>,
    },
    /// Something arrived on a link that could not be used.
    Refused {
        link: LinkId,
        why: String,
    },
}

/// What the sink works on besides its own state.
pub struct LabContext<'a> {
    pub config: &'a Config,
    pub roster: &'a mut Roster,
    pub now: Now,
}

pub struct Sink {
    /// One for each node of the roster.
    peers: Vec<Peer>,
    by_board: HashMap<BoardId, usize>,
    by_source: HashMap<String, usize>,
    programs: HashMap<String, Arc<Program>>,
    /// By the zone's name in lower case.
    zones: HashMap<String, Trail>,
    /// The links on which nobody has spoken yet: when to call next, and the wait after that.
    roll_calls: HashMap<LinkId, (RealTime, Length)>,
    random: fastrand::Rng,
    effects: Vec<Effect>,
}

/// One node, with all that it takes to deal with it.
struct NodeContext<'a> {
    position: usize,
    peer: &'a mut Peer,
    entry: &'a mut NodeEntry,
    programs: &'a HashMap<String, Arc<Program>>,
    effects: &'a mut Vec<Effect>,
    config: &'a Config,
    now: Now,
}

impl Sink {
    /// `seed` gives new boards their ids, so it must differ between labs.
    pub fn new(roster: &Roster, seed: u64) -> Self {
        let mut sink = Self {
            peers: Vec::new(),
            by_board: HashMap::new(),
            by_source: HashMap::new(),
            programs: HashMap::new(),
            zones: HashMap::new(),
            roll_calls: HashMap::new(),
            random: fastrand::Rng::with_seed(seed),
            effects: Vec::new(),
        };
        sink.register_program(Arc::new(Program::full()));
        sink.index(roster);
        sink
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    /// Every model that the roster names must be known before it can be sent.
    pub fn register_program(&mut self, program: Arc<Program>) {
        self.programs.insert(program.stored.id.clone(), program);
    }

    pub fn program(&self, id: &str) -> Option<&Arc<Program>> {
        self.programs.get(id)
    }

    pub fn is_stand_in(&self, node: usize) -> bool {
        self.peers[node].is_stand_in
    }

    pub fn board_kind(&self, node: usize) -> Option<BoardKind> {
        Some(self.peers[node].status.as_ref()?.board)
    }

    /// Acts on a roster or zones that were edited from outside.
    pub fn roster_changed(&mut self, context: &mut LabContext) {
        self.index(context.roster);
        self.tick(context);
        for zone in &context.config.zones {
            self.refresh_zone(context, &zone.name, context.now.lab);
        }
    }

    /// Follows a board from one place in the roster to another.
    pub fn move_board(&mut self, from: usize, to: usize) {
        let board = std::mem::take(&mut self.peers[from]);
        self.peers[to] = Peer {
            route: board.route,
            heard: board.heard,
            ..Peer::default()
        };
    }

    pub fn link_up(&mut self, link: LinkId, now: Now) {
        self.roll_calls.insert(link, (now.real, SECOND));
    }

    pub fn link_down(&mut self, link: LinkId) {
        self.roll_calls.remove(&link);
    }

    /// Retries what is unanswered, and finds out who is overdue.
    pub fn tick(&mut self, context: &mut LabContext) {
        for (&link, (due, wait)) in self
            .roll_calls
            .iter_mut()
            .filter(|(_, (due, _))| *due <= context.now.real)
        {
            (*due, *wait) = (context.now.real + *wait, (*wait * 2).min(MINUTE));
            let call = packet::encode(
                &Recipient {
                    node: BoardId::UNNAMED,
                },
                &Query { report: true },
            );
            self.effects.push(Effect::Send(
                Route {
                    link,
                    address: "".into(),
                },
                call,
            ));
        }
        self.check_overdue(context);
        (0..self.peers.len()).for_each(|position| {
            self.with_node(context, position, |node| {
                node.run_model_until_now();
                node.send_due_command();
            })
        });
    }

    pub fn check_overdue(&mut self, context: &mut LabContext) {
        (0..self.peers.len())
            .for_each(|position| self.with_node(context, position, |node| node.check_overdue()));
    }

    fn index(&mut self, roster: &Roster) {
        self.peers.resize_with(roster.nodes.len(), Peer::default);
        let nodes = || roster.nodes.iter().zip(0..);
        self.by_board = nodes()
            .filter_map(|(node, at)| Some((node.board.as_ref()?.id, at)))
            .collect();
        self.by_source = nodes()
            .filter_map(|(node, at)| Some((node.source.clone()?, at)))
            .collect();
    }

    /// Adds `entry` under the next number and a free name, unless the lab is full.
    fn enrol(
        &mut self,
        context: &mut LabContext,
        link: LinkId,
        mut entry: NodeEntry,
    ) -> Option<usize> {
        if context.roster.nodes.len() >= MAX_NODES {
            self.effects.push(Effect::Refused {
                link,
                why: format!("a lab holds at most {MAX_NODES} nodes"),
            });
            return None;
        }
        entry.number = context.roster.next_number();
        if entry.name.is_empty() {
            entry.name = NodeEntry::default_name(entry.number);
        }
        entry.name = context.roster.free_name(&entry.name);
        entry.zone = entry
            .zone
            .or_else(|| context.config.only_zone().map(str::to_owned));
        context.roster.nodes.push(entry);
        self.peers.push(Peer::default());
        self.effects.push(Effect::RosterChanged);
        Some(self.peers.len() - 1)
    }

    fn with_node(
        &mut self,
        context: &mut LabContext,
        position: usize,
        act: impl FnOnce(&mut NodeContext),
    ) {
        let (peer, entry) = (
            &mut self.peers[position],
            &mut context.roster.nodes[position],
        );
        let (programs, effects) = (&self.programs, &mut self.effects);
        act(&mut NodeContext {
            position,
            peer,
            entry,
            programs,
            effects,
            config: context.config,
            now: context.now,
        });
        if let Some(time) = self.peers[position].class_changed.take()
            && let Some(zone) = context.roster.nodes[position].zone.clone()
        {
            self.refresh_zone(context, &zone, time);
        }
    }
}

impl NodeContext<'_> {
    /// Logs a row about this node, with the traffic since its last one.
    fn log(&mut self, event: Event, time: LabTime, detail: String) {
        let belief = self.peer.last_answer.as_ref().filter(|_| event.is_answer());
        let (streamed, lost) = std::mem::take(&mut self.peer.unlogged);
        self.effects.push(Effect::Report(ReportRow {
            heard: self.now.lab,
            node: Some(self.entry.number),
            name: self.entry.name.clone(),
            class: belief
                .and_then(|belief| belief.class.as_deref())
                .unwrap_or_default()
                .to_owned(),
            model: self
                .running()
                .map(|program| program.stored.id.clone())
                .unwrap_or_default(),
            streamed,
            lost,
            detail,
            ..ReportRow::new(event, time)
        }));
    }

    fn wanted(&self) -> Option<Arc<Program>> {
        self.programs.get(self.entry.model.as_ref()?).cloned()
    }

    fn running(&self) -> Option<Arc<Program>> {
        self.peer.running(self.entry, self.programs).cloned()
    }
}
