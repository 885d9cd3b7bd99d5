//! Where a model says one class and the label another. Either may be the one that is wrong.

use std::ops::Range;

use itertools::Itertools;
use tacit_lab::names;
use tacit_learn::score::Deviation;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{LabelNumber, Mark, Timeline};

/// The stretches of `span`, in order, that differ for longer than `slack`: a model cannot follow a
/// label until its next sample. What is none of the zone's `classes`, such as a cluster's number or
/// a label of the node's earlier zone, never differs. Without classes, numbers differ when they are
/// more than one apart.
pub fn disagreements(
    answers: &Timeline<Mark>,
    labels: &Timeline<Mark>,
    classes: &[String],
    span: Range<LabTime>,
    slack: Length,
) -> Vec<Range<LabTime>> {
    let is_class = |answer: &str| classes.iter().any(|class| names::same(class, answer));
    let differ_at = |time| match (answers.at(time).class(), labels.at(time).class()) {
        (Some(answer), Some(label)) if classes.is_empty() => {
            let numbers = LabelNumber::value_of(label).zip(LabelNumber::value_of(answer));
            numbers.is_some_and(|(label, answer)| !Deviation::is_within_one(label, answer))
        }
        (Some(answer), Some(label)) => {
            is_class(answer) && is_class(label) && !names::same(answer, label)
        }
        _ => false,
    };
    let join_if_adjacent = |earlier: Range<LabTime>, later: Range<LabTime>| {
        if earlier.end == later.start {
            Ok(earlier.start..later.end)
        } else {
            Err((earlier, later))
        }
    };
    labels
        .pieces(span)
        .flat_map(|piece| answers.pieces(piece))
        .filter(|piece| differ_at(piece.start))
        .coalesce(join_if_adjacent)
        .filter(|stretch| stretch.end - stretch.start > slack)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timeline(marks: &[(i64, &str)]) -> Timeline<Mark> {
        let mut timeline = Timeline::default();
        for &(start, class) in marks {
            timeline.paint(LabTime(start)..LabTime::MAX, Mark::answer(class));
        }
        timeline
    }

    #[test]
    fn only_lasting_differences_between_known_classes_count() {
        let labels = timeline(&[(0, "a"), (100, "b"), (200, ""), (300, "a")]);
        let answers = timeline(&[
            (0, "a"),
            (102, "b"),
            (150, "a"),
            (170, "c"),
            (300, "cluster 1"),
        ]);
        let classes = ["a", "b", "c"].map(str::to_owned);
        let found = disagreements(
            &answers,
            &labels,
            &classes,
            LabTime(0)..LabTime(400),
            Length(5),
        );
        let expected = LabTime(150)..LabTime(200);
        assert_eq!(found, [expected]);
    }

    #[test]
    fn numbers_differ_when_they_are_more_than_one_apart() {
        let labels = timeline(&[(0, "10"), (200, "21.5")]);
        let answers = timeline(&[(0, "11"), (100, "12"), (200, "20.5"), (300, "cluster 1")]);
        let found = disagreements(&answers, &labels, &[], LabTime(0)..LabTime(400), Length(5));
        let expected = LabTime(100)..LabTime(200);
        assert_eq!(found, [expected]);
    }
}
