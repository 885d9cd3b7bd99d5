//! Giving a dataset's rows the labels of a zone.

use std::collections::HashSet;

use tacit_protocol::{Label, MAX_CLASSES};

use super::{Alignment, Dataset, DatasetError, Target};
use crate::names::shown;
use crate::text::same_name;
use crate::time::LabTime;
use crate::{NodeLog, Recording, Span, ZoneLog, compare_classes};

impl Dataset {
    /// One node's rows with its zone's labels, which are two to eight classes, or numbers.
    pub fn of_node(
        recording: &Recording,
        node: &NodeLog,
    ) -> Result<(Self, Alignment), DatasetError> {
        match recording.labels_of(node) {
            Some(labels) => Self::for_learning(recording, &[node], &labels),
            None if recording.zones.is_empty() => Err(DatasetError::NoLabels),
            None => Err(DatasetError::NoZone(node.name.clone())),
        }
    }

    /// Several nodes on common rows, as [`unlabelled`](Self::unlabelled) aligns them, with the
    /// label of their [`room`](ZoneLog::room).
    pub fn of_nodes(
        recording: &Recording,
        nodes: &[&NodeLog],
    ) -> Result<(Self, Alignment), DatasetError> {
        let room = ZoneLog::room(recording, nodes)?.ok_or(DatasetError::NoLabels)?;
        Self::for_learning(recording, nodes, &room)
    }

    /// Several nodes that stand in one zone, on common rows, with that zone's labels from the time
    /// when the last of them came there.
    pub fn of_zone(
        recording: &Recording,
        nodes: &[&NodeLog],
    ) -> Result<(Self, Alignment), DatasetError> {
        let zone = nodes
            .first()
            .and_then(|node| recording.zone(node.zone.as_ref()?));
        let zone = zone.ok_or(DatasetError::NoLabels)?;
        let moves = nodes
            .iter()
            .filter_map(|node| node.placement().last_change());
        let together = ZoneLog {
            name: zone.name.clone(),
            spans: zone
                .within(moves.max().unwrap_or(LabTime::MIN)..LabTime::MAX)
                .collect(),
            holds_numbers: zone.holds_numbers,
            empty: zone.empty.clone(),
        };
        Self::for_learning(recording, nodes, &together)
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
        let spans: Vec<_> = zone
            .along(&self.times)
            .enumerate()
            .map(|(row, span)| span.filter(|_| self.is_complete(row)))
            .collect();
        if zone.holds_numbers {
            self.target = Target::of_numbers(&spans);
            self.target.weigh_answers(&spans, self.period);
            return Ok(());
        }
        let mut classes = classes_in(&spans);
        if let Some(empty) = &zone.empty {
            classes.sort_by_key(|class| !same_name(class, empty));
        }
        if classes.len() > MAX_CLASSES {
            let zone = shown(&zone.name);
            return Err(DatasetError::TooManyClasses { zone, classes });
        }

        self.target = Target::unlabelled(spans.len());
        self.target.weigh_answers(&spans, self.period);
        for (row, span) in spans.into_iter().enumerate() {
            let Some(span) = span else {
                continue;
            };
            let position = classes.iter().position(|class| **class == *span.class);
            self.target.labels[row] = position.map(|position| Label(position as u8));
            self.target.proposed[row] = !span.origin.is_test();
        }
        self.target.classes = classes;
        Ok(())
    }
}

fn classes_in(row_spans: &[Option<&Span>]) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut last_start = None;
    for span in row_spans.iter().flatten() {
        // A span has many rows, and needs hashing only once.
        if last_start != Some(span.start) {
            seen.insert(&*span.class);
            last_start = Some(span.start);
        }
    }
    let mut classes: Vec<_> = seen.into_iter().map(str::to_owned).collect();
    classes.sort_by(|one, other| compare_classes(one, other));
    classes
}
