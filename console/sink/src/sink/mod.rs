//! All nodes and zones together, and what the collector may ask of them.

mod enrolment;
mod hearing;
mod node_view;
mod room;
mod zone_decision;
mod zone_log;
mod zone_runs;
mod zones;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use tacit_lab::{HistoryBlock, NodeNumber, ReportRow, Roster};
use tacit_learn::health::Baseline;
use tacit_protocol::uplink::BoardKind;
use tacit_protocol::{BoardId, Readings};
use tacit_recording::NodeLog;
use tacit_recording::time::{LabTime, Length};

use self::zone_runs::NodeNews;
use crate::block_times::BlockTimes;
use crate::context::{LabContext, Now};
use crate::effect::{Effect, LinkId};
use crate::node::NodeContext;
use crate::peer::Peer;
use crate::program::{Program, Programs};
use crate::roll_calls::RollCalls;
use crate::trail::ZoneTrails;
use crate::zone_program::ZoneProgram;
use crate::zone_run::ZoneRun;

const MAX_FEED_BACKLOG: usize = 100_000;

/// About what a node should send for its history alone in a week.
const COSTLY_HISTORY_PACKETS: u32 = 6;

/// Samples that await their node's channels hold up a link's receipts for no longer than this.
const LONGEST_HOLD: Length = Length::seconds(600);

#[derive(Debug, thiserror::Error)]
#[error("the node is {MAX_FEED_BACKLOG} samples behind. Send them more slowly")]
pub struct FeedOverflow;

/// In its methods, a `node` is a position in the roster.
pub struct Sink {
    /// One for each node of the roster.
    peers: Vec<Peer>,
    /// Each peer's node number, by which the peer follows its node to another position.
    numbers: Vec<NodeNumber>,
    by_board: HashMap<BoardId, usize>,
    by_source: HashMap<String, usize>,
    /// The names of the nodes that were removed.
    removed_boards: HashMap<BoardId, String>,
    removed_sources: HashMap<String, String>,
    programs: Programs,
    /// By their ids.
    zone_programs: BTreeMap<String, Arc<ZoneProgram>>,
    zone_runs: Vec<ZoneRun>,
    /// The zones' members may be served by other nodes than their runs have.
    are_seats_outdated: bool,
    /// What the zones' runs have yet to hear.
    news: Vec<NodeNews>,
    /// The last row of each zone that has a model, by its name in lower case.
    zone_rows: BTreeMap<String, ReportRow>,
    zone_trails: ZoneTrails,
    roll_calls: RollCalls,
    random: fastrand::Rng,
    effects: Vec<Effect>,
}

impl Sink {
    /// `seed` gives new boards their ids, so it must differ between labs.
    pub fn new(roster: &Roster, seed: u64) -> Self {
        let mut sink = Self {
            peers: Vec::new(),
            numbers: Vec::new(),
            by_board: HashMap::new(),
            by_source: HashMap::new(),
            removed_boards: HashMap::new(),
            removed_sources: HashMap::new(),
            programs: Programs::new(),
            zone_programs: BTreeMap::new(),
            zone_runs: Vec::new(),
            are_seats_outdated: false,
            news: Vec::new(),
            zone_rows: BTreeMap::new(),
            zone_trails: ZoneTrails::default(),
            roll_calls: RollCalls::default(),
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

    pub fn position_of(&self, board: BoardId) -> Option<usize> {
        self.by_board.get(&board).copied()
    }

    /// The node gets no command until it is next heard.
    pub fn forget_route(&mut self, node: usize) {
        self.peers[node].route = None;
    }

    pub fn board_kind(&self, node: usize) -> Option<BoardKind> {
        Some(self.peers[node].status.as_ref()?.board)
    }

    /// Takes up where the lab's files end: with the node's last block, and its last
    /// sample of any kind.
    pub fn resume_history(
        &mut self,
        node: usize,
        block: Option<&HistoryBlock>,
        sample: Option<LabTime>,
    ) {
        let peer = &mut self.peers[node];
        peer.block_times = block.map(BlockTimes::after).unwrap_or_default();
        peer.logged_until = sample.max(block.map(|block| block.end));
    }

    /// Takes a device's latest logged rows, for channels that report only on change.
    pub fn recall_readings(&mut self, node: usize, log: &NodeLog) {
        for (row, &time) in log.times.iter().enumerate() {
            let values = log.channels.iter().map(|channel| channel.values[row]);
            let message = values.map(|value| (!value.is_nan()).then_some(value));
            self.peers[node].note_readings(time, message);
        }
    }

    /// The nodes whose history has cost many packets since this last gave them.
    pub fn take_nodes_with_costly_history(&mut self) -> Vec<usize> {
        let mut costly = Vec::new();
        for (position, peer) in self.peers.iter_mut().enumerate() {
            if peer.unreviewed_history_packets >= COSTLY_HISTORY_PACKETS {
                peer.unreviewed_history_packets = 0;
                costly.push(position);
            }
        }
        costly
    }

    /// Whether samples from `link` wait for their channels, and so are in no file yet.
    pub fn holds_samples(&self, link: LinkId, now: Now) -> bool {
        self.peers.iter().any(|peer| {
            !peer.held_samples.is_empty()
                && now.real - peer.last_held_at < LONGEST_HOLD
                && peer.route.as_ref().is_some_and(|route| route.link == link)
        })
    }

    /// The node's health is judged against `baseline` while it runs the model `id`.
    pub fn adopt_baseline(
        &mut self,
        context: &mut LabContext,
        node: usize,
        id: &str,
        baseline: Arc<Baseline>,
    ) {
        self.with_node(context, node, |node| node.adopt_baseline(id, baseline));
    }

    pub fn blink(&mut self, node: usize) {
        self.peers[node].wants_blink = true;
    }

    /// Queues samples for a node whose settings say that it is fed.
    pub fn feed(&mut self, node: usize, samples: Vec<Readings>) -> Result<(), FeedOverflow> {
        let peer = &mut self.peers[node];
        if peer.feed.len() + samples.len() > MAX_FEED_BACKLOG {
            return Err(FeedOverflow);
        }
        if peer.feed_number == 0 {
            // The node may remember the last number of an earlier collector.
            peer.feed_number = self.random.u16(1..);
        }
        peer.feed.extend(samples);
        Ok(())
    }

    /// Drops the news of a failed upload, since there is a new attempt.
    pub fn forget_failure(&mut self, node: usize) {
        self.peers[node].upload_failure = None;
        self.peers[node].probed = None;
    }

    /// Acts on a roster or zones that were edited from outside.
    pub fn roster_changed(&mut self, context: &mut LabContext) {
        self.index(context.roster);
        self.zone_rows
            .retain(|name, _| context.config.zone(name).is_ok());
        self.tick(context);
        for zone in &context.config.zones {
            self.refresh_zone(context, &zone.name, context.now.lab);
        }
    }

    /// Follows a board or a device from one place in the roster to another.
    pub fn move_board(&mut self, from: usize, to: usize) {
        let board = std::mem::take(&mut self.peers[from]);
        self.peers[to] = Peer {
            route: board.route,
            last_heard: board.last_heard,
            ..Peer::default()
        };
    }

    pub fn link_up(&mut self, link: LinkId, now: Now) {
        self.roll_calls.begin(link, now.real);
    }

    pub fn link_down(&mut self, link: LinkId) {
        self.roll_calls.end(link);
    }

    /// Retries what is unanswered, and finds out who is overdue.
    pub fn tick(&mut self, context: &mut LabContext) {
        self.roll_calls
            .send_due(context.now.real, &mut self.effects);
        // Nodes may have been moved, or given other models.
        self.are_seats_outdated = true;
        self.with_each_node(context, |node| {
            node.check_overdue();
            node.run_model_until_now();
            node.send_due_command();
            node.review_health();
        });
        self.pass_time_in_zones(context);
    }

    pub fn log_traffic(&mut self, context: &mut LabContext) {
        self.with_each_node(context, |node| node.log_traffic());
    }

    /// Has the roster saved with every node's very last supply and signal.
    pub fn save_vitals(&mut self, context: &mut LabContext) {
        self.with_each_node(context, |node| node.save_vitals());
    }

    pub fn check_overdue(&mut self, context: &mut LabContext) {
        self.with_each_node(context, |node| {
            node.check_overdue();
            node.review_health();
        });
        self.pass_time_in_zones(context);
    }

    fn with_each_node(&mut self, context: &mut LabContext, act: impl Fn(&mut NodeContext)) {
        for position in 0..self.peers.len() {
            self.act_on_node(context, position, &act);
        }
        self.update_zone_runs(context);
    }

    fn with_node(
        &mut self,
        context: &mut LabContext,
        position: usize,
        act: impl FnOnce(&mut NodeContext),
    ) {
        self.act_on_node(context, position, act);
        self.update_zone_runs(context);
    }

    fn act_on_node(
        &mut self,
        context: &mut LabContext,
        position: usize,
        act: impl FnOnce(&mut NodeContext),
    ) {
        act(&mut NodeContext {
            position,
            peer: &mut self.peers[position],
            entry: &mut context.roster.nodes[position],
            programs: &self.programs,
            zone_trails: &self.zone_trails,
            effects: &mut self.effects,
            config: context.config,
            now: context.now,
            is_clock_trusted: context.is_clock_trusted,
            is_untimed: false,
        });
        self.gather_news(context.roster, position);
        if let Some(time) = self.peers[position].class_changed.take()
            && let Some(zone) = &context.roster.nodes[position].zone
        {
            self.refresh_zone(context, zone, time);
        }
    }
}
