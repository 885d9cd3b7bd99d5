//! A summary of a recording, as JSON or as text.

mod display;

use std::collections::HashMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Serialize, Serializer};

use crate::extremes::Extremes;
use crate::time::{LabTime, Length};
use crate::{Channel, Findings, LabelNumber, NodeLog, Outage, Recording, ZoneLog, compare_classes};

#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    /// The first and the last sample, in UTC.
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub simulated: bool,
    pub nodes: Vec<NodeSummary>,
    pub zones: Vec<ZoneSummary>,
    /// Sensors that were stuck or dead.
    pub warnings: Vec<Outage>,
    #[serde(flatten)]
    pub findings: Findings,
    #[serde(skip)]
    time_zone: TimeZone,
}

#[derive(Clone, Debug, Serialize)]
pub struct NodeSummary {
    pub name: String,
    pub zone: Option<String>,
    pub rows: usize,
    #[serde(rename = "period_seconds", serialize_with = "optional_seconds")]
    pub period: Option<Length>,
    pub gaps: Vec<Gap>,
    pub channels: Vec<ChannelSummary>,
    /// Its [link details](crate::is_link_detail), which models leave out.
    pub link: Vec<ChannelSummary>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Gap {
    /// The last sample before it.
    pub after: Timestamp,
    #[serde(rename = "seconds", serialize_with = "seconds")]
    pub length: Length,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChannelSummary {
    pub name: String,
    pub unit: String,
    /// Readings, without the missing ones.
    pub count: usize,
    pub missing: usize,
    pub mean: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// Of `count`, those that are a quiet node's history, and the widest of their tolerances.
    pub history: usize,
    pub tolerance: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ZoneSummary {
    pub name: String,
    pub changes: usize,
    /// A zone of numbers has none.
    pub classes: Vec<ClassSummary>,
    pub numbers: Option<NumberSummary>,
}

#[derive(Clone, Debug, Serialize)]
pub struct NumberSummary {
    /// Labelled samples of the zone's busiest node.
    pub rows: usize,
    pub min: f64,
    /// Weighted by time.
    pub mean: f64,
    pub max: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct ClassSummary {
    pub name: String,
    /// Samples of the zone's busiest node.
    pub rows: usize,
    #[serde(rename = "seconds", serialize_with = "seconds")]
    pub length: Length,
}

fn seconds<S: Serializer>(length: &Length, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(length.as_seconds())
}

fn optional_seconds<S: Serializer>(
    length: &Option<Length>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    length.map(Length::as_seconds).serialize(serializer)
}

/// Summarises a recording. Read files with [`as_reported`](crate::ReadOptions::as_reported) for
/// it, so that the counts are of true readings.
pub fn inspect(recording: &Recording, findings: Findings) -> Inspection {
    let has_times = findings.assumed_period.is_none();
    let covered = recording.covered().filter(|_| has_times);
    let summarise_node = |node| match findings.held {
        Some(period) => NodeSummary::of_changes(node, period),
        None if has_times => NodeSummary::of_samples(node),
        None => NodeSummary::of_untimed(node),
    };
    let summarise_zone = |zone| ZoneSummary::of(zone, recording);
    Inspection {
        start: covered.as_ref().map(|covered| covered.start.timestamp()),
        end: covered.map(|covered| (covered.end - Length::MILLISECOND).timestamp()),
        simulated: recording.simulated,
        nodes: recording.nodes.iter().map(summarise_node).collect(),
        zones: recording.zones.iter().map(summarise_zone).collect(),
        warnings: match findings.held {
            Some(_) => Vec::new(),
            None => recording.outages(),
        },
        findings,
        time_zone: recording.time_zone.clone(),
    }
}

impl NodeSummary {
    fn of_samples(node: &NodeLog) -> Self {
        let period = node.period();
        let longest_step = period.map_or(Length::MAX, Length::longest_step);
        let mut gaps = Vec::new();
        for &[earlier, later] in node.times.array_windows() {
            if later - earlier > longest_step {
                gaps.push(Gap {
                    after: earlier.timestamp(),
                    length: later - earlier,
                });
            }
        }
        let (readings, link) = node.readings_and_link();
        let summarise = |channel| ChannelSummary::of(channel, &node.times);
        Self {
            name: node.name.clone(),
            zone: node.zone.clone(),
            rows: node.times.len(),
            period,
            gaps,
            channels: readings.into_iter().map(summarise).collect(),
            link: link.into_iter().map(summarise).collect(),
        }
    }

    fn of_untimed(node: &NodeLog) -> Self {
        Self {
            period: None,
            gaps: Vec::new(),
            ..Self::of_samples(node)
        }
    }

    /// In a log of changes, silence is neither a gap nor a missing reading.
    fn of_changes(node: &NodeLog, period: Length) -> Self {
        let mut summary = Self::of_samples(node);
        summary.period = Some(period);
        summary.gaps.clear();
        for channel in summary.channels.iter_mut().chain(&mut summary.link) {
            channel.missing = 0;
        }
        summary
    }
}

impl ChannelSummary {
    fn of(channel: &Channel, times: &[LabTime]) -> Self {
        let count = channel.readings().count();
        let sum = channel.readings().fold(0.0, |sum, value| sum + value);
        let extremes = Extremes::of(&channel.values);
        let mut history = 0;
        let mut rested = 0;
        for stretch in &channel.history {
            let [first, end] = [stretch.span.start, stretch.span.end]
                .map(|edge| times.partition_point(|&time| time < edge));
            let read = channel.values[first..end]
                .iter()
                .filter(|value| !value.is_nan())
                .count();
            history += read;
            if stretch.rest.is_some() {
                rested += end - first - read;
            }
        }
        let if_any = |value: f64| (count > 0).then_some(value);
        Self {
            name: channel.name.clone(),
            unit: channel.unit.clone(),
            count,
            missing: (channel.values.len() - count).saturating_sub(rested),
            history,
            tolerance: channel
                .history
                .iter()
                .map(|stretch| stretch.tolerance)
                .reduce(f64::max),
            mean: if_any(sum / count as f64),
            min: if_any(extremes.low),
            max: if_any(extremes.high),
        }
    }
}

impl ZoneSummary {
    fn of(zone: &ZoneLog, recording: &Recording) -> Self {
        let is_in_zone = |node: &NodeLog| node.zone.as_ref() == Some(&zone.name);
        let nodes = recording.nodes.iter();
        let busiest = nodes.max_by_key(|node| (is_in_zone(node), node.times.len()));
        let times = busiest.map_or(&[][..], |node| &node.times);
        let rows_before = |end: LabTime| times.partition_point(|&time| time < end);

        let mut by_name = HashMap::new();
        for span in &zone.spans {
            let class = by_name.entry(&span.class).or_insert_with(|| ClassSummary {
                name: span.class.to_string(),
                rows: 0,
                length: Length::ZERO,
            });
            class.rows += rows_before(span.end) - rows_before(span.start);
            class.length += span.end - span.start;
        }
        let mut classes: Vec<_> = by_name.into_values().collect();
        classes.sort_by(|one, other| compare_classes(&one.name, &other.name));

        let numbers = NumberSummary::of(&classes).filter(|_| zone.holds_numbers);
        if numbers.is_some() {
            classes.clear();
        }

        let neighbours = zone.spans.array_windows();
        Self {
            name: zone.name.clone(),
            changes: neighbours
                .filter(|[span, next]| span.class != next.class)
                .count(),
            classes,
            numbers,
        }
    }
}

impl NumberSummary {
    /// `values` are in rising order.
    fn of(values: &[ClassSummary]) -> Option<Self> {
        let number = |value: &ClassSummary| LabelNumber::value_of(&value.name);
        let total: Length = values.iter().map(|value| value.length).sum();
        let weighted = |value: &ClassSummary| Some(number(value)? * value.length.share_of(total));
        Some(Self {
            rows: values.iter().map(|value| value.rows).sum(),
            min: number(values.first()?)?,
            mean: values.iter().map(weighted).sum::<Option<f64>>()?,
            max: number(values.last()?)?,
        })
    }
}
