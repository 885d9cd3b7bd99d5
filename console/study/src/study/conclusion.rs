//! Weighing a study's results against each other.

use tacit_learn::Scheme;
use tacit_learn::folds::missing_days;
use tacit_recording::Dataset;

use super::result::SchemeResult;
use crate::forward::promise;
use crate::recommend::{Contender, Recommendation, Verdict, recommend};
use crate::{Baseline, Options};

pub(super) struct Conclusion {
    /// Whether every result has a score on days left out.
    pub goes_by_days: bool,
    /// An index into the results.
    pub recommended: Option<usize>,
    pub sentence: String,
}

impl Conclusion {
    /// Also marks the best trade-offs among `results`. `None` if there are no results.
    pub fn draw(
        results: &mut [SchemeResult],
        baselines: &[Baseline],
        dataset: &Dataset,
        options: &Options,
    ) -> Option<Self> {
        // The two kinds of folds do not compare, so days count only if every result has them.
        let goes_by_days = results
            .iter()
            .all(|result| result.score.macro_f1_by_day.is_some());
        if !goes_by_days {
            forget_days(results);
        }
        mark_best_trade_offs(results);

        let contenders: Vec<_> = results.iter().map(contender).collect();
        let class_count = dataset.target.classes.len();
        let conclusion = match recommend(&contenders, class_count, options.tolerance)? {
            Verdict::Recommended(recommendation) => {
                let score = &results[recommendation.index].score;
                let reason = explain(&recommendation, results, dataset);
                let sentence = promise(
                    &reason,
                    score,
                    baselines,
                    missing_days(dataset),
                    options.tolerance,
                );
                Self {
                    goes_by_days,
                    recommended: Some(recommendation.index),
                    sentence,
                }
            }
            Verdict::NoGood { sentence } => Self {
                goes_by_days,
                recommended: None,
                sentence,
            },
        };
        Some(conclusion)
    }
}

fn forget_days(results: &mut [SchemeResult]) {
    for result in results {
        result.score.macro_f1_by_day = None;
        result.score.accuracy_by_day = None;
        result.predictions.by_day = None;
    }
}

fn mark_best_trade_offs(results: &mut [SchemeResult]) {
    let mut quietest_first: Vec<_> = results.iter_mut().collect();
    quietest_first.sort_by(|a, b| {
        let by_packets = a.packets().cmp(&b.packets());
        by_packets.then(b.f1().total_cmp(&a.f1()))
    });

    let mut best_f1 = f64::NEG_INFINITY;
    for result in quietest_first {
        result.best_trade_off = result.f1() > best_f1;
        best_f1 = best_f1.max(result.f1());
    }
}

fn contender(result: &SchemeResult) -> Contender<'_> {
    Contender {
        score: &result.score,
        cost: result.deciding_cost(),
        kind: result.model,
        drops_channels: false,
        tested_bytes: result.deciding_cost().model_bytes,
        handicap: 0.0,
    }
}

fn explain(recommendation: &Recommendation, results: &[SchemeResult], dataset: &Dataset) -> String {
    let winner = &results[recommendation.index];
    let streaming = match winner.scheme {
        Scheme::Full => None,
        _ => results.iter().find(|result| result.scheme == Scheme::Full),
    };
    let reason = recommendation.reason(streaming.map(|result| &result.cost));
    let place = if winner.scheme.is_on_node() {
        "on the nodes"
    } else {
        "at the sink"
    };

    let mut sentence = format!(
        "Run {}, with {} {place}: {reason}",
        winner.experiment, winner.model
    );
    let has_channels_to_drop = dataset.columns.len() > winner.nodes.len();
    if has_channels_to_drop {
        sentence += " That is with every sensor powered: training finds those that can stay off.";
    }
    sentence
}
