//! A node's answers, and the centres of its clusters.

use itertools::Itertools;
use tacit_lab::{Event, names};
use tacit_learn::Belief;
use tacit_protocol::packet::{self, Sender};
use tacit_protocol::uplink::{Answer, Centre, Part, Reason, Report, Status};
use tacit_protocol::{Label, MAX_CLUSTERS, Vitals};
use tacit_recording::time::LabTime;

use super::NodeContext;
use super::contributions::describe_part;
use super::trouble::trouble;
use crate::peer::LastAnswer;

/// A report in any of its forms.
pub(super) struct HeardReport<'a> {
    pub report: &'a Report,
    pub part: Option<&'a Part>,
    pub vitals: Option<Vitals>,
    /// In the place of the report's stamp, if a block of history has counted its samples.
    pub sampled_at: Option<LabTime>,
}

impl NodeContext<'_> {
    pub(super) fn believe(&mut self, answer: Option<LastAnswer>, time: LabTime) {
        let class = answer.as_ref().and_then(|answer| answer.class.clone());
        let belief = class.map_or(Belief::Unknown, Belief::Class);
        if *self.peer.trail.latest() != belief {
            let changed = self.peer.trail.extend(belief, time, self.now.lab);
            self.peer.class_changed = Some(changed);
        }
        self.peer.last_answer = answer;
    }

    /// Believes `answer`, with its label named by the running model, or the number in its `part`.
    pub(super) fn believe_answer(
        &mut self,
        answer: Answer,
        part: Option<&Part>,
        time: LabTime,
        heard: LabTime,
    ) {
        let class = self.running().and_then(|program| {
            let model = program.model();
            match part.and_then(|part| model.number_in(part)) {
                Some(number) => Some(number.to_string()),
                None => model.class(answer.label).map(names::sanitise),
            }
        });
        let answer = LastAnswer {
            answer,
            class: class.map(Into::into),
            heard,
            fresh_until: heard + self.peer.answer_lifetime(self.entry, self.config),
        };
        self.believe(Some(answer), time);
    }

    pub(super) fn hear_report(&mut self, sender: Sender, heard: HeardReport, arrived: LabTime) {
        let HeardReport {
            report,
            part,
            vitals,
            sampled_at,
        } = heard;
        let is_retry = self.peer.latest_report.is(sender) && self.peer.last_answer.is_some();
        if !self.peer.latest_report.admit(sender, self.now.real) {
            return;
        }
        if self.peer.latest_state.admit(sender, self.now.real) {
            self.note_reported_state(report);
        } else if self.peer.program != Some(report.program) {
            return;
        }
        let time = sampled_at.unwrap_or_else(|| self.note_stamp(&report.stamp, arrived));
        self.peer.has_lost_packet_since_report = false;
        self.peer.wants_report = false;
        self.believe_answer(report.answer, part, time, arrived);
        // A heartbeat says what holds now, however long ago the node last sampled.
        let is_heartbeat = report.stamp.reason == Reason::Heartbeat;
        self.contribute_part(if is_heartbeat { arrived } else { time }, part);
        if !is_retry {
            self.hear_vitals(vitals, sender.boot, arrived);
            self.log_report(report, part, time, arrived);
            self.watch_report(arrived);
            if let Some(part) = part.filter(|_| sampled_at.is_none()) {
                self.audit_part(report.stamp.index, part);
            }
        }
    }

    fn note_reported_state(&mut self, report: &Report) {
        self.peer.status.take_if(|status| !agrees(status, report));
        if self.peer.status.is_none() {
            // The roster's heartbeat is now the best guess, and is right if a reply was lost.
            self.peer.heartbeat = None;
        }
        self.peer.note_program(report.program, self.now.lab);
    }

    fn log_report(
        &mut self,
        report: &Report,
        part: Option<&Part>,
        time: LabTime,
        arrived: LabTime,
    ) {
        let event = match report.stamp.reason {
            Reason::First => Event::First,
            Reason::Change => Event::Change,
            Reason::Heartbeat | Reason::Stream => Event::Heartbeat,
        };
        let heartbeat = self.peer.heartbeat_length(self.entry, self.config);
        match event {
            Event::Heartbeat => self
                .peer
                .usual_heartbeats
                .note_heartbeat(arrived, heartbeat),
            _ => self.peer.usual_heartbeats.note_change(arrived, heartbeat),
        }
        // Without a model, a report carries no news of the room: it is upkeep, like a heartbeat.
        let has_part_moved = part.is_some() && event == Event::Change;
        if event == Event::Heartbeat || (report.answer.label == Label::NONE && !has_part_moved) {
            self.peer.traffic.heartbeats += 1;
        } else {
            self.peer.traffic.changes += 1;
        }
        if event == Event::First {
            self.note_fresh_start(report.stamp.index);
        }

        // A node's own number is the row's class, so only a zone's part goes in the detail.
        let part = part
            .filter(|part| !part.is_empty() && self.gives_part())
            .map(describe_part);
        self.log(event, time, self.trouble().or(part).unwrap_or_default());
    }

    /// What its last answer says besides its label.
    pub(super) fn trouble(&self) -> Option<String> {
        let answer = self.peer.last_answer.as_ref()?.answer;
        trouble(self.entry, self.running().as_deref(), answer)
    }

    pub(super) fn hear_centre(&mut self, centre: &Centre, arrived: LabTime) {
        let Some(program) = self
            .running()
            .filter(|program| program.id == centre.program)
        else {
            return;
        };
        let inputs = program.model().inputs.iter();
        let values: Vec<_> = inputs
            .zip(&centre.readings)
            .map(|(input, &reading)| input.encoding.value(reading))
            .collect();
        let cluster = usize::from(centre.cluster);
        let centres = &mut self.peer.centres;
        if cluster >= MAX_CLUSTERS || centres.get(cluster) == Some(&values) {
            return;
        }
        let detail = format!("centre {cluster}: {}", values.iter().join(" "));
        centres.resize(centres.len().max(cluster + 1), Vec::new());
        centres[cluster] = values;
        self.peer.traffic.centres += 1;
        self.log(Event::Centre, arrived, detail);
    }
}

/// Whether `status` still holds, by the digests in `report`.
fn agrees(status: &Status, report: &Report) -> bool {
    status.program == report.program
        && status.layout == report.layout
        && packet::digest(&status.settings) == report.settings
}
