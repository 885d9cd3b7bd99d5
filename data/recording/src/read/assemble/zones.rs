//! The zones that label columns describe, and the zone that each node is in.

use std::collections::HashMap;

use super::agreement::{NodeLabels, agreed_spans};
use super::grouped;
use super::track::{Lasting, Source, Track};
use crate::names::{key, words};
use crate::read::part::Part;
use crate::steps::{LONE_PERIOD, median_step};
use crate::time::LabTime;
use crate::{Recording, Span, ZoneLog};

/// One zone for each label column, or for each node where the nodes of one column disagree.
pub fn from_labels(parts: &[Part]) -> Vec<ZoneLog> {
    let last_time = parts.iter().filter_map(|part| part.times.last()).max();
    let end = last_time.map_or(LabTime::MIN, |last| last.just_after());
    let sources = parts.iter().flat_map(|part| {
        part.labels
            .iter()
            .map(move |labels| Source { part, labels })
    });
    let columns = grouped(sources, column_key);

    let has_several_columns = columns.len() > 1;
    columns
        .iter()
        .flat_map(|sources| zones_of_column(sources, end, has_several_columns))
        .collect()
}

/// Labels that are held last until `end`.
fn zones_of_column(sources: &[Source], end: LabTime, has_several_columns: bool) -> Vec<ZoneLog> {
    let by_node = grouped(sources.iter().copied(), |source| {
        source.part.node.as_deref().map(str::to_lowercase)
    });
    let tracks: Vec<_> = by_node.iter().map(|sources| Track::of(sources)).collect();
    let lasting = if sources[0].labels.are_held {
        Lasting::Held { until: end }
    } else {
        let periods = tracks.iter().filter_map(|track| median_step(&track.times));
        let period = periods.max().unwrap_or(LONE_PERIOD);
        Lasting::Sampled { period }
    };
    let mut nodes: Vec<_> = tracks
        .iter()
        .map(|track| NodeLabels {
            times: &track.times,
            spans: track.spans(lasting),
        })
        .collect();

    let column = &sources[0].labels.name;
    let agreed = match nodes.len() {
        1 => nodes.pop().map(|only| only.spans),
        _ => agreed_spans(&nodes),
    };
    if let Some(spans) = agreed {
        return vec![zone(column.clone(), spans)];
    }
    let own_zones = tracks.iter().zip(nodes).map(|(track, labels)| {
        let name = match track.node {
            Some(node) if has_several_columns => format!("{node}_{column}"),
            Some(node) => node.to_owned(),
            None => column.clone(),
        };
        zone(name, labels.spans)
    });
    own_zones.collect()
}

fn zone(name: String, spans: Vec<Span>) -> ZoneLog {
    ZoneLog {
        name,
        spans,
        ..ZoneLog::default()
    }
}

/// Files may spell one column differently, but columns side by side are different zones.
fn column_key(source: &Source) -> String {
    let own = key(&source.labels.name);
    let mut alike = source
        .part
        .labels
        .iter()
        .filter(|labels| key(&labels.name) == own);
    match alike.nth(1) {
        Some(_) => source.labels.name.clone(),
        None => own,
    }
}

/// Puts each node in the only zone, or in the one that bears its name or its number.
pub fn place_in_zones(recording: &mut Recording) {
    let zones: Vec<_> = recording
        .zones
        .iter()
        .map(|zone| Name::new(&zone.name))
        .collect();
    let by_name: HashMap<_, _> = zones.iter().map(|zone| (zone.text, zone)).collect();
    let by_key: HashMap<_, _> = zones.iter().map(|zone| (key(zone.text), zone)).collect();
    for node in &mut recording.nodes {
        let name = Name::new(&node.name);
        let zone = match &zones[..] {
            [only] => Some(only),
            _ => (by_name.get(name.text).copied())
                .or_else(|| by_key.get(&key(name.text)).copied())
                .or_else(|| zones.iter().find(|zone| zone.mentions(&name)))
                .or_else(|| zones.iter().find(|zone| zone.has_number_of(&name))),
        };
        node.zone = zone.map(|zone| zone.text.to_owned());
    }
}

struct Name<'a> {
    text: &'a str,
    words: Vec<String>,
    number: Option<u32>,
}

impl<'a> Name<'a> {
    fn new(text: &'a str) -> Self {
        let mut digit_groups = text.split(|letter: char| !letter.is_ascii_digit());
        Self {
            text,
            words: words(text),
            number: digit_groups.find_map(|digits| digits.parse().ok()),
        }
    }

    fn mentions(&self, other: &Name) -> bool {
        !other.words.is_empty()
            && self
                .words
                .windows(other.words.len())
                .any(|words| words == other.words)
    }

    fn has_number_of(&self, other: &Name) -> bool {
        self.number.is_some() && self.number == other.number
    }
}
