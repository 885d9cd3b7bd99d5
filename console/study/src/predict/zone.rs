//! One model over a zone's logs: what it answers, and what each member sends.

use std::sync::Arc;

use itertools::Itertools;
use tacit_learn::Scheme;
use tacit_learn::fusion::{ZoneModel, ZoneReplay};
use tacit_learn::run::Pacing;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Dataset, Mark, NodeLog, Recording, Timeline};

use super::node::{as_column, mark_rows};
use super::result::{Fallback, LABEL, NodePrediction, PromiseCheck, ZonePrediction};
use super::scores::{Trial, lab_span};
use super::{PredictError, Source, samples};
use crate::model_file::{ModelFile, SavedZoneModel};
use crate::replay::{Replay, Transmission};
use crate::{Options, text};

pub(super) struct ZoneRun<'a> {
    pub name: &'a str,
    pub saved: &'a SavedZoneModel,
    /// Of the members that the source has.
    pub logs: Vec<&'a NodeLog>,
    pub members: Vec<NodePrediction>,
    absent: Vec<String>,
    pub period: Length,
    times: Vec<LabTime>,
    pub answers: Timeline<Mark>,
    deciders: Timeline<Option<usize>>,
}

/// A member that the source has.
struct PresentMember<'a> {
    /// Among the model's members.
    place: usize,
    log: &'a NodeLog,
    samples: Dataset,
}

impl<'a> ZoneRun<'a> {
    /// `None` if the source has none of the members.
    pub fn of(
        name: &'a str,
        saved: &'a SavedZoneModel,
        source: &'a Source,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Option<Self>, PredictError> {
        let model = &saved.model;
        let recording = &source.recording;
        let mut present = Vec::new();
        let mut absent = Vec::new();
        for (place, member) in model.members.iter().enumerate() {
            let Some(log) = recording.node(&member.node) else {
                absent.push(member.node.clone());
                continue;
            };
            let inputs = &member.program.inputs;
            let samples = samples::of(inputs, saved.ranges.get(place), log, source, notes)?;
            present.push(PresentMember {
                place,
                log,
                samples,
            });
        }
        let pacing = pace_members(model, &mut present, notes)?;
        let Some(period) = present.iter().map(|member| member.samples.period).max() else {
            return Ok(None);
        };
        if !absent.is_empty() {
            notes.push(absence_note(name, model, &absent));
        }

        let heartbeat = options.heartbeat();
        let shared = Arc::new(model.clone());
        let mut replay = ZoneReplay::new(shared, &pacing, heartbeat, &recording.time_zone)
            .map_err(|cause| {
                let node = name.to_owned();
                PredictError::CannotRun { node, cause }
            })?;
        let mut taken = vec![NodeLog::default(); model.members.len()];
        for member in &present {
            taken[member.place] = samples::as_log(&member.samples);
        }
        replay.extend(&taken);
        let logs: Vec<_> = present.iter().map(|member| member.log).collect();
        let idle = model.idle.iter().filter_map(|node| recording.node(node));
        let times = source.times_of(logs.iter().copied().chain(idle));
        replay.pass_time(times.last().copied().unwrap_or(LabTime::MIN));

        let members = present.iter().map(|member| {
            member.prediction(name, model, replay.transmissions(member.place), options)
        });
        Ok(Some(Self {
            name,
            saved,
            logs,
            members: members.collect(),
            absent,
            period,
            times,
            answers: replay.answers(),
            deciders: replay.deciders(),
        }))
    }

    /// `nodes` are all the room's.
    pub fn prediction(
        &self,
        file: &ModelFile,
        recording: &Recording,
        nodes: &[NodePrediction],
    ) -> ZonePrediction {
        let model = &self.saved.model;
        let truth = self.logs.iter().find_map(|log| recording.labels_of(log));
        let found = truth.map(|truth| {
            let trial = Trial {
                times: &self.times,
                period: self.period,
                time_zone: &recording.time_zone,
                answers: &as_column(LABEL, &self.answers),
                classes: model.classes.iter().unique().cloned().collect(),
                truth: &truth,
                learned_from: Vec::from_iter(self.saved.learned_from.iter().map(lab_span)),
            };
            trial.judge(file.timetable(self.name))
        });
        let found = found.unwrap_or_default();
        let promise = self
            .absent
            .is_empty()
            .then(|| PromiseCheck::of(&self.saved.scores, &found));

        let rows_of_decider = self.rows_of_decider();
        let fallbacks = fallbacks(model, &rows_of_decider);
        let own_nodes = nodes.iter().filter(|node| node.zone == self.name);
        ZonePrediction {
            name: self.name.to_owned(),
            model: model.model.clone(),
            scheme: model.scheme,
            members: names(model, &Vec::from_iter(0..model.members.len())),
            absent: self.absent.clone(),
            idle: model.idle.clone(),
            poor: self.saved.poor,
            packets: own_nodes.map(|node| node.packets).sum(),
            rows: self.times.len(),
            degraded_rows: fallbacks.iter().map(|fallback| fallback.rows).sum(),
            unanswered_rows: self.times.len() - rows_of_decider.iter().sum::<usize>(),
            fallbacks,
            promise: promise.unwrap_or_default(),
            scores: found.scores,
            errors: found.errors,
        }
    }

    fn rows_of_decider(&self) -> Vec<usize> {
        let rows_before = |end| self.times.partition_point(|&time| time < end);
        let mut rows = vec![0; self.saved.model.deciders.len()];
        for (span, &decider) in self.deciders.stretches(LabTime::ALWAYS) {
            if let Some(place) = decider {
                rows[place] += rows_before(span.end) - rows_before(span.start);
            }
        }
        rows
    }
}

/// Those that answered any row. The first decider is the whole model.
fn fallbacks(model: &ZoneModel, rows_of_decider: &[usize]) -> Vec<Fallback> {
    let deciders = model.deciders.iter().zip(rows_of_decider).skip(1);
    deciders
        .filter(|&(_, &rows)| rows > 0)
        .map(|(decider, &rows)| Fallback {
            members: names(model, &decider.members),
            rows,
            expected_macro_f1: decider.macro_f1,
            expected_mae: decider.mae,
        })
        .collect()
}

fn names(model: &ZoneModel, members: &[usize]) -> Vec<String> {
    let name = |&member: &usize| model.members[member].node.clone();
    members.iter().map(name).collect()
}

fn absence_note(zone: &str, model: &ZoneModel, absent: &[String]) -> String {
    let is_there = |member: usize| !absent.contains(&model.members[member].node);
    let outcome = match model.decider_with(is_there) {
        Some(place) => {
            let decider = &model.deciders[place];
            let expect = |score| format!(" Expect {score}.");
            format!(
                "the zone falls back on {}.{}",
                text::list(&names(model, &decider.members)),
                text::about_score(decider.macro_f1, decider.mae)
                    .map(expect)
                    .unwrap_or_default()
            )
        }
        None => "the zone is unknown: the others can tell nothing.".to_owned(),
    };
    format!(
        "{zone}: the source lacks {}, so {outcome} If only a name differs, give --rename THEIRS={}.",
        text::list(absent),
        absent[0]
    )
}

/// One for each of the model's members. The samples of a slow member beside fast ones are repeated,
/// since a zone learns at the period of its fast nodes.
fn pace_members(
    model: &ZoneModel,
    present: &mut [PresentMember],
    notes: &mut Vec<String>,
) -> Result<Vec<Pacing>, PredictError> {
    let is_slow = |samples: &Dataset| samples.period > model.period.longest_step();
    let are_all_slow = present.iter().all(|member| is_slow(&member.samples));
    let mut pacing = vec![Pacing::EverySample; model.members.len()];
    for member in present {
        let name = &member.log.name;
        if is_slow(&member.samples) && !are_all_slow {
            notes.push(samples::repeat(model.period, name, &mut member.samples));
        }
        pacing[member.place] = samples::pacing(model.period, name, &member.samples, notes)?;
    }
    Ok(pacing)
}

impl PresentMember<'_> {
    /// If it transmitted at the times `sent`.
    fn prediction(
        &self,
        zone: &str,
        model: &ZoneModel,
        sent: &[LabTime],
        options: &Options,
    ) -> NodePrediction {
        let Self { log, samples, .. } = self;
        let mut is_sent = vec![false; samples.times.len()];
        mark_rows(&mut is_sent, &samples.times, sent);
        let used = samples.column_names();
        let transmission = match model.scheme {
            Scheme::Fused => Transmission::AnswerChanges(&used, &is_sent),
            Scheme::Full if !is_sent.contains(&false) => {
                Transmission::EverySample(&samples.columns)
            }
            _ => Transmission::Moves(&samples.columns, &is_sent),
        };
        let traffic = Replay::run(samples, &log.name, transmission, options).traffic;
        let program = &model.members[self.place].program;
        NodePrediction {
            model: model.model.clone(),
            ..NodePrediction::unscored(&log.name, zone, program, traffic)
        }
    }
}
