//! A recording with the model of its first rows, and how that scores on the rest.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use color_eyre::eyre::{OptionExt, Result};
use itertools::Itertools;
use jiff::tz::TimeZone;
use tacit_learn::fusion::{ZoneModel, ZoneReplay};
use tacit_learn::run::Pacing;
use tacit_learn::score::Confusion;
use tacit_learn::{Input, SavedModel};
use tacit_protocol::Label;
use tacit_recording::time::{LabTime, Length, MINUTE};
use tacit_recording::{Channel, Mark, NodeLog, ReadOptions, Recording, Timeline};
use tacit_study::model_file::ModelFile;

use crate::watched::{Alarm, HEARTBEAT, Watched};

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
    watched: Vec<Watched>,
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
        let watched = training.iter().enumerate().map(|(member, log)| {
            let program = match &model {
                Model::OfNode(model) => model,
                Model::OfZone(model) => &model.members[member].program,
            };
            Some(Watched::new(
                log,
                program,
                file.baselines.get(&log.name)?,
                zone,
            ))
        });
        Ok(Self {
            watched: Option::from_iter(watched).ok_or_eyre("the model has no baseline")?,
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
        let watched = self.watched.iter().zip(logs);
        let alarms = watched.flat_map(|(own, log)| own.alarms(log, answers, self.zone()));
        alarms.collect()
    }
}

/// Some `rows` of the channels that are `inputs`.
fn part(log: &NodeLog, inputs: &[Input], rows: &Range<usize>) -> Option<NodeLog> {
    let channel = |input: &Input| {
        let channel = &log.channels[log.channel_called(&input.name)?];
        Some(Channel {
            values: channel.values[rows.clone()].to_vec(),
            encoding: Some(input.encoding),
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
