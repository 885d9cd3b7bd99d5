//! Where a model says one class and the label another. Either may be the one that is wrong.

use std::ops::Range;

use tacit_lab::time::Millis;
use tacit_lab::{Mark, Timeline, names};

/// The stretches of `span`, in order, that differ for longer than `slack`: a model cannot follow a label until
/// its next sample. An answer that is none of the zone's `classes`, such as a cluster's number, never differs.
pub fn disagreements(
    answers: &Timeline,
    labels: &Timeline,
    classes: &[String],
    span: Range<Millis>,
    slack: Millis,
) -> Vec<Range<Millis>> {
    let differ = |answer: &Mark, label: &Mark| {
        answer
            .class()
            .zip(label.class())
            .is_some_and(|(answer, label)| {
                !names::same(answer, label)
                    && classes.iter().any(|class| names::same(class, answer))
            })
    };
    let pieces = labels.pieces(span).flat_map(|piece| answers.pieces(piece));
    let mut found: Vec<Range<Millis>> = Vec::new();
    for piece in pieces.filter(|piece| differ(answers.at(piece.start), labels.at(piece.start))) {
        match found.last_mut() {
            Some(last) if last.end == piece.start => last.end = piece.end,
            _ => found.push(piece),
        }
    }
    found.retain(|stretch| stretch.end - stretch.start > slack);
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::review::answers::answer;

    fn timeline(marks: &[(Millis, &str)]) -> Timeline {
        let mut timeline = Timeline::default();
        marks
            .iter()
            .for_each(|&(start, class)| timeline.paint(start..Millis::MAX, answer(class)));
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
        let found = disagreements(&answers, &labels, &classes, 0..400, 5);
        assert_eq!(
            found
                .iter()
                .map(|it| (it.start, it.end))
                .collect::<Vec<_>>(),
            [(150, 200)]
        );
    }
}
