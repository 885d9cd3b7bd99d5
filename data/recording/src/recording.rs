//! Samples and ground truth in memory, whether they came from a lab or from someone's files.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_protocol::CLOCK_CHANNEL;

use crate::extremes::Extremes;
use crate::names::key;
use crate::steps;
use crate::time::{LabTime, Length};
use crate::{Calibration, EarlierZone, Encoding};

pub(crate) const UNNAMED_NODE: &str = "node";

#[derive(Clone, Debug)]
pub struct Recording {
    pub nodes: Vec<NodeLog>,
    pub zones: Vec<ZoneLog>,
    /// Where days begin, and how times are shown.
    pub time_zone: TimeZone,
    /// Figures that come from it must say so.
    pub simulated: bool,
}

#[derive(Clone, Debug, Default)]
pub struct NodeLog {
    pub name: String,
    /// The zone that it stands in now. [`Recording::labels_of`] gives the labels of its samples.
    pub zone: Option<String>,
    pub earlier_zones: Vec<EarlierZone>,
    /// In order. Rows that came within one millisecond share a time.
    pub times: Vec<LabTime>,
    pub channels: Vec<Channel>,
}

#[derive(Clone, Debug, Default)]
pub struct Channel {
    pub name: String,
    pub unit: String,
    /// One for each of the node's times. NaN is a missing reading.
    pub values: Vec<f64>,
    /// Known where a node of ours measured the channel.
    pub encoding: Option<Encoding>,
    /// What its sensor's readings need nowadays. `values` have had that of their own time.
    pub calibration: Calibration,
    /// Exports must say so.
    pub simulated: bool,
    /// Where its values are a quiet node's history, and not the readings themselves. In order.
    pub history: Vec<HistoryStretch>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HistoryStretch {
    pub span: Range<LabTime>,
    /// No value is further from its reading.
    pub tolerance: f64,
    /// How long its sensor was off between two readings, unless it was read with every sample.
    pub rest: Option<Length>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ZoneLog {
    pub name: String,
    /// In order and without overlap. Time outside them has no label.
    pub spans: Vec<Span>,
    /// Each span's class is the text of a [`LabelNumber`](crate::LabelNumber), to be estimated.
    pub holds_numbers: bool,
    /// The class which means that nobody is there, if a person has said so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub empty: Option<String>,
}

/// A zone's class from `start` up to, but not including, `end`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub start: LabTime,
    pub end: LabTime,
    pub class: Arc<str>,
    pub origin: Origin,
}

/// Where a label came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// A key, a command or a button.
    Person,
    /// An imported or replayed file.
    Recording,
    Simulated,
    /// A named cluster. Good for training, and never used as test truth.
    Cluster,
    /// A person's answer to a question about one moment. It weighs more in training. It is no test
    /// truth either, since many questions go where a model is unsure.
    Answer,
}

impl Origin {
    /// Whether a score may count such labels.
    pub fn is_test(self) -> bool {
        !matches!(self, Self::Cluster | Self::Answer)
    }
}

/// The order of classes everywhere: numbers by value, then names by letter.
pub fn compare_classes(one: &str, other: &str) -> Ordering {
    let number = |class: &str| class.parse::<f64>().unwrap_or(f64::INFINITY);
    let by_value = number(one).total_cmp(&number(other));
    by_value.then_with(|| one.cmp(other))
}

/// Keeps the items whose flag is set.
pub(crate) fn keep<T>(items: &mut Vec<T>, flags: &[bool]) {
    let mut flags = flags.iter();
    items.retain(|_| flags.next() == Some(&true));
}

impl Recording {
    /// From the first sample to just after the last.
    pub fn covered(&self) -> Option<Range<LabTime>> {
        let times = self.nodes.iter().map(|node| &node.times);
        let first = times.clone().filter_map(|times| times.first()).min()?;
        let last = times.filter_map(|times| times.last()).max()?;
        Some(*first..last.just_after())
    }

    /// Leaves only exact samples, and the nodes that have any.
    pub fn drop_history(&mut self) {
        for node in &mut self.nodes {
            let are_exact = Vec::from_iter(node.times.iter().map(|&time| node.is_exact_at(time)));
            keep(&mut node.times, &are_exact);
            for channel in &mut node.channels {
                keep(&mut channel.values, &are_exact);
                channel.history.clear();
            }
        }
        self.nodes.retain(|node| !node.times.is_empty());
    }

    /// The node of that name, in any letter case.
    pub fn node(&self, name: &str) -> Option<&NodeLog> {
        let exact = self.nodes.iter().find(|node| node.name == name);
        exact.or_else(|| self.nodes.iter().find(|node| key(&node.name) == key(name)))
    }
}

impl NodeLog {
    /// With only the samples in `span`.
    pub fn during(&self, span: &Range<LabTime>) -> Self {
        let start = self.times.partition_point(|&time| time < span.start);
        let end = self.times.partition_point(|&time| time < span.end);
        let rows = start..end.max(start);
        let cut = |channel: &Channel| Channel {
            name: channel.name.clone(),
            unit: channel.unit.clone(),
            values: channel.values[rows.clone()].to_vec(),
            history: channel.history.clone(),
            ..*channel
        };
        Self {
            name: self.name.clone(),
            zone: self.zone.clone(),
            earlier_zones: self.earlier_zones.clone(),
            channels: self.channels.iter().map(cut).collect(),
            times: self.times[rows].to_vec(),
        }
    }

    /// Makes `change`, and takes out the rows that it left without a reading. Gives their times.
    pub(crate) fn drop_rows_emptied_by(&mut self, change: impl FnOnce(&mut Self)) -> Vec<LabTime> {
        let is_empty = |node: &Self, row: usize| {
            let mut channels = node.channels.iter();
            channels.all(|channel| channel.values[row].is_nan())
        };
        let rows = 0..self.times.len();
        let were_empty = Vec::from_iter(rows.clone().map(|row| is_empty(self, row)));
        change(self);
        let are_kept = rows
            .clone()
            .map(|row| were_empty[row] || !is_empty(self, row));
        let are_kept = Vec::from_iter(are_kept);

        let dropped = rows.filter(|&row| !are_kept[row]);
        let dropped = dropped.map(|row| self.times[row]).collect();
        keep(&mut self.times, &are_kept);
        for channel in &mut self.channels {
            keep(&mut channel.values, &are_kept);
        }
        dropped
    }

    /// Whether a row of this time has readings, and not a quiet node's history of them.
    pub fn is_exact_at(&self, time: LabTime) -> bool {
        let mut channels = self.channels.iter();
        channels.all(|channel| channel.history_at(time).is_none())
    }

    /// The median time between samples.
    pub fn period(&self) -> Option<Length> {
        steps::period(&self.times)
    }

    /// How the channel at `position` travels: as its node sends it, or else as a stand-in would.
    pub fn encoding(&self, position: usize) -> Encoding {
        let channel = &self.channels[position];
        // Ids start at 1, and stop short of the clock's.
        let id = (position % usize::from(CLOCK_CHANNEL - 1)) as u8 + 1;
        let calibration = channel.calibration;
        let fitted = || {
            if calibration.is_none() {
                return Encoding::fit(id, &channel.values);
            }
            let Extremes { low, high } = Extremes::of(&channel.values);
            Encoding::fit(id, &[calibration.undo(low), calibration.undo(high)])
        };
        let own = channel.encoding.filter(|own| own.id != CLOCK_CHANNEL);
        own.unwrap_or_else(fitted).with(calibration)
    }
}

impl Channel {
    /// It joins the last, if it goes on where and as that ended.
    pub fn add_history(&mut self, mut stretch: HistoryStretch) {
        if let Some(last) = self
            .history
            .last()
            .filter(|last| last.span.end < stretch.span.end)
        {
            stretch.span.start = stretch.span.start.max(last.span.end);
        }
        match self.history.last_mut() {
            Some(last)
                if (last.span.end, last.tolerance, last.rest)
                    == (stretch.span.start, stretch.tolerance, stretch.rest) =>
            {
                last.span.end = stretch.span.end
            }
            _ => self.history.push(stretch),
        }
    }

    pub fn history_at(&self, time: LabTime) -> Option<&HistoryStretch> {
        let ended = self
            .history
            .partition_point(|stretch| stretch.span.end <= time);
        self.history
            .get(ended)
            .filter(|stretch| stretch.span.start <= time)
    }

    /// Whether it is read with each of its node's samples, and does not take turns with others.
    pub fn is_on_most_rows(&self) -> bool {
        self.readings().count() * 3 > self.values.len() * 2
    }

    /// Its values without the missing ones.
    pub(crate) fn readings(&self) -> impl Iterator<Item = f64> {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    /// Those of its node's times at which it has a reading.
    pub(crate) fn reading_times(&self, node_times: &[LabTime]) -> Vec<LabTime> {
        let rows = node_times.iter().zip(&self.values);
        rows.filter(|(_, value)| !value.is_nan())
            .map(|(&time, _)| time)
            .collect()
    }

    /// Whether no reading is missing.
    pub(crate) fn is_whole(&self) -> bool {
        // With no early exit inside a chunk, it becomes vector instructions.
        let has_missing =
            |chunk: &[f64]| chunk.iter().fold(false, |any, value| any | value.is_nan());
        !self.values.chunks(1024).any(has_missing)
    }
}

impl ZoneLog {
    pub fn at(&self, time: LabTime) -> Option<&Span> {
        let ended = self.spans.partition_point(|span| span.end <= time);
        self.spans.get(ended).filter(|span| span.start <= time)
    }

    /// The span at each of the rising `times`.
    pub fn along<'a>(&'a self, times: &'a [LabTime]) -> impl Iterator<Item = Option<&'a Span>> {
        let mut spans = self.spans.iter().peekable();
        times.iter().map(move |&time| {
            while spans.next_if(|span| span.end <= time).is_some() {}
            spans.peek().copied().filter(|span| span.start <= time)
        })
    }
}
