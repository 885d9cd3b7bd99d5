//! Samples and ground truth in memory, whether they came from a lab or from someone's files.

use std::cmp::Ordering;
use std::ops::{Range, Sub};
use std::sync::Arc;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::Encoding;
use crate::time::{LabTime, Length};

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
    /// The zone whose label this node should learn.
    pub zone: Option<String>,
    /// Strictly rising.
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
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ZoneLog {
    pub name: String,
    /// In order and without overlap. Time outside them has no label.
    pub spans: Vec<Span>,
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
}

/// The order of classes everywhere: numbers by value, then names by letter.
pub fn compare_classes(a: &str, b: &str) -> Ordering {
    let number = |class: &str| class.parse::<f64>().unwrap_or(f64::INFINITY);
    number(a).total_cmp(&number(b)).then_with(|| a.cmp(b))
}

/// The median step between rising `times`.
pub(crate) fn median_step<Time, Step>(times: &[Time]) -> Option<Step>
where
    Time: Copy + Sub<Output = Step>,
    Step: Copy + Ord,
{
    step_at(times, 2)
}

/// The step that is longer than one in `share` of them.
pub(crate) fn step_at<Time, Step>(times: &[Time], share: usize) -> Option<Step>
where
    Time: Copy + Sub<Output = Step>,
    Step: Copy + Ord,
{
    // Most logs are regular enough for one pass to show the answer.
    let &[a, b] = times
        .get(times.len() / 2..)?
        .first_chunk()
        .or(times.first_chunk())?;
    let (guess, rank) = (b - a, (times.len() - 1) / share);
    let tally = |(under, up_to), &[a, b]: &[Time; 2]| {
        (
            under + usize::from(b - a < guess),
            up_to + usize::from(b - a <= guess),
        )
    };
    let (under, up_to) = times.array_windows().fold((0, 0), tally);
    if (under..up_to).contains(&rank) {
        return Some(guess);
    }
    let mut steps: Vec<_> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();

    Some(*steps.select_nth_unstable(rank).1)
}

impl Recording {
    /// From the first sample to just after the last.
    pub fn covered(&self) -> Option<Range<LabTime>> {
        let first = self
            .nodes
            .iter()
            .filter_map(|node| node.times.first())
            .min()?;
        let last = self
            .nodes
            .iter()
            .filter_map(|node| node.times.last())
            .max()?;
        Some(*first..last.just_after())
    }
}

impl NodeLog {
    /// The median time between samples.
    pub fn period(&self) -> Option<Length> {
        median_step(&self.times)
    }

    /// How the channel at `position` travels: as its node sends it, or else as a stand-in would.
    pub fn encoding(&self, position: usize) -> Encoding {
        let channel = &self.channels[position];
        channel
            .encoding
            .unwrap_or_else(|| Encoding::fit((position % 255) as u8 + 1, &channel.values))
    }
}

/// Loops over this many readings at once become vector instructions.
const LANES: usize = 8;

impl Channel {
    /// Whether it is read with each of its node's samples, and does not take turns with other channels.
    pub fn is_on_most_rows(&self) -> bool {
        let readings = self.values.iter().filter(|value| !value.is_nan()).count();
        readings * 3 > self.values.len() * 2
    }

    /// Whether no reading is missing.
    pub(crate) fn is_whole(&self) -> bool {
        self.values.chunks(1024).all(|values| {
            !values
                .iter()
                .fold(false, |missing, value| missing | value.is_nan())
        })
    }

    /// The lowest and the highest reading, which are infinite if there is none.
    pub(crate) fn range(&self) -> (f64, f64) {
        let (mut low, mut high) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
        let (whole, rest) = self.values.as_chunks::<LANES>();
        for values in whole {
            low = std::array::from_fn(|lane| {
                if values[lane] < low[lane] {
                    values[lane]
                } else {
                    low[lane]
                }
            });
            high = std::array::from_fn(|lane| {
                if values[lane] > high[lane] {
                    values[lane]
                } else {
                    high[lane]
                }
            });
        }
        let low = low
            .iter()
            .chain(rest)
            .copied()
            .fold(f64::INFINITY, f64::min);
        (
            low,
            high.iter()
                .chain(rest)
                .copied()
                .fold(f64::NEG_INFINITY, f64::max),
        )
    }
}

impl ZoneLog {
    pub fn at(&self, time: LabTime) -> Option<&Span> {
        self.spans
            .get(self.spans.partition_point(|span| span.end <= time))
            .filter(|span| span.start <= time)
    }
}
