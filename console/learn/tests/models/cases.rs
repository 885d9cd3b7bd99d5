//! Labelled readings to train on.

use fastrand::Rng;
use tacit_learn::quantise::{quantise, quantise_on_change};
use tacit_learn::run::ModelRunner;
use tacit_learn::{Boost, Fitted, Forest, Kind, Model, Rows, Trainer, standard_trainer};
use tacit_node::model::Classifier;
use tacit_node::settle::{Form, Memory, Rule, Trace};
use tacit_protocol::Label;
use tacit_protocol::program::HEADER_BYTES;
use tacit_recording::time::Length;
use tacit_recording::{Column, Dataset, Encoding};

use crate::support::{column, labelled_dataset, one_if, public_office, public_room};

const PERIOD: Length = Length::seconds(30);

/// Ten trees of twelve leaves.
const SMALL_FOREST: Forest = Forest {
    trees: 10,
    min_split: 2.0,
    max_splits: 11,
};

/// About what an ATmega has left for the trees.
const BOOST_BYTES: usize = 400;

/// A change takes a few samples' evidence.
pub const PATIENT_RULE: Rule = Rule {
    patience: 6,
    threshold: 600,
    cooling: 4,
    weights: [128, 64, 90, 200, 128, 128, 128, 128],
};

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub channels: Vec<Column>,
    /// For each row.
    pub classes: Vec<u8>,
    pub traces: Vec<Trace>,
}

pub struct Trained {
    /// The floating-point model that the program was made from.
    pub parent: Fitted,
    pub program: Vec<u8>,
}

impl Case {
    pub fn of(name: &str, dataset: Dataset) -> Self {
        let labels = dataset.target.labels.iter();
        Self {
            name: name.into(),
            classes: labels.map(|label| label.unwrap().0).collect(),
            channels: dataset.columns,
            traces: Vec::new(),
        }
    }

    pub fn office() -> Self {
        Self::of("office", public_office())
    }

    pub fn room() -> Self {
        Self::of("room", public_room())
    }

    /// Classes that last a while and overlap, in channels whose scales differ by orders of
    /// magnitude.
    pub fn simulated(class_count: u8, channel_count: u8, rows: usize) -> Self {
        let mut random = Rng::with_seed(u64::from(class_count) << 8 | u64::from(channel_count));
        let classes: Vec<u8> = (0..rows)
            .map(|row| (row / 20 % usize::from(class_count)) as u8)
            .collect();

        let mut channels = Vec::new();
        for position in 0..channel_count {
            let size = 10f64.powi(i32::from(position % 5) - 2);
            let means_and_spreads: Vec<_> = (0..class_count)
                .map(|_| (2.0 * random.f64(), 0.5 + random.f64()))
                .collect();
            let mut values = Vec::new();
            for &class in &classes {
                let (mean, spread) = means_and_spreads[usize::from(class)];
                let noise = random.f64() + random.f64() + random.f64() - 1.5;
                values.push(size * (7.0 + mean + spread * noise));
            }
            channels.push(column(position + 1, &format!("channel {position}"), values));
        }

        Self {
            name: format!("simulated, {class_count} classes"),
            channels,
            classes,
            traces: Vec::new(),
        }
    }

    fn variant(&self, change: &str) -> Self {
        let mut case = self.clone();
        case.name = format!("{}, {change}", self.name);
        case
    }

    /// With all classes but the first merged.
    pub fn binary(&self) -> Self {
        let mut case = self.variant("binary");
        for class in &mut case.classes {
            *class = (*class).min(1);
        }
        case
    }

    /// Keeps the channels whose names hold one of `parts`.
    pub fn only(&self, parts: &[&str]) -> Self {
        let mut case = self.variant(&parts.join("+"));
        case.channels
            .retain(|channel| parts.iter().any(|part| channel.name.contains(part)));
        assert!(!case.channels.is_empty(), "{}", case.name);
        case
    }

    /// With one more channel, made from a row's number and the first channel's value.
    pub fn with_channel(&self, name: &str, value: impl Fn(usize, f64) -> f64) -> Self {
        let firsts = self.channels[0].values.iter().enumerate();
        let values = firsts.map(|(row, &first)| value(row, first)).collect();
        let id = 100 + self.channels.len() as u8;
        let mut case = self.variant(name);
        case.channels.push(column(id, name, values));
        case
    }

    /// With a channel that gives the class away.
    pub fn with_leak(&self) -> Self {
        self.with_channel("leak", |row, _| self.classes[row].into())
    }

    /// With a switch that reads 0 or 1, beside which weights must be graded.
    pub fn with_switch(&self) -> Self {
        let mut case = self.with_channel("switch", |row, _| {
            one_if(self.classes[row] > 0 && row % 3 == 0)
        });
        case.channels.last_mut().unwrap().encoding = board_encoding(99, "switch");
        case
    }

    /// As a real board would have logged it.
    pub fn on_a_board(&self) -> Self {
        let mut case = self.variant("on a board");
        for channel in &mut case.channels {
            let encoding = board_encoding(channel.encoding.id, &channel.name);
            channel.encoding = encoding;
            for value in &mut channel.values {
                *value = encoding.value(encoding.reading(*value));
            }
        }
        case
    }

    /// With a quick and a slow average of each channel, as fine as its range allows.
    pub fn with_memory(&self) -> Self {
        let mut case = self.variant("with memory");
        for rate in [2, 5] {
            for (source, channel) in (0..).zip(&self.channels) {
                let values = channel.values.iter();
                let sizes = values.map(|&value| channel.encoding.reading(value).unsigned_abs());
                let spare_bits = sizes.max().unwrap().leading_zeros() as u8;
                case.traces.push(Trace {
                    source,
                    form: Form::Level,
                    rate,
                    gain: spare_bits.saturating_sub(2),
                    pivot: 0,
                });
            }
        }
        case
    }

    pub fn rows(&self) -> usize {
        self.classes.len()
    }

    pub fn dataset(&self) -> Dataset {
        labelled_dataset(PERIOD, self.channels.clone(), &self.classes)
    }

    pub fn values(&self, row: usize) -> Vec<f64> {
        let channels = self.channels.iter();
        channels.map(|channel| channel.values[row]).collect()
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
        let mut rows = Vec::new();
        for row in 0..self.rows() {
            let mut features = self.readings(row);
            features.resize(self.width(), 0);
            memory.step(&traces, self.channels.len(), &mut features);
            rows.push(features);
        }
        rows
    }

    /// A row's `features` with the file's own values for its readings: in steps, but not rounded to
    /// them.
    pub fn unrounded(&self, row: usize, features: &[i16]) -> Vec<f64> {
        let mut unrounded = to_floats(features);
        for (steps, channel) in unrounded.iter_mut().zip(&self.channels) {
            let encoding = channel.encoding;
            let value = channel.values[row];
            let rounded = encoding.value(encoding.reading(value));
            *steps += (value - rounded) / encoding.resolution();
        }
        unrounded
    }

    /// On all rows, and without a rule.
    pub fn train(&self, kind: Kind) -> Trained {
        self.train_with(kind, &Rule::ON_CHANGE, |_| true)
    }

    /// On the rows that `is_training` accepts. As in `tacit train`, the parent learns from the
    /// node's features.
    pub fn train_with(
        &self,
        kind: Kind,
        rule: &Rule,
        is_training: impl Fn(usize) -> bool,
    ) -> Trained {
        let class_count = usize::from(*self.classes.iter().max().unwrap()) + 1;
        let mut rows = Rows::new(self.width(), class_count);
        let mut all_features = Vec::new();
        for (row, features) in self.features().into_iter().enumerate() {
            if is_training(row) {
                rows.push(to_floats(&features), Label(self.classes[row]));
                all_features.extend(features);
            }
        }

        let model = match kind {
            Kind::Forest => SMALL_FOREST.fit(&rows),
            Kind::Boost => Boost::within(BOOST_BYTES).fit(&rows),
            _ => standard_trainer(kind).fit(&rows),
        };
        let Model::Plain(parent) = model else {
            panic!("{kind} does not run on a node")
        };

        let ids: Vec<_> = self
            .channels
            .iter()
            .map(|channel| channel.encoding.id)
            .collect();
        let program = if *rule == Rule::ON_CHANGE && self.traces.is_empty() {
            quantise_on_change(&parent, &ids, &all_features)
        } else {
            quantise(&parent, &ids, &self.traces, rule, &all_features)
        };
        Trained {
            program: program.unwrap(),
            parent,
        }
    }

    fn width(&self) -> usize {
        self.channels.len() + self.traces.len()
    }
}

/// That of a usual sensor for the channel with this name.
fn board_encoding(id: u8, name: &str) -> Encoding {
    let (step, exponent, offset) = match name {
        _ if name.contains("Temp") => (625, -4, 0),
        _ if name.contains("Light") => (1, 0, 32_767),
        _ if name.contains("Sound") => (488, -5, 0),
        _ if name.contains("Ratio") => (1, -6, 0),
        _ if name.contains("Humidity") || name.contains("Slope") => (1, -1, 0),
        _ => (1, 0, 0),
    };
    Encoding {
        id,
        step,
        exponent,
        offset,
        calibration: Default::default(),
    }
}

pub fn to_floats(features: &[i16]) -> Vec<f64> {
    features.iter().copied().map(f64::from).collect()
}

/// `usual` with any of its readings at either end of their range.
pub fn corners(usual: &[i16]) -> Vec<Vec<i16>> {
    let mut rows = vec![usual.to_vec()];
    for channel in 0..usual.len() {
        let so_far = rows.clone();
        for extreme in [-i16::MAX, i16::MAX] {
            for mut row in so_far.clone() {
                row[channel] = extreme;
                rows.push(row);
            }
        }
    }
    // The first is `usual` itself.
    rows.split_off(1)
}

/// Holds any classifier whose length fits 16 bits, so that kernels are tested past what a board
/// holds.
pub type RoomyNode = ModelRunner<Classifier<{ u16::MAX as usize - HEADER_BYTES }>>;

pub fn roomy_node(program: &[u8]) -> RoomyNode {
    RoomyNode::load(program, PERIOD).unwrap()
}

/// What a node answers to these rows of readings, from a fresh start.
pub fn node_labels(program: &[u8], rows: &[Vec<i16>]) -> Vec<Label> {
    let mut node = roomy_node(program);
    let steps = rows.iter().map(|readings| node.step_on_time(readings));
    steps.map(|step| step.answer.label).collect()
}
