//! Which of a node's candidates to run, and why, in words.

use tacit_learn::Kind;
use tacit_learn::folds::{ForwardFolds, MIN_EVENTFUL_DAYS, missing_days};
use tacit_learn::score::Expected;

use super::candidate::{Candidate, TrainedCandidate};
use crate::forward::promise;
use crate::node_data::NodeData;
use crate::number::{NumberContender, NumberVerdict};
use crate::recommend::{Recommendation, Verdict, recommend};
use crate::{Baseline, Cost, NumberOutlook, Options, Score, text};

/// What a node gets when there is no truth to choose by. It has few parameters to overfit.
const UNTESTED_CHOICE: Kind = Kind::Lda;

/// More dropped channels than this are counted, and not named.
const MAX_NAMED_CHANNELS: usize = 4;

pub(super) struct Advice {
    /// An index into the candidates.
    pub recommended: Option<usize>,
    pub sentence: String,
    /// Of the recommended candidate, or else of the best.
    pub expected: Option<Expected>,
    pub days_needed: usize,
    /// Empty for a number, whose own are in `number`.
    pub baselines: Vec<Baseline>,
    /// In the place of `expected`, for a number.
    pub number: Option<NumberOutlook>,
}

/// A verdict on a node's candidates.
struct Choice {
    recommended: Option<usize>,
    sentence: String,
}

impl Advice {
    pub fn new(
        node: &NodeData,
        trained: &[TrainedCandidate],
        baselines: Vec<Baseline>,
        streaming: &Cost,
        options: &Options,
    ) -> Self {
        let Choice {
            recommended,
            mut sentence,
        } = Choice::among(node, trained, streaming, options);
        let scores = trained
            .iter()
            .filter_map(|trained| trained.candidate.score.as_ref());
        let score = match recommended {
            Some(index) => trained[index].candidate.score.as_ref(),
            None => scores.min_by(|a, b| b.deciding_f1().total_cmp(&a.deciding_f1())),
        };

        let days_needed = if node.has_truth {
            missing_days(&node.dataset)
        } else {
            MIN_EVENTFUL_DAYS
        };
        if let Some(score) = score {
            sentence = promise(&sentence, score, &baselines, days_needed, options.tolerance);
        }
        Self {
            recommended,
            sentence,
            expected: score.and_then(Score::expected),
            days_needed,
            baselines,
            number: None,
        }
    }

    /// For a number, whose models were tested in `folds`.
    pub fn of_number(
        node: &NodeData,
        trained: &[TrainedCandidate],
        folds: &ForwardFolds,
        options: &Options,
    ) -> Self {
        let contenders = trained.iter().filter_map(|trained| {
            Some(NumberContender {
                errors: trained.candidate.errors.as_ref()?,
                cost: &trained.candidate.cost,
                drops_channels: trained.drops_columns,
            })
        });
        let title = |index: usize| {
            let Candidate {
                model, channels, ..
            } = &trained[index].candidate;
            format!("{model}, on {}", text::list(channels))
        };
        let contenders = Vec::from_iter(contenders);
        let verdict = NumberVerdict::among(&contenders, title, &node.dataset, folds, options);
        Self {
            recommended: verdict.recommended,
            sentence: verdict.sentence.unwrap_or_else(|| node.why_no_model_fits()),
            expected: None,
            days_needed: missing_days(&node.dataset),
            baselines: Vec::new(),
            number: Some(verdict.outlook),
        }
    }
}

impl Choice {
    fn among(
        node: &NodeData,
        trained: &[TrainedCandidate],
        streaming: &Cost,
        options: &Options,
    ) -> Self {
        if trained.is_empty() {
            return Self::against_all(node.why_no_model_fits());
        }

        // Either all candidates have a score or none has, so the indexes agree.
        let contenders: Vec<_> = trained
            .iter()
            .filter_map(TrainedCandidate::contender)
            .collect();
        let class_count = node.dataset.target.classes.len();
        let recommendation = match recommend(&contenders, class_count, options.tolerance) {
            Some(Verdict::Recommended(recommendation)) => recommendation,
            Some(Verdict::NoGood { sentence }) => return Self::against_all(sentence),
            None => return Self::untested(trained),
        };

        let winner = &trained[recommendation.index].candidate;
        let mut sentence = format!(
            "Run {}, {}, on {}: {}",
            winner.model,
            winner.scheme,
            text::list(&winner.channels),
            recommendation.reason(Some(streaming))
        );
        if let Some(saving) = about_dropped_channels(node, winner, &recommendation, options) {
            sentence = format!("{sentence} {saving}");
        }
        Self {
            recommended: Some(recommendation.index),
            sentence,
        }
    }

    fn against_all(sentence: String) -> Self {
        Self {
            recommended: None,
            sentence,
        }
    }

    fn untested(trained: &[TrainedCandidate]) -> Self {
        let index = trained
            .iter()
            .position(|trained| trained.candidate.model == UNTESTED_CHOICE)
            .unwrap_or(0);
        let sentence = format!(
            "Run {}, untested: the labels came from clusters, and those are no test. Label some \
             time in each class yourself to get scores.",
            trained[index].candidate.model
        );
        Self {
            recommended: Some(index),
            sentence,
        }
    }
}

/// What the channels that `winner` leaves off would cost and bring, if there are any.
fn about_dropped_channels(
    node: &NodeData,
    winner: &Candidate,
    recommendation: &Recommendation,
    options: &Options,
) -> Option<String> {
    let mut dropped = node.channel_names(&node.all_columns());
    dropped.retain(|channel| !winner.channels.contains(channel));
    if dropped.is_empty() {
        return None;
    }

    let channels = if dropped.len() > MAX_NAMED_CHANNELS {
        format!("the other {} channels", dropped.len())
    } else {
        text::list(&dropped)
    };
    let added_ua = options
        .profile
        .sensors_ua(&dropped, node.dataset.period.as_seconds());
    let gain = match recommendation.f1_given_up() {
        Some(f1) => format!("at most {f1:.3} of F1"),
        None => "no gain in F1".to_owned(),
    };
    Some(format!(
        "Powering {channels} too would add {added_ua:.1} µA to its {:.1}, for {gain}.",
        winner.cost.current_ua
    ))
}
