//! What the sink remembers about one node while it runs.

use std::collections::VecDeque;
use std::sync::Arc;

use tacit_lab::time::RealTime;
use tacit_lab::{ChannelEntry, Config, FULL, NodeEntry, NodeVitals, ZoneLink};
use tacit_learn::history::UsualHeartbeats;
use tacit_learn::{heartbeat_bound, streaming_bound};
use tacit_protocol::uplink::{Answer, Sample, Status};
use tacit_protocol::{Packet, ProgramId, Readings};
use tacit_recording::OwnLabel;
use tacit_recording::time::{LabTime, Length};

use crate::audit::Audit;
use crate::block_times::BlockTimes;
use crate::context::Arrived;
use crate::effect::Route;
use crate::foreign_model::ForeignModel;
use crate::health::Health;
use crate::order::{Latest, Window};
use crate::program::{Program, Programs};
use crate::trail::Trail;
use crate::upload_error::UploadError;
use crate::view::Traffic;
use crate::zone_run::Contribution;

#[derive(Default)]
pub struct Peer {
    pub route: Option<Route>,
    pub last_heard: Option<LabTime>,
    /// A device without our firmware is judged by this, since it names no period.
    pub longest_silence: Length,
    /// What such a device last said of each channel.
    pub last_readings: Vec<Option<LastReading>>,
    pub is_stand_in: bool,
    pub is_stale: bool,
    /// The broker has published its last will.
    pub is_offline: bool,

    pub boot: Option<Boot>,
    /// Its samples may still be on their way.
    pub previous_boot: Option<Boot>,
    pub is_reset_cause_unheard: bool,
    pub sequences: Window,
    pub latest_packet: Latest,
    /// Among the packets that say which program and settings it has.
    pub latest_state: Latest,
    pub latest_report: Latest,

    /// `None` when it has to be asked for.
    pub status: Option<Status>,
    /// The heartbeat that it last said it keeps, which may not yet be the roster's.
    pub heartbeat: Option<Length>,
    /// The program that it last said it runs.
    pub program: Option<ProgramId>,
    /// The channels of `status.layout` so far.
    pub described: Vec<ChannelEntry>,
    /// Samples that came before their channels were known.
    pub held_samples: VecDeque<HeardSample>,
    pub last_held_at: RealTime,

    pub pending_command: Option<PendingCommand>,
    pub uploaded: Option<UploadProgress>,
    pub probed: Option<ProbeProgress>,
    pub upload_failure: Option<UploadError>,
    pub wants_blink: bool,
    pub feed: VecDeque<Readings>,
    /// The number of the first sample in `feed`. Never 0 once feeding has begun.
    pub feed_number: u16,

    /// The id of the plan by which it keeps its history. `None` until it has said so in this boot.
    pub plan: Option<u8>,
    pub block_times: BlockTimes,
    /// Sent for the history alone, since the node's tolerances were last looked at.
    pub unreviewed_history_packets: u32,
    /// The time of its last sample that the lab has, exact or not.
    pub logged_until: Option<LabTime>,
    pub usual_heartbeats: UsualHeartbeats,

    pub last_answer: Option<LastAnswer>,
    pub has_lost_packet_since_report: bool,
    /// The node may have a newer answer than `last_answer`.
    pub wants_report: bool,
    pub trail: Trail,
    /// When the believed class changed, until its zone has taken that in.
    pub class_changed: Option<LabTime>,
    pub last_sample: Option<LastSample>,
    pub foreign_model: Option<ForeignModel>,
    /// The last word of a device that runs a model by itself. The console then runs none for it.
    pub own_label: Option<OwnLabel>,
    pub centres: Vec<Vec<f64>>,
    pub audit: Option<Audit>,
    /// The index of the sample with which its model last started afresh, in this boot.
    pub fresh_start: Option<u32>,

    /// What it last gave to a zone's model. It is always of `program`, and never stale.
    pub contribution: Option<Contribution>,
    /// When it was heard again after being stale, until it next contributes.
    pub returned_at: Option<LabTime>,
    /// The contributions that the zone's model has yet to hear.
    pub unshared: Vec<(LabTime, Option<Contribution>)>,
    /// What [`Self::verified_link`] last gave.
    pub link: Option<ZoneLink>,

    pub health: Health,
    pub traffic: Traffic,
    pub last_stamp: Option<LastStamp>,
    pub unlogged: UnloggedTraffic,
    /// The vitals as they were when the roster was last saved for them.
    pub saved_vitals: Option<NodeVitals>,
}

#[derive(Clone, Copy)]
pub struct Boot {
    pub number: u16,
    /// Which of its samples have arrived.
    pub samples: Window,
}

pub struct HeardSample {
    pub taken: Arrived,
    pub sample: Sample,
    /// What the node's clock read, if its model reads that.
    pub minute: i16,
    /// No later sample has overtaken it.
    pub is_newest: bool,
}

/// A command that awaits its reply.
pub struct PendingCommand {
    pub packet: Packet,
    pub sent_at: RealTime,
    pub attempts: u32,
}

impl PendingCommand {
    /// Enough to outlast a boot and a DHT22's warm-up, in which a node is deaf.
    const QUICK_ATTEMPTS: u32 = 12;

    pub fn is_ignored(&self) -> bool {
        self.attempts >= Self::QUICK_ATTEMPTS
    }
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

pub struct LastAnswer {
    pub answer: Answer,
    pub class: Option<Arc<str>>,
    pub heard: LabTime,
    /// By the heartbeat that the node kept when it said so.
    pub fresh_until: LabTime,
}

#[derive(Clone, Copy)]
pub struct LastReading {
    pub heard: LabTime,
    pub value: f64,
}

pub struct LastSample {
    pub time: LabTime,
    pub values: Vec<f64>,
}

/// The last sample that any packet was about.
#[derive(Clone, Copy)]
pub struct LastStamp {
    /// A block of history gives none.
    pub index: Option<u32>,
    pub time: LabTime,
}

/// Packets since the node's last row in the reports, and what they said of the node.
#[derive(Default)]
pub struct UnloggedTraffic {
    pub streamed: u64,
    /// Negative when a packet that an earlier row counted as lost has come late.
    pub lost: i64,
    pub supply_mv: Option<u16>,
    pub signal_dbm: Option<i8>,
}

impl Peer {
    /// The lab's model that the node runs, if the lab has it.
    pub fn running<'a>(
        &self,
        entry: &NodeEntry,
        programs: &'a Programs,
    ) -> Option<&'a Arc<Program>> {
        let candidates = [
            entry.model.as_deref(),
            entry.previous.as_deref(),
            Some(FULL),
        ];
        candidates
            .into_iter()
            .filter_map(|id| programs.get(id?))
            .find(|program| Some(program.id) == self.program)
    }

    /// The zone's model whose program it runs, and has scored the test samples of.
    pub fn verified_link<'a>(
        &self,
        entry: &NodeEntry,
        programs: &'a Programs,
    ) -> Option<&'a ZoneLink> {
        let running = &self.running(entry, programs)?.stored;
        // Only a model that was verified becomes the previous one.
        let is_verified = entry.verified || entry.model.as_ref() != Some(&running.id);
        running.zone.as_ref().filter(|_| is_verified)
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

    /// By its last answer.
    pub fn has_failed_sensor(&self) -> bool {
        let answer = self.last_answer.as_ref();
        answer.is_some_and(|last| last.answer.failed_channel != 0)
    }

    /// Whether every sample should arrive.
    pub fn streams(&self) -> bool {
        self.streaming_period().is_some()
    }

    pub fn streaming_period(&self) -> Option<Length> {
        let status = self.status.as_ref()?;
        let sends_every_sample = status.settings.audit || status.program == ProgramId::FULL;
        (sends_every_sample && !status.settings.fed)
            .then(|| Length(status.settings.period_ms.into()))
    }

    /// By what the node last said, or else by the roster.
    pub fn sleeps(&self, entry: &NodeEntry) -> bool {
        match &self.status {
            Some(status) => status.settings.sleep,
            None => entry.settings().is_some_and(|settings| settings.sleep),
        }
    }

    /// Whether the roster has the channels that the node has now.
    pub fn is_described(&self, entry: &NodeEntry) -> bool {
        let both = self.status.as_ref().zip(entry.board.as_ref());
        both.is_some_and(|(status, board)| board.layout == Some(status.layout))
    }

    /// By what the node last said, or else by the roster.
    pub fn heartbeat_length(&self, entry: &NodeEntry, config: &Config) -> Length {
        let wanted = entry
            .settings()
            .map_or(config.heartbeat, |settings| settings.heartbeat);
        self.heartbeat.unwrap_or(wanted)
    }

    /// For how long an answer counts as fresh.
    pub fn answer_lifetime(&self, entry: &NodeEntry, config: &Config) -> Length {
        heartbeat_bound(self.heartbeat_length(entry, config))
    }

    /// When the node counts as stale, if nothing more is heard.
    pub fn overdue_at(&self, entry: &NodeEntry, config: &Config) -> Option<LabTime> {
        if self.own_label.is_some() {
            return Some(self.last_answer.as_ref()?.fresh_until);
        }
        let lifetime = self.answer_lifetime(entry, config);
        let longest_silence = if let Some(period) = self.streaming_period() {
            streaming_bound(period).min(lifetime)
        } else if entry.source.is_some() && self.longest_silence > Length::ZERO {
            streaming_bound(self.longest_silence)
        } else {
            lifetime
        };
        let model = self.foreign_model.as_ref();
        let allowed_by_model = model
            .and_then(|model| model.longest_silence)
            .unwrap_or_default();
        let packet_due = self.last_heard? + longest_silence.max(allowed_by_model);
        match &self.last_answer {
            Some(answer) if entry.board.is_some() => Some(packet_due.min(answer.fresh_until)),
            _ => Some(packet_due),
        }
    }

    /// `message` has a value for each channel that it mentions.
    pub fn note_readings(
        &mut self,
        time: LabTime,
        message: impl ExactSizeIterator<Item = Option<f64>>,
    ) {
        self.last_readings
            .resize(message.len().max(self.last_readings.len()), None);
        for (last, value) in self.last_readings.iter_mut().zip(message) {
            if let Some(value) = value
                && last.is_none_or(|last| last.heard <= time)
            {
                *last = Some(LastReading { heard: time, value });
            }
        }
    }

    /// Counts afresh if the program is another than before.
    pub fn note_program(&mut self, id: ProgramId, now: LabTime) {
        match self.program.replace(id) {
            None => self.traffic.since = now,
            Some(before) if before != id => {
                self.traffic = Traffic::starting_at(now);
                self.audit = None;
                self.foreign_model = None;
                self.last_stamp = None;
                self.centres.clear();
                self.contribution = None;
                self.unshared.clear();
            }
            Some(_) => {}
        }
    }

    pub fn is_in_boot(&self, number: u16) -> bool {
        self.boot.is_some_and(|boot| boot.number == number)
    }

    pub fn begin_boot(&mut self, number: u16) {
        let resumed = self.previous_boot.filter(|boot| boot.number == number);
        let samples = resumed.map_or_else(Window::default, |boot| boot.samples);
        self.previous_boot = self.boot.replace(Boot { number, samples });
        self.is_reset_cause_unheard = true;
        self.sequences = Window::default();
        self.status = None;
        self.audit = None;
        self.fresh_start = None;
        self.plan = None;
        self.last_stamp = None;
    }

    /// `None` for a boot that is too old to remember.
    pub fn samples_of_boot(&mut self, number: u16) -> Option<&mut Window> {
        let mut boots = self.boot.iter_mut().chain(&mut self.previous_boot);
        Some(&mut boots.find(|boot| boot.number == number)?.samples)
    }
}
