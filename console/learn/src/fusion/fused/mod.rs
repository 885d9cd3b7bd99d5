//! Training one model over several nodes, and sharing it out among them.
//!
//! `share` says which features each node works out, `split` cuts the model into their parts,
//! `quietness` chooses the dead band, and `run` takes the parts along a dataset.

mod quietness;
mod run;
mod share;
mod split;

use itertools::Itertools;
use quietness::Quietness;
pub use run::{FusedRun, Move};
use share::Share;
use tacit_node::model::trees;
use tacit_node::settle::Rule;
use tacit_recording::Dataset;
use tacit_recording::time::Length;

use super::{Combination, Decider, Member, ZoneModel};
use crate::features::{FeatureMap, FeatureTable, Features};
use crate::quantise::{QuantiseError, as_part, check_fits, head_bytes};
use crate::thinning::evenly_spread;
use crate::{Fitted, Kind, Model, Scheme, TrainError, max_lag};

/// Neighbouring rows say much the same, so a model learns from this many.
const MAX_ROWS: usize = 20_000;

/// What to make for a zone. All else is chosen from the training rows.
#[derive(Clone, Copy)]
pub struct FusedRecipe<'a> {
    pub features: Features,
    /// The cap on the delay that smoothing, patience and holding add together.
    pub max_delay: Option<Length>,
    pub heartbeat: Length,
    /// The largest program that the node of this name holds.
    pub max_bytes: &'a (dyn Fn(&str) -> usize + Sync),
    /// All of the zone's, whose streaming the packets are weighed against.
    pub node_count: usize,
}

/// The features of some rows, from which any kind of fused model can learn.
pub struct FusedTrainer<'a> {
    dataset: &'a Dataset,
    rows: &'a [usize],
    recipe: FusedRecipe<'a>,
    map: FeatureMap,
    table: FeatureTable,
}

impl<'a> FusedTrainer<'a> {
    /// Looks at no label but those of `rows`. Each node's columns stand together.
    pub fn new(dataset: &'a Dataset, rows: &'a [usize], recipe: FusedRecipe<'a>) -> Self {
        let max_lag = max_lag(recipe.max_delay, dataset.period);
        let learned = evenly_spread(&dataset.target.weighted(rows), MAX_ROWS);
        let (map, table) = FeatureMap::choose(dataset, rows, recipe.features, max_lag, &learned);
        Self {
            table,
            dataset,
            rows,
            recipe,
            map,
        }
    }

    /// A model with no fallbacks and no idle nodes yet. It leaves out any channel that it would not
    /// read, and any node that would never have cause to speak.
    pub fn train(&self, kind: Kind) -> Result<ZoneModel, TrainError> {
        TrainError::check_kind(kind, self.dataset.target.holds_numbers())?;
        if !kind.can_fuse(self.dataset.target.classes.len()) {
            return Err(TrainError::CannotFuse(kind));
        }
        let mut columns = Vec::from_iter(0..self.dataset.columns.len());
        loop {
            let shares = Share::all(self.dataset, &self.map, &columns);
            let fitted = self.fit(kind, &columns, &shares)?;
            let read = split::columns_read(&fitted, &shares);
            if read != columns {
                if read.is_empty() {
                    return Err(TrainError::NothingTells);
                }
                columns = read;
                continue;
            }

            let mut model = self.share_out(kind, &fitted, &columns, &shares)?;
            let quietness = Quietness::best(&model, self.dataset, self.rows, &self.recipe);
            let speaking = quietness.speaking_columns(&shares);
            if speaking == columns || speaking.is_empty() {
                quietness.apply_to(&mut model)?;
                return Ok(model);
            }
            columns = speaking;
        }
    }

    fn fit(
        &self,
        kind: Kind,
        columns: &[usize],
        shares: &[Share],
    ) -> Result<Fitted, QuantiseError> {
        let selection = self.table.select(columns);
        if kind != Kind::Boost {
            return match selection.fit(kind, selection.rows.clone()) {
                Model::Plain(fitted) => Ok(fitted),
                Model::Rbf(_) => unreachable!("only kinds that can be fused get here"),
            };
        }
        let owners = shares.iter().enumerate();
        let owners = owners.flat_map(|(owner, share)| share.features.clone().map(move |_| owner));
        let room = self.least_room_for_trees(shares, selection.rows.classes())?;
        Ok(selection.boost_by_owner(&owners.collect_vec(), room))
    }

    /// In bytes, on the fullest node. Each node must hold at least one split.
    fn least_room_for_trees(
        &self,
        shares: &[Share],
        classes: usize,
    ) -> Result<usize, QuantiseError> {
        let one_split = trees::bytes(classes, 1, 1);
        let mut least_room = usize::MAX;
        for share in shares {
            let head = head_bytes(share.channels(), share.traces.len()) + Rule::DEAD_BAND_BYTES;
            let limit = (self.recipe.max_bytes)(share.node);
            let bytes = head + one_split;
            if bytes > limit {
                return Err(QuantiseError::TooBig { bytes, limit });
            }
            least_room = least_room.min(limit - head);
        }
        Ok(least_room)
    }

    /// Makes a member of each of `shares`. Their dead bands are the widest, which take most bytes.
    fn share_out(
        &self,
        kind: Kind,
        fitted: &Fitted,
        columns: &[usize],
        shares: &[Share],
    ) -> Result<ZoneModel, TrainError> {
        let cut = split::cut(fitted, &self.table.select(columns).rows, shares);
        let mut members = Vec::new();
        for (share, part) in shares.iter().zip(cut.parts) {
            let mut program = share.program(kind, &part, self.dataset, self.rows)?;
            let widest = as_part(&program.program, &Rule::dead_band(u16::MAX, u16::MAX))?;
            check_fits(&widest, (self.recipe.max_bytes)(share.node))?;
            program.program = widest;
            members.push(Member {
                node: share.node.to_owned(),
                program,
                shown: Vec::new(),
            });
        }
        Ok(ZoneModel {
            number: self.table.scale.map(|scale| scale.times(cut.factor)),
            scheme: Scheme::Fused,
            model: kind.name().to_owned(),
            classes: self.dataset.target.shown_classes(),
            period: self.dataset.period,
            deciders: vec![Decider::of_all(members.len(), Combination::Sum)],
            members,
            idle: Vec::new(),
            clock: Vec::new(),
            hold: Length::ZERO,
        })
    }
}
