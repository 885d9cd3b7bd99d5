//! What holds at each time: a zone's truth, a model's answer or the sink's belief.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::time::LabTime;

/// A value for every time there is. It starts out as `T::default()`, which stands for unknown.
///
/// ```
/// use tacit_recording::Timeline;
/// use tacit_recording::time::LabTime;
///
/// let mut door = Timeline::default();
/// door.paint(LabTime(10)..LabTime::MAX, Some("shut"));
/// door.paint(LabTime(20)..LabTime(30), Some("open"));
///
/// assert_eq!(*door.at(LabTime(5)), None);
/// assert_eq!(*door.at(LabTime(25)), Some("open"));
/// assert_eq!(*door.at(LabTime(35)), Some("shut"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timeline<T> {
    /// By their start. Neighbours always differ.
    values: BTreeMap<LabTime, T>,
    /// What holds before the first of them.
    unknown: T,
}

impl<T> Timeline<T> {
    pub const fn new(unknown: T) -> Self {
        Self {
            values: BTreeMap::new(),
            unknown,
        }
    }
}

impl<T: Clone + PartialEq> Timeline<T> {
    /// Covers whatever `span` held.
    pub fn paint(&mut self, span: Range<LabTime>, value: T) {
        if span.is_empty() {
            return;
        }
        let after = self.at(span.end).clone();
        let covered = self.values.extract_if(span.start..=span.end, |_, _| true);
        covered.for_each(drop);

        if span.end != LabTime::MAX && after != value {
            self.values.insert(span.end, after);
        }
        if *self.at(span.start) != value {
            self.values.insert(span.start, value);
        }
    }

    pub fn at(&self, time: LabTime) -> &T {
        let latest = self.values.range(..=time).next_back();
        latest.map_or(&self.unknown, |(_, value)| value)
    }

    /// When the value at `time` began.
    pub fn since(&self, time: LabTime) -> Option<LabTime> {
        self.values
            .range(..=time)
            .next_back()
            .map(|(&start, _)| start)
    }

    /// What holds after the last change.
    pub fn last(&self) -> &T {
        self.at(LabTime::MAX)
    }

    pub fn last_change(&self) -> Option<LabTime> {
        self.since(LabTime::MAX)
    }

    /// The times in `span` at which the value changes.
    pub fn changes(&self, span: Range<LabTime>) -> impl Iterator<Item = LabTime> {
        let within = self.values.range(span.start..span.end.max(span.start));
        within.map(|(&start, _)| start)
    }

    /// `span` cut wherever the value changes.
    pub fn pieces(&self, span: Range<LabTime>) -> impl Iterator<Item = Range<LabTime>> {
        let starts = [span.start].into_iter().chain(self.changes(span.clone()));
        let ends = self.changes(span.clone()).chain([span.end]);
        starts
            .zip(ends)
            .map(|(start, end)| start..end)
            .filter(|piece| !piece.is_empty())
    }

    /// The known pieces of `span`, with their values. One that still holds ends with `span`.
    pub fn stretches(&self, span: Range<LabTime>) -> impl Iterator<Item = (Range<LabTime>, &T)> {
        self.pieces(span)
            .map(|piece| (piece.clone(), self.at(piece.start)))
            .filter(|(_, value)| **value != self.unknown)
    }

    /// What `convert` makes of each value in `span`. Other times are unknown.
    pub fn map<U: Clone + Default + PartialEq>(
        &self,
        span: Range<LabTime>,
        convert: impl Fn(&T) -> U,
    ) -> Timeline<U> {
        Timeline::merge(span, &[self], |values| convert(values[0]))
    }

    /// Forgets all but the last `count` changes.
    pub fn keep_last(&mut self, count: usize) {
        while self.values.len() > count {
            self.values.pop_first();
        }
    }
}

impl<T: Clone + Default + PartialEq> Timeline<T> {
    /// What `combine` makes of the values that `parts` have at each time in `span`. Other times are
    /// unknown.
    pub fn merge<Part: Clone + PartialEq>(
        span: Range<LabTime>,
        parts: &[&Timeline<Part>],
        combine: impl Fn(&[&Part]) -> T,
    ) -> Self {
        let mut starts: Vec<_> = parts
            .iter()
            .flat_map(|part| part.changes(span.clone()))
            .collect();
        starts.push(span.start);
        starts.sort_unstable();
        starts.dedup();

        let mut merged = Self::default();
        let mut values = Vec::new();
        for start in starts {
            values.clear();
            values.extend(parts.iter().map(|part| part.at(start)));
            merged.paint(start..span.end, combine(&values));
        }
        merged
    }
}

impl Timeline<bool> {
    /// The times at which there are some `flags`, and all of them are set.
    pub fn where_all(flags: &[&Self]) -> Vec<Range<LabTime>> {
        if flags.is_empty() || flags.iter().any(|flag| flag.last_change().is_none()) {
            return Vec::new();
        }
        let all = Self::merge(LabTime::ALWAYS, flags, |flags| {
            flags.iter().all(|&&is_set| is_set)
        });
        let stretches = all.stretches(LabTime::ALWAYS);
        stretches
            .filter(|(_, is_set)| **is_set)
            .map(|(span, _)| span)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const END: usize = 21;

    fn time(tick: usize) -> LabTime {
        if tick == END {
            LabTime::MAX
        } else {
            LabTime(tick as i64)
        }
    }

    /// With the array that it should equal.
    fn painted(random: &mut fastrand::Rng) -> (Timeline<u8>, [u8; END]) {
        let mut timeline = Timeline::default();
        let mut expected = [0; END];
        for _ in 0..8 {
            let start = random.usize(..END - 1);
            let end = random.usize(start..=END);
            let value = random.u8(..3);
            timeline.paint(time(start)..time(end), value);
            expected[start..end].fill(value);
        }
        (timeline, expected)
    }

    fn sampled(timeline: &Timeline<u8>) -> [u8; END] {
        std::array::from_fn(|tick| *timeline.at(time(tick)))
    }

    #[test]
    fn painting_matches_an_array() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (timeline, expected) = painted(&mut random);
            let known_runs = expected.chunk_by(u8::eq).filter(|run| run[0] != 0);
            assert_eq!(sampled(&timeline), expected);
            assert_eq!(
                timeline.stretches(LabTime::ALWAYS).count(),
                known_runs.count()
            );
        }
    }

    #[test]
    fn merging_matches_an_array_within_its_span() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let (first, first_values) = painted(&mut random);
            let (second, second_values) = painted(&mut random);
            let sums = Timeline::merge(time(3)..time(17), &[&first, &second], |values| {
                values[0] + values[1]
            });
            let mut expected = [0; END];
            for tick in 3..17 {
                expected[tick] = first_values[tick] + second_values[tick];
            }
            assert_eq!(sampled(&sums), expected);
        }
    }
}
