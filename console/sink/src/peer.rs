//! What the sink remembers about one node while it runs.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use tacit_lab::time::Millis;
use tacit_lab::{ChannelEntry, FULL, NodeEntry};
use tacit_protocol::uplink::{Sample, Status};
use tacit_protocol::{Packet, Readings, program};

use super::belief::{Belief, Trail};
use super::order::{Latest, Window};
use super::shadow::Shadow;
use super::{Program, Route, Traffic};

#[derive(Default)]
pub struct Peer {
    pub route: Option<Route>,
    /// On the lab's clock.
    pub heard: Option<Millis>,
    /// The longest silence so far, from which a board without our firmware is judged.
    pub longest_silence: Millis,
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
    pub heartbeat: Option<Millis>,
    /// The id of the program that it last said it runs.
    pub program: Option<u32>,
    /// The channels of `status.layout` so far.
    pub described: Vec<ChannelEntry>,
    /// Samples that came before their channels were known.
    pub held: VecDeque<(Millis, Sample)>,
    /// When the last of them came, on the real clock.
    pub held_at: Millis,

    pub asked: Option<Asked>,
    /// How much of which program the node has.
    pub uploaded: (u32, u16),
    /// How many probes of which program it has passed.
    pub probed: (u32, usize),
    /// Why the last upload did not take.
    pub failure: Option<String>,
    pub wants_blink: bool,
    pub feed: VecDeque<Readings>,
    pub feed_number: u16,

    pub belief: Option<Belief>,
    pub trail: Trail,
    /// When the believed class changed, until its zone has taken that in.
    pub class_changed: Option<Millis>,
    pub last_sample: Option<(Millis, Vec<f64>)>,
    /// Each channel's last value and its time, on a board without our firmware.
    pub held_values: Vec<(Millis, f64)>,
    pub centres: Vec<Vec<f64>>,
    pub shadow: Option<Shadow>,

    pub traffic: Traffic,
    /// The last sample that a packet was about: its index and time.
    pub last_stamp: Option<(u32, Millis)>,
    /// Streamed and lost packets since the last row in the reports.
    pub unlogged: (u64, i64),
}

/// The command that awaits its reply.
pub struct Asked {
    pub packet: Packet,
    /// On the real clock.
    pub at: Millis,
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

    /// Whether every sample should arrive.
    pub fn streams(&self) -> bool {
        self.status.as_ref().is_some_and(
            |Status {
                 settings, program, ..
             }| { !settings.fed && (settings.audit || *program == program::FULL_ID) },
        )
    }

    /// Counts afresh if the program is another than before.
    pub fn note_program(&mut self, id: u32, now: Millis) {
        match self.program.replace(id) {
            None => self.traffic.since = now,
            Some(before) if before != id => {
                self.traffic = Traffic {
                    since: now,
                    ..Traffic::default()
                };
                (self.shadow, self.last_stamp) = (None, None);
                self.centres.clear();
            }
            Some(_) => {}
        }
    }
}
