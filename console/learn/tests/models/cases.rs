//! Labelled readings to train on.

use std::path::PathBuf;

use tacit_learn::quantise::{quantise, quantise_on_change};
use tacit_learn::run::ModelRunner;
use tacit_learn::{Fitted, Kind, Model, Rows, Setup, fit_with};
use tacit_node::model::Classifier;
use tacit_node::settle::{Form, Memory, Rule, Trace};
use tacit_protocol::Label;
use tacit_protocol::program::HEADER_BYTES;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Column, Dataset, Encoding, ReadOptions, Target, read};

#[derive(Clone)]
pub struct Channel {
    pub name: String,
    pub encoding: Encoding,
    pub values: Vec<f64>,
}

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub channels: Vec<Channel>,
    pub labels: Vec<u8>,
    pub traces: Vec<Trace>,
}

/// The office's occupancy and the room's head count, with all their channels.
pub fn public() -> Option<[Case; 2]> {
    Some([
        recorded(
            "office",
            &["datatest.txt", "datatraining.txt", "datatest2.txt"],
            "Occupancy",
        )?,
        recorded(
            "room",
            &["Occupancy_Estimation.csv"],
            "Room_Occupancy_Count",
        )?,
    ])
}

pub fn recorded(name: &str, files: &[&str], label: &str) -> Option<Case> {
    let Some(folder) = std::env::var_os("TACIT_DATA").map(PathBuf::from) else {
        eprintln!("skipped: TACIT_DATA does not name the folder of public recordings");
        return None;
    };
    let paths: Vec<_> = files
        .iter()
        .map(|file| folder.join(format!("{name}-occupancy")).join(file))
        .collect();
    let options = ReadOptions {
        labels: vec![label.into()],
        one_node: true,
        ..ReadOptions::default()
    };
    let (recording, _) = read(&paths, &options).unwrap();
    let (dataset, _) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();
    let channel = |column: Column| Channel {
        name: column.name,
        encoding: column.encoding,
        values: column.values,
    };
    let channels = dataset.columns.into_iter().map(channel).collect();
    let labels = dataset
        .target
        .labels
        .into_iter()
        .map(|label| label.unwrap().0)
        .collect();
    Some(Case {
        name: name.into(),
        channels,
        labels,
        traces: Vec::new(),
    })
}

/// Classes that last a while and overlap, in channels whose scales differ by orders of magnitude.
pub fn simulated(classes: u8, channels: u8, rows: usize) -> Case {
    let mut dice = fastrand::Rng::with_seed(u64::from(classes) << 8 | u64::from(channels));
    let labels: Vec<u8> = (0..rows)
        .map(|row| (row / 20 % usize::from(classes)) as u8)
        .collect();
    let channel = |position: u8| {
        let shapes: Vec<_> = (0..classes)
            .map(|_| (2.0 * dice.f64(), 0.5 + dice.f64()))
            .collect();
        let size = 10f64.powi(i32::from(position % 5) - 2);
        let value = |&label: &u8| {
            let (mean, spread) = shapes[usize::from(label)];
            size * (7.0 + mean + spread * (dice.f64() + dice.f64() + dice.f64() - 1.5))
        };
        let values: Vec<f64> = labels.iter().map(value).collect();
        Channel {
            name: format!("channel {position}"),
            encoding: Encoding::fit(position + 1, &values),
            values,
        }
    };
    let channels = (0..channels).map(channel).collect();
    Case {
        name: format!("simulated, {classes} classes"),
        channels,
        labels,
        traces: Vec::new(),
    }
}

/// `usual` with any of its readings at either end of their range.
pub fn corners(usual: &[i16]) -> Vec<Vec<i16>> {
    let corner = |number: usize| {
        let pick = |(place, &usual): (usize, &i16)| {
            [usual, -i16::MAX, i16::MAX][number / 3usize.pow(place as u32) % 3]
        };
        usual.iter().enumerate().map(pick).collect()
    };
    (1..3usize.pow(usual.len() as u32)).map(corner).collect()
}

/// A change takes a few samples' evidence.
pub fn patient_rule() -> Rule {
    Rule {
        patience: 6,
        threshold: 600,
        cooling: 4,
        weights: [128, 64, 90, 200, 128, 128, 128, 128],
    }
}

impl Case {
    fn called(mut self, change: &str) -> Self {
        self.name = format!("{}, {change}", self.name);
        self
    }

    pub fn classes(&self) -> usize {
        usize::from(*self.labels.iter().max().unwrap()) + 1
    }

    pub fn binary(&self) -> Self {
        Self {
            labels: self.labels.iter().map(|&label| label.min(1)).collect(),
            ..self.clone()
        }
        .called("binary")
    }

    /// Keeps the channels whose names hold one of `parts`.
    pub fn only(&self, parts: &[&str]) -> Self {
        let mut case = self.clone().called(&parts.join("+"));
        case.channels
            .retain(|channel| parts.iter().any(|part| channel.name.contains(part)));
        assert!(!case.channels.is_empty(), "{}", case.name);
        case
    }

    /// With one more channel, made from a row's number and the first channel's value.
    pub fn with(&self, name: &str, value: impl Fn(usize, f64) -> f64) -> Self {
        let mut case = self.clone().called(name);
        let values: Vec<_> = self.channels[0]
            .values
            .iter()
            .enumerate()
            .map(|(row, &first)| value(row, first))
            .collect();
        let encoding = Encoding::fit(100 + self.channels.len() as u8, &values);
        case.channels.push(Channel {
            name: name.into(),
            encoding,
            values,
        });
        case
    }

    /// With a switch that reads 0 or 1, beside which weights must be graded.
    pub fn with_switch(&self) -> Self {
        let mut case = self.with("switch", |row, _| {
            f64::from(self.labels[row] > 0 && row % 3 == 0)
        });
        case.channels.last_mut().unwrap().encoding = Encoding {
            id: 99,
            step: 1,
            exponent: 0,
            offset: 0,
        };
        case
    }

    /// As a real board would have logged it.
    pub fn on_a_board(&self) -> Self {
        let mut case = self.clone().called("on a board");
        for Channel {
            name,
            encoding,
            values,
        } in &mut case.channels
        {
            let (step, exponent, offset) = match name {
                _ if name.contains("Temp") => (625, -4, 0),
                _ if name.contains("Light") => (1, 0, 32_767),
                _ if name.contains("Sound") => (488, -5, 0),
                _ if name.contains("Ratio") => (1, -6, 0),
                _ if name.contains("Humidity") || name.contains("Slope") => (1, -1, 0),
                _ => (1, 0, 0),
            };
            *encoding = Encoding {
                id: encoding.id,
                step,
                exponent,
                offset,
            };
            values
                .iter_mut()
                .for_each(|value| *value = encoding.value(encoding.reading(*value)));
        }
        case
    }

    /// With a quick and a slow average of each channel, as fine as its range allows.
    pub fn remembering(&self) -> Self {
        let mut case = self.clone().called("with memory");
        for rate in [2, 5] {
            for (source, channel) in (0..).zip(&self.channels) {
                let readings = channel
                    .values
                    .iter()
                    .map(|&value| channel.encoding.reading(value).unsigned_abs());
                let gain = (readings.max().unwrap().leading_zeros() as u8).saturating_sub(2);
                case.traces.push(Trace {
                    source,
                    form: Form::Level,
                    rate,
                    gain,
                    pivot: 0,
                });
            }
        }
        case
    }

    /// With a row every half minute.
    pub fn dataset(&self) -> Dataset {
        let column = |Channel {
                          name,
                          encoding,
                          values,
                      }| Column {
            node: "node".into(),
            name,
            unit: String::new(),
            encoding,
            values,
        };
        Dataset {
            times: (0..)
                .step_by(30_000)
                .map(LabTime)
                .take(self.labels.len())
                .collect(),
            columns: self.channels.iter().cloned().map(column).collect(),
            target: Target {
                labels: self.labels.iter().copied().map(Label).map(Some).collect(),
                proposed: vec![false; self.labels.len()],
                classes: (0..self.classes()).map(|class| class.to_string()).collect(),
            },
            period: Length::seconds(30),
            time_zone: jiff::tz::TimeZone::UTC,
        }
    }

    pub fn ids(&self) -> Vec<u8> {
        self.channels
            .iter()
            .map(|channel| channel.encoding.id)
            .collect()
    }

    pub fn readings(&self, row: usize) -> Vec<i16> {
        self.channels
            .iter()
            .map(|channel| channel.encoding.reading(channel.values[row]))
            .collect()
    }

    /// Each row's features as a node has them.
    pub fn features(&self) -> Vec<Vec<i16>> {
        let traces: Vec<u8> = self
            .traces
            .iter()
            .flat_map(|trace| trace.to_bytes())
            .collect();
        let mut memory = Memory::EMPTY;
        let features = |row| {
            let mut features = self.readings(row);
            features.resize(self.channels.len() + self.traces.len(), 0);
            memory.step(&traces, self.channels.len(), &mut features);
            features
        };
        (0..self.labels.len()).map(features).collect()
    }

    /// A row's features with the file's own values for its readings: in steps, but not rounded to them.
    pub fn unrounded(&self, row: usize, features: &[i16]) -> Vec<f64> {
        let steps = |Channel {
                         encoding, values, ..
                     }: &Channel| {
            let reading = encoding.reading(values[row]);
            f64::from(reading) + (values[row] - encoding.value(reading)) / encoding.resolution()
        };
        let traces = features[self.channels.len()..]
            .iter()
            .copied()
            .map(f64::from);
        self.channels.iter().map(steps).chain(traces).collect()
    }

    /// A parent and its program, from the rows that `is_training` accepts. As in `tacit train`, the parent learns
    /// from the node's features. A forest has ten trees of twelve leaves.
    pub fn train(
        &self,
        kind: Kind,
        rule: &Rule,
        is_training: impl Fn(usize) -> bool,
    ) -> (Fitted, Vec<u8>) {
        let (mut rows, mut training) = (
            Rows::new(self.channels.len() + self.traces.len(), self.classes()),
            Vec::new(),
        );
        for (row, features) in self
            .features()
            .into_iter()
            .enumerate()
            .filter(|(row, _)| is_training(*row))
        {
            rows.push(features.iter().copied().map(f64::from), self.labels[row]);
            training.extend(features);
        }
        let standard = Setup::standard(kind);
        let setup = if kind == Kind::Forest {
            Setup {
                trees: 10,
                max_splits: 11,
                min_split: 2.0,
                ..standard
            }
        } else {
            standard
        };
        let Model::Plain(parent) = fit_with(kind, &rows, &setup) else {
            panic!("{kind} does not run on a node")
        };
        let program = match *rule == Rule::ON_CHANGE && self.traces.is_empty() {
            true => quantise_on_change(&parent, &self.ids(), &training),
            false => quantise(&parent, &self.ids(), &self.traces, rule, &training),
        };
        (parent, program.unwrap())
    }
}

/// Holds any classifier whose length fits 16 bits, so that kernels are tested past what a board holds.
pub type Host = ModelRunner<Classifier<{ u16::MAX as usize - HEADER_BYTES }>>;

pub fn host(program: &[u8]) -> Host {
    Host::load(program, Length::seconds(30)).unwrap()
}
