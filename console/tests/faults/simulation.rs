//! The real node and the real sink, joined by a bad radio, with reboots on both sides and uploads throughout.

use std::collections::HashMap;
use std::sync::Arc;

use fastrand::Rng;
use jiff::tz::TimeZone;
use tacit::sim::{Room, SimBoard, SimInference};
use tacit_lab::time::RealTime;
use tacit_lab::{Config, Roster, StoredModel, Zone};
use tacit_learn::run::ModelRunner;
use tacit_learn::{Kind, Recipe, Scheme};
use tacit_node::{Node, Wait};
use tacit_protocol::uplink::ResetCause;
use tacit_protocol::wire::clipped;
use tacit_protocol::{Channel, Label, MISSING, ProgramId, Scale, Settings};
use tacit_recording::time::{DAY, HOUR, LabTime, Length, SECOND};
use tacit_recording::{Dataset, NodeLog};
use tacit_sink::{Effect, LabContext, LinkId, Now, Program, Route, Sink, heartbeat_bound};

use super::radio::{MAX_DELAY, Radio, Weather, random_length};

pub const HEARTBEAT: Length = HOUR;

/// The sink is ticked this often, and every second while it has just spoken.
const TICK: Length = Length::seconds(15);

/// The stated bound, the delay of the packet that it counts from, and the simulation's own step.
pub fn longest_allowed_error() -> Length {
    heartbeat_bound(HEARTBEAT) + MAX_DELAY + TICK
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub packets: u64,
    pub uploads: u64,
    pub reboots: u64,
    pub outages: u64,
    /// Boots in which the sequence number wrapped.
    pub wraps: u64,
    /// Samples at which the node ran no whole model, or answered otherwise than its model does.
    pub unsound_answers: u64,
    pub samples_logged_twice: u64,
    /// Clear spells that ended without the wanted model running and verified.
    pub unfinished_uploads: u64,
    pub longest_error: Length,
    pub longest_recovery: Length,
}

impl Outcome {
    pub fn merge(self, other: Self) -> Self {
        Self {
            packets: self.packets + other.packets,
            uploads: self.uploads + other.uploads,
            reboots: self.reboots + other.reboots,
            outages: self.outages + other.outages,
            wraps: self.wraps + other.wraps,
            unsound_answers: self.unsound_answers + other.unsound_answers,
            samples_logged_twice: self.samples_logged_twice + other.samples_logged_twice,
            unfinished_uploads: self.unfinished_uploads + other.unfinished_uploads,
            longest_error: self.longest_error.max(other.longest_error),
            longest_recovery: self.longest_recovery.max(other.longest_recovery),
        }
    }

    pub fn keeps_every_promise(&self) -> bool {
        (
            self.unsound_answers,
            self.samples_logged_twice,
            self.unfinished_uploads,
        ) == (0, 0, 0)
            && self.longest_error <= longest_allowed_error()
            && self.longest_recovery <= HEARTBEAT
    }
}

/// One desk of the simulated room, and models of several sizes that were trained on it.
pub struct Desk {
    log: NodeLog,
    programs: Vec<Arc<Program>>,
}

impl Desk {
    pub fn new() -> Self {
        let room = Room::built_in().record(LabTime(0), 7, TimeZone::UTC);
        let (dataset, _) = Dataset::of_node(&room, &room.nodes[2]).unwrap();
        let programs = [Kind::Lda, Kind::Qda, Kind::Tree, Kind::Forest].map(|kind| {
            let recipe = Recipe::new(kind, Scheme::OnChange);
            let model = tacit_learn::train(&dataset, &recipe).unwrap();
            Arc::new(
                Program::new(StoredModel {
                    id: kind.to_string(),
                    model,
                    ..StoredModel::full()
                })
                .unwrap(),
            )
        });
        Self {
            log: room.nodes[2].clone(),
            programs: programs.to_vec(),
        }
    }

    /// The room's three channels, and one that numbers the samples.
    fn board(&self) -> SimBoard {
        let measured = self
            .log
            .channels
            .iter()
            .map(|channel| (channel.name.as_str(), channel.encoding.unwrap()));
        let channels = measured.map(|(name, encoding)| (name, encoding.id, encoding.scale()));
        let channels = channels.chain([(
            "count",
            9,
            Scale {
                step: 1,
                exponent: 0,
                offset: 0,
            },
        )]);
        SimBoard::new(
            channels
                .map(|(name, id, scale)| Channel {
                    id,
                    scale,
                    name: clipped(name),
                    unit: clipped(""),
                })
                .collect(),
        )
    }
}

struct Testbed<'a> {
    desk: &'a Desk,
    random: Rng,
    now: LabTime,
    radio: Radio,
    node: Box<Node<SimInference>>,
    board: SimBoard,
    /// The node's milliseconds in a real thousand: a watchdog is a tenth off.
    pace: i64,
    ran: LabTime,
    wait: Wait,
    sent_this_boot: u64,
    sink: Sink,
    config: Config,
    roster: Roster,
    ticks_at: LabTime,
    spoke_at: LabTime,
    /// When each sample number was last logged.
    logged: HashMap<i16, LabTime>,
    runners: Vec<ModelRunner>,
    wrong_since: Option<LabTime>,
    returned_at: Option<LabTime>,
    outcome: Outcome,
}

/// Seeds differ in kind too: some nodes sleep, some stream, and some never reboot, so that their counters wrap.
pub fn run(desk: &Desk, seed: u64, days: i64) -> Outcome {
    let mut random = Rng::with_seed(seed);
    let (sleeps, audits, reboots) = (seed & 1 == 1, seed & 2 == 2, seed & 4 == 4);
    let mut bed = Testbed {
        desk,
        now: LabTime(0),
        radio: Radio::new(random.fork(), LabTime(0) + HOUR),
        node: Box::new(Node::OFF),
        board: desk.board(),
        pace: random.i64(900..=1_100),
        ran: LabTime(0),
        wait: Wait {
            ms: 0,
            listen: true,
        },
        sent_this_boot: 0,
        sink: Sink::new(&Roster::default(), 0),
        config: Config {
            heartbeat: HEARTBEAT,
            zones: vec![Zone::new(Zone::DEFAULT_NAME)],
            ..Config::default()
        },
        roster: Roster::default(),
        ticks_at: LabTime(0),
        spoke_at: LabTime(0),
        logged: HashMap::new(),
        runners: desk
            .programs
            .iter()
            .map(|program| program.stored.model.runner().unwrap())
            .collect(),
        wrong_since: None,
        returned_at: None,
        outcome: Outcome::default(),
        random,
    };
    bed.reboot_node();
    bed.restart_sink();
    bed.pass_until(LabTime(0) + HOUR / 2);
    let settings = bed.roster.nodes[0]
        .board
        .as_mut()
        .and_then(|board| board.settings.as_mut())
        .unwrap();
    (settings.sleep, settings.audit) = (sleeps, audits);
    bed.upload();
    while bed.now < LabTime(0) + days * DAY {
        let next = bed.now + random_length(&mut bed.random, SECOND..8 * HOUR);
        bed.pass_until(next);
        // A clear spell shows what recovers by itself.
        match bed.random.u8(..4) {
            _ if bed.radio.weather == Weather::Clear => {}
            0 if reboots => bed.reboot_node(),
            1 => bed.restart_sink(),
            kind => {
                bed.upload();
                if kind == 2 && reboots {
                    let midway = bed.now + random_length(&mut bed.random, Length::ZERO..3 * SECOND);
                    bed.pass_until(midway);
                    bed.reboot_node();
                }
            }
        }
    }
    Outcome {
        packets: bed.radio.sent,
        ..bed.outcome
    }
}

impl Testbed<'_> {
    fn reboot_node(&mut self) {
        *self.node = Node::OFF;
        self.node.count_boots_from(u16::MAX - 2);
        self.node
            .boot(&mut self.board, ResetCause::PowerOn, &Settings::FACTORY);
        (self.ran, self.wait.ms, self.sent_this_boot) = (self.now, 0, 0);
        self.outcome.reboots += 1;
    }

    fn restart_sink(&mut self) {
        self.sink = Sink::new(&self.roster, self.random.u64(..));
        self.desk
            .programs
            .iter()
            .for_each(|program| self.sink.register_program(Arc::clone(program)));
        self.sink.link_up(
            LinkId(0),
            Now {
                lab: self.now,
                real: RealTime(self.now.0),
            },
        );
        self.logged.clear();
        self.outcome.reboots += 1;
    }

    fn upload(&mut self) {
        self.roster.nodes[0].assign_model(
            &self.desk.programs[self.random.usize(..self.desk.programs.len())].stored,
        );
        self.sink.forget_failure(0);
        self.ticks_at = self.now;
        self.outcome.uploads += 1;
    }

    fn pass_until(&mut self, end: LabTime) {
        while self.now < end {
            let wakes_at =
                self.ran + Length((i64::from(self.wait.ms) * 1_000 + self.pace - 1) / self.pace);
            let next = [
                wakes_at,
                self.ticks_at,
                self.radio.next_arrival(),
                self.radio.changes_at,
                end,
            ];
            self.now = self.now.max(next.into_iter().min().unwrap());
            if self.now >= self.radio.changes_at {
                self.change_weather();
            } else if self.now >= wakes_at {
                self.run_node(None);
            } else if let Some((to_node, packet)) = self.radio.take_arrival(self.now) {
                if !to_node {
                    let route = Route {
                        link: LinkId(0),
                        address: "".into(),
                    };
                    self.with_sink(|sink, context| {
                        sink.hear(context, route, &packet, context.now.lab)
                    });
                } else if self.wait.listen {
                    self.run_node(Some(&packet));
                }
            } else if self.now >= self.ticks_at {
                self.ticks_at = self.now
                    + if self.now - self.spoke_at < 3 * SECOND {
                        SECOND
                    } else {
                        TICK
                    };
                self.with_sink(Sink::tick);
            }
            self.judge();
        }
    }

    fn change_weather(&mut self) {
        if let (Weather::Clear, Some(entry)) = (self.radio.weather, self.roster.nodes.first()) {
            let wanted = entry.model.as_ref().and_then(|id| self.sink.program(id));
            let is_done =
                entry.verified && wanted.is_some_and(|wanted| wanted.id == self.node.program_id());
            self.outcome.unfinished_uploads += u64::from(!is_done);
        }
        self.radio.change_weather(self.now);
        if self.radio.weather == Weather::Clear {
            self.returned_at.get_or_insert(self.now);
            self.outcome.outages += 1;
        }
    }

    fn run_node(&mut self, packet: Option<&[u8]>) {
        let log = &self.desk.log;
        let row = ((self.now - LabTime(0)) / (30 * SECOND)) as usize % log.times.len();
        for (reading, channel) in self.board.readings.iter_mut().zip(&log.channels) {
            *reading = channel.encoding.unwrap().reading(channel.values[row]);
        }
        self.board.readings[3] = self.board.readings[3].wrapping_add(1).max(MISSING + 1);
        let (elapsed, before) = (
            self.now.0 * self.pace / 1_000 - self.ran.0 * self.pace / 1_000,
            self.board.senses,
        );
        (self.wait, self.ran) = (
            self.node.run(&mut self.board, elapsed as u32, packet),
            self.now,
        );
        for packet in std::mem::take(&mut self.board.sent) {
            self.radio.send(self.now, false, &packet);
            self.sent_this_boot += 1;
            self.outcome.wraps += u64::from(self.sent_this_boot == 80_000);
        }
        if self.board.senses != before {
            let running = self
                .desk
                .programs
                .iter()
                .position(|program| program.id == self.node.program_id());
            let expected = match running {
                Some(model) => Some(self.runners[model].probe(&self.board.readings[..3])[0].label),
                None => Some(Label::NONE).filter(|_| self.node.program_id() == ProgramId::FULL),
            };
            self.outcome.unsound_answers += u64::from(expected != Some(self.node.answer().label));
        }
    }

    fn with_sink(&mut self, act: impl FnOnce(&mut Sink, &mut LabContext)) {
        let now = Now {
            lab: self.now,
            real: RealTime(self.now.0),
        };
        act(
            &mut self.sink,
            &mut LabContext {
                config: &self.config,
                roster: &mut self.roster,
                now,
            },
        );
        for effect in self.sink.take_effects() {
            match effect {
                Effect::Send(_, packet) => {
                    self.radio.send(self.now, true, &packet);
                    (self.spoke_at, self.ticks_at) =
                        (self.now, self.ticks_at.min(self.now + SECOND));
                }
                Effect::Sample {
                    node: 0, values, ..
                } => {
                    let last = self.logged.insert(values[3] as i16, self.now);
                    self.outcome.samples_logged_twice +=
                        u64::from(last.is_some_and(|last| self.now - last < HOUR));
                }
                _ => {}
            }
        }
    }

    fn judge(&mut self) {
        let zone = &self.config.zones[0];
        let (belief, truth) = (
            self.sink.zone_belief(zone),
            zone.classes.get(self.node.answer().label.index()),
        );
        let is_right = belief == truth.map(String::as_str);
        if let Some(since) = self.wrong_since {
            self.outcome.longest_error = self.outcome.longest_error.max(self.now - since);
        }
        self.wrong_since =
            (belief.is_some() && !is_right).then(|| self.wrong_since.unwrap_or(self.now));
        if let Some(since) = self.returned_at {
            self.outcome.longest_recovery = self.outcome.longest_recovery.max(self.now - since);
        }
        self.returned_at.take_if(|_| is_right);
    }
}
