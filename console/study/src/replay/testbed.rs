//! One node, and its link to the sink.

use tacit_node::Node;
use tacit_protocol::downlink::Record;
use tacit_protocol::history::Plan;
use tacit_protocol::packet::{self, Recipient};
use tacit_protocol::uplink::ResetCause;
use tacit_protocol::{BoardId, Settings};
use tacit_recording::time::{LabTime, Length};

use super::board::{ScriptedBoard, ScriptedModel};
use super::history::ScriptedHistory;
use super::link::LossyLink;
use super::{Sender, Transmission};

const NODE_ID: BoardId = BoardId(1);

pub(super) struct Testbed<'a> {
    node: Node<ScriptedModel>,
    history: &'a ScriptedHistory,
    /// Counted from its boot, without the gaps.
    now: LabTime,
    board: ScriptedBoard,
    pub link: LossyLink,
}

impl<'a> Testbed<'a> {
    pub fn boot(sender: &'a Sender, transmission: Transmission) -> Self {
        let Sender {
            dataset,
            name,
            history,
            options,
        } = sender;
        let period_ms = dataset.period.as_node_ms();
        let settings = Settings {
            node: NODE_ID,
            period_ms: period_ms.clamp(Settings::MIN_PERIOD_MS, Settings::MAX_PERIOD_MS),
            heartbeat_s: options.heartbeat_s,
            ..Settings::FACTORY
        };

        let program_kind = transmission.program_kind();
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

    /// Sets the readings or the label that make the node do on `row` what the real one would.
    pub fn script(&mut self, transmission: Transmission, row: usize) {
        let board = &mut self.board;
        match transmission {
            Transmission::EverySample(columns) => board.copy_misses(columns, row),
            Transmission::Moves(columns, moves) => {
                if moves[row] {
                    board.toggle_readings();
                }
                board.copy_misses(columns, row);
            }
            Transmission::AnswerChanges(_, changes) if changes[row] => {
                self.node.inference_mut().change_label()
            }
            Transmission::AnswerChanges(..) | Transmission::Nothing => {}
        }
        self.history.copy_readings(row, &mut board.readings);
    }

    /// Takes a sample, and lives through the time until the next.
    pub fn sample_and_wait(&mut self, length_ms: u32) {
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
