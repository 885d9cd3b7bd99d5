//! A recording with the model of its first rows, and what the sink's detectors make of the rest.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use color_eyre::eyre::{OptionExt, Result};
use itertools::Itertools;
use jiff::tz::TimeZone;
use tacit_learn::fusion::{ZoneModel, ZoneReplay};
use tacit_learn::health::{Baseline, Delivery, Finding, ModelWatch, Stillness};
use tacit_learn::run::Pacing;
use tacit_learn::score::Confusion;
use tacit_learn::{Input, SavedModel};
use tacit_protocol::Label;
use tacit_recording::time::{HOUR, LabTime, Length, MINUTE};
use tacit_recording::{Channel, Mark, NodeLog, ReadOptions, Recording, Timeline};
use tacit_study::model_file::ModelFile;

/// History is taken to be as late as it may be.
const HEARTBEAT: Length = HOUR;

/// A fault matters on a day when it adds this much time of wrong answers.
const LEAST_HARM: Length = Length::minutes(30);

enum Model {
    OfNode(SavedModel),
    OfZone(Arc<ZoneModel>),
}

pub struct Room {
    recording: Recording,
    model: Model,
    /// These have one for each node that the model reads, with only its inputs.
    pub training: Vec<NodeLog>,
    pub later: Vec<NodeLog>,
    baselines: Vec<Arc<Baseline>>,
    /// As the training rows left them, for each input.
    stillnesses: Vec<Vec<Stillness>>,
}

pub struct Alarm {
    pub member: usize,
    pub raised: LabTime,
    pub what: String,
}

impl Room {
    pub fn open(model_file: &Path, recording: &Path, training_rows: usize) -> Result<Self> {
        let file = ModelFile::parse(&std::fs::read_to_string(model_file)?)?;
        let (recording, _) = tacit_recording::read(&[recording], &ReadOptions::default())?;
        let zone = &recording.time_zone;
        let (model, members) = match file.zone_models().next() {
            Some((_, saved)) => {
                let members = saved.model.members.iter();
                let members = members.map(|member| (&member.node, &member.program.inputs));
                (Model::OfZone(saved.model.clone().into()), members.collect())
            }
            None => {
                let node = &file.nodes[0];
                let members = vec![(&node.name, &node.model.inputs)];
                (Model::OfNode(node.model.clone()), members)
            }
        };
        let logs_of = |rows: Range<usize>| {
            let members = members.iter();
            let logs = members.map(|(name, inputs)| part(recording.node(name)?, inputs, &rows));
            Option::<Vec<_>>::from_iter(logs).ok_or_eyre("the recording lacks an input")
        };
        let training = logs_of(0..training_rows)?;
        let later = logs_of(training_rows..recording.nodes[0].times.len())?;
        let baselines = (0..training.len()).map(|member| match &model {
            Model::OfNode(model) => Baseline::of_node(model, &training[0], zone).map(Arc::new),
            Model::OfZone(model) => Baseline::of_member(model, member, &training, zone).map(Arc::new),
        });
        Ok(Self {
            baselines: Option::from_iter(baselines).ok_or_eyre("the model has no baseline")?,
            stillnesses: training.iter().map(|log| stillnesses(log, zone)).collect(),
            recording,
            model,
            training,
            later,
        })
    }

    pub fn zone(&self) -> &TimeZone {
        &self.recording.time_zone
    }

    fn period(&self) -> Length {
        self.later[0].period().unwrap_or(MINUTE)
    }

    pub fn node_days(&self) -> f64 {
        let rows: usize = self.later.iter().map(|log| log.times.len()).sum();
        (self.period() * rows as i64).share_of(Length::days(1))
    }

    pub fn answers(&self, logs: &[NodeLog]) -> Result<Timeline<Mark>> {
        Ok(match &self.model {
            Model::OfNode(model) => model.run(&logs[0], self.zone())?,
            Model::OfZone(model) => {
                let pacing = vec![Pacing::EverySample; logs.len()];
                let mut replay = ZoneReplay::new(model.clone(), &pacing, HEARTBEAT, self.zone())?;
                replay.extend(logs);
                replay.answers()
            }
        })
    }

    /// The time of each later row, with its true class and the answer's.
    fn judged_rows<'a>(
        &'a self,
        answers: &'a Timeline<Mark>,
    ) -> impl Iterator<Item = (LabTime, &'a Arc<str>, &'a Arc<str>)> {
        let times = &self.later[0].times;
        let rows = times.iter().zip(self.recording.zones[0].along(times));
        rows.filter_map(|(&time, truth)| Some((time, &truth?.class, answers.at(time).class()?)))
    }

    pub fn macro_f1(&self, answers: &Timeline<Mark>, from: LabTime) -> f64 {
        let classes = match &self.model {
            Model::OfNode(model) => &model.classes,
            Model::OfZone(model) => &model.classes,
        };
        let label = |class: &str| Some(Label(classes.iter().position(|own| own == class)? as u8));
        let mut confusion = Confusion::new(classes.len());
        for (_, truth, given) in self.judged_rows(answers).filter(|row| row.0 >= from) {
            if let Some((truth, given)) = label(truth).zip(label(given)) {
                confusion.add(truth, given, 1);
            }
        }
        confusion.macro_f1()
    }

    /// Its midnight.
    pub fn first_harmed_day(
        &self,
        sound: &Timeline<Mark>,
        faulty: &Timeline<Mark>,
    ) -> Option<LabTime> {
        let [before, after] = [sound, faulty].map(|answers| {
            let wrong = self.judged_rows(answers).filter(|row| row.1 != row.2);
            wrong.counts_by(|row| row.0.midnight(self.zone()))
        });
        let harmed = after.into_iter().filter(|(day, wrong_rows)| {
            let added = wrong_rows.saturating_sub(before.get(day).copied().unwrap_or(0));
            self.period() * added as i64 >= LEAST_HARM
        });
        harmed.map(|(day, _)| day).min()
    }

    /// In the order of time, for each node.
    pub fn alarms(&self, logs: &[NodeLog], answers: &Timeline<Mark>) -> Vec<Alarm> {
        let members = logs.iter().enumerate();
        let alarms = members.flat_map(|(member, log)| self.alarms_of(member, log, answers));
        alarms.collect()
    }

    fn alarms_of(&self, member: usize, log: &NodeLog, answers: &Timeline<Mark>) -> Vec<Alarm> {
        let channels = self.training[member].channels.iter();
        let tolerances = Vec::from_iter(channels.map(|channel| tolerance(&channel.values)));
        let channels = log.channels.iter().zip(&tolerances);
        let history = Vec::from_iter(channels.map(|(own, &step)| delivered(&own.values, step)));
        let delivery = Delivery {
            zone: self.zone(),
            hold: self.period().longest_step(),
            tolerances: &tolerances,
        };
        let name = |input: usize| format!("{} of {}", log.channels[input].name, log.name);

        let mut watch = ModelWatch::new(Arc::clone(&self.baselines[member]));
        let mut stillnesses = self.stillnesses[member].clone();
        let mut open = HashSet::new();
        let mut alarms = Vec::new();
        for (row, &time) in log.times.iter().enumerate() {
            let answer_at = |time| answers.at(time).class().map(|class| &**class);
            let mut findings = watch.pass_time(time, &delivery, answer_at);
            watch.note(time, history.iter().map(|values| values[row]));
            for (input, stillness) in stillnesses.iter_mut().enumerate() {
                if stillness.note(time, history[input][row], self.zone()) {
                    open.remove(&("stuck", input));
                }
                let since = stillness.stuck_since(false);
                findings.extend(since.map(|since| Finding::Stuck { input, since }));
            }
            for finding in findings {
                let (subject, what) = match finding {
                    Finding::Drift(drift) => {
                        let what = format!("drift {} ({:?} {} {})", name(drift.input), drift.shift, drift.value, drift.expected);
                        (("drift", 0), what)
                    }
                    Finding::Stuck { input, .. } => (("stuck", input), format!("stuck {}", name(input))),
                    Finding::NeverBusy { .. } => (("implausible", 0), "never busy".to_owned()),
                    Finding::AlwaysBusy { .. } => (("implausible", 0), "always busy".to_owned()),
                    Finding::Plausible => {
                        open.remove(&("implausible", 0));
                        continue;
                    }
                    Finding::Familiar => {
                        open.remove(&("drift", 0));
                        continue;
                    }
                };
                if open.insert(subject) {
                    let raised = time + HEARTBEAT;
                    alarms.push(Alarm { member, raised, what });
                }
            }
        }
        alarms
    }
}

fn stillnesses(streamed: &NodeLog, zone: &TimeZone) -> Vec<Stillness> {
    let of_channel = |channel: &Channel| {
        let mut stillness = Stillness::default();
        let mut was = false;
        for (&time, &value) in streamed.times.iter().zip(&channel.values) {
            stillness.note(time, value, zone);
            let is = stillness.stuck_since(true).is_some(); if is && !was { eprintln!("EXACT {} {} {value}", channel.name, time.format(zone, "%a %FT%R")); } was = is; //DEBUG
        }
        stillness
    };
    streamed.channels.iter().map(of_channel).collect()
}

fn tolerance(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt() / 8.0
}

fn delivered(values: &[f64], step: f64) -> Vec<f64> {
    let mut level = f64::INFINITY;
    values.iter().map(|&v| { if (v - level).abs() > step { level = (v / step).round() * step } level }).collect()
}

/// Some `rows` of the channels that are `inputs`.
fn part(log: &NodeLog, inputs: &[Input], rows: &Range<usize>) -> Option<NodeLog> {
    let channel = |input: &Input| {
        let channel = &log.channels[log.channel_called(&input.name)?];
        Some(Channel {
            values: channel.values[rows.clone()].to_vec(),
            ..channel.clone()
        })
    };
    Some(NodeLog {
        name: log.name.clone(),
        times: log.times[rows.clone()].to_vec(),
        channels: inputs.iter().map(channel).collect::<Option<_>>()?,
        ..NodeLog::default()
    })
}
