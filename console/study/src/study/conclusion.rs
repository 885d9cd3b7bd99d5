//! Weighing a study's results against each other.

use itertools::Itertools;
use tacit_learn::Scheme;
use tacit_learn::folds::missing_days;

use super::context::StudyContext;
use super::result::SchemeResult;
use crate::forward::promise;
use crate::recommend::{Contender, Recommendation, Verdict, recommend, weigh_ways};
use crate::{Baseline, Options, Score};

pub(super) struct Conclusion {
    /// Whether every result has a score on days left out.
    pub goes_by_days: bool,
    /// For the forward test, which the results have, to decide.
    pub has_too_few_days: bool,
    /// An index into the results.
    pub recommended: Option<usize>,
    pub sentence: String,
}

impl Conclusion {
    /// Also marks the best trade-offs among `results`. `None` if there are no results.
    pub fn draw(
        results: &mut [SchemeResult],
        baselines: &[Baseline],
        context: &StudyContext,
    ) -> Option<Self> {
        let StudyContext {
            dataset, options, ..
        } = context;
        // The two kinds of folds do not compare, so days count only if every result has them.
        let goes_by_days = results
            .iter()
            .all(|result| result.score.macro_f1_by_day.is_some());
        if !goes_by_days {
            forget_days(results);
        }
        mark_best_trade_offs(results);

        // As in training: with few days, the ways of a zone are ranked on the paper's tests.
        let has_ways = results.iter().any(|result| result.scheme == Scheme::Fused);
        let days_needed = missing_days(dataset);
        let has_days = days_needed == 0;
        let has_too_few_days = has_ways && !has_days && context.forward.is_some();
        let scores: Vec<_> = results
            .iter()
            .map(|result| Score {
                outlook: result.score.outlook.clone().filter(|_| !has_too_few_days),
                ..result.score.clone()
            })
            .collect();
        let mut contenders: Vec<_> = results
            .iter()
            .zip(&scores)
            .map(|(result, score)| contender(result, score, options))
            .collect();
        if has_ways {
            weigh_ways(&mut contenders, has_days);
        }
        let class_count = dataset.target.classes.len();
        let (recommended, sentence) = match recommend(&contenders, class_count, options.tolerance)?
        {
            Verdict::Recommended(recommendation) => {
                let score = &results[recommendation.index].score;
                let mut advice = explain(&recommendation, results, context);
                if has_too_few_days {
                    advice += &about_later_rows(score);
                }
                let sentence = promise(&advice, score, baselines, days_needed, options.tolerance);
                (Some(recommendation.index), sentence)
            }
            Verdict::NoGood { sentence } => (None, sentence),
        };
        Some(Self {
            goes_by_days,
            has_too_few_days,
            recommended,
            sentence,
        })
    }
}

fn about_later_rows(score: &Score) -> String {
    let f1 = score.deciding_f1();
    format!(" On later rows it scores {f1:.3}, having learned from only the first part.")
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

fn contender<'a>(result: &'a SchemeResult, score: &'a Score, options: &Options) -> Contender<'a> {
    let cannot_run = result.scheme == Scheme::Shewhart && !options.always_streaming.is_empty();
    Contender {
        score,
        cost: if score.outlook.is_some() {
            result.deciding_cost()
        } else {
            &result.cost
        },
        scheme: result.scheme,
        kind: result.model,
        drops_channels: false,
        tested_bytes: result.deciding_cost().model_bytes,
        handicap: if cannot_run { 1.0 } else { 0.0 },
    }
}

fn explain(
    recommendation: &Recommendation,
    results: &[SchemeResult],
    context: &StudyContext,
) -> String {
    let winner = &results[recommendation.index];
    let streaming = match winner.scheme {
        Scheme::Full => None,
        _ => results.iter().find(|result| result.scheme == Scheme::Full),
    };
    let reason = recommendation.reason(streaming.map(|result| &result.cost));
    let place = match winner.scheme {
        Scheme::Full | Scheme::Shewhart => "at the sink",
        Scheme::Fused => "shared among the nodes",
        _ => "on the nodes",
    };

    let mut sentence = format!(
        "Run {}, with {} {place}: {reason}",
        winner.experiment, winner.model
    );
    let has_channels_to_drop = context.dataset.columns.len() > winner.nodes.len();
    let mut zones = context
        .recording
        .nodes
        .iter()
        .filter_map(|node| node.zone.as_ref());
    if matches!(winner.scheme, Scheme::Full | Scheme::Shewhart) && !zones.all_equal() {
        sentence += &format!(
            " Deployed, each zone gets a model of its own: `tacit train --scheme {} --model {}` tests those.",
            winner.scheme, winner.model
        );
    } else if has_channels_to_drop && winner.scheme != Scheme::Fused {
        sentence += " That is with every sensor powered: training finds those that can stay off.";
    }
    sentence
}
