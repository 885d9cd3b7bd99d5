//! The label of a room that several zones make up.

use std::collections::HashSet;

use super::DatasetError;
use crate::{NodeLog, Origin, Recording, Span, ZoneLog};

/// What a class adds to the room's count: its own number, 0 for `empty` and 1 for `occupied`.
pub fn class_count(class: &str) -> Option<u32> {
    match class.to_lowercase().as_str() {
        "empty" | "vacant" | "unoccupied" | "absent" | "away" | "free" => Some(0),
        "off" | "no" | "false" => Some(0),
        "occupied" | "present" | "home" | "busy" => Some(1),
        "on" | "yes" | "true" => Some(1),
        number => number.parse().ok(),
    }
}

/// The zones so far, at one time.
#[derive(Clone, Copy)]
struct Total {
    count: u64,
    origin: Origin,
}

impl Total {
    fn plus(self, span: &Span, zone: &ZoneLog) -> Result<Self, DatasetError> {
        let count = class_count(&span.class).ok_or_else(|| DatasetError::NotACount {
            zone: zone.name.clone(),
            class: span.class.to_string(),
        })?;
        Ok(Self {
            count: self.count + u64::from(count),
            // A sum is no test truth if any of its terms is none.
            origin: match self.origin {
                Origin::Cluster => Origin::Cluster,
                _ => span.origin,
            },
        })
    }
}

impl ZoneLog {
    /// The labels of the zones that `nodes` are in, or of every zone if none of them is in one.
    /// One zone gives its own, and several their [`sum`](Self::sum).
    pub fn room(recording: &Recording, nodes: &[&NodeLog]) -> Result<Option<Self>, DatasetError> {
        let watched: HashSet<_> = nodes.iter().filter_map(|node| node.zone.as_ref()).collect();
        let zones: Vec<_> = recording
            .zones
            .iter()
            .filter(|zone| !zone.spans.is_empty())
            .filter(|zone| watched.is_empty() || watched.contains(&zone.name))
            .collect();
        match zones[..] {
            [] => Ok(None),
            [only] => Ok(Some(only.clone())),
            _ => Self::sum(&zones).map(Some),
        }
    }

    /// The room that `zones` make up: their counts added, wherever all of them have a label.
    pub fn sum(zones: &[&Self]) -> Result<Self, DatasetError> {
        let spans = zones.iter().flat_map(|zone| &zone.spans);
        let mut edges: Vec<_> = spans.flat_map(|span| [span.start, span.end]).collect();
        edges.sort_unstable();
        edges.dedup();

        let nobody = Total {
            count: 0,
            origin: Origin::Recording,
        };
        let mut totals = vec![Some(nobody); edges.len()];
        for zone in zones {
            for (total, span) in totals.iter_mut().zip(zone.along(&edges)) {
                *total = match (*total, span) {
                    (Some(total), Some(span)) => Some(total.plus(span, zone)?),
                    _ => None,
                };
            }
        }

        let mut room = Self {
            name: "the room".to_owned(),
            spans: Vec::new(),
        };
        for (&[start, end], total) in edges.array_windows().zip(totals) {
            if let Some(Total { count, origin }) = total {
                let class = count.to_string().into();
                room.spans.push(Span {
                    start,
                    end,
                    class,
                    origin,
                });
            }
        }
        Ok(room)
    }
}
