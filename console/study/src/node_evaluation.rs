//! Testing models on one node: out-of-fold labels from the node's integer code, and their cost.

use rayon::prelude::*;
use tacit_learn::score::ForwardScore;
use tacit_learn::{ForwardRun, OutOfFold, Recipe, TrainError, forward_runs, out_of_fold};
use tacit_protocol::Label;

use crate::attempts::OfEach;
use crate::channels::{ChosenColumns, with_columns};
use crate::folds::PerFoldKind;
use crate::forward::{ForwardTest, SchemeInputs};
use crate::node_data::NodeData;
use crate::progress::ProgressCounter;
use crate::replay::{Sender, Transmission, answer_changes};
use crate::score::Predictions;
use crate::{Cost, Error, Options, Score};

/// What the sink believes of one node, and at what cost.
pub(crate) struct NodeEvaluation {
    pub predictions: Predictions,
    /// `None` where all labels came from clusters.
    pub score: Option<Score>,
    /// Its bytes are those of the largest of the folds' programs.
    pub cost: Cost,
    /// Fitting and predicting, added over the paper's folds.
    pub seconds: f64,
}

/// What the sink believes of one node when it is tested forward in time, and at what cost.
pub(crate) struct ForwardEvaluation {
    /// For each fold, on every row.
    pub beliefs: Vec<Vec<Label>>,
    pub score: Score,
    /// Of a node that gets each fold's model in turn. Its bytes are those of the largest.
    pub cost: Cost,
    /// With the settling that did best.
    pub recipe: Recipe,
}

/// Tests any models on some of a node's columns.
pub(crate) struct Evaluator<'a> {
    node: &'a NodeData,
    columns: &'a ChosenColumns,
    channels: Vec<String>,
    sender: Sender<'a>,
    options: &'a Options,
    progress: &'a ProgressCounter<'a>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        node: &'a NodeData,
        columns: &'a ChosenColumns,
        options: &'a Options,
        progress: &'a ProgressCounter,
    ) -> Self {
        let channels = node.channel_names(&columns.on_all_rows);
        Self {
            sender: Sender::quiet(&node.dataset, &node.name, &channels, options),
            node,
            columns,
            channels,
            options,
            progress,
        }
    }

    /// Tests each of `recipes`, whose features are those of `inputs`, on the rows after those that
    /// it learns from.
    pub fn forward(
        &self,
        test: &ForwardTest,
        recipes: &[Recipe],
        inputs: &SchemeInputs,
    ) -> Result<OfEach<ForwardEvaluation>, Error> {
        let folds = &test.folds;
        let runs = self
            .progress
            .count_folds(recipes.len() * folds.count(), |after_fold| {
                forward_runs(
                    &self.node.dataset,
                    recipes,
                    folds,
                    &self.columns.in_folds,
                    after_fold,
                )
            })?;
        let evaluate = |(run, recipe): (Result<_, TrainError>, _)| {
            Ok(self.of_forward_run(run?, test, recipe, inputs))
        };
        Ok(runs.into_par_iter().zip(recipes).map(evaluate).collect())
    }

    fn of_forward_run(
        &self,
        run: ForwardRun,
        test: &ForwardTest,
        recipe: &Recipe,
        inputs: &SchemeInputs,
    ) -> ForwardEvaluation {
        let dataset = &self.node.dataset;
        let folds = &test.folds;
        let newest = folds.newest(&run.labels, dataset);
        let cost = self.cost(&newest, run.program_bytes);
        let beliefs = Vec::from_iter(run.labels.into_iter().map(|labels| self.heard(labels)));

        let score = ForwardScore::of_labels(dataset, folds, &beliefs);
        let inputs = inputs.under(recipe.scheme);
        let outlook = test.outlook(&score, inputs.features, inputs.risks(recipe.kind));
        let has_days = self.node.folds.by_day.is_some();
        ForwardEvaluation {
            beliefs,
            score: Score::forward(
                dataset,
                folds,
                &self.heard(newest),
                &score,
                outlook,
                has_days,
            ),
            cost,
            recipe: Recipe {
                firmness: Some(run.firmness),
                ..*recipe
            },
        }
    }

    /// Tests each of `recipes` on the paper's folds and on days left out.
    pub fn held_out(&self, recipes: &[Recipe]) -> Result<OfEach<NodeEvaluation>, Error> {
        let folds = &self.node.folds;
        let dataset = &with_columns(&self.node.dataset, &self.columns.on_all_rows);
        let tested = self
            .progress
            .count_folds(recipes.len() * folds.count(), |after_fold| {
                folds.map(|folds| out_of_fold(dataset, recipes, folds, after_fold))
            })?;

        let mut by_day = tested.by_day.into_iter().flatten();
        let paired = Vec::from_iter(tested.paper.into_iter().map(|paper| (paper, by_day.next())));
        let evaluate = |(paper, by_day): (Result<_, TrainError>, Option<_>)| {
            Ok(self.of_held_out(paper?, by_day.transpose()?))
        };
        Ok(paired.into_par_iter().map(evaluate).collect())
    }

    fn of_held_out(&self, paper: OutOfFold, by_day: Option<OutOfFold>) -> NodeEvaluation {
        let cost = self.cost(&paper.labels, paper.program_bytes);
        let predictions = PerFoldKind {
            paper: self.heard(paper.labels),
            by_day: by_day.map(|by_day| self.heard(by_day.labels)),
        };
        let node = self.node;
        NodeEvaluation {
            score: node
                .has_truth
                .then(|| Score::new(&node.dataset, &predictions)),
            predictions,
            cost,
            seconds: paper.seconds,
        }
    }

    /// Of a node that gives these `labels`.
    fn cost(&self, labels: &[Label], model_bytes: usize) -> Cost {
        let changes = self.changes(labels);
        let traffic = self
            .sender
            .traffic(Transmission::AnswerChanges(&self.channels, &changes));
        self.node.cost(
            traffic,
            model_bytes,
            &self.columns.on_all_rows,
            self.options,
        )
    }

    /// What the sink believes of a node that gives these `labels`.
    fn heard(&self, labels: Vec<Label>) -> Vec<Label> {
        if self.options.loss == 0.0 {
            return labels;
        }
        let changes = self.changes(&labels);
        let transmission = Transmission::AnswerChanges(&self.channels, &changes);
        self.sender.replay(transmission).heard_labels(&labels)
    }

    fn changes(&self, labels: &[Label]) -> Vec<bool> {
        answer_changes(&self.node.dataset, &self.columns.on_all_rows, labels)
    }
}
