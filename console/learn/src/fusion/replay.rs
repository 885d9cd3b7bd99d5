//! A zone's model along its members' logs, which may still be growing. It answers as a sink would
//! that lost no packet.

use std::sync::Arc;

use itertools::Itertools;
use jiff::tz::TimeZone;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, NodeLog, Timeline};

use super::member_node::MemberNode;
use super::{News, ZoneAnswer, ZoneModel, ZoneRunner};
use crate::run::{LoadError, LogSamples, Pacing};

pub struct ZoneReplay {
    runner: ZoneRunner,
    /// Like `nodes`, one for each member.
    samples: Vec<LogSamples>,
    nodes: Vec<MemberNode>,
    answers: Timeline<ZoneAnswer>,
    /// How far it has run.
    now: LabTime,
}

impl ZoneReplay {
    /// `pacing` has one for each member. `heartbeat` bounds how long a silent one is believed.
    pub fn new(
        model: Arc<ZoneModel>,
        pacing: &[Pacing],
        heartbeat: Length,
        time_zone: &TimeZone,
    ) -> Result<Self, LoadError> {
        let mut samples = Vec::new();
        let mut nodes = Vec::new();
        for (member, &pacing) in model.members.iter().zip(pacing) {
            let program = &member.program;
            samples.push(LogSamples::new(&program.inputs, model.period, pacing));
            nodes.push(MemberNode::new(
                program,
                model.period,
                heartbeat,
                time_zone,
            )?);
        }
        Ok(Self {
            runner: ZoneRunner::new(model, time_zone),
            samples,
            nodes,
            answers: Timeline::new(ZoneAnswer::UNKNOWN),
            now: LabTime::MIN,
        })
    }

    /// Takes the rows that it has not seen. `logs` has one for each member, which may be empty.
    pub fn extend(&mut self, logs: &[NodeLog]) {
        let mut streams = Vec::new();
        for (member, (samples, log)) in self.samples.iter_mut().zip(logs).enumerate() {
            self.nodes[member].period = samples.period(log);
            let own = samples.of_new_rows(log).into_iter().flatten();
            streams.push(own.map(move |sample| (member, sample)));
        }

        let merged = streams
            .into_iter()
            .kmerge_by(|(_, one), (_, other)| one.time < other.time);
        for (time, samples) in &merged.chunk_by(|(_, sample)| sample.time) {
            give_up_overdue(&mut self.nodes, &mut self.runner, time);
            self.runner.pass_time(time);
            let mut has_news = false;
            for (member, sample) in samples {
                if let Some(news) = self.nodes[member].take(&sample) {
                    self.runner.take_news(time, member, news);
                    has_news = true;
                }
            }
            // Once for them all, since a large model is slow to ask.
            if has_news {
                self.runner.decide(time);
            }
            self.now = self.now.max(time);
        }
        self.pass_time(self.now);
    }

    /// Runs on to `now`, before which no member has any more rows.
    pub fn pass_time(&mut self, now: LabTime) {
        self.now = self.now.max(now);
        give_up_overdue(&mut self.nodes, &mut self.runner, self.now);
        self.runner.pass_time(self.now);
        for change in self.runner.take_changes() {
            self.answers.paint(change.time..LabTime::MAX, change.answer);
        }
    }

    /// The last holds for one period past the time that it has run to.
    pub fn answers(&self) -> Timeline<Mark> {
        let model = self.runner.model();
        self.so_far(|answer| Mark::answer(&answer.text(model).unwrap_or_default()))
    }

    /// The place of the decider that gave each answer. The zone is degraded under any but the
    /// first.
    pub fn deciders(&self) -> Timeline<Option<usize>> {
        self.so_far(|answer| answer.decider)
    }

    /// The times of the samples that led to a packet other than a heartbeat.
    pub fn transmissions(&self, member: usize) -> &[LabTime] {
        &self.nodes[member].transmissions
    }

    fn so_far<T: Clone + Default + PartialEq>(
        &self,
        convert: impl Fn(&ZoneAnswer) -> T,
    ) -> Timeline<T> {
        let end = self.now + self.runner.model().period;
        self.answers.map(LabTime::MIN..end, convert)
    }
}

/// Each at its own time, the earliest first.
fn give_up_overdue(nodes: &mut [MemberNode], runner: &mut ZoneRunner, now: LabTime) {
    loop {
        let members = nodes.iter().enumerate();
        let due = members.filter_map(|(member, node)| Some((node.overdue_at()?, member)));
        let Some((time, member)) = due.min().filter(|&(time, _)| time <= now) else {
            return;
        };
        nodes[member].give_up();
        runner.hear(time, member, News::Lost);
    }
}
