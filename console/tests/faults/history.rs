//! A quiet node's history, through the real sink, over a link that loses packets or is down.

use std::ops::Range;

use jiff::tz::TimeZone;
use tacit::sim::{Room, SimBoard, SimInference};
use tacit_lab::{Event, HistoryBlock, ReportRow};
use tacit_learn::history::Coding;
use tacit_learn::{Kind, Recipe, SavedModel, Scheme};
use tacit_node::Node;
use tacit_protocol::downlink::Ack;
use tacit_protocol::packet::{self, Recipient, Sender};
use tacit_protocol::uplink::{ResetCause, Uplink};
use tacit_protocol::{Packet, Settings};
use tacit_recording::time::{HOUR, LabTime, Length, MINUTE, SECOND};
use tacit_recording::{Dataset, NodeLog};
use tacit_sink::{Effect, NodeState, Sink};

use crate::bench::{Bench, Console};

const PERIOD: Length = Length::seconds(30);

/// So fine that the simulated noise fills blocks.
const TOLERANCE_IN_STEPS: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// This share is lost each way.
    Lossy(f64),
    Down,
    /// It acknowledges what the node sends, and loses it.
    BrokenBridge,
}

struct Rig {
    console: Console,
    node: Box<Node<SimInference>>,
    board: SimBoard,
    log: NodeLog,
    model: SavedModel,
    codings: Vec<Coding>,
    link: Link,
    random: fastrand::Rng,
    /// The node's milliseconds in each true second.
    node_ms_per_second: u32,
    has_shelf: bool,
    /// The true time and values of each sample that the node took.
    taken: Vec<(LabTime, Vec<f64>)>,
    logged: Vec<(LabTime, Vec<f64>)>,
    last_block: Option<HistoryBlock>,
    reports: Vec<ReportRow>,
}

impl Rig {
    fn new() -> Self {
        let room = Room::built_in().record(LabTime(0), 5, TimeZone::UTC);
        let (dataset, _) = Dataset::of_node(&room, &room.nodes[0]).unwrap();
        let model =
            tacit_learn::train(&dataset, &Recipe::new(Kind::Lda, Scheme::OnChange)).unwrap();
        let coding = |input: &tacit_learn::Input| {
            Coding::new(
                input.encoding,
                input.encoding.resolution() * TOLERANCE_IN_STEPS,
                false,
            )
        };
        let codings = Vec::from_iter(model.inputs.iter().map(coding));

        let mut bench = Bench::new(&model, LabTime(0));
        bench.console.entry().adopt_codings(&codings);
        bench.upload(&model);
        let mut rig = Self {
            console: bench.console,
            node: bench.node,
            board: bench.board,
            log: room.nodes[0].clone(),
            model,
            codings,
            link: Link::Lossy(0.0),
            random: fastrand::Rng::with_seed(15),
            node_ms_per_second: 1_000,
            has_shelf: true,
            taken: Vec::new(),
            logged: Vec::new(),
            last_block: None,
            reports: Vec::new(),
        };
        rig.pass(2 * HOUR);
        rig
    }

    fn pass(&mut self, length: Length) {
        for _ in 0..length / PERIOD {
            // In steps, so that retries happen.
            for _ in 0..PERIOD / (5 * SECOND) {
                self.console.now += 5 * SECOND;
                self.node
                    .run(&mut self.board, 5 * self.node_ms_per_second, None);
                let effects = self.console.with_sink(Sink::tick);
                self.carry_out(effects);
                self.exchange();
            }
            self.sample();
        }
    }

    fn sample(&mut self) {
        let row = self.taken.len() % self.log.times.len();
        let mut values = Vec::new();
        for ((input, channel), reading) in self
            .model
            .inputs
            .iter()
            .zip(&self.log.channels)
            .zip(&mut self.board.readings)
        {
            *reading = input.encoding.reading(channel.values[row]);
            values.push(input.encoding.value(*reading));
        }
        self.taken.push((self.console.now, values));
        self.node.sample(&mut self.board);
        if !self.has_shelf {
            self.board.shelf.clear();
        }
        self.node.run(&mut self.board, 0, None);
        self.exchange();
    }

    fn gets_through(&mut self) -> bool {
        matches!(self.link, Link::Lossy(loss) if self.random.f64() >= loss)
    }

    fn exchange(&mut self) {
        while !self.board.sent.is_empty() {
            let packet: Packet = self.board.sent.remove(0);
            if self.gets_through() {
                let effects = self.console.hear(&packet);
                self.carry_out(effects);
            } else if self.link == Link::BrokenBridge {
                let (
                    Sender {
                        node,
                        boot,
                        sequence,
                    },
                    _,
                ) = packet::decode::<_, Uplink>(&packet).unwrap();
                let ack = packet::encode(
                    &Recipient { node },
                    &Ack {
                        boot,
                        sequence,
                        more: false,
                    },
                );
                self.node.run(&mut self.board, 0, Some(&ack));
            }
        }
    }

    fn carry_out(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            match effect {
                Effect::Send(_, packet) | Effect::Acknowledge(_, packet) if self.gets_through() => {
                    self.node.run(&mut self.board, 0, Some(&packet));
                }
                Effect::History { block, rows, .. } => {
                    self.logged.extend(rows);
                    self.last_block = Some(block);
                }
                Effect::Report(row) => self.reports.push(row),
                _ => {}
            }
        }
    }

    fn restart_sink(&mut self) {
        let model = self.model.clone();
        self.console.sink = Sink::new(&self.console.roster, 1);
        self.console.assign(&model);
        self.console
            .sink
            .resume_history(0, self.last_block.as_ref(), None);
    }

    /// The times of the samples that were logged, once each was checked against the one that was taken.
    fn checked_times(&self, time_tolerance: Length) -> Vec<LabTime> {
        let check = |(time, values): &(LabTime, Vec<f64>)| {
            let nearest = self
                .taken
                .partition_point(|(taken, _)| *taken < *time - PERIOD / 2);
            let (true_time, true_values) = &self.taken[nearest];
            assert!(
                (*time - *true_time).abs() <= time_tolerance,
                "off by {}",
                *time - *true_time
            );
            for ((value, true_value), coding) in values.iter().zip(true_values).zip(&self.codings) {
                assert!((value - true_value).abs() <= coding.tolerance * 1.000_001);
            }
            *true_time
        };
        self.logged.iter().map(check).collect()
    }

    #[track_caller]
    fn assert_complete(&self, time_tolerance: Length) {
        let times = self.checked_times(time_tolerance);
        assert!(
            times
                .iter()
                .eq(self.taken.iter().map(|(time, _)| time).take(times.len()))
        );
        assert!(self.console.now - *times.last().unwrap() <= HOUR + MINUTE);
        assert_eq!(self.marked_gaps(), []);
    }

    fn marked_gaps(&self) -> Vec<LabTime> {
        let gaps = self
            .reports
            .iter()
            .filter(|row| row.event == Event::Gap && row.detail.starts_with("no history"));
        gaps.map(|row| row.time).collect()
    }

    /// From the last sample before each hole, to the first after it.
    fn holes(&self) -> Vec<Range<LabTime>> {
        let times = self.checked_times(SECOND);
        let steps = times
            .array_windows()
            .map(|&[earlier, later]| earlier..later);
        steps
            .filter(|step| step.end - step.start != PERIOD)
            .collect()
    }
}

#[test]
fn every_sample_arrives_once_over_a_link_that_loses_a_third() {
    let mut rig = Rig::new();
    rig.link = Link::Lossy(0.33);
    for _ in 0..12 {
        rig.pass(3 * HOUR + 7 * MINUTE);
        rig.restart_sink();
    }
    rig.link = Link::Lossy(0.0);
    rig.pass(HOUR);
    rig.assert_complete(SECOND);
}

#[test]
fn three_days_without_a_collector_arrive_with_their_true_times_by_a_clock_that_runs_fast() {
    let mut rig = Rig::new();
    rig.node_ms_per_second = 1_020;
    rig.pass(2 * HOUR);
    let sampled_before = rig.taken.len();
    rig.link = Link::Down;
    rig.pass(72 * HOUR);
    rig.restart_sink();
    rig.link = Link::Lossy(0.0);
    rig.pass(HOUR);

    assert!(rig.logged.len() > sampled_before + 72 * 120);
    // The block in which the clock changed its pace is off by more.
    rig.assert_complete(14 * SECOND);
}

#[test]
fn what_a_small_board_or_a_reset_loses_is_a_marked_gap() {
    let mut rig = Rig::new();
    rig.has_shelf = false;
    rig.link = Link::Down;
    rig.pass(10 * HOUR);
    rig.link = Link::Lossy(0.0);
    rig.pass(2 * HOUR + 7 * MINUTE);

    // An ATmega forgets its plan, and is told it again.
    rig.board.plan = None;
    *rig.node = Node::OFF;
    rig.node
        .boot(&mut rig.board, ResetCause::PowerOn, &Settings::FACTORY);
    rig.pass(2 * HOUR);

    let holes = rig.holes();
    assert_eq!(holes.len(), 2);
    assert!(holes[0].end - holes[0].start > 5 * HOUR && holes[1].end - holes[1].start < HOUR);
    for (hole, mark) in itertools::zip_eq(holes, rig.marked_gaps()) {
        assert!((hole.start - mark).abs() <= SECOND);
    }
}

#[test]
fn blocks_keep_a_busy_node_fresh_and_only_the_packets_beyond_its_heartbeats_count_as_history() {
    let mut rig = Rig::new();
    let before = rig.console.view().traffic;
    // The room is empty until the morning, and its thermometer is made to rattle.
    for (row, value) in rig.log.channels[0].values.iter_mut().enumerate() {
        *value += f64::from(row as u8 % 2) / 4.0;
    }
    rig.pass(4 * HOUR);

    let view = rig.console.view();
    assert_eq!(view.state, NodeState::Quiet);
    assert!(rig.reports.iter().all(|row| row.event != Event::Stale));
    assert_eq!(view.traffic.changes, before.changes);
    assert!((3..=5).contains(&(view.traffic.heartbeats - before.heartbeats)));
    assert!(view.traffic.history > before.history + 4);
    assert_eq!(view.traffic.sampled - before.sampled, 4 * 120);
}

#[test]
fn a_block_does_not_vouch_for_a_change_that_a_bridge_has_lost() {
    let mut rig = Rig::new();
    let is_believed = |rig: &Rig| {
        rig.console.view().belief.as_deref() == rig.model.class(rig.node.answer().label)
    };
    // From here on the room is in use, and the node's first word of that is lost.
    let answers = rig.model.run(&rig.log, &TimeZone::UTC).unwrap();
    let (visit, _) = answers
        .stretches(LabTime::ALWAYS)
        .skip(1)
        .find(|(span, mark)| span.end - span.start > HOUR && *mark != answers.at(LabTime(0)))
        .unwrap();
    let skipped = ((visit.start - LabTime(0)) / PERIOD) as usize - rig.taken.len();
    for channel in &mut rig.log.channels {
        channel.values.drain(..skipped);
    }
    rig.link = Link::BrokenBridge;
    rig.pass(PERIOD);
    assert!(!is_believed(&rig));

    let logged_before = rig.logged.len();
    rig.link = Link::Lossy(0.0);
    while rig.logged.len() == logged_before {
        rig.pass(PERIOD);
    }
    assert!(is_believed(&rig));
    assert!(rig.reports.iter().all(|row| row.event != Event::Change));
}
