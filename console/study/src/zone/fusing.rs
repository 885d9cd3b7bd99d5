//! Testing fused models. Each fold chooses its nodes, channels and dead band from its own rows.

use std::sync::Arc;

use rayon::prelude::*;
use tacit_learn::features::Features;
use tacit_learn::fusion::{FusedRecipe, FusedRun, FusedTrainer, Move, ZoneModel};
use tacit_learn::{Kind, SavedModel};
use tacit_protocol::Label;

use super::ZoneData;
use super::candidate::MemberChannels;
use super::columns::{self, Reach};
use super::testing::{Fold, Test};
use crate::attempts::OfEach;
use crate::progress::ProgressCounter;
use crate::replay::{Replay, Transmission};
use crate::{Cost, Error, Options, parallel};

#[derive(Clone, Copy)]
pub(crate) struct Fusing<'a> {
    pub zone: &'a ZoneData,
    pub kinds: &'a [Kind],
    pub reach: Reach,
    pub features: Features,
    pub options: &'a Options,
    pub progress: &'a ProgressCounter<'a>,
}

/// One kind in every fold of a test.
#[derive(Clone)]
pub(crate) struct Tested {
    /// For each fold, what the sink believes on every row.
    pub labels: Vec<Vec<Label>>,
    /// In the place of `labels`, for a number.
    pub numbers: Vec<Vec<f64>>,
    /// For each of the zone's nodes, whether it sends on each row, under the model in force.
    sends: Vec<Vec<bool>>,
}

struct FoldRun {
    model: Arc<ZoneModel>,
    run: FusedRun,
    labels: Vec<Label>,
    numbers: Vec<f64>,
}

impl Fusing<'_> {
    pub fn train_on_all_rows(&self) -> Result<OfEach<ZoneModel>, Error> {
        self.train(&self.zone.dataset.target.labelled_rows())
    }

    pub fn test_alone(&self, test: Test) -> Result<OfEach<Tested>, Error> {
        self.test(&Vec::from_iter(test.folds()), test)
    }

    /// `folds` start with those of `test`, in which the packets are counted.
    pub fn test(&self, folds: &[Fold], test: Test) -> Result<OfEach<Tested>, Error> {
        let dataset = &self.zone.dataset;

        let by_fold = parallel::map_jobs(
            folds,
            dataset.times.len() * dataset.columns.len(),
            |&fold| {
                let models = self.train(&fold.training(dataset))?.into_par_iter();
                Ok(models
                    .map(|model| Ok(self.run(model?)))
                    .collect::<OfEach<_>>())
            },
        )?;

        let mut by_fold: Vec<_> = by_fold.into_iter().map(Vec::into_iter).collect();
        let next_kind = |_| {
            // Every fold must give up its run of this kind, even after one that failed.
            let runs: Vec<_> = by_fold.iter_mut().filter_map(Iterator::next).collect();
            let runs = runs.into_iter().collect::<Result<Vec<_>, _>>()?;
            Ok(Tested::of(runs, self.zone, test))
        };
        Ok(self.kinds.iter().map(next_kind).collect())
    }

    fn train(&self, rows: &[usize]) -> Result<OfEach<ZoneModel>, Error> {
        self.progress.check_cancelled()?;
        let Self { zone, options, .. } = self;
        let columns = columns::choose(
            &zone.dataset,
            rows,
            self.reach,
            self.features.senses,
            options,
        );
        let dataset = zone.dataset.with_columns(&columns);
        let recipe = FusedRecipe {
            features: self.features,
            max_delay: options.max_delay,
            heartbeat: options.heartbeat(),
            max_bytes: &|node| options.program_bytes(node),
            node_count: zone.nodes.len(),
        };
        let trainer = FusedTrainer::new(&dataset, rows, recipe);
        let train = |&kind: &Kind| {
            let mut model = trainer.train(kind)?;
            model.idle = zone.others(&model.member_names());
            Ok(model)
        };
        Ok(self.kinds.par_iter().map(train).collect())
    }

    fn run(&self, model: ZoneModel) -> FoldRun {
        let dataset = &self.zone.dataset;
        let model = Arc::new(model);
        let run = FusedRun::of(&model, dataset);
        let rows = 0..dataset.times.len();
        let after_losses = (self.options.loss > 0.0).then(|| self.after_losses(&model, &run));
        let heard = after_losses.as_ref().unwrap_or(&run);
        let (labels, numbers) = match model.number {
            Some(_) => (Vec::new(), heard.numbers(&model, dataset, rows)),
            None => (heard.labels(&model, dataset, rows), Vec::new()),
        };
        FoldRun {
            model,
            run,
            labels,
            numbers,
        }
    }

    /// Each part on the row by which it has arrived.
    fn after_losses(&self, model: &ZoneModel, run: &FusedRun) -> FusedRun {
        let dataset = &self.zone.dataset;
        let mut arrivals = Vec::new();
        for (place, member) in model.members.iter().enumerate() {
            let sends = Vec::from_iter((0..dataset.times.len()).map(|row| run.sends(place, row)));
            let replay = Replay::run(
                dataset,
                &member.node,
                Transmission::AnswerChanges(&[], &sends),
                self.options,
            );
            let heard = replay.heard_rows.iter().enumerate();
            let mut moves: Vec<_> = heard
                .filter(|&(row, &heard_row)| heard_row as usize <= row)
                .map(|(row, &heard_row)| Move {
                    row,
                    part: run.held(place, heard_row as usize).cloned(),
                })
                .collect();
            moves.dedup_by(|later, earlier| later.part == earlier.part);
            arrivals.push(moves);
        }
        FusedRun { moves: arrivals }
    }
}

impl Tested {
    fn of(runs: Vec<FoldRun>, zone: &ZoneData, test: Test) -> Self {
        let sends = |node: &String| {
            let places: Vec<_> = runs.iter().map(|run| run.model.member(node)).collect();
            test.stitch(&zone.dataset, |fold, row| {
                places[fold].is_some_and(|place| runs[fold].run.sends(place, row))
            })
        };
        let sends = zone.nodes.iter().map(sends).collect();
        let (labels, numbers) = runs
            .into_iter()
            .map(|run| (run.labels, run.numbers))
            .unzip();
        Self {
            labels,
            numbers,
            sends,
        }
    }

    /// On every row, the label of the fold of `test` that is in force there.
    pub fn in_force(&self, zone: &ZoneData, test: Test) -> Vec<Label> {
        test.stitch(&zone.dataset, |fold, row| self.labels[fold][row])
    }

    /// Of each of the zone's nodes, with the sensors that it powers under `model`.
    pub fn costs(
        &self,
        zone: &ZoneData,
        model: &ZoneModel,
        options: &Options,
    ) -> Vec<(String, Cost)> {
        let cost = |(node, sends): (&String, &Vec<bool>)| {
            let member = model
                .member(node)
                .map(|place| model.members[place].program.clone());
            let program = member.unwrap_or_else(SavedModel::idle);
            let channels = MemberChannels::of(node, &program).channels;
            (
                node.clone(),
                zone.cost(node, &channels, sends, program.program.len(), options),
            )
        };
        zone.nodes.par_iter().zip(&self.sends).map(cost).collect()
    }
}
