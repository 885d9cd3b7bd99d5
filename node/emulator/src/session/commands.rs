//! Each command, repeated until the node has answered it.

use tacit_protocol::downlink::{
    CHUNK_BYTES, Chunk, Configure, Describe, Feed, Probe, Query, Record,
};
use tacit_protocol::history::{Grid, Plan};
use tacit_protocol::uplink::{Outcome, Progress, Scores, Status, Uplink};
use tacit_protocol::{Channel, Label, ProgramId, Settings};

use super::Session;

/// What a model makes of one set of readings.
#[derive(Debug, PartialEq, Eq)]
pub struct Probed {
    pub label: Label,
    pub scores: Vec<i32>,
}

impl Session {
    pub fn status(&mut self) -> Status {
        self.ask(&Query { report: false }, |reply| match reply {
            Uplink::Status(status) => Some(status.clone()),
            _ => None,
        })
    }

    pub fn configure(&mut self, settings: Settings) {
        self.ask(&Configure { settings }, |reply| match reply {
            Uplink::Status(status) if status.settings == settings => Some(()),
            _ => None,
        });
        self.settings = settings;
    }

    pub fn channels(&mut self) -> Vec<Channel> {
        let count = self.status().channels;
        (0..count).map(|position| self.channel(position)).collect()
    }

    fn channel(&mut self, position: u8) -> Channel {
        self.ask(&Describe { position }, |reply| match reply {
            Uplink::Description(reply) if reply.position == position => Some(reply.channel.clone()),
            _ => None,
        })
    }

    /// The part of `program` that begins at `offset`.
    pub fn chunk(program: &[u8], offset: u16) -> Chunk {
        let rest = &program[offset.into()..];
        Chunk {
            program: ProgramId::of(program),
            total: program.len() as u16,
            offset,
            bytes: rest.iter().copied().take(CHUNK_BYTES).collect(),
        }
    }

    pub fn upload(&mut self, program: &[u8]) -> Outcome {
        let mut offset = 0;
        loop {
            let chunk = Self::chunk(program, offset);
            let progress = self.ask(&chunk, |reply| match reply {
                Uplink::Progress(progress) if answers(progress, &chunk) => Some(progress.clone()),
                _ => None,
            });
            if progress.outcome != Outcome::Receiving {
                return progress.outcome;
            }
            offset = progress.received;
        }
    }

    pub fn probe(&mut self, readings: &[i16]) -> Probed {
        let mut scores = Vec::new();
        loop {
            let page = self.page_of_scores(readings, scores.len() as u8);
            scores.extend(page.scores);
            if scores.len() >= page.total.into() {
                let label = page.label;
                return Probed { label, scores };
            }
        }
    }

    fn page_of_scores(&mut self, readings: &[i16], first: u8) -> Scores {
        let probe = Probe {
            // It only has to differ from the last.
            nonce: self.heard.len() as u8,
            first,
            readings: readings.iter().copied().collect(),
        };
        self.ask(&probe, |reply| match reply {
            Uplink::Scores(page) if page.nonce == probe.nonce => Some(page.clone()),
            _ => None,
        })
    }

    /// Has the node keep history, with one grid for each channel. With none, it keeps no more.
    pub fn record(&mut self, grids: &[Grid]) -> Plan {
        let plan = Plan {
            // It only has to differ from the last.
            id: self.heard.len() as u8 | 1,
            layout: self.status().layout,
            grids: grids.iter().copied().collect(),
        };
        self.ask(&Record { plan: plan.clone() }, |reply| match reply {
            Uplink::Recording(reply) if reply.plan == plan.id => Some(()),
            _ => None,
        });
        plan
    }

    /// Gives a fed node one sample.
    pub fn feed(&mut self, number: u16, readings: &[i16]) {
        let readings = readings.iter().copied().collect();
        self.ask(&Feed { number, readings }, |reply| match reply {
            Uplink::Fed(fed) if fed.number == number => Some(()),
            _ => None,
        });
    }
}

/// A late answer to the previous chunk asks for this one, and so is not its answer.
fn answers(progress: &Progress, chunk: &Chunk) -> bool {
    let asks_for_it = progress.outcome == Outcome::Receiving && progress.received == chunk.offset;
    progress.program == chunk.program && !asks_for_it
}
