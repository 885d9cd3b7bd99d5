//! Sensors that are dead or stuck. No model is needed to tell.

use tacit_lab::{Alert, AlertKind};
use tacit_learn::history::Coding;
use tacit_protocol::program::ProgramKind;
use tacit_recording::time::LabTime;
use tacit_recording::{MISSES_OF_A_DEAD_SENSOR, is_link_detail, text};

use crate::health::{ChannelHealth, Misses};
use crate::node::NodeContext;
use crate::node::trouble::{failed_channel, no_reading_from};

/// The misses of a dead sensor that is read once in each heartbeat.
const HEARTBEATS_OF_A_DEAD_SENSOR: i64 = 3;
/// Running scores leave out this many outages, so that memory stays flat.
const KEPT_OUTAGES: usize = 100;

/// Where a sample's values come from, and so what a NaN among them means.
#[derive(Clone, Copy)]
pub enum Readings<'a> {
    /// A sensor that the program does not need may be off.
    Streamed,
    History(&'a [Coding]),
    /// A device without our firmware need not mention every channel.
    Message(&'a [Option<f64>]),
}

impl NodeContext<'_> {
    /// `values` has a calibrated one for each channel.
    pub(in crate::node) fn watch_sample(&mut self, time: LabTime, values: &[f64], from: Readings) {
        let channels = &mut self.peer.health.channels;
        channels.resize_with(values.len(), ChannelHealth::default);
        for (position, &value) in values.iter().enumerate() {
            if self.is_link_detail(position) {
                continue;
            }
            if !value.is_nan() {
                let is_exact = !matches!(from, Readings::History(_));
                self.watch_reading(position, time, value, is_exact);
                continue;
            }
            let is_missed = match from {
                Readings::Streamed => self.streams_channel(position),
                Readings::History(_) => true,
                Readings::Message(mentioned) => mentioned[position].is_some(),
            };
            if is_missed {
                self.watch_miss(position, time, from);
            }
        }
        self.watch_inputs(time, values, from);
    }

    /// Such a channel is not watched: a signal may stay the same for days, and a gateway may go.
    fn is_link_detail(&mut self, position: usize) -> bool {
        let name = self
            .entry
            .channels
            .get(position)
            .map(|channel| &*channel.name);
        let judged = &mut self.peer.health.channels[position].is_link_detail;
        *judged.get_or_insert_with(|| name.is_some_and(is_link_detail))
    }

    pub(in crate::node) fn is_dead(&self, position: usize) -> bool {
        let channel = self.peer.health.channels.get(position);
        let misses = channel.and_then(|channel| channel.misses);
        misses.is_some_and(|misses| misses.count > MISSES_OF_A_DEAD_SENSOR)
    }

    /// An outage counts from its start, although it took a while to tell.
    pub(super) fn review_outages(&mut self) {
        let running = self.peer.running(self.entry, self.programs);
        let is_of_input = |alert: &&Alert| {
            let both = running.zip(alert.channel.as_ref());
            alert.kind.is_outage()
                && both.is_some_and(|(program, name)| program.model().reads(name))
        };
        let open = self.entry.alerts.iter().filter(is_of_input);
        let since = open.map(|alert| alert.since).min();
        let outages = &mut self.peer.health.outages;
        if *outages.last() != since.is_some() {
            outages.paint(since.unwrap_or(self.now.lab)..LabTime::MAX, since.is_some());
            outages.keep_last(2 * KEPT_OUTAGES);
        }
    }

    fn streams_channel(&self, position: usize) -> bool {
        let running = self.peer.running(self.entry, self.programs);
        running.is_some_and(|program| {
            let mut inputs = program.model().inputs.iter();
            let name = &self.entry.channels[position].name;
            program.kind == ProgramKind::Full
                || inputs.any(|input| text::same_name(&input.name, name))
        })
    }

    fn watch_reading(&mut self, position: usize, time: LabTime, value: f64, is_exact: bool) {
        let channel = &mut self.peer.health.channels[position];
        channel.misses = None;
        let has_moved = channel.stillness.note(time, value, &self.config.time_zone);
        if channel.stillness.is_stuck(is_exact) {
            self.raise_stuck(position);
        } else if has_moved {
            self.end_alert_of(AlertKind::Stuck, position);
        }
        // History from before a failure may still be on its way.
        if self.has_alert(AlertKind::Fault) && self.failed_sensor().is_none() {
            self.end_alert_of(AlertKind::Fault, position);
        }
    }

    fn watch_miss(&mut self, position: usize, time: LabTime, from: Readings) {
        let channel = &mut self.peer.health.channels[position];
        let misses = channel.misses.get_or_insert(Misses {
            since: time,
            count: 0,
        });
        let Misses {
            since,
            count: earlier_misses,
        } = *misses;
        misses.count = earlier_misses.saturating_add(1);
        let is_dead = match from {
            Readings::History(codings) if codings.get(position).is_some_and(Coding::rests) => {
                let heartbeat = self.peer.heartbeat_length(self.entry, self.config);
                let read_every = heartbeat.max(self.period().unwrap_or_default());
                time - since > read_every * HEARTBEATS_OF_A_DEAD_SENSOR
                    && earlier_misses >= HEARTBEATS_OF_A_DEAD_SENSOR as u32
            }
            _ => earlier_misses >= MISSES_OF_A_DEAD_SENSOR,
        };
        if is_dead {
            self.raise_fault(self.entry.channels[position].name.clone(), since);
        }
    }

    /// A node that sends only its answers names a failed sensor in those.
    pub(super) fn review_faults(&mut self) {
        let now = self.now.lab;
        let Some(sensor) = self.failed_sensor() else {
            self.peer.health.failing_since = None;
            return self.end_alerts_of_unread_channels();
        };
        let since = *self.peer.health.failing_since.get_or_insert(now);
        let period = self.period().unwrap_or(self.config.period);
        if now - since >= period * i64::from(MISSES_OF_A_DEAD_SENSOR) {
            self.raise_fault(sensor, since);
        }
    }

    fn failed_sensor(&self) -> Option<String> {
        let answer = self.peer.last_answer.as_ref()?.answer;
        match &self.peer.own_label {
            Some(label) => label.failed_sensor.clone(),
            None if answer.failed_channel == 0 => None,
            None => failed_channel(self.entry, self.running().as_deref(), answer),
        }
    }

    /// No reading could ever end these. It is called only while the answer names no failed sensor.
    fn end_alerts_of_unread_channels(&mut self) {
        let has_any = self.has_alert(AlertKind::Fault) || self.has_alert(AlertKind::Stuck);
        let is_described = self.peer.own_label.is_some() || self.peer.is_described(self.entry);
        if !has_any || !is_described || self.peer.last_answer.is_none() {
            return;
        }
        let keeps_history = self.entry.keeps_history();
        let sends_samples = self.peer.streams() || self.runs(ProgramKind::Shewhart);
        let channels = self.entry.channels.iter().enumerate();
        let read = channels.filter(|&(position, _)| {
            keeps_history || (sends_samples && self.streams_channel(position))
        });
        let read = Vec::from_iter(read.map(|(_, channel)| Some(channel.name.clone())));
        self.end_alerts(|alert| {
            matches!(alert.kind, AlertKind::Fault | AlertKind::Stuck)
                && !read.contains(&alert.channel)
        });
    }

    fn end_alert_of(&mut self, kind: AlertKind, position: usize) {
        if self.has_alert(kind) {
            let name = Some(self.entry.channels[position].name.clone());
            self.end_alerts(|alert| alert.kind == kind && alert.channel == name);
        }
    }

    fn raise_fault(&mut self, channel: String, since: LabTime) {
        let advice = "Check the sensor and its wires";
        let alert = self.alert(AlertKind::Fault, since, no_reading_from(&channel), advice);
        self.raise(Alert {
            channel: Some(channel),
            ..alert
        });
    }

    pub(super) fn raise_stuck(&mut self, position: usize) {
        let channel = &self.entry.channels[position];
        let health = self.peer.health.channels.get(position);
        let Some((value, since)) = health.and_then(|health| health.stillness.held()) else {
            return;
        };
        let reading = text::quantity(value, &channel.unit);
        let finding = format!("{} has been stuck at {reading}", channel.name);
        let advice = "Check that the sensor is wired and uncovered";
        self.raise(Alert {
            channel: Some(channel.name.clone()),
            ..self.alert(AlertKind::Stuck, since, finding, advice)
        });
    }
}
