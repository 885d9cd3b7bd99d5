//! Stand-ins on one clock. Time and packets go in and packets come out: there is no I/O here.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use tacit_lab::{MAX_NODES, names};
use tacit_protocol::downlink::{Downlink, Query};
use tacit_protocol::packet::{self, Recipient};
use tacit_protocol::{BoardId, MAX_CHANNELS, Packet, ProgramId};
use tacit_recording::Recording;
use tacit_recording::time::{LabTime, Length, SECOND};

use super::mishaps::Outage;
use super::schedule::Schedule;
use super::stand_in::{StandIn, recorded_period};

#[derive(Clone, Copy, Debug)]
pub enum Sampling {
    /// Every row once, at its own time, whatever period the console asks for.
    Recorded,
    /// On each node's own period, going round the recording for ever. At the time `now` the
    /// sensors see the recording's time `scene`. `nodes` may be more than the recording has.
    Periodic {
        now: LabTime,
        scene: LabTime,
        period: Option<Length>,
        nodes: Option<usize>,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum TestbedError {
    #[error("there are no samples to replay")]
    NoSamples,
    #[error("a testbed has 1 to {MAX_NODES} nodes, not {0}")]
    NodeCount(usize),
    #[error(
        "`{node}` has {channels} channels, and a node holds {MAX_CHANNELS}. \
         Choose some with --features"
    )]
    TooManyChannels { node: String, channels: usize },
    #[error("there is no node `{node}` to kill, only {known}")]
    UnknownNode { node: String, known: String },
}

/// How a clock that runs for ever goes round a recording.
struct Loop {
    recorded: Range<LabTime>,
    /// How far the clock is ahead of the recording in the first round.
    lead: Length,
}

impl Loop {
    fn scene_at(&self, now: LabTime) -> LabTime {
        let Range { start, end } = self.recorded;
        let into_recording = (now - self.lead - start).0.rem_euclid((end - start).0);
        start + Length(into_recording)
    }
}

pub struct Testbed {
    recording: Recording,
    stand_ins: Vec<StandIn>,
    by_id: HashMap<BoardId, usize>,
    schedule: Schedule,
    now: LabTime,
    /// `None` if the clock is the recording's own.
    looping: Option<Loop>,
    sent: Vec<(BoardId, Packet)>,
    blinked: Vec<String>,
    /// An upload has come to its test samples.
    was_probed: bool,
}

/// From the first sample to just after the last.
fn recorded_span(recording: &Recording) -> Option<Range<LabTime>> {
    let times = || recording.nodes.iter().map(|log| &log.times);
    let first = times().filter_map(|times| times.first()).min()?;
    let last = times().filter_map(|times| times.last()).max()?;
    Some(*first..last.just_after())
}

impl Testbed {
    pub fn new(mut recording: Recording, sampling: Sampling) -> Result<Self, TestbedError> {
        super::names::keep_apart(&mut recording);
        let recorded = recorded_span(&recording).ok_or(TestbedError::NoSamples)?;
        let (now, looping, period, nodes) = match sampling {
            Sampling::Recorded => (recorded.start, None, None, None),
            Sampling::Periodic {
                now,
                scene,
                period,
                nodes,
            } => {
                let lead = now - scene;
                (now, Some(Loop { recorded, lead }), period, nodes)
            }
        };
        let count = nodes.unwrap_or(recording.nodes.len());
        if !(1..=MAX_NODES).contains(&count) {
            return Err(TestbedError::NodeCount(count));
        }

        let mut testbed = Self {
            recording,
            stand_ins: Vec::new(),
            by_id: HashMap::new(),
            schedule: Schedule::new(count),
            now,
            looping,
            sent: Vec::new(),
            blinked: Vec::new(),
            was_probed: false,
        };
        // Real nodes are not switched on in the same millisecond.
        let stagger = match testbed.looping {
            Some(_) => period.unwrap_or_else(|| recorded_period(&testbed.recording.nodes[0])),
            None => Length::ZERO,
        };
        for position in 0..count {
            testbed.add_stand_in(period)?;
            let delay = stagger.min(SECOND) * position as i64 / count as i64;
            testbed.schedule.set(position, Some(now + delay));
        }
        Ok(testbed)
    }

    /// Plays the recording's next node, or a numbered copy once all are taken.
    fn add_stand_in(&mut self, period: Option<Length>) -> Result<(), TestbedError> {
        let position = self.stand_ins.len();
        let played = position % self.recording.nodes.len();
        let log = &self.recording.nodes[played];
        let name = match position / self.recording.nodes.len() {
            0 => log.name.clone(),
            copy => format!("{}-{}", log.name, copy + 1),
        };
        if log.channels.len() > MAX_CHANNELS {
            return Err(TestbedError::TooManyChannels {
                node: name,
                channels: log.channels.len(),
            });
        }

        let mut stand_in = StandIn::new(&self.recording, played, &name, period, self.now);
        stand_in.board.paces_samples = self.looping.is_none();
        let mut zones = self.recording.zones.iter();
        let zone = zones.position(|zone| Some(&zone.name) == log.zone.as_ref());
        let has_witness = self
            .stand_ins
            .iter()
            .any(|other| other.witnessed_zone == zone);
        if !has_witness {
            stand_in.witnessed_zone = zone;
        }
        stand_in.introduce();
        self.by_id.insert(stand_in.id(), position);
        self.stand_ins.push(stand_in);
        Ok(())
    }

    /// The outage's times count from now.
    pub fn plan_outage(&mut self, outage: &Outage) -> Result<(), TestbedError> {
        let Some(position) = self.position_of(&outage.node) else {
            return Err(TestbedError::UnknownNode {
                node: names::printable(&outage.node),
                known: names::listed(self.stand_ins.iter().map(StandIn::name)),
            });
        };
        let end = outage.until.map_or(LabTime::MAX, |until| self.now + until);
        let span = self.now + outage.from..end;
        self.stand_ins[position].outages.push(span);

        // Another node must go on telling the zone's ground truth.
        let zone = |stand_in: &StandIn| &self.recording.nodes[stand_in.played_node].zone;
        let failing = &self.stand_ins[position];
        let can_take_over =
            |other: &StandIn| other.outages.is_empty() && zone(other) == zone(failing);
        if failing.witnessed_zone.is_some()
            && let Some(successor) = self.stand_ins.iter().position(can_take_over)
        {
            self.stand_ins[successor].witnessed_zone =
                self.stand_ins[position].witnessed_zone.take();
        }
        Ok(())
    }

    /// From now on, as if its sensor were covered or its lamp changed.
    pub fn scale_channel(&mut self, node: &str, channel: &str, gain: f64) {
        let logs = self
            .recording
            .nodes
            .iter_mut()
            .filter(|log| log.name == node);
        for own in logs.flat_map(|log| &mut log.channels) {
            if own.name == channel {
                own.values.iter_mut().for_each(|value| *value *= gain);
            }
        }
    }

    /// Has `node` keep its zone's ground truth to itself, as if nobody labelled the zone any more.
    pub fn hide_truth(&mut self, node: &str, is_hidden: bool) {
        if let Some(position) = self.position_of(node) {
            self.stand_ins[position].hides_truth = is_hidden;
        }
    }

    pub fn program_of(&self, node: &str) -> Option<ProgramId> {
        Some(self.stand_ins[self.position_of(node)?].node.program_id())
    }

    fn position_of(&self, node: &str) -> Option<usize> {
        let mut known = self.stand_ins.iter().map(StandIn::name);
        known.position(|name| names::same(name, node))
    }

    pub fn now(&self) -> LabTime {
        self.now
    }

    pub fn node_count(&self) -> usize {
        self.stand_ins.len()
    }

    pub fn samples_taken(&self) -> u64 {
        self.stand_ins
            .iter()
            .map(|stand_in| stand_in.board.samples_taken)
            .sum()
    }

    /// `None` when the recording is over.
    pub fn next_time(&self) -> Option<LabTime> {
        self.schedule.first().map(|(time, _)| time)
    }

    /// Under a sink's model the nodes may go on streaming, and only a probe tells of the upload.
    pub fn has_model(&self) -> bool {
        let mut programs = self
            .stand_ins
            .iter()
            .map(|stand_in| stand_in.node.program_id());
        self.was_probed || programs.any(|program| program != ProgramId::FULL)
    }

    /// Runs no node. Nothing may be due before `time`.
    pub fn skip_to(&mut self, time: LabTime) {
        self.now = self.now.max(time);
    }

    pub fn advance_to(&mut self, time: LabTime) {
        while let Some((due, position)) = self.schedule.first()
            && due <= time
        {
            self.now = self.now.max(due);
            self.run(position, None);
        }
        self.now = self.now.max(time);
    }

    pub fn receive(&mut self, packet: &[u8]) {
        let Ok((Recipient { node }, command)) = packet::decode::<_, Downlink>(packet) else {
            return;
        };
        let is_query = matches!(command, Downlink::Query(_));
        self.was_probed |= matches!(command, Downlink::Probe(_));
        let recipients = match self.by_id.get(&node) {
            Some(&position) => position..position + 1,
            None if node == BoardId::UNNAMED && is_query => 0..self.stand_ins.len(),
            None => return,
        };
        for position in recipients {
            if is_query && self.stand_ins[position].off_until(self.now).is_none() {
                self.stand_ins[position].introduce();
            }
            self.run(position, Some(packet));
        }
    }

    /// Asks each node that has power and unsent history for a report. Tells whether there was any.
    pub fn call_in_history(&mut self) -> bool {
        let holds_history = |stand_in: &StandIn| {
            stand_in.node.holds_history() && stand_in.off_until(self.now).is_none()
        };
        let holding = Vec::from_iter(self.stand_ins.iter().positions(holds_history));
        for &position in &holding {
            let node = self.stand_ins[position].id();
            let query = packet::encode(&Recipient { node }, &Query { report: true });
            self.run(position, Some(&query));
        }
        !holding.is_empty()
    }

    /// What was sent since the last call, with each sender's id.
    pub fn take_sent(&mut self) -> Vec<(BoardId, Packet)> {
        std::mem::take(&mut self.sent)
    }

    /// The names of those that were asked to blink since the last call.
    pub fn take_blinked(&mut self) -> Vec<String> {
        std::mem::take(&mut self.blinked)
    }

    fn run(&mut self, position: usize, packet: Option<&[u8]>) {
        let now = self.now;
        let scene = self
            .looping
            .as_ref()
            .map_or(now, |looping| looping.scene_at(now));
        let stand_in = &mut self.stand_ins[position];
        let wait = stand_in.run(&self.recording, now, scene, packet);
        let due = wait.map(|wait| now + wait.max(Length::MILLISECOND));
        self.schedule.set(position, due);

        let id = stand_in.id();
        self.sent
            .extend(stand_in.board.sent.drain(..).map(|packet| (id, packet)));
        if std::mem::take(&mut stand_in.board.has_blinked) {
            self.blinked.push(stand_in.name().to_owned());
        }
    }
}
