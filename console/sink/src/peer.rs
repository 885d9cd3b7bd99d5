//! What the sink remembers about one node while it runs.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use tacit_lab::time::RealTime;
use tacit_lab::{ChannelEntry, FULL, NodeEntry};
use tacit_protocol::uplink::{Sample, Status};
use tacit_protocol::{Packet, ProgramId, Readings};
use tacit_recording::time::{LabTime, Length};

use super::audit::Audit;
use super::belief::{LastAnswer, Trail};
use super::foreign::ForeignModel;
use super::order::{Latest, Window};
use super::{Program, Route, Traffic};

#[derive(Default)]
pub struct Peer {
    pub route: Option<Route>,
    /// On the lab's clock.
    pub heard: Option<LabTime>,
    /// The longest silence so far, from which a board without our firmware is judged.
    pub longest_silence: Length,
    pub is_stand_in: bool,
    pub is_stale: bool,
    /// The broker has published its last will.
    pub is_offline: bool,

    /// The boot that is under way, and the one before it, each with the samples that have arrived.
    pub boots: [Option<(u16, Window)>; 2],
    pub sequences: Window,
    pub latest_packet: Latest,
    pub latest_state: Latest,
    pub latest_report: Latest,
    /// The cause of this boot has yet to be heard.
    pub is_new_boot: bool,

    /// `None` when it has to be asked for.
    pub status: Option<Status>,
    /// The heartbeat that it last said it keeps, which may not yet be the roster's.
    pub heartbeat: Option<Length>,
    /// The id of the program that it last said it runs.
    pub program: Option<ProgramId>,
    /// The channels of `status.layout` so far.
    pub described: Vec<ChannelEntry>,
    /// Samples that came before their channels were known.
    pub held: VecDeque<(LabTime, Sample)>,
    /// When the last of them came, on the real clock.
    pub held_at: RealTime,

    pub asked: Option<Asked>,
    pub uploaded: Option<UploadProgress>,
    pub probed: Option<ProbeProgress>,
    /// Why the last upload did not take.
    pub failure: Option<String>,
    pub wants_blink: bool,
    pub feed: VecDeque<Readings>,
    pub feed_number: u16,

    pub last_answer: Option<LastAnswer>,
    pub trail: Trail,
    /// When the believed class changed, until its zone has taken that in.
    pub class_changed: Option<LabTime>,
    pub last_sample: Option<(LabTime, Vec<f64>)>,
    /// The model of a device without our firmware.
    pub foreign_model: Option<ForeignModel>,
    pub centres: Vec<Vec<f64>>,
    pub audit: Option<Audit>,
    /// The index of the sample with which its model last started afresh, in this boot.
    pub fresh_start: Option<u32>,

    pub traffic: Traffic,
    /// The last sample that a packet was about: its index and time.
    pub last_stamp: Option<(u32, LabTime)>,
    /// Streamed and lost packets since the last row in the reports.
    pub unlogged: (u64, i64),
}

#[derive(Clone, Copy)]
pub struct UploadProgress {
    pub program: ProgramId,
    pub bytes_received: u16,
}

#[derive(Clone, Copy)]
pub struct ProbeProgress {
    pub program: ProgramId,
    pub passed: usize,
}

/// The command that awaits its reply.
pub struct Asked {
    pub packet: Packet,
    /// On the real clock.
    pub at: RealTime,
    pub attempts: u32,
}

impl Peer {
    /// The lab's model that the node runs, if the lab has it.
    pub fn running<'a>(
        &self,
        entry: &NodeEntry,
        programs: &'a HashMap<String, Arc<Program>>,
    ) -> Option<&'a Arc<Program>> {
        let ids = [
            entry.model.as_deref(),
            entry.previous.as_deref(),
            Some(FULL),
        ];
        ids.into_iter()
            .filter_map(|id| programs.get(id?))
            .find(|program| Some(program.id) == self.program)
    }

    pub fn bytes_received(&self, program: ProgramId) -> u16 {
        self.uploaded
            .filter(|progress| progress.program == program)
            .map_or(0, |progress| progress.bytes_received)
    }

    pub fn probes_passed(&self, program: ProgramId) -> usize {
        self.probed
            .filter(|progress| progress.program == program)
            .map_or(0, |progress| progress.passed)
    }

    /// Whether every sample should arrive.
    pub fn streams(&self) -> bool {
        self.status.as_ref().is_some_and(
            |Status {
                 settings, program, ..
             }| { !settings.fed && (settings.audit || *program == ProgramId::FULL) },
        )
    }

    /// Counts afresh if the program is another than before.
    pub fn note_program(&mut self, id: ProgramId, now: LabTime) {
        match self.program.replace(id) {
            None => self.traffic.since = now,
            Some(before) if before != id => {
                self.traffic = Traffic {
                    since: now,
                    ..Traffic::default()
                };
                self.audit = None;
                self.foreign_model = None;
                self.last_stamp = None;
                self.centres.clear();
            }
            Some(_) => {}
        }
    }
}
