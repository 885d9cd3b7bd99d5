//! What crosses the air: the real node's state machine, run against a sink over a lossy link.

mod board;
mod history;
mod link;

use board::{ScriptedBoard, ScriptedModel};

use history::ScriptedHistory;
use link::LossyLink;
pub(crate) use link::NO_ROW;
use tacit_node::Node;
use tacit_protocol::downlink::Record;
use tacit_protocol::history::Plan;
use tacit_protocol::packet::{self, Recipient};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::ResetCause;
use tacit_protocol::{BoardId, Label, Settings};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Column, Dataset};

use crate::{Options, Traffic};

const NODE_ID: BoardId = BoardId(1);

/// What a node sends. A slice of flags has one for each row.
#[derive(Clone, Copy)]
pub(crate) enum Transmission<'a> {
    /// These columns, on every row.
    EverySample(&'a [Column]),
    /// These columns, on the rows where one has moved.
    Moves(&'a [Column], &'a [bool]),
    /// Its answer, on the rows where that has changed, and its history. Its model reads these channels.
    AnswerChanges(&'a [String], &'a [bool]),
    /// Only that it is alive, and a reading of each sensor now and then.
    Nothing,
}

impl Transmission<'_> {
    fn program_kind(self) -> ProgramKind {
        match self {
            Self::EverySample(_) => ProgramKind::Full,
            Self::Moves(..) => ProgramKind::Shewhart,
            Self::AnswerChanges(..) => ProgramKind::Classifier,
            Self::Nothing => ProgramKind::Idle,
        }
    }

    /// Sets the readings or the label that make the node do on `row` what the real one would.
    fn script(self, testbed: &mut Testbed, row: usize) {
        let board = &mut testbed.board;
        match self {
            Self::EverySample(columns) => board.copy_misses(columns, row),
            Self::Moves(columns, moves) => {
                if moves[row] {
                    board.toggle_readings();
                }
                board.copy_misses(columns, row);
            }
            Self::AnswerChanges(_, changes) if changes[row] => {
                testbed.node.inference_mut().change_label()
            }
            Self::AnswerChanges(..) | Self::Nothing => {}
        }
        testbed.history.copy_readings(row, &mut board.readings);
    }
}

pub(crate) struct Replay {
    pub traffic: Traffic,
    /// For each row, the row that the sink has last heard of by the time of the next, or
    /// [`NO_ROW`](super::NO_ROW).
    pub heard_rows: Vec<u32>,
}

impl Replay {
    /// Takes the node called `name` along the rows of `dataset`.
    pub fn run(
        dataset: &Dataset,
        name: &str,
        transmission: Transmission,
        options: &Options,
    ) -> Self {
        let mut testbed = Testbed::boot(dataset, name, transmission, options);
        let mut heard_rows = Vec::with_capacity(dataset.times.len());
        for (row, &time) in dataset.times.iter().enumerate() {
            transmission.script(&mut testbed, row);
            testbed.sample_and_wait((dataset.row_end(row) - time).as_node_ms());
            heard_rows.push(testbed.link.heard_row);
        }
        let mut traffic = testbed.link.traffic;
        traffic.surveys_uc =
            testbed.history.survey_uc * traffic.seconds / f64::from(options.heartbeat_s);
        Self {
            traffic,
            heard_rows,
        }
    }

    /// What the sink believes on each row, of a node that gave these `labels`.
    pub fn heard_labels(&self, labels: &[Label]) -> Vec<Label> {
        self.heard(labels, Label::NONE)
    }

    /// The same for any `answers`, with `none` until it has heard one.
    pub fn heard<T: Copy>(&self, answers: &[T], none: T) -> Vec<T> {
        let answer_of = |&row: &u32| answers.get(row as usize).copied().unwrap_or(none);
        self.heard_rows.iter().map(answer_of).collect()
    }
}

/// One node, and its link to the sink.
struct Testbed {
    node: Node<ScriptedModel>,
    history: ScriptedHistory,
    /// Counted from its boot, without the gaps.
    now: LabTime,
    board: ScriptedBoard,
    link: LossyLink,
}

impl Testbed {
    fn boot(dataset: &Dataset, name: &str, transmission: Transmission, options: &Options) -> Self {
        let period_ms = dataset.period.as_node_ms();
        let settings = Settings {
            node: NODE_ID,
            period_ms: period_ms.clamp(Settings::MIN_PERIOD_MS, Settings::MAX_PERIOD_MS),
            heartbeat_s: options.heartbeat_s,
            ..Settings::FACTORY
        };

        let program_kind = transmission.program_kind();
        let history = match transmission {
            Transmission::EverySample(_) | Transmission::Moves(..) => ScriptedHistory::default(),
            Transmission::AnswerChanges(used, _) => {
                ScriptedHistory::new(dataset, name, used, options)
            }
            Transmission::Nothing => ScriptedHistory::new(dataset, name, &[], options),
        };
        let channel_count = match transmission {
            Transmission::EverySample(columns) | Transmission::Moves(columns, _) => columns.len(),
            Transmission::AnswerChanges(..) | Transmission::Nothing => history.grids.len(),
        };
        let mut board = ScriptedBoard::new(channel_count, program_kind);
        let mut node = Node::OFF;
        node.boot(&mut board, ResetCause::PowerOn, &settings);
        Self {
            node,
            history,
            now: LabTime::default(),
            board,
            link: LossyLink::new(name, program_kind, options),
        }
    }

    /// Takes a sample, and lives through the time until the next.
    fn sample_and_wait(&mut self, length_ms: u32) {
        self.node.sample(&mut self.board);
        self.link.traffic.samples += 1;
        self.link.traffic.seconds += f64::from(length_ms) / 1e3;

        let mut remaining_ms = length_ms;
        if self.link.traffic.samples == 1 && !self.history.grids.is_empty() {
            self.tell_plan();
        }
        let mut wait_ms = self.exchange_packets(0);
        while remaining_ms > 0 {
            let elapsed_ms = wait_ms.min(remaining_ms);
            remaining_ms -= elapsed_ms;
            wait_ms = self.exchange_packets(elapsed_ms);
        }
    }

    fn tell_plan(&mut self) {
        let plan = Plan {
            id: 1,
            layout: self.node.layout(),
            grids: self.history.grids.clone(),
        };
        let command = packet::encode(&Recipient { node: NODE_ID }, &Record { plan });
        self.node.run(&mut self.board, 0, Some(&command));
    }

    /// Lets time pass, and carries packets both ways until the node is quiet. Returns how many
    /// milliseconds it then waits.
    fn exchange_packets(&mut self, elapsed_ms: u32) -> u32 {
        self.now += Length(elapsed_ms.into());
        let mut wait = self.node.run(&mut self.board, elapsed_ms, None);
        while let Some(packet) = self.board.outgoing.pop_front() {
            if let Some(reply) = self.link.carry(&packet, self.now) {
                wait = self.node.run(&mut self.board, 0, Some(&reply));
            }
        }
        wait.ms
    }
}
