//! Dealing with one node: each module here takes one kind of news, or decides what to send.

mod acknowledgements;
mod auditing;
mod brief_reports;
mod commands;
mod contributions;
mod foreign;
mod health;
mod history;
mod inputs;
mod liveness;
mod own_label;
mod packets;
mod reports;
mod samples;
mod signal;
mod status;
mod trouble;
mod uploads;
mod vitals;

use std::sync::Arc;

pub use status::reset_cause;
use tacit_lab::{Config, Event, NodeEntry, ReportRow};
use tacit_recording::time::{LabTime, Length};
pub use trouble::{ANOMALY, no_reading_from, trouble};

use crate::context::Now;
use crate::effect::Effect;
use crate::peer::Peer;
use crate::program::{Program, Programs};
use crate::trail::ZoneTrails;

/// In a row's detail.
const UNTIMED: &str = "(untimed)";

/// One node, with all that it takes to deal with it.
pub struct NodeContext<'a> {
    /// In the roster.
    pub position: usize,
    pub peer: &'a mut Peer,
    pub entry: &'a mut NodeEntry,
    pub programs: &'a Programs,
    pub zone_trails: &'a ZoneTrails,
    pub effects: &'a mut Vec<Effect>,
    pub config: &'a Config,
    pub now: Now,
    pub is_clock_trusted: bool,
    /// Whether the message in hand has waited for an unknown time.
    pub is_untimed: bool,
}

impl NodeContext<'_> {
    /// Logs a row about this node, with the traffic since its last one.
    fn log(&mut self, event: Event, time: LabTime, mut detail: String) {
        if self.is_untimed && event.is_packet() {
            detail = format!("{UNTIMED} {detail}").trim_end().to_owned();
        }
        let answer = self.peer.last_answer.as_ref().filter(|_| event.is_answer());
        let class = answer.and_then(|answer| answer.class.as_deref());
        let model = self.running().map(|program| program.stored.id.clone());
        let unlogged = std::mem::take(&mut self.peer.unlogged);
        self.effects.push(Effect::Report(ReportRow {
            heard: self.now.lab,
            node: Some(self.entry.number),
            name: self.entry.name.clone(),
            class: class.unwrap_or_default().to_owned(),
            model: model.unwrap_or_default(),
            streamed: unlogged.streamed,
            lost: unlogged.lost,
            supply_mv: unlogged.supply_mv,
            signal_dbm: unlogged.signal_dbm,
            detail,
            ..ReportRow::new(event, time)
        }));
    }

    /// Logs the traffic that no row has counted yet.
    pub fn log_traffic(&mut self) {
        if self.peer.unlogged.streamed != 0 || self.peer.unlogged.lost != 0 {
            self.log(Event::Count, self.now.lab, String::new());
        }
    }

    fn announce_new_channels(&mut self) {
        if self.entry.board.is_some() {
            // A device only adds channels, but a board's may have changed places.
            self.peer.health.channels.clear();
        }
        self.effects.push(Effect::NewChannels {
            node: self.position,
        });
        self.effects.push(Effect::RosterChanged);
    }

    /// The sampling period that the roster gives it. Only a board has one.
    fn period(&self) -> Option<Length> {
        Some(self.entry.settings()?.period)
    }

    /// What the roster says that it should run.
    fn wanted(&self) -> Option<Arc<Program>> {
        self.programs.get(self.entry.model.as_ref()?).cloned()
    }

    fn running(&self) -> Option<Arc<Program>> {
        self.peer.running(self.entry, self.programs).cloned()
    }
}
