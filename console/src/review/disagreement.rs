//! Where a model says one class and the label another. Either may be the one that is wrong.

use std::ops::Range;

use tacit_lab::names;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Timeline};

/// The stretches of `span`, in order, that differ for longer than `slack`: a model cannot follow a label until
/// its next sample. An answer that is none of the zone's `classes`, such as a cluster's number, never differs.
pub fn disagreements(
    answers: &Timeline<Mark>,
    labels: &Timeline<Mark>,
    classes: &[String],
    span: Range<LabTime>,
    slack: Length,
) -> Vec<Range<LabTime>> {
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
    let mut found: Vec<Range<LabTime>> = Vec::new();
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

    fn timeline(marks: &[(LabTime, &str)]) -> Timeline<Mark> {
        let mut timeline = Timeline::default();
        marks
            .iter()
            .for_each(|&(start, class)| timeline.paint(start..LabTime::MAX, Mark::answer(class)));
        timeline
    }

    #[test]
    fn only_lasting_differences_between_known_classes_count() {
        let labels = timeline(&[
            (LabTime(0), "a"),
            (LabTime(100), "b"),
            (LabTime(200), ""),
            (LabTime(300), "a"),
        ]);
        let answers = timeline(&[
            (LabTime(0), "a"),
            (LabTime(102), "b"),
            (LabTime(150), "a"),
            (LabTime(170), "c"),
            (LabTime(300), "cluster 1"),
        ]);
        let classes = ["a", "b", "c"].map(str::to_owned);
        let found = disagreements(
            &answers,
            &labels,
            &classes,
            LabTime(0)..LabTime(400),
            Length(5),
        );
        assert_eq!(
            found
                .iter()
                .map(|it| (it.start.0, it.end.0))
                .collect::<Vec<_>>(),
            [(150, 200)]
        );
    }
}
