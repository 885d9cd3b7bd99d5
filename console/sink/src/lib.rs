//! The console's belief about every node and zone, built from what it heard.
//!
//! Packets and the time go in, and [`Effect`]s come out: there is no I/O here. The roster says what each
//! node should run, the node says what it does run, and the sink closes the difference.

mod belief;
mod foreign;
mod hearing;
pub mod host;
mod order;
mod peer;
mod program;
mod reconcile;
mod replies;
mod shadow;
mod view;
mod zones;

use std::collections::HashMap;
use std::sync::Arc;

use belief::Trail;
pub use belief::heartbeat_bound;
use peer::Peer;
pub use program::Program;
use tacit_lab::time::{MINUTE, Millis, SECOND};
use tacit_lab::{Config, Event, MAX_NODES, NodeEntry, ReportRow, Roster};
use tacit_protocol::Packet;
use tacit_protocol::downlink::Query;
use tacit_protocol::packet::{self, Recipient, UNNAMED};
use tacit_protocol::uplink::BoardKind;
pub use view::{NodeState, NodeView, RoomView, Score, Traffic, Upload, ZoneView};

/// The lab's clock may be a replay's. Waiting for a reply takes real time all the same.
#[derive(Clone, Copy, Debug, Default)]
pub struct Now {
    pub lab: Millis,
    pub real: Millis,
}

/// Where a node was last heard. An empty address means the whole link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    pub link: usize,
    pub address: Arc<str>,
}

#[derive(Debug)]
pub enum Effect {
    Send(Route, Packet),
    /// For the node at this position in the roster, in the order of its channels.
    Sample {
        node: usize,
        time: Millis,
        values: Vec<f64>,
    },
    Report(ReportRow),
    /// The roster needs saving.
    Roster,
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
        link: usize,
        why: String,
    },
}

/// What the sink works on besides its own state.
pub struct World<'a> {
    pub config: &'a Config,
    pub roster: &'a mut Roster,
    pub now: Now,
}

pub struct Sink {
    /// One for each node of the roster.
    peers: Vec<Peer>,
    by_board: HashMap<u32, usize>,
    by_source: HashMap<String, usize>,
    programs: HashMap<String, Arc<Program>>,
    /// By the zone's name in lower case.
    zones: HashMap<String, Trail>,
    /// The links on which nobody has spoken yet: when to call next, and the wait after that.
    roll_calls: HashMap<usize, (Millis, Millis)>,
    random: fastrand::Rng,
    effects: Vec<Effect>,
}

/// One node, with all that it takes to deal with it.
struct Turn<'a> {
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
        sink.know(Arc::new(Program::full()));
        sink.index(roster);
        sink
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    /// Every model that the roster names must be known before it can be sent.
    pub fn know(&mut self, program: Arc<Program>) {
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
    pub fn roster_changed(&mut self, world: &mut World) {
        self.index(world.roster);
        self.tick(world);
        for zone in &world.config.zones {
            self.refresh_zone(world, &zone.name, world.now.lab);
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

    pub fn link_up(&mut self, link: usize, now: Now) {
        self.roll_calls.insert(link, (now.real, SECOND));
    }

    pub fn link_down(&mut self, link: usize) {
        self.roll_calls.remove(&link);
    }

    /// Retries what is unanswered, and finds out who is overdue.
    pub fn tick(&mut self, world: &mut World) {
        for (&link, (due, wait)) in self
            .roll_calls
            .iter_mut()
            .filter(|(_, (due, _))| *due <= world.now.real)
        {
            (*due, *wait) = (world.now.real + *wait, (*wait * 2).min(MINUTE));
            let call = packet::encode(&Recipient { node: UNNAMED }, &Query { report: true });
            self.effects.push(Effect::Send(
                Route {
                    link,
                    address: "".into(),
                },
                call,
            ));
        }
        self.check_overdue(world);
        (0..self.peers.len())
            .for_each(|position| self.with_node(world, position, |turn| turn.pursue()));
    }

    pub fn check_overdue(&mut self, world: &mut World) {
        (0..self.peers.len())
            .for_each(|position| self.with_node(world, position, |turn| turn.check_overdue()));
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
    fn enrol(&mut self, world: &mut World, link: usize, mut entry: NodeEntry) -> Option<usize> {
        if world.roster.nodes.len() >= MAX_NODES {
            self.effects.push(Effect::Refused {
                link,
                why: format!("a lab holds at most {MAX_NODES} nodes"),
            });
            return None;
        }
        entry.number = world.roster.next_number();
        if entry.name.is_empty() {
            entry.name = NodeEntry::default_name(entry.number);
        }
        entry.name = world.roster.free_name(&entry.name);
        entry.zone = entry
            .zone
            .or_else(|| world.config.only_zone().map(str::to_owned));
        world.roster.nodes.push(entry);
        self.peers.push(Peer::default());
        self.effects.push(Effect::Roster);
        Some(self.peers.len() - 1)
    }

    fn with_node(&mut self, world: &mut World, position: usize, act: impl FnOnce(&mut Turn)) {
        let (peer, entry) = (&mut self.peers[position], &mut world.roster.nodes[position]);
        let (programs, effects) = (&self.programs, &mut self.effects);
        act(&mut Turn {
            position,
            peer,
            entry,
            programs,
            effects,
            config: world.config,
            now: world.now,
        });
        if let Some(time) = self.peers[position].class_changed.take()
            && let Some(zone) = world.roster.nodes[position].zone.clone()
        {
            self.refresh_zone(world, &zone, time);
        }
    }
}

impl Turn<'_> {
    /// Logs a row about this node, with the traffic since its last one.
    fn log(&mut self, event: Event, time: Millis, detail: String) {
        let belief = self.peer.belief.as_ref().filter(|_| event.is_answer());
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
