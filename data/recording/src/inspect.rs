//! A summary of a recording, as JSON or as text.

use std::collections::HashMap;
use std::fmt;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Serialize, Serializer};

use crate::names::{listed, shown};
use crate::time::{LabTime, Length};
use crate::{Channel, Findings, NodeLog, Recording, ZoneLog, compare_classes};

#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    /// The first and the last sample, in UTC.
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub simulated: bool,
    pub nodes: Vec<NodeSummary>,
    pub zones: Vec<ZoneSummary>,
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
}

#[derive(Clone, Debug, Serialize)]
pub struct ZoneSummary {
    pub name: String,
    pub changes: usize,
    pub classes: Vec<ClassSummary>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ClassSummary {
    pub name: String,
    /// Samples of the zone's busiest node.
    pub rows: usize,
    #[serde(rename = "seconds", serialize_with = "seconds")]
    pub length: Length,
}

fn seconds<S: Serializer>(millis: &Length, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(millis.as_seconds())
}

fn optional_seconds<S: Serializer>(
    millis: &Option<Length>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    millis.map(Length::as_seconds).serialize(serializer)
}

/// Summarises a recording. Read files with [`as_reported`](crate::ReadOptions::as_reported) for it, so that
/// the counts are of true readings.
pub fn inspect(recording: &Recording, findings: Findings) -> Inspection {
    let covered = recording.covered();
    Inspection {
        start: covered.as_ref().map(|covered| covered.start.timestamp()),
        end: covered.map(|covered| (covered.end - Length::MILLISECOND).timestamp()),
        simulated: recording.simulated,
        nodes: recording
            .nodes
            .iter()
            .map(|node| NodeSummary::new(node, findings.held.map(Length)))
            .collect(),
        zones: recording
            .zones
            .iter()
            .map(|zone| ZoneSummary::new(zone, recording))
            .collect(),
        findings,
        time_zone: recording.time_zone.clone(),
    }
}

impl NodeSummary {
    fn new(node: &NodeLog, held: Option<Length>) -> Self {
        let period = held.or_else(|| node.period());
        // In a log of changes, silence is neither a gap nor a missing reading.
        let longest = period
            .filter(|_| held.is_none())
            .map_or(Length::MAX, Length::longest_step);
        let steps = node.times.array_windows().filter(|[a, b]| b - a > longest);
        let gaps = steps
            .map(|&[a, b]| Gap {
                after: a.timestamp(),
                length: b - a,
            })
            .collect();
        let channels = node
            .channels
            .iter()
            .map(|channel| ChannelSummary::new(channel, held.is_some()))
            .collect();
        Self {
            name: node.name.clone(),
            zone: node.zone.clone(),
            rows: node.times.len(),
            period,
            gaps,
            channels,
        }
    }
}

impl ChannelSummary {
    fn new(channel: &Channel, held: bool) -> Self {
        let Channel {
            name, unit, values, ..
        } = channel;
        let readings = values.iter().filter(|value| !value.is_nan());
        let ((count, sum), (low, high)) = (
            readings.fold((0, 0.0), |(count, sum), value| (count + 1, sum + value)),
            channel.range(),
        );
        Self {
            name: name.clone(),
            unit: unit.clone(),
            count,
            missing: if held { 0 } else { values.len() - count },
            mean: (count > 0).then(|| sum / count as f64),
            min: (count > 0).then_some(low),
            max: (count > 0).then_some(high),
        }
    }
}

impl ZoneSummary {
    fn new(zone: &ZoneLog, recording: &Recording) -> Self {
        let busiest = recording
            .nodes
            .iter()
            .max_by_key(|node| (node.zone.as_ref() == Some(&zone.name), node.times.len()));
        let before =
            |time: LabTime| busiest.map_or(0, |node| node.times.partition_point(|&it| it < time));
        let mut totals = HashMap::<&str, (usize, Length)>::new();
        for span in &zone.spans {
            let (rows, length) = totals.entry(&span.class).or_default();
            *rows += before(span.end) - before(span.start);
            *length += span.end - span.start;
        }
        let class = |(name, (rows, length)): (&str, _)| ClassSummary {
            name: name.to_owned(),
            rows,
            length,
        };
        let mut classes: Vec<_> = totals.into_iter().map(class).collect();
        classes.sort_by(|a, b| compare_classes(&a.name, &b.name));
        let changes = zone
            .spans
            .array_windows()
            .filter(|[a, b]| a.class != b.class)
            .count();
        Self {
            name: zone.name.clone(),
            changes,
            classes,
        }
    }
}

/// About four significant digits.
fn brief(value: Option<f64>) -> String {
    match value {
        None => "-".to_owned(),
        Some(value) if value != 0.0 && !(1e-4..1e9).contains(&value.abs()) => {
            format!("{value:.3e}")
        }
        Some(value) if value.fract() == 0.0 => value.to_string(),
        Some(value) => format!(
            "{value:.*}",
            (3.0 - value.abs().log10().floor()).max(0.0) as usize
        ),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let clock = |time: Timestamp| LabTime::from(time).readable(&self.time_zone);
        let Some((start, end)) = self.start.zip(self.end) else {
            return writeln!(f, "There are no samples yet.");
        };
        let offset = || format!("UTC{}", self.time_zone.to_offset(start));
        let zone = self
            .time_zone
            .iana_name()
            .map_or_else(offset, str::to_owned);
        let length = (end.as_millisecond() - start.as_millisecond()).to_string();
        writeln!(
            f,
            "{} to {} {zone} ({length}){}",
            clock(start),
            clock(end),
            if self.simulated { ", simulated" } else { "" }
        )?;

        let title = |channel: &ChannelSummary| match channel.unit.as_str() {
            "" => shown(&channel.name),
            unit => format!("{} ({})", shown(&channel.name), shown(unit)),
        };
        let width = self
            .nodes
            .iter()
            .flat_map(|node| &node.channels)
            .map(|it| title(it).chars().count())
            .fold(7, usize::max);
        for node in &self.nodes {
            write!(f, "\n{}: {}", shown(&node.name), counted(node.rows, "row"))?;
            node.period
                .iter()
                .try_for_each(|&period| write!(f, ", every {}", period))?;
            if let Some(Gap { after, length }) = node.gaps.iter().max_by_key(|gap| gap.length) {
                write!(
                    f,
                    ", {} (up to {}, after {})",
                    counted(node.gaps.len(), "gap"),
                    length,
                    clock(*after)
                )?;
            }
            node.zone
                .iter()
                .filter(|_| self.zones.len() > 1)
                .try_for_each(|zone| write!(f, ", in {}", shown(zone)))?;
            writeln!(
                f,
                "\n  {:width$} {:>9} {:>8} {:>10} {:>10} {:>10}",
                "channel", "readings", "missing", "min", "mean", "max"
            )?;
            for channel in &node.channels {
                let [min, mean, max] = [channel.min, channel.mean, channel.max].map(brief);
                writeln!(
                    f,
                    "  {:width$} {:>9} {:>8} {min:>10} {mean:>10} {max:>10}",
                    title(channel),
                    channel.count,
                    channel.missing
                )?;
            }
        }

        writeln!(
            f,
            "\n{}",
            if self.zones.is_empty() {
                "No labels."
            } else {
                "Labels"
            }
        )?;
        for zone in &self.zones {
            let classes = zone
                .classes
                .iter()
                .map(|class| format!("{} ({})", class.name, counted(class.rows, "row")));
            let classes = if zone.classes.is_empty() {
                "none".to_owned()
            } else {
                listed(classes)
            };
            writeln!(
                f,
                "  {}: {classes}; {}",
                shown(&zone.name),
                counted(zone.changes, "change")
            )?;
        }
        let skipped: Vec<_> = self
            .findings
            .skipped
            .iter()
            .map(ToString::to_string)
            .collect();
        for (title, lines) in [("Understood", &self.findings.notes), ("Skipped", &skipped)] {
            if !lines.is_empty() {
                writeln!(f, "\n{title}\n  {}", lines.join("\n  "))?;
            }
        }
        Ok(())
    }
}
