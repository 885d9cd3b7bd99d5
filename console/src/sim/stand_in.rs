//! One node of a recording, played by the node's own state machine.

use std::ops::Range;
use std::sync::Arc;

use tacit_node::Node;
use tacit_protocol::packet::{self, Message};
use tacit_protocol::uplink::{self, ResetCause, Truth};
use tacit_protocol::wire::clipped;
use tacit_protocol::{BoardId, ProgramId, Settings};
use tacit_recording::time::{DAY, LabTime, Length, SECOND};
use tacit_recording::{Encoding, NodeLog, Recording, ZoneLog};

use super::board::{SimBoard, SimInference};

// The simulated battery: a Li-ion cell, which is low after ten weeks.
const CHARGED_MV: i64 = 4_100;
const EMPTY_MV: i64 = 3_300;
const DRAIN_MV_PER_DAY: i64 = 10;

/// A node's clock goes round in 49 days, and a longer gap of a recording must not pass for none.
const LONGEST_GAP: Length = Length::days(40);

/// A replay's clock must go on while its only node is off, or the console would not miss it.
const STEP_WHILE_OFF: Length = Length::minutes(10);

fn supply_mv_after(running: Length) -> u16 {
    let drained_mv = running * DRAIN_MV_PER_DAY / DAY;
    (CHARGED_MV - drained_mv).clamp(EMPTY_MV, CHARGED_MV) as u16
}

/// A log too short to show its period is taken to have a new board's.
pub fn recorded_period(log: &NodeLog) -> Length {
    log.period()
        .unwrap_or(Length(Settings::FACTORY.period_ms.into()))
}

pub struct StandIn {
    pub node: Box<Node<SimInference>>,
    pub board: SimBoard,
    /// Which of the recording's zones it tells the ground truth of.
    pub witnessed_zone: Option<usize>,
    pub hides_truth: bool,
    /// When it has no power.
    pub outages: Vec<Range<LabTime>>,
    was_off: bool,
    told_class: Option<Arc<str>>,
    /// Which of the recording's nodes it plays.
    pub played_node: usize,
    recorded_period: Length,
    encodings: Vec<Encoding>,
    introduction: uplink::StandIn,
    /// For how long it has drawn on its battery.
    running: Length,
    last_run: LabTime,
    /// The row to play next, if the recording sets the pace.
    next_row: usize,
}

impl StandIn {
    /// Without a `period`, it samples as often as the node that it plays did.
    pub fn new(
        recording: &Recording,
        played_node: usize,
        name: &str,
        period: Option<Length>,
        start: LabTime,
    ) -> Self {
        let log = &recording.nodes[played_node];
        let encodings: Vec<_> = (0..log.channels.len())
            .map(|position| log.encoding(position))
            .collect();
        let channels = log.channels.iter().zip(&encodings);
        let mut board = SimBoard::new(channels.map(|(channel, encoding)| {
            SimBoard::describe_channel(&channel.name, &channel.unit, encoding)
        }));

        let recorded_period = recorded_period(log);
        let period_ms = period.unwrap_or(recorded_period).as_node_ms();
        let settings = Settings {
            // The same name is the same node to a lab, run after run.
            node: BoardId(ProgramId::of(name.as_bytes()).0.max(1)),
            period_ms: period_ms.clamp(Settings::MIN_PERIOD_MS, Settings::MAX_PERIOD_MS),
            ..Settings::FACTORY
        };
        let mut node = Box::new(Node::OFF);
        // Its EEPROM is new in each run, and a later run must count as a later boot.
        node.count_boots_from((LabTime::wall_clock().0 / 100) as u16);
        node.boot(&mut board, ResetCause::PowerOn, &settings);

        Self {
            node,
            board,
            witnessed_zone: None,
            hides_truth: false,
            outages: Vec::new(),
            was_off: false,
            told_class: None,
            played_node,
            recorded_period,
            encodings,
            introduction: uplink::StandIn {
                name: clipped(name),
                zone: clipped(log.zone.as_deref().unwrap_or_default()),
                simulated: log.channels.iter().any(|channel| channel.simulated),
            },
            running: Length::ZERO,
            last_run: start,
            next_row: log.times.partition_point(|&time| time < start),
        }
    }

    pub fn id(&self) -> BoardId {
        self.node.settings().node
    }

    pub fn name(&self) -> &str {
        &self.introduction.name
    }

    fn say(&mut self, message: &impl Message) {
        let header = self.node.next_header();
        self.board.sent.push(packet::encode(&header, message));
    }

    fn say_truth(&mut self) {
        let class = clipped(self.told_class.as_deref().unwrap_or_default());
        self.say(&Truth { class });
    }

    /// Says who it is, and the ground truth again.
    pub fn introduce(&mut self) {
        self.say(&self.introduction.clone());
        if self.told_class.is_some() {
            self.say_truth();
        }
    }

    /// Runs the node at `now`, with its sensors at the recording's time `scene`. Gives the wait
    /// until it has more to do, if it ever has.
    pub fn run(
        &mut self,
        recording: &Recording,
        now: LabTime,
        scene: LabTime,
        packet: Option<&[u8]>,
    ) -> Option<Length> {
        let log = &recording.nodes[self.played_node];
        if let Some(end) = self.off_until(now) {
            self.was_off = true;
            return self.wait_while_off(log, now, scene, end);
        }
        if std::mem::take(&mut self.was_off) {
            self.reboot();
            self.last_run = now;
            self.next_row = log.times.partition_point(|&time| time < scene);
        }
        let zone = self.witnessed_zone.map(|zone| &recording.zones[zone]);
        let until_truth_changes = zone.and_then(|zone| self.tell_truth(zone, scene));
        self.set_sensors(log, scene);
        self.drain_battery(now - self.last_run);

        let elapsed_ms = (now - self.last_run).min(LONGEST_GAP).as_node_ms();
        self.last_run = now;
        let asked_wait = Length(self.node.run(&mut self.board, elapsed_ms, packet).ms.into());
        let until_node_runs = if self.board.paces_samples {
            self.sample_due_row(log, scene);
            self.wait_between_rows(log, scene, asked_wait)
        } else {
            Some(asked_wait)
        };
        until_node_runs.into_iter().chain(until_truth_changes).min()
    }

    /// The outage lasts until `end`.
    fn wait_while_off(
        &self,
        log: &NodeLog,
        now: LabTime,
        scene: LabTime,
        end: LabTime,
    ) -> Option<Length> {
        let until_end = (end != LabTime::MAX).then(|| end - now);
        let last_row = log.times.last();
        let has_rows_left = last_row.is_some_and(|&last| scene + STEP_WHILE_OFF <= last);
        let is_recent = now - self.last_run < DAY;
        let step = (has_rows_left && is_recent).then_some(STEP_WHILE_OFF);
        until_end.into_iter().chain(step).min()
    }

    fn drain_battery(&mut self, mut elapsed: Length) {
        if self.board.paces_samples {
            // The node is off in a recording's gap.
            elapsed = elapsed.min(self.recorded_period.longest_step());
        }
        self.running += elapsed;
        self.board.supply_mv = Some(supply_mv_after(self.running));
    }

    /// `None` if it has power at `now`.
    pub fn off_until(&self, now: LabTime) -> Option<LabTime> {
        let outage = self.outages.iter().find(|outage| outage.contains(&now))?;
        Some(outage.end)
    }

    fn reboot(&mut self) {
        let factory = *self.node.settings();
        *self.node = Node::OFF;
        self.board.shelf.clear();
        self.node
            .boot(&mut self.board, ResetCause::PowerOn, &factory);
    }

    fn sample_due_row(&mut self, log: &NodeLog, scene: LabTime) {
        let next_time = log.times.get(self.next_row);
        if next_time.is_some_and(|&time| time <= scene) {
            self.next_row += 1;
            if !self.node.settings().fed {
                self.node.sample(&mut self.board);
                self.node.run(&mut self.board, 0, None);
            }
        }
    }

    /// Between rows the node wakes only to retry, so in a recording's gap it is off.
    fn wait_between_rows(
        &self,
        log: &NodeLog,
        scene: LabTime,
        asked_wait: Length,
    ) -> Option<Length> {
        let until_row = *log.times.get(self.next_row)? - scene;
        if self.node.awaits_ack() {
            Some(until_row.min(asked_wait).min(SECOND))
        } else {
            Some(until_row)
        }
    }

    /// Gives the wait until the truth next changes.
    fn tell_truth(&mut self, zone: &ZoneLog, scene: LabTime) -> Option<Length> {
        let span = zone.at(scene).filter(|_| !self.hides_truth);
        let class = span.map(|span| Arc::clone(&span.class));
        if class != self.told_class {
            self.told_class = class;
            self.say_truth();
        }
        let ended = zone.spans.partition_point(|span| span.end <= scene);
        let span = zone.spans.get(ended)?;
        let next_change = if span.start > scene {
            span.start
        } else {
            span.end
        };
        Some(next_change - scene)
    }

    /// In a gap of the recording, every sensor fails.
    fn set_sensors(&mut self, log: &NodeLog, scene: LabTime) {
        let mut rows_so_far = log.times.partition_point(|&time| time <= scene);
        if self.board.paces_samples {
            // Rows that share a time are played one by one.
            rows_so_far = rows_so_far.min(self.next_row + 1);
        }
        let is_recent =
            |&row: &usize| scene - log.times[row] <= self.recorded_period.longest_step();
        let row = rows_so_far.checked_sub(1).filter(is_recent);
        for (position, channel) in log.channels.iter().enumerate() {
            let value = row.map_or(f64::NAN, |row| channel.values[row]);
            self.board.readings[position] = self.encodings[position].reading(value);
        }
    }
}
