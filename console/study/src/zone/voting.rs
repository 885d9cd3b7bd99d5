//! A zone that its nodes' own models decide: the best of them alone, or all by a vote.

use itertools::Itertools;
use rayon::prelude::*;
use tacit_learn::features::Features;
use tacit_learn::fusion::class_label;
use tacit_learn::score::Risks;
use tacit_protocol::Label;

use super::candidate::MemberChannels;
use super::testing::Scored;
use super::{Deployment, Way, ZoneCandidate, ZoneData};
use crate::forward::ForwardTest;
use crate::node_evaluation::Evaluator;
use crate::progress::ProgressCounter;
use crate::train::Finalist;
use crate::vote::Zone;
use crate::{Cost, Error, Options, Score};

/// A finalist in the zone's folds.
struct Voter<'a> {
    finalist: &'a Finalist<'a>,
    /// For each fold, on the zone's rows.
    labels: Vec<Vec<Label>>,
    cost: Cost,
}

pub(super) fn candidates(
    zone: &ZoneData,
    finalists: &[&Finalist],
    options: &Options,
    progress: &ProgressCounter,
) -> Result<Vec<ZoneCandidate>, Error> {
    let tested = finalists
        .par_iter()
        .map(|finalist| Voter::test(finalist, zone, options, progress));
    let mut voters = Vec::new();
    for voter in tested.collect::<Vec<_>>() {
        match voter {
            Ok(voter) => voters.push(voter),
            // Its model does not fit in one of the zone's folds, so nothing speaks for it.
            Err(Error::Train(_)) => {}
            Err(fatal) => return Err(fatal),
        }
    }

    let alone = voters
        .par_iter()
        .map(|voter| candidate(zone, std::slice::from_ref(voter), options));
    let f1 = |candidate: &ZoneCandidate| candidate.score.as_ref().map_or(0.0, Score::deciding_f1);
    let best_alone = alone
        .collect::<Vec<_>>()
        .into_iter()
        .min_by(|one, other| f1(other).total_cmp(&f1(one)));
    let vote = (voters.len() > 1).then(|| candidate(zone, &voters, options));
    Ok(best_alone.into_iter().chain(vote).collect())
}

impl<'a> Voter<'a> {
    fn test(
        finalist: &'a Finalist,
        zone: &ZoneData,
        options: &Options,
        progress: &ProgressCounter,
    ) -> Result<Self, Error> {
        let Finalist {
            node,
            recipe,
            channel_set,
            ..
        } = finalist;
        let mut labels = Vec::new();
        let mut costs = Vec::new();
        if !zone.has_days() {
            let evaluator = Evaluator::new(node, &channel_set.columns, options, progress);
            let tested = evaluator.held_out(&[*recipe])?.remove(0)?;
            labels = vec![tested.predictions.paper; zone.test().count()];
            costs.push(tested.cost);
        }
        if let Some(zone_test) = &zone.forward {
            let test = ForwardTest::new(&node.dataset, zone_test.folds.clone());
            let columns = channel_set.columns.in_other_folds(node, &test.folds);
            let evaluator = Evaluator::new(node, &columns, options, progress);
            let tested = evaluator
                .forward(&test, &[*recipe], &channel_set.inputs)?
                .remove(0)?;
            labels.extend(tested.beliefs);
            costs.push(tested.cost);
        }
        // That of the test that decides.
        let cost = costs.swap_remove(0);

        Ok(Self {
            finalist,
            labels: zone.on_its_rows(&node.dataset, &labels, Label::NONE),
            cost: cost.with_model_bytes(finalist.candidate.cost.model_bytes),
        })
    }
}

fn candidate(zone: &ZoneData, voters: &[Voter], options: &Options) -> ZoneCandidate {
    let finalists = || voters.iter().map(|voter| voter.finalist);
    let own = || finalists().map(|finalist| &finalist.candidate);

    let labels: Vec<_> = (0..voters[0].labels.len())
        .map(|fold| vote(zone, voters, fold, options))
        .collect();
    let outlooks = own().filter_map(|own| own.score.as_ref()?.outlook.as_ref());
    let risks = Risks::mean(&outlooks.map(|outlook| outlook.risks).collect_vec());

    let features = own().map(|own| own.features);
    let features = features.find_or_first(|features| features.reads_clock());
    let features = features.expect("there is a voter");
    let scored = zone.score(&labels, features, risks);
    let costs = voters.iter().map(|voter| voter.cost.clone());
    of_own_models(
        zone,
        &finalists().collect_vec(),
        costs,
        features,
        scored,
        options,
    )
}

/// `costs` has one for each of `finalists`.
pub(super) fn of_own_models(
    zone: &ZoneData,
    finalists: &[&Finalist],
    costs: impl IntoIterator<Item = Cost>,
    features: Features,
    scored: Scored,
    options: &Options,
) -> ZoneCandidate {
    let names = Vec::from_iter(finalists.iter().map(|finalist| finalist.node.name.clone()));
    let own = || finalists.iter().map(|finalist| &finalist.candidate);
    let first = &finalists[0].candidate;
    ZoneCandidate {
        way: if finalists.len() == 1 {
            Way::Single
        } else {
            Way::Vote
        },
        scheme: first.scheme,
        model: own().map(|own| own.model).all_equal_value().ok(),
        members: names
            .iter()
            .zip(own())
            .map(|(name, own)| MemberChannels::of(name, &own.saved_model))
            .collect(),
        idle: zone.others(&names),
        thresholds: None,
        fallbacks: Vec::new(),
        features,
        behaviour: first.behaviour.clone().filter(|_| finalists.len() == 1),
        score: scored.score,
        errors: scored.errors,
        macro_f1_later_rows: scored.macro_f1_later_rows,
        cost: zone.total_cost(names.iter().cloned().zip(costs), options),
        drops_channels: finalists
            .iter()
            .all(|finalist| finalist.channel_set.drops_columns),
        deployment: Deployment::OwnModels(
            names
                .iter()
                .cloned()
                .zip(finalists.iter().map(|finalist| finalist.index))
                .collect(),
        ),
    }
}

/// The zone's label on each of its rows, by its rule.
fn vote(zone: &ZoneData, voters: &[Voter], fold: usize, options: &Options) -> Vec<Label> {
    let rule = options.rule_of(&zone.name);
    let classes = voters
        .iter()
        .map(|voter| &voter.finalist.node.dataset.target.classes[..]);
    let ballot = Zone::new(rule, classes.enumerate());
    let zone_classes = &zone.dataset.target.classes;

    let mut votes = Vec::new();
    let mut label = Label::NONE;
    let label_on = |row: usize| {
        let current = voters.iter().map(|voter| voter.labels[fold][row]);
        if !current.clone().eq(votes.iter().copied()) {
            votes = current.collect();
            let class = ballot.class(&votes);
            label = class
                .and_then(|class| class_label(zone_classes, class))
                .unwrap_or(Label::NONE);
        }
        label
    };
    (0..zone.dataset.times.len()).map(label_on).collect()
}
