//! What holds at each time: a zone's labels, or the sink's belief.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tacit_recording::{Origin, Span};

use crate::time::Millis;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// Nobody was watching.
    #[default]
    Unknown,
    /// Set aside on purpose.
    Excluded,
    Class(Arc<str>, Origin),
}

impl Mark {
    pub fn class(&self) -> Option<&Arc<str>> {
        match self {
            Self::Class(class, _) => Some(class),
            _ => None,
        }
    }
}

/// A mark that still holds ends at `Millis::MAX`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub span: Range<Millis>,
    pub mark: Mark,
}

/// The marks by their start. Neighbours always differ.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timeline<T = Mark> {
    marks: BTreeMap<Millis, T>,
    /// What holds before the first mark.
    unknown: T,
}

impl<T: Clone + PartialEq> Timeline<T> {
    /// Covers whatever `span` held.
    pub fn paint(&mut self, span: Range<Millis>, mark: T) {
        if span.is_empty() {
            return;
        }
        let after = self.at(span.end).clone();
        self.marks
            .extract_if(span.start..=span.end, |_, _| true)
            .for_each(drop);
        if span.end != Millis::MAX && after != mark {
            self.marks.insert(span.end, after);
        }
        if *self.at(span.start) != mark {
            self.marks.insert(span.start, mark);
        }
    }

    pub fn at(&self, time: Millis) -> &T {
        self.marks
            .range(..=time)
            .next_back()
            .map_or(&self.unknown, |(_, mark)| mark)
    }

    /// When the mark at `time` began.
    pub fn since(&self, time: Millis) -> Option<Millis> {
        self.marks
            .range(..=time)
            .next_back()
            .map(|(&start, _)| start)
    }

    /// The times in `span` at which the mark changes.
    pub fn changes(&self, span: Range<Millis>) -> impl Iterator<Item = Millis> {
        self.marks
            .range(span.start..span.end.max(span.start))
            .map(|(&start, _)| start)
    }

    /// `span` cut wherever the mark changes.
    pub fn pieces(&self, span: Range<Millis>) -> impl Iterator<Item = Range<Millis>> {
        let ends = self.changes(span.clone()).chain([span.end]);
        ends.scan(span.start, |start, end| {
            Some(std::mem::replace(start, end)..end)
        })
        .filter(|piece| !piece.is_empty())
    }

    /// Forgets all but the last `count` changes.
    pub fn keep_last(&mut self, count: usize) {
        while self.marks.len() > count {
            self.marks.pop_first();
        }
    }
}

impl Timeline {
    pub const EMPTY: &Self = &Self {
        marks: BTreeMap::new(),
        unknown: Mark::Unknown,
    };

    /// The known stretches, cut to `span`.
    pub fn stretches(&self, span: Range<Millis>) -> Vec<Stretch> {
        let stretches = self.pieces(span).map(|span| Stretch {
            mark: self.at(span.start).clone(),
            span,
        });
        stretches
            .filter(|stretch| stretch.mark != Mark::Unknown)
            .collect()
    }

    /// The labelled stretches, cut to `span`.
    pub fn spans(&self, span: Range<Millis>) -> Vec<Span> {
        let labelled = self
            .stretches(span)
            .into_iter()
            .filter_map(|Stretch { span, mark }| match mark {
                Mark::Class(class, origin) => Some(Span {
                    start: span.start,
                    end: span.end,
                    class,
                    origin,
                }),
                _ => None,
            });
        labelled.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn painting_matches_an_array_of_marks() {
        let mut random = fastrand::Rng::with_seed(1);
        let marks = [
            Mark::Unknown,
            Mark::Excluded,
            Mark::Class("a".into(), Origin::Person),
        ];
        for _ in 0..300 {
            let (mut timeline, mut expected) =
                (Timeline::<Mark>::default(), vec![Mark::Unknown; 21]);
            for _ in 0..8 {
                let (start, end, mark) = (
                    random.usize(..20),
                    random.usize(..=21),
                    &marks[random.usize(..3)],
                );
                timeline.paint(
                    start as Millis..if end == 21 {
                        Millis::MAX
                    } else {
                        end as Millis
                    },
                    mark.clone(),
                );
                expected[start..end.max(start)].fill(mark.clone());
            }
            assert_eq!(
                (0..21)
                    .map(|time| timeline.at(time).clone())
                    .collect::<Vec<_>>(),
                expected
            );
            let runs = expected
                .chunk_by(|a, b| a == b)
                .filter(|run| run[0] != Mark::Unknown);
            assert_eq!(timeline.stretches(0..21).len(), runs.count());
        }
    }
}
