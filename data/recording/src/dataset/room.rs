//! The label of a room that several zones make up.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::DatasetError;
use crate::time::LabTime;
use crate::{NodeLog, Origin, Recording, Span, Timeline, ZoneLog, class_count};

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
            origin: if self.origin.is_test() {
                span.origin
            } else {
                self.origin
            },
        })
    }
}

/// A time in which no node moves.
pub struct Watch<'a> {
    pub time: Range<LabTime>,
    /// The zones that have both a node and labels.
    pub zones: Vec<&'a ZoneLog>,
}

impl<'a> Watch<'a> {
    /// All time, cut wherever one of `nodes` moves. If none is ever in a zone, every zone counts.
    pub fn all(recording: &'a Recording, nodes: &[&NodeLog]) -> Vec<Self> {
        let placements: Vec<_> = nodes.iter().map(|node| node.placement()).collect();
        let is_any_placed = placements.iter().any(|node| node.stays().next().is_some());
        let mut moves = Timeline::default();
        let changes = placements
            .iter()
            .flat_map(|node| node.changes(LabTime::ALWAYS));
        for time in BTreeSet::from_iter(changes) {
            moves.paint(time..LabTime::MAX, Some(time));
        }

        let watches = moves.pieces(LabTime::ALWAYS).map(|time| {
            let names: HashSet<_> = placements
                .iter()
                .flat_map(|node| node.at(time.start))
                .collect();
            let zones = recording
                .zones
                .iter()
                .filter(|zone| !zone.spans.is_empty())
                .filter(|zone| !is_any_placed || names.contains(&zone.name))
                .collect();
            Self { time, zones }
        });
        watches.collect()
    }
}

impl ZoneLog {
    /// The labels of the zones that `nodes` are in at each time. One zone gives its own, and if
    /// there are ever several, all give their [`sum`](Self::sum).
    pub fn room(recording: &Recording, nodes: &[&NodeLog]) -> Result<Option<Self>, DatasetError> {
        let watches = Watch::all(recording, nodes);
        let is_summed = watches.iter().any(|watch| watch.zones.len() > 1);
        let mut room: Option<Self> = None;
        for Watch { time, zones } in watches {
            let part = match zones[..] {
                [] => continue,
                [only] if !is_summed => only,
                _ => &Self::sum(&zones)?,
            };
            let room = room.get_or_insert_default();
            room.name.clone_from(&part.name);
            room.empty.clone_from(&part.empty);
            room.holds_numbers |= part.holds_numbers;
            room.spans.extend(part.within(time));
        }
        Ok(room)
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
            ..Self::default()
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
        room.holds_numbers =
            zones.iter().any(|zone| zone.holds_numbers) || room.has_too_many_classes();
        Ok(room)
    }
}
