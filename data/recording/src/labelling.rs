//! Giving a dataset's rows the label of a zone, or of the room that several zones make up.

use std::collections::HashSet;

use tacit_protocol::{Label, MAX_CLASSES};

use crate::names::{listed, shown};
use crate::time::LabTime;
use crate::{
    Alignment, Dataset, NodeLog, Origin, Recording, Span, Target, ZoneLog, compare_classes,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DatasetError {
    #[error(
        "there are no readings from {0}. Collect some, or choose other channels with --features"
    )]
    NoSamples(String),
    #[error(
        "there are no labels to learn from. For a file, name their column with --label or a file of intervals \
         with --truth; in a lab, label some of the collected time"
    )]
    NoLabels,
    #[error("{} is in no zone, so it has no label to learn. Put it in one, or name its column with --label", shown(.0))]
    NoZone(String),
    #[error(
        "no label of {0} covers a sample. Label some of the collected time, or check the labels' time zone"
    )]
    NothingLabelled(String),
    #[error(
        "{zone} was \"{}\" whenever it was labelled, so there is nothing to tell apart. Label some time in \
         another class",
        shown(.class)
    )]
    OneClass { zone: String, class: String },
    #[error(
        "{zone} has {} classes ({}), and a node tells at most {MAX_CLASSES} apart. Merge some, or choose another \
         column with --label",
        .classes.len(), listed(.classes)
    )]
    TooManyClasses { zone: String, classes: Vec<String> },
    #[error(
        "the zones do not add up to a room, because \"{}\" in {} is not a count. Take one zone at a time, with \
         --label or --features",
        shown(.class), shown(.zone)
    )]
    NotACount { zone: String, class: String },
}

/// What a class adds to the room's count: its own number, 0 for `empty` and 1 for `occupied`.
pub fn class_count(class: &str) -> Option<u32> {
    match class.to_lowercase().as_str() {
        "empty" | "vacant" | "unoccupied" | "absent" | "away" | "free" | "off" | "no" | "false" => {
            Some(0)
        }
        "occupied" | "present" | "home" | "busy" | "on" | "yes" | "true" => Some(1),
        number => number.parse().ok(),
    }
}

impl ZoneLog {
    /// The span at each of the rising `times`.
    pub fn along<'a>(&'a self, times: &'a [LabTime]) -> impl Iterator<Item = Option<&'a Span>> {
        let mut spans = self.spans.iter().peekable();
        times.iter().map(move |&time| {
            while spans.next_if(|span| span.end <= time).is_some() {}
            spans.peek().copied().filter(|span| span.start <= time)
        })
    }

    /// The labels of the zones that `nodes` are in, or of every zone if none of them is in one. One zone gives
    /// its own, and several their [`sum`](Self::sum).
    pub fn room(recording: &Recording, nodes: &[&NodeLog]) -> Result<Option<Self>, DatasetError> {
        let placed: HashSet<_> = nodes.iter().filter_map(|node| node.zone.as_ref()).collect();
        let watched = |zone: &&Self| {
            !zone.spans.is_empty() && (placed.is_empty() || placed.contains(&zone.name))
        };
        match recording.zones.iter().filter(watched).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [zone] => Ok(Some(zone.clone())),
            ref zones => Self::sum(zones).map(Some),
        }
    }

    /// The room that `zones` make up: their counts added, wherever all of them have a label.
    pub fn sum(zones: &[&Self]) -> Result<Self, DatasetError> {
        let mut edges: Vec<_> = zones
            .iter()
            .flat_map(|zone| &zone.spans)
            .flat_map(|it| [it.start, it.end])
            .collect();
        edges.sort_unstable();
        edges.dedup();
        let mut totals = vec![Some((0u64, Origin::Recording)); edges.len()];
        for zone in zones {
            for (total, span) in totals.iter_mut().zip(zone.along(&edges)) {
                let Some(((sum, origin), span)) = total.zip(span) else {
                    *total = None;
                    continue;
                };
                let not_a_count = || DatasetError::NotACount {
                    zone: zone.name.clone(),
                    class: span.class.to_string(),
                };
                let count = class_count(&span.class).ok_or_else(not_a_count)?;
                *total = Some((
                    sum + u64::from(count),
                    if origin == Origin::Cluster {
                        origin
                    } else {
                        span.origin
                    },
                ));
            }
        }
        let spans = edges
            .array_windows()
            .zip(totals)
            .filter_map(|(&[start, end], total)| {
                total.map(|(sum, origin)| Span {
                    start,
                    end,
                    class: sum.to_string().into(),
                    origin,
                })
            });
        Ok(Self {
            name: "the room".to_owned(),
            spans: spans.collect(),
        })
    }
}

impl Dataset {
    /// One node's rows with its zone's labels, of which there are two to eight classes.
    pub fn of_node(
        recording: &Recording,
        node: &NodeLog,
    ) -> Result<(Self, Alignment), DatasetError> {
        match recording.zone_of(node) {
            Some(zone) => Self::for_learning(recording, &[node], zone),
            None if recording.zones.is_empty() => Err(DatasetError::NoLabels),
            None => Err(DatasetError::NoZone(node.name.clone())),
        }
    }

    /// Several nodes on common rows, as [`unlabelled`](Self::unlabelled) aligns them, with the label of their
    /// [`room`](ZoneLog::room).
    pub fn of_nodes(
        recording: &Recording,
        nodes: &[&NodeLog],
    ) -> Result<(Self, Alignment), DatasetError> {
        Self::for_learning(
            recording,
            nodes,
            &ZoneLog::room(recording, nodes)?.ok_or(DatasetError::NoLabels)?,
        )
    }

    fn for_learning(
        recording: &Recording,
        nodes: &[&NodeLog],
        zone: &ZoneLog,
    ) -> Result<(Self, Alignment), DatasetError> {
        let (mut dataset, alignment) = Self::unlabelled(recording, nodes)?;
        dataset.label(zone)?;
        match &dataset.target.classes[..] {
            [] => Err(DatasetError::NothingLabelled(shown(&zone.name))),
            [class] => Err(DatasetError::OneClass {
                zone: shown(&zone.name),
                class: class.clone(),
            }),
            _ => Ok((dataset, alignment)),
        }
    }

    /// Gives the complete rows the labels of `zone`, even if that is one class or none.
    pub fn label(&mut self, zone: &ZoneLog) -> Result<(), DatasetError> {
        let spans = zone.along(&self.times).enumerate();
        let spans: Vec<_> = spans
            .map(|(row, span)| span.filter(|_| self.is_complete(row)))
            .collect();
        let mut last_start = None;
        let changes = spans
            .iter()
            .flatten()
            .filter(|span| last_start.replace(span.start) != Some(span.start));
        let seen: HashSet<&str> = changes.map(|span| &*span.class).collect();
        let mut classes: Vec<_> = seen.into_iter().map(str::to_owned).collect();
        classes.sort_by(|a, b| compare_classes(a, b));
        if classes.len() > MAX_CLASSES {
            return Err(DatasetError::TooManyClasses {
                zone: shown(&zone.name),
                classes,
            });
        }
        let label = |span: &Span| {
            let position = classes.iter().position(|class| **class == *span.class)?;
            Some(Label(position as u8))
        };
        let is_proposed = |span: &Span| span.origin == Origin::Cluster;
        self.target = Target {
            labels: spans.iter().map(|span| span.and_then(label)).collect(),
            proposed: spans
                .iter()
                .map(|span| span.is_some_and(is_proposed))
                .collect(),
            classes,
        };
        Ok(())
    }
}
