//! Which of a zone's candidates to run, and why, in words.

use std::cmp::Reverse;

use itertools::Itertools;
use tacit_learn::Kind;

use super::{Way, ZoneCandidate, ZoneTraining};
use crate::forward::promise;
use crate::recommend::{Contender, Verdict, recommend, weigh_ways, winner_index};
use crate::{Options, text};

const MOST_NAMED_NODES: usize = 8;

/// Fills in what is recommended, and the sentence.
pub(super) fn add_to(zone: &mut ZoneTraining, options: &Options) {
    let contenders = contenders(zone);
    let best = winner_index(&contenders, options.tolerance);
    let (recommended, sentence) =
        match recommend(&contenders, zone.classes.len(), options.tolerance) {
            None => (None, format!("No model fits {}.", zone.name)),
            Some(Verdict::NoGood { sentence }) => (None, sentence),
            Some(Verdict::Recommended(recommendation)) => {
                let winner = &zone.candidates[recommendation.index];
                let mut sentences = vec![format!(
                    "{}: {}",
                    what_to_run(winner),
                    recommendation.reason(None)
                )];
                sentences.extend(about_idle_nodes(winner));
                (Some(recommendation.index), sentences.join(" "))
            }
        };

    let score = best.and_then(|index| zone.candidates[index].score.as_ref());
    zone.sentence = match score {
        Some(score) => promise(
            &sentence,
            score,
            &zone.baselines,
            zone.days_needed,
            options.tolerance,
        ),
        None => sentence,
    };
    zone.expected = score.and_then(|score| score.expected());
    zone.recommended = recommended;
    zone.best = best;
    if let Some(index) = recommended {
        zone.notes.extend(about_lost_nodes(&zone.candidates[index]));
    }
}

fn contenders(zone: &ZoneTraining) -> Vec<Contender<'_>> {
    let contenders = zone.candidates.iter().map(|candidate| Contender {
        score: candidate
            .score
            .as_ref()
            .expect("a zone of classes has scores"),
        cost: &candidate.cost,
        scheme: candidate.scheme,
        kind: candidate.model.unwrap_or(Kind::Lda),
        drops_channels: candidate.drops_channels,
        tested_bytes: candidate.cost.model_bytes,
        handicap: 0.0,
    });
    let mut contenders: Vec<_> = contenders.collect();
    weigh_ways(&mut contenders, zone.days_needed == 0);
    contenders
}

fn what_to_run(winner: &ZoneCandidate) -> String {
    let reads = winner.reads();
    let model = winner.model.map_or("", Kind::name);
    match winner.way {
        Way::Single => format!("Run {model} on one node alone, from {reads}"),
        Way::Vote => format!("Let the nodes vote, from {reads}"),
        Way::Fused => format!("Run {model}, fused, from {reads}"),
        Way::Sink => format!(
            "Run {model} at the sink, under {}, from {reads}",
            winner.scheme
        ),
    }
}

pub(super) fn about_idle_nodes(winner: &ZoneCandidate) -> Option<String> {
    let names = match winner.idle.len() {
        0 => return None,
        1 => {
            let name = &winner.idle[0];
            return Some(format!(
                "{name} adds nothing: it is told to sleep, and can be moved."
            ));
        }
        2..=MOST_NAMED_NODES => text::list(&winner.idle),
        count => format!("The other {count} nodes"),
    };
    Some(format!(
        "{names} add nothing: they are told to sleep, and can be moved."
    ))
}

/// What the loss of each member alone would leave. Of many, only the worst losses are named.
pub(super) fn about_lost_nodes(winner: &ZoneCandidate) -> Option<String> {
    if winner.members.len() < 2 || winner.way == Way::Vote {
        return None;
    }
    // The fallbacks come the best first.
    let rank_without = |name: &String| {
        let mut fallbacks = winner.fallbacks.iter();
        fallbacks.position(|fallback| !fallback.nodes.contains(name))
    };
    let names = winner.members.iter().map(|member| &member.name);
    let worst_first = names.sorted_by_key(|name| Reverse(rank_without(name).unwrap_or(usize::MAX)));
    let (mut figures, mut needed) = (Vec::new(), Vec::new());
    for name in worst_first.take(MOST_NAMED_NODES) {
        match rank_without(name) {
            Some(rank) => figures.push(format!(
                "{} without {name}",
                winner.fallbacks[rank].figure()
            )),
            None => needed.push(name.as_str()),
        }
    }
    let score = match winner.errors {
        Some(_) => "mean error",
        None => "F1",
    };
    let mut outcomes = Vec::new();
    if !figures.is_empty() {
        outcomes.push(format!("the {score} is at best {}", figures.join(", ")));
    }
    if !needed.is_empty() {
        outcomes.push(format!(
            "the zone is unknown without {}",
            needed.join(" or ")
        ));
    }
    Some(format!("If a node is lost, {}.", outcomes.join(", and ")))
}
