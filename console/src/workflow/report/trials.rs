//! Which of a lab's questions count towards a zone's estimate of accuracy.

use std::collections::HashSet;
use std::ops::Range;

use tacit_lab::{Labels, Question, Response, Zone, names};
use tacit_recording::time::LabTime;
use tacit_study::upkeep::{Trial, is_right};

/// The zone's random questions about `span`. One that lapsed counts as skipped if others of its
/// round got a response, and else as never seen.
pub fn of_zone(
    zone: &Zone,
    questions: &[Question],
    labels: &Labels,
    span: &Range<LabTime>,
    now: LabTime,
) -> Vec<Trial> {
    let within = questions
        .iter()
        .filter(|question| span.contains(&question.start));
    let responses =
        Vec::from_iter(within.map(|question| (question, question.response(labels, now))));
    let seen_rounds: HashSet<_> = responses
        .iter()
        .filter(|(_, response)| matches!(response, Response::Answered(_) | Response::Skipped))
        .map(|(question, _)| question.asked)
        .collect();

    let trial = |(question, response): &(&Question, Response)| {
        let was_right = match response {
            Response::Answered(truth) => {
                Some(is_right(truth, &question.believed, zone.number.is_some()))
            }
            Response::Skipped => None,
            Response::Lapsed if seen_rounds.contains(&question.asked) => None,
            Response::Lapsed | Response::Open => return None,
        };
        Some(Trial {
            time: question.start,
            stands_for: question.stands_for?,
            was_right,
        })
    };
    let own = responses
        .iter()
        .filter(|(question, _)| names::same(&question.zone, &zone.name));
    own.filter_map(trial).collect()
}
