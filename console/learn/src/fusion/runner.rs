//! A zone's model at the sink: its members' news and the time go in, and changes of answer come
//! out.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::tz::TimeZone;
use tacit_node::settle::Memory;
use tacit_protocol::Label;
use tacit_recording::LabelNumber;
use tacit_recording::time::LabTime;

use super::sensed::{Sensed, append_features};
use super::settling::Settling;
use super::{Shown, ZoneModel};
use crate::Scheme;

/// What the sink has learned of a member.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum News<'a> {
    /// Its part of the scores, under `fused`.
    Part(&'a [i16]),
    /// A sample, with a value for each of its inputs. NaN is a missed reading.
    Sample(&'a [f64]),
    /// It is stale or faulty, or runs another program.
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ZoneAnswer {
    pub label: Label,
    /// In the place of the label, from a model of a number. It follows the parts at once.
    pub number: Option<LabelNumber>,
    /// Its place among the model's. The zone is degraded under any but the first, and has no label
    /// under none.
    pub decider: Option<usize>,
}

/// A new answer. It replaces any earlier change of the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub time: LabTime,
    pub answer: ZoneAnswer,
}

/// Its answers follow from the news and their times alone, and not from how often time is passed,
/// or from the order of news that share a time.
#[derive(Clone)]
pub struct ZoneRunner {
    model: Arc<ZoneModel>,
    time_zone: TimeZone,
    members: Vec<MemberState>,
    now: LabTime,
    settling: Settling,
    /// As it was just before `now`.
    earlier_settling: Settling,
    decider: Option<usize>,
    /// What the decider was last given, and what it made of that. A large model is slow to ask.
    features: Vec<f64>,
    winner: Label,
    number: Option<LabelNumber>,
    changes: Vec<Change>,
}

#[derive(Clone)]
struct MemberState {
    /// Its part, or the features of its last sample. Empty while it is lost.
    features: Vec<f64>,
    sensed: Sensed,
    /// Under Shewhart, the time of the next sample. If that does not come, it had not moved.
    next_sample: Option<LabTime>,
}

impl ZoneAnswer {
    pub const UNKNOWN: Self = Self {
        label: Label::NONE,
        number: None,
        decider: None,
    };

    /// The name of its class, or the text of its number.
    pub fn text<'a>(&self, model: &'a ZoneModel) -> Option<Cow<'a, str>> {
        match self.number {
            Some(number) => Some(number.to_string().into()),
            None => model.class(self.label).map(Cow::from),
        }
    }
}

impl ZoneRunner {
    /// Every member is lost until it is heard.
    pub fn new(model: Arc<ZoneModel>, time_zone: &TimeZone) -> Self {
        let members = model.members.iter().map(|member| MemberState {
            features: Vec::new(),
            sensed: Sensed::new(member),
            next_sample: None,
        });
        Self {
            members: members.collect(),
            model,
            time_zone: time_zone.clone(),
            now: LabTime::MIN,
            settling: Settling::UNKNOWN,
            earlier_settling: Settling::UNKNOWN,
            decider: None,
            features: Vec::new(),
            winner: Label::NONE,
            number: None,
            changes: Vec::new(),
        }
    }

    pub fn model(&self) -> &Arc<ZoneModel> {
        &self.model
    }

    pub fn answer(&self) -> ZoneAnswer {
        ZoneAnswer {
            label: self.settling.label,
            number: self.number,
            decider: self.decider,
        }
    }

    pub fn is_lost(&self, member: usize) -> bool {
        self.members[member].features.is_empty()
    }

    /// The changes since the last call, in order.
    pub fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    /// News that is older than the last decision counts from that.
    pub fn hear(&mut self, time: LabTime, member: usize, news: News) {
        self.pass_time(time);
        self.take_news(time, member, news);
        self.decide(time);
    }

    pub(super) fn take_news(&mut self, time: LabTime, member: usize, news: News) {
        let model = &self.model;
        let state = &mut self.members[member];
        state.next_sample = None;
        match news {
            News::Part(part) => {
                state.features.clear();
                if part.len() == model.part_len() {
                    state.features.extend(part.iter().copied().map(f64::from));
                }
            }
            News::Sample(values) => {
                state.sensed.hold(&model.members[member], values);
                self.take_sample(member, time);
            }
            News::Lost => {
                state.features.clear();
                state.sensed.interrupt();
            }
        }
    }

    /// Does what has come due by `now`.
    pub fn pass_time(&mut self, now: LabTime) {
        // A sample may be this late before the one that is held takes its place.
        let grace = self.model.period / 2;
        loop {
            let silent = self.members.iter().filter_map(|state| state.next_sample);
            let gives_way_at = self.settling.gives_way_at.unwrap_or(LabTime::MAX);
            match silent.min() {
                Some(due) if due + grace <= now.min(gives_way_at) => {
                    for member in 0..self.members.len() {
                        if self.members[member].next_sample == Some(due) {
                            self.take_sample(member, due);
                        }
                    }
                    self.decide(due + grace);
                }
                _ if gives_way_at <= now => self.decide(gives_way_at),
                _ => return,
            }
        }
    }

    fn take_sample(&mut self, member: usize, time: LabTime) {
        let ZoneModel {
            members,
            period,
            scheme,
            ..
        } = &*self.model;
        let state = &mut self.members[member];
        state
            .sensed
            .step(&members[member], time, *period, &mut state.features);
        state.next_sample = (*scheme == Scheme::Shewhart).then(|| time + *period);
    }

    pub(super) fn decide(&mut self, time: LabTime) {
        let before = self.answer();
        if time > self.now {
            self.now = time;
            self.earlier_settling = self.settling;
        }
        self.find_winner();
        self.settling = self.earlier_settling;
        self.settling.take(self.now, self.winner, self.model.hold);

        let answer = self.answer();
        if answer != before {
            let time = self.now;
            self.changes.push(Change { time, answer });
        }
    }

    fn find_winner(&mut self) {
        let last_decider = self.decider;
        self.decider = self.model.decider_with(|member| !self.is_lost(member));
        let Some(decider) = self.decider.map(|place| &self.model.deciders[place]) else {
            self.winner = Label::NONE;
            self.number = None;
            return;
        };

        let mut features = self.clock_features();
        for &member in &decider.members {
            features.extend(&self.members[member].features);
        }
        if self.decider != last_decider || features != self.features {
            let classes = self.model.classes.len();
            match self.model.number {
                Some(scale) => self.number = decider.combination.number(scale, &features),
                None => self.winner = decider.combination.winner(classes, &features),
            }
            self.features = features;
        }
    }

    fn clock_features(&self) -> Vec<f64> {
        let mut features = Vec::with_capacity(self.features.len());
        if !self.model.clock.is_empty() {
            let shown = Shown {
                reading: false,
                traces: self.model.clock.clone(),
            };
            let minute = self.now.minute_of_week(&self.time_zone);
            // The clock's traces remember nothing.
            append_features(&mut { Memory::EMPTY }, &shown, minute, &mut features);
        }
        features
    }
}
