//! A node on its board, and the least of a console.

use tacit_node::model::Classifier;
use tacit_node::{Either, Node, Wait};
use tacit_protocol::downlink::{Ack, CHUNK_BYTES, Chunk, Configure};
use tacit_protocol::packet::{self, Message, Recipient};
use tacit_protocol::uplink::{Outcome, Progress, ResetCause, Uplink};
use tacit_protocol::wire::List;
use tacit_protocol::{BoardId, ProgramId, Settings};

use crate::board::TestBoard;
use crate::model::Threshold;

pub const SETTINGS: Settings = Settings {
    node: BoardId(7),
    ..Settings::FACTORY
};

pub struct Bench {
    /// The real classifier runs only parts.
    pub node: Box<Node<Either<Threshold, Classifier<64>>>>,
    pub board: TestBoard,
    pub wait: Wait,
    /// Whether the console acknowledges.
    pub is_heard: bool,
    /// It fits the last report, whether that was heard or not.
    pub report_ack: Option<Ack>,
}

impl Bench {
    pub fn blank() -> Self {
        Self::boot(&TestBoard::blank())
    }

    fn boot(board: &TestBoard) -> Self {
        let mut node = Box::new(Node::OFF);
        let mut board = board.with_power_restored();
        node.boot(&mut board, ResetCause::PowerOn, &Settings::FACTORY);
        Self {
            node,
            board,
            wait: Wait {
                ms: 0,
                listen: true,
            },
            is_heard: true,
            report_ack: None,
        }
    }

    pub fn running(program: &[u8], settings: Settings) -> Self {
        let mut bench = Self::blank();
        bench.command(&Configure { settings });
        assert_eq!(bench.upload(program), Outcome::Running);
        bench
    }

    pub fn run(&mut self, elapsed_ms: u32, packet: Option<&[u8]>) -> Vec<Uplink> {
        self.wait = self.node.run(&mut self.board, elapsed_ms, packet);
        let mut heard = Vec::new();
        for (sender, message) in std::mem::take(&mut self.board.sent) {
            let ack = Ack {
                boot: sender.boot,
                sequence: sender.sequence,
                more: false,
            };
            if matches!(message, Uplink::Report(_) | Uplink::PartialScores(_)) {
                self.report_ack = Some(ack.clone());
            }
            heard.push(message);
            if self.is_heard {
                heard.extend(self.command(&ack));
            }
        }
        heard
    }

    pub fn command(&mut self, command: &impl Message) -> Vec<Uplink> {
        self.command_to(self.node.settings().node, command)
    }

    pub fn command_to(&mut self, node: BoardId, command: &impl Message) -> Vec<Uplink> {
        self.run(0, Some(&packet::encode(&Recipient { node }, command)))
    }

    /// Wakes the node whenever it asks to be, and gives what it sent.
    pub fn pass(&mut self, mut ms: u32) -> Vec<Uplink> {
        let mut heard = Vec::new();
        while ms > 0 {
            let step = self.wait.ms.min(ms);
            heard.extend(self.run(step, None));
            ms -= step;
        }
        heard
    }

    pub fn send_chunk(&mut self, chunk: &Chunk) -> Progress {
        match self.command(chunk).remove(0) {
            Uplink::Progress(progress) => progress,
            other => panic!("a chunk was answered with {other:?}"),
        }
    }

    /// Gives the outcome of the last chunk.
    pub fn upload(&mut self, program: &[u8]) -> Outcome {
        let mut outcome = Outcome::Receiving;
        for chunk in chunks(program) {
            outcome = self.send_chunk(&chunk).outcome;
        }
        outcome
    }

    pub fn rebooted(&self) -> Self {
        Self::boot(&self.board)
    }
}

pub fn chunks(program: &[u8]) -> Vec<Chunk> {
    let chunk = |(index, bytes)| Chunk {
        program: ProgramId::of(program),
        total: program.len() as u16,
        offset: (index * CHUNK_BYTES) as u16,
        bytes: List::from_slice(bytes).unwrap(),
    };
    program.chunks(CHUNK_BYTES).enumerate().map(chunk).collect()
}
