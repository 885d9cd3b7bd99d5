//! The real node and the real sink, joined by a bad radio, with reboots on both sides and uploads throughout.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;
use jiff::tz::TimeZone;
use tacit::sim::{SimBoard, SimInference};
use tacit_learn::run::ModelRunner;
use tacit_node::{Node, Wait};
use tacit_protocol::uplink::ResetCause;
use tacit_protocol::{Label, ProgramId, Settings};
use tacit_recording::time::{DAY, HOUR, LabTime, Length, SECOND};
use tacit_sink::{Effect, LinkId, Sink};

use super::bench::Console;
use super::desk::{COUNTER, Desk};
use super::outcome::{HEARTBEAT, Outcome, TICK};
use super::radio::{Direction, Radio, Weather, random_length};

const START: LabTime = LabTime(0);

/// More than a 16-bit sequence number counts.
const PACKETS_THAT_WRAP: u64 = 80_000;

struct Simulation<'a> {
    desk: &'a Desk,
    random: Rng,
    radio: Radio,

    node: Box<Node<SimInference>>,
    board: SimBoard,
    /// A watchdog's clock is up to a tenth off.
    node_ms_per_second: i64,
    node_ran_at: LabTime,
    node_wait: Wait,
    sent_this_boot: u64,

    console: Console,
    next_tick: LabTime,
    sink_spoke_at: LabTime,

    /// When each sample number was last logged.
    logged: HashMap<i16, LabTime>,
    /// One for each of the desk's programs.
    runners: Vec<ModelRunner>,
    wrong_since: Option<LabTime>,
    recovering_since: Option<LabTime>,
    outcome: Outcome,
}

/// Seeds differ in kind too: some nodes sleep, some stream, and some never reboot, so that their counters wrap.
pub fn run(desk: &Desk, seed: u64, days: i64) -> Outcome {
    let mut simulation = Simulation::new(desk, seed);
    simulation.reboot_node();
    simulation.restart_sink();
    simulation.pass_until(START + HOUR / 2);

    let settings = simulation.console.settings();
    settings.sleep = seed & 1 != 0;
    settings.audit = seed & 2 != 0;
    let node_reboots = seed & 4 != 0;
    simulation.upload();
    while simulation.now() < START + days * DAY {
        simulation.pass_some_time(SECOND..8 * HOUR);
        simulation.disturb(node_reboots);
    }
    Outcome {
        packets: simulation.radio.sent,
        ..simulation.outcome
    }
}

impl<'a> Simulation<'a> {
    fn new(desk: &'a Desk, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut console = Console::new(START);
        console.config.heartbeat = HEARTBEAT;
        let runners = desk
            .programs
            .iter()
            .map(|program| program.model().runner(&TimeZone::UTC).unwrap());
        Self {
            desk,
            radio: Radio::new(random.fork(), START + HOUR),
            node: Box::new(Node::OFF),
            board: desk.board(),
            node_ms_per_second: random.i64(900..=1_100),
            node_ran_at: START,
            node_wait: Wait {
                ms: 0,
                listen: true,
            },
            sent_this_boot: 0,
            console,
            next_tick: START,
            sink_spoke_at: START,
            logged: HashMap::new(),
            runners: runners.collect(),
            wrong_since: None,
            recovering_since: None,
            outcome: Outcome::default(),
            random,
        }
    }

    fn now(&self) -> LabTime {
        self.console.now
    }

    fn disturb(&mut self, node_reboots: bool) {
        match self.random.u8(..4) {
            // A clear spell shows what recovers by itself.
            _ if self.radio.weather == Weather::Clear => {}
            0 if node_reboots => self.reboot_node(),
            1 => self.restart_sink(),
            2 if node_reboots => {
                self.upload();
                self.pass_some_time(Length::ZERO..3 * SECOND);
                self.reboot_node();
            }
            _ => self.upload(),
        }
    }

    fn reboot_node(&mut self) {
        *self.node = Node::OFF;
        self.node.count_boots_from(u16::MAX - 2);
        self.node
            .boot(&mut self.board, ResetCause::PowerOn, &Settings::FACTORY);
        self.node_ran_at = self.now();
        self.node_wait.ms = 0;
        self.sent_this_boot = 0;
        self.outcome.reboots += 1;
    }

    fn restart_sink(&mut self) {
        self.console.sink = Sink::new(&self.console.roster, self.random.u64(..));
        for program in &self.desk.programs {
            self.console.sink.register_program(Arc::clone(program));
        }
        self.console
            .with_sink(|sink, context| sink.link_up(LinkId(0), context.now));
        self.logged.clear();
        self.outcome.reboots += 1;
    }

    fn upload(&mut self) {
        let programs = &self.desk.programs;
        let program = &programs[self.random.usize(..programs.len())];
        self.console.entry().assign_model(&program.stored);
        self.console.sink.forget_failure(0);
        self.next_tick = self.now();
        self.outcome.uploads += 1;
    }

    fn pass_some_time(&mut self, range: Range<Length>) {
        let length = random_length(&mut self.random, range);
        self.pass_until(self.now() + length);
    }

    fn pass_until(&mut self, end: LabTime) {
        while self.now() < end {
            let wait_ms =
                (u64::from(self.node_wait.ms) * 1_000).div_ceil(self.node_ms_per_second as u64);
            let node_wakes_at = self.node_ran_at + Length(wait_ms as i64);
            let events = [
                node_wakes_at,
                self.next_tick,
                self.radio.next_arrival(),
                self.radio.changes_at,
            ];
            let now = events.into_iter().fold(end, LabTime::min).max(self.now());
            self.console.now = now;

            if now >= self.radio.changes_at {
                self.change_weather();
            } else if now >= node_wakes_at {
                self.run_node(None);
            } else if let Some((direction, packet)) = self.radio.take_arrival(now) {
                self.deliver(direction, &packet);
            } else if now >= self.next_tick {
                self.tick_sink();
            }
            self.judge_belief();
        }
    }

    fn deliver(&mut self, direction: Direction, packet: &[u8]) {
        match direction {
            Direction::ToNode if self.node_wait.listen => self.run_node(Some(packet)),
            Direction::ToNode => {}
            Direction::ToSink => {
                let effects = self.console.hear(packet);
                self.carry_out(effects);
            }
        }
    }

    fn tick_sink(&mut self) {
        let has_just_spoken = self.now() - self.sink_spoke_at < 3 * SECOND;
        self.next_tick = self.now() + if has_just_spoken { SECOND } else { TICK };
        let effects = self.console.with_sink(Sink::tick);
        self.carry_out(effects);
    }

    fn change_weather(&mut self) {
        if self.radio.weather == Weather::Clear
            && let Some(entry) = self.console.roster.nodes.first()
        {
            let wanted = entry
                .model
                .as_ref()
                .and_then(|id| self.console.sink.program(id));
            let runs_it = wanted.is_some_and(|wanted| wanted.id == self.node.program_id());
            self.outcome.unfinished_uploads += u64::from(!(runs_it && entry.verified));
        }
        self.radio.change_weather(self.now());
        if self.radio.weather == Weather::Clear {
            self.recovering_since.get_or_insert(self.console.now);
            self.outcome.outages += 1;
        }
    }

    fn run_node(&mut self, packet: Option<&[u8]>) {
        let now = self.now();
        let node_clock = |time: LabTime| time.0 * self.node_ms_per_second / 1_000;
        let elapsed_ms = node_clock(now) - node_clock(self.node_ran_at);
        let samples_before = self.board.samples_taken;
        self.desk.set_sensors(&mut self.board, now);
        self.node_wait = self.node.run(&mut self.board, elapsed_ms as u32, packet);
        self.node_ran_at = now;

        for packet in std::mem::take(&mut self.board.sent) {
            self.radio.send(now, Direction::ToSink, &packet);
            self.sent_this_boot += 1;
            self.outcome.wraps += u64::from(self.sent_this_boot == PACKETS_THAT_WRAP);
        }
        if self.board.samples_taken != samples_before {
            let is_sound = self.expected_label() == Some(self.node.answer().label);
            self.outcome.unsound_answers += u64::from(!is_sound);
        }
    }

    /// `None` if the node runs no program that it was ever sent.
    fn expected_label(&self) -> Option<Label> {
        let running = self.node.program_id();
        if running == ProgramId::FULL {
            return Some(Label::NONE);
        }
        let position = self
            .desk
            .programs
            .iter()
            .position(|program| program.id == running)?;
        Some(self.runners[position].probe(&self.board.readings[..COUNTER])[0].label)
    }

    fn carry_out(&mut self, effects: Vec<Effect>) {
        let now = self.now();
        for effect in effects {
            match effect {
                Effect::Send(_, packet) | Effect::Acknowledge(_, packet) => {
                    self.radio.send(now, Direction::ToNode, &packet);
                    self.sink_spoke_at = now;
                    self.next_tick = self.next_tick.min(now + SECOND);
                }
                Effect::Sample {
                    node: 0, values, ..
                } => {
                    let logged_before = self.logged.insert(values[COUNTER] as i16, now);
                    let is_repeat = logged_before.is_some_and(|before| now - before < HOUR);
                    self.outcome.samples_logged_twice += u64::from(is_repeat);
                }
                _ => {}
            }
        }
    }

    fn judge_belief(&mut self) {
        let now = self.now();
        let outcome = &mut self.outcome;
        if let Some(since) = self.wrong_since {
            outcome.longest_error = outcome.longest_error.max(now - since);
        }
        if let Some(since) = self.recovering_since {
            outcome.longest_recovery = outcome.longest_recovery.max(now - since);
        }

        let zone = &self.console.config.zones[0];
        let belief = self.console.sink.zone_belief(zone);
        let answer = zone.classes.get(self.node.answer().label.index());
        let is_right = belief == answer.map(String::as_str);
        if is_right {
            self.recovering_since = None;
        }
        if is_right || belief.is_none() {
            self.wrong_since = None;
        } else {
            self.wrong_since.get_or_insert(now);
        }
    }
}
