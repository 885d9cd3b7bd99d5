//! Stand-ins on one clock. Time and packets go in and packets come out: there is no I/O here.

use std::collections::{BTreeSet, HashMap};

use color_eyre::eyre::{Result, ensure, eyre};
use tacit_lab::MAX_NODES;
use tacit_protocol::downlink::Downlink;
use tacit_protocol::packet::{self, Recipient};
use tacit_protocol::{BoardId, Packet, ProgramId};
use tacit_recording::Recording;
use tacit_recording::time::{LabTime, Length, SECOND};

use super::stand_in::StandIn;

#[derive(Clone, Copy, Debug)]
pub enum Sampling {
    /// Every row once, at its own time, whatever period the console asks for.
    Recorded,
    /// On each node's own period, going round the recording for ever. At the time `now` the sensors see
    /// the recording's time `scene`. `nodes` may be more than the recording has.
    Periodic {
        now: LabTime,
        scene: LabTime,
        period: Option<Length>,
        nodes: Option<usize>,
    },
}

pub struct Testbed {
    recording: Recording,
    stand_ins: Vec<StandIn>,
    by_id: HashMap<BoardId, usize>,
    /// When each stand-in next runs, by position and in order.
    due: (Vec<Option<LabTime>>, BTreeSet<(LabTime, usize)>),
    now: LabTime,
    /// The recording's first time, its length if it goes round, and how far it is behind the clock.
    first: LabTime,
    round: Option<Length>,
    shift: Length,
    sent: Vec<(BoardId, Packet)>,
    blinked: Vec<String>,
}

impl Testbed {
    pub fn new(recording: Recording, sampling: Sampling) -> Result<Self> {
        let ends = || {
            recording
                .nodes
                .iter()
                .filter_map(|log| log.times.first().zip(log.times.last()))
        };
        let first = ends()
            .map(|(&first, _)| first)
            .min()
            .ok_or_else(|| eyre!("there are no samples to replay"))?;
        let last = ends().map(|(_, &last)| last).max().unwrap_or(first);
        let (now, shift, round, period, count) = match sampling {
            Sampling::Recorded => (first, Length::ZERO, None, None, recording.nodes.len()),
            Sampling::Periodic {
                now,
                scene,
                period,
                nodes,
            } => (
                now,
                now - scene,
                Some(last + Length::MILLISECOND - first),
                period,
                nodes.unwrap_or(recording.nodes.len()),
            ),
        };
        ensure!(
            (1..=MAX_NODES).contains(&count),
            "a testbed has 1 to {MAX_NODES} nodes, not {count}"
        );
        let periods: Vec<_> = recording
            .nodes
            .iter()
            .map(|log| period.or(log.period()).unwrap_or(30 * SECOND))
            .collect();
        let (mut stand_ins, mut by_id) = (Vec::<StandIn>::new(), HashMap::new());
        for position in 0..count {
            let (played, copy) = (
                position % recording.nodes.len(),
                position / recording.nodes.len(),
            );
            let log = &recording.nodes[played];
            let name = if copy == 0 {
                log.name.clone()
            } else {
                format!("{}-{}", log.name, copy + 1)
            };
            let mut stand_in = StandIn::new(&recording, played, &name, periods[played], now)?;
            stand_in.board.paces_samples = round.is_none();
            let zone = recording
                .zones
                .iter()
                .position(|zone| Some(&zone.name) == log.zone.as_ref());
            stand_in.witnessed =
                zone.filter(|_| stand_ins.iter().all(|other| other.witnessed != zone));
            stand_in.introduce();
            by_id.insert(stand_in.node.settings().node, position);
            stand_ins.push(stand_in);
        }
        // Real nodes are not switched on in the same millisecond.
        let stagger = |position: usize| {
            round.map_or(Length::ZERO, |_| {
                periods[0].min(SECOND) * position as i64 / count as i64
            })
        };
        let times: Vec<_> = (0..count)
            .map(|position| Some(now + stagger(position)))
            .collect();
        let due = (
            times.clone(),
            times.into_iter().flatten().zip(0..).collect(),
        );
        Ok(Self {
            recording,
            stand_ins,
            by_id,
            due,
            now,
            first,
            round,
            shift,
            sent: Vec::new(),
            blinked: Vec::new(),
        })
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
            .map(|stand_in| stand_in.board.senses)
            .sum()
    }

    /// `None` when the recording is over.
    pub fn next_time(&self) -> Option<LabTime> {
        self.due.1.first().map(|&(time, _)| time)
    }

    pub fn has_model(&self) -> bool {
        self.stand_ins
            .iter()
            .any(|stand_in| stand_in.node.program_id() != ProgramId::FULL)
    }

    pub fn advance_to(&mut self, time: LabTime) {
        while let Some(&(due, position)) = self.due.1.first().filter(|&&(due, _)| due <= time) {
            self.now = self.now.max(due);
            self.run(position, None);
        }
        self.now = self.now.max(time);
    }

    pub fn receive(&mut self, packet: &[u8]) {
        let Ok((Recipient { node }, command)) = packet::decode::<_, Downlink>(packet) else {
            return;
        };
        let positions = match self.by_id.get(&node) {
            Some(&position) => position..position + 1,
            None if node == BoardId::UNNAMED && matches!(command, Downlink::Query(_)) => {
                0..self.stand_ins.len()
            }
            None => return,
        };
        for position in positions {
            if matches!(command, Downlink::Query(_)) {
                self.stand_ins[position].introduce();
            }
            self.run(position, Some(packet));
        }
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
        let scene = self.now - self.shift;
        let scene = self.round.map_or(scene, |length| {
            self.first + Length((scene - self.first).0.rem_euclid(length.0))
        });
        let stand_in = &mut self.stand_ins[position];
        let due = stand_in
            .run(&self.recording, self.now, scene, packet)
            .map(|wait| self.now + wait.max(Length::MILLISECOND));
        if let Some(before) = std::mem::replace(&mut self.due.0[position], due) {
            self.due.1.remove(&(before, position));
        }
        self.due.1.extend(due.map(|due| (due, position)));
        let id = stand_in.node.settings().node;
        self.sent
            .extend(stand_in.board.sent.drain(..).map(|packet| (id, packet)));
        if std::mem::take(&mut stand_in.board.has_blinked) {
            self.blinked.push(stand_in.name().to_owned());
        }
    }
}
