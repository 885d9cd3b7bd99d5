//! What a node last answered, and for how long its silence may be taken to mean "no change".

use std::sync::Arc;

use tacit_lab::{Config, Event, NodeEntry};
use tacit_learn::Belief;
use tacit_protocol::Label;
use tacit_protocol::packet::{self, Sender};
use tacit_protocol::uplink::{Answer, Centre, Reason, Report};
use tacit_recording::Timeline;
use tacit_recording::time::{LabTime, Length, SECOND};

use super::peer::Peer;
use super::{NodeContext, Program};

/// Running scores reach back over this many changes, so that memory stays flat.
const TRAIL_CHANGES: usize = 1_000;

/// The believed class at each time.
pub type Trail = Timeline<Belief>;

pub fn extend(trail: &mut Trail, time: LabTime, belief: Belief) {
    trail.paint(time..LabTime::MAX, belief);
    trail.keep_last(TRAIL_CHANGES);
}

pub struct LastAnswer {
    pub answer: Answer,
    pub class: Option<Arc<str>>,
    pub heard: LabTime,
    /// By the heartbeat that the node kept when it said so.
    pub fresh_until: LabTime,
}

/// How long after a node's last report its label still counts as fresh. An ATmega's watchdog clock may run
/// a tenth slow, and the rest is room for retries.
pub fn heartbeat_bound(heartbeat: Length) -> Length {
    heartbeat + heartbeat / 4 + 30 * SECOND
}

impl Peer {
    fn bound(&self, entry: &NodeEntry, config: &Config) -> Length {
        let wanted = entry
            .settings()
            .map_or(config.heartbeat, |settings| settings.heartbeat);
        heartbeat_bound(self.heartbeat.unwrap_or(wanted))
    }

    /// When the node counts as stale, if nothing more is heard.
    pub fn overdue_at(&self, entry: &NodeEntry, config: &Config) -> Option<LabTime> {
        let gap = |period: Length| period.longest_step() + 10 * SECOND;
        let bound = self.bound(entry, config);
        let silence = match &self.status {
            Some(status) if self.streams() => {
                gap(Length(status.settings.period_ms.into())).min(bound)
            }
            None if entry.source.is_some() && self.longest_silence > Length::ZERO => {
                gap(self.longest_silence)
            }
            _ => bound,
        };
        let report_due = self
            .last_answer
            .as_ref()
            .filter(|_| entry.board.is_some())
            .map(|belief| belief.fresh_until);
        Some((self.heard? + silence).min(report_due.unwrap_or(LabTime::MAX)))
    }
}

impl NodeContext<'_> {
    pub(super) fn note_heard(&mut self, arrived: LabTime) {
        let silent_since = self.peer.heard.replace(arrived);
        self.peer.is_offline = false;
        if std::mem::take(&mut self.entry.retired) {
            self.effects.push(super::Effect::RosterChanged);
        }
        if std::mem::take(&mut self.peer.is_stale)
            && let Some(since) = silent_since
        {
            self.log(
                Event::Gap,
                since,
                format!("silent for {}", (arrived - since).roughly()),
            );
        }
    }

    pub(super) fn check_overdue(&mut self) {
        if let Some(due) = self
            .peer
            .overdue_at(self.entry, self.config)
            .filter(|&due| due < self.now.lab)
        {
            self.turn_stale(due, "overdue");
        }
    }

    /// A node that sleeps is off the network most of the time, and is judged by its heartbeat alone.
    pub(super) fn lose_connection(&mut self) {
        if !self.entry.settings().is_some_and(|settings| settings.sleep) {
            self.peer.is_offline = true;
            self.turn_stale(self.now.lab, "left the broker");
        }
    }

    fn turn_stale(&mut self, time: LabTime, why: &str) {
        if !std::mem::replace(&mut self.peer.is_stale, true) {
            self.believe(None, time);
            self.log(Event::Stale, time, why.to_owned());
        }
    }

    pub(super) fn believe(&mut self, belief: Option<LastAnswer>, time: LabTime) {
        let class = belief.as_ref().and_then(|belief| belief.class.clone());
        let class = class.map_or(Belief::Unknown, Belief::Class);
        if *self.peer.trail.last() != class {
            let time = time
                .max(self.peer.trail.last_change().unwrap_or(time))
                .min(self.now.lab);
            extend(&mut self.peer.trail, time, class);
            self.peer.class_changed = Some(time);
        }
        self.peer.last_answer = belief;
    }

    /// Believes `answer`, with its label named by the running model.
    pub(super) fn believe_answer(&mut self, answer: Answer, time: LabTime, heard: LabTime) {
        let running = self.running();
        let class = running
            .as_ref()
            .and_then(|program| program.stored.model.class(answer.label));
        let class = class.map(|class| tacit_lab::names::tidy(class).into());
        let fresh_until = heard + self.peer.bound(self.entry, self.config);
        self.believe(
            Some(LastAnswer {
                answer,
                class,
                heard,
                fresh_until,
            }),
            time,
        );
    }

    pub(super) fn hear_report(&mut self, sender: Sender, report: &Report, arrived: LabTime) {
        let is_retry = self.peer.latest_report.is(sender) && self.peer.last_answer.is_some();
        if !self.peer.latest_report.admit(sender, self.now.real) {
            return;
        }
        if self.peer.latest_state.admit(sender, self.now.real) {
            let digests = (report.program, report.settings, report.layout);
            self.peer.status.take_if(|known| {
                (known.program, packet::digest(&known.settings), known.layout) != digests
            });
            // Without a status, the roster's heartbeat is the best guess, and is right if a reply was lost.
            self.peer.heartbeat.take_if(|_| self.peer.status.is_none());
            self.peer.note_program(report.program, self.now.lab);
        } else if self.peer.program != Some(report.program) {
            return;
        }
        let time = self.stamp(&report.stamp, arrived);
        self.believe_answer(report.answer, time, arrived);
        if is_retry {
            return;
        }
        let event = match report.stamp.reason {
            Reason::First => Event::First,
            Reason::Change => Event::Change,
            Reason::Heartbeat | Reason::Stream => Event::Heartbeat,
        };
        // Without a model, a report carries no news of the room: it is upkeep, like a heartbeat.
        if event == Event::Heartbeat || report.answer.label == Label::NONE {
            self.peer.traffic.heartbeats += 1;
        } else {
            self.peer.traffic.changes += 1;
        }
        if event == Event::First {
            self.note_fresh_start(report.stamp.index);
        }
        self.log(
            event,
            time,
            trouble(self.entry, self.running().as_deref(), report.answer).unwrap_or_default(),
        );
    }

    pub(super) fn hear_centre(&mut self, centre: &Centre, arrived: LabTime) {
        let Some(program) = self
            .running()
            .filter(|program| program.id == centre.program)
        else {
            return;
        };
        let inputs = program.stored.model.inputs.iter().zip(&centre.readings);
        let values: Vec<_> = inputs
            .map(|(input, &reading)| input.encoding.value(reading))
            .collect();
        let cluster = usize::from(centre.cluster);
        if cluster >= tacit_protocol::MAX_CLUSTERS
            || self.peer.centres.get(cluster) == Some(&values)
        {
            return;
        }
        let detail = values
            .iter()
            .fold(format!("centre {cluster}:"), |text, value| {
                format!("{text} {value}")
            });
        self.peer
            .centres
            .resize(self.peer.centres.len().max(cluster + 1), Vec::new());
        self.peer.centres[cluster] = values;
        self.peer.traffic.centres += 1;
        self.log(Event::Centre, arrived, detail);
    }
}

/// What an answer says besides its label.
pub fn trouble(entry: &NodeEntry, running: Option<&Program>, answer: Answer) -> Option<String> {
    if answer.failed_channel != 0 {
        // A device without our firmware has no ids of its own, and its model's stand in for them.
        let inputs = running
            .iter()
            .flat_map(|program| &program.stored.model.inputs)
            .map(|input| (input.encoding.id, &input.name));
        let channels = entry
            .channels
            .iter()
            .filter_map(|channel| Some((channel.encoding?.id, &channel.name)));
        Some(
            match channels
                .chain(inputs)
                .find(|&(id, _)| id == answer.failed_channel)
            {
                Some((_, name)) => format!("no reading from {name}"),
                None => format!("no reading from channel {}", answer.failed_channel),
            },
        )
    } else if answer.drift {
        Some("drift".to_owned())
    } else {
        answer.anomaly.then(|| "anomaly".to_owned())
    }
}
