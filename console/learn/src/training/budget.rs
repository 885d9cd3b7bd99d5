//! Fits and quantises a model within a node's bytes.

use tacit_node::settle::{Rule, Trace};

use super::Recipe;
use super::samples::{Samples, to_bytes};
use crate::fit::{Setup, fit_with, tuned};
use crate::quantise::{
    QuantiseError, check_fits, program_bytes, quantise, quantise_on_change, tree_program_bytes,
};
use crate::{Kind, Model, Scheme};

/// A model of a few hundred bytes learns nothing more from more rows, so they are thinned to this many.
pub const MAX_NODE_ROWS: usize = 50_000;

/// Each tree costs a node time on every sample.
const MAX_TREES: usize = 15;
/// For each class beyond the first. A forest has fewer trees before it has smaller ones.
const FOREST_SPLITS: usize = 6;
/// For each class beyond the first. Deeper branches fit the accidents of single days, and their pure leaves
/// would pass for strong evidence.
const SETTLED_SPLITS: usize = 8;

/// A program without a rule, with as many of `traces` as `max_bytes` allow.
pub(super) fn fit_within(
    samples: &Samples,
    rows: &[usize],
    mut traces: &[Trace],
    recipe: &Recipe,
    max_bytes: usize,
) -> Result<Vec<u8>, QuantiseError> {
    let (classes, channels) = (samples.dataset.target.classes.len(), samples.channels());
    let ids: Vec<_> = samples
        .dataset
        .columns
        .iter()
        .map(|column| column.encoding.id)
        .collect();
    let sample = samples.subsample(rows, MAX_NODE_ROWS);
    loop {
        let least_bytes = program_bytes(recipe.kind, classes, channels, traces.len())
            .unwrap_or_else(|| tree_program_bytes(classes, channels, traces.len(), 1, 2 * classes));
        if traces.is_empty() || least_bytes <= max_bytes {
            let features = samples.features(&to_bytes(traces), &sample.rows);
            let rows = samples.labelled(&sample, &features, channels + traces.len());
            let tree_bytes =
                |trees, splits| tree_program_bytes(classes, channels, traces.len(), trees, splits);
            let setup = sized(recipe, classes, |trees, splits| {
                tree_bytes(trees, trees * splits) <= max_bytes
            });
            let setup = if recipe.tune {
                tuned(recipe.kind, &rows, setup)
            } else {
                setup
            };
            let Model::Plain(fitted) = fit_with(recipe.kind, &rows, &setup) else {
                unreachable!("only kinds that run on a node get here")
            };
            let program = match recipe.scheme {
                Scheme::Settled => quantise(&fitted, &ids, traces, &Rule::ON_CHANGE, &features)?,
                _ => quantise_on_change(&fitted, &ids, &features)?,
            };
            match check_fits(&program, max_bytes) {
                Err(_) if !traces.is_empty() => {}
                fits => return fits.map(|()| program),
            }
        }
        traces = &traces[..traces.len() - 1];
    }
}

/// The largest tree or forest for which `fits(trees, splits in each)`, and never less than one split.
fn sized(recipe: &Recipe, classes: usize, fits: impl Fn(usize, usize) -> bool) -> Setup {
    let most = |limit: usize, fits: &dyn Fn(usize) -> bool| {
        (1..=limit)
            .take_while(|&count| fits(count))
            .last()
            .unwrap_or(1)
    };
    let standard = Setup::standard(recipe.kind);
    let (trees, wanted_splits) = match (recipe.kind, recipe.scheme) {
        (Kind::Forest, _) => (
            most(MAX_TREES, &|trees| {
                fits(trees, FOREST_SPLITS * (classes - 1))
            }),
            4 * FOREST_SPLITS * (classes - 1),
        ),
        (Kind::Tree, Scheme::Settled) => (1, SETTLED_SPLITS * (classes - 1)),
        (Kind::Tree, Scheme::OnChange) => (1, recipe.max_bytes.min(u16::MAX.into())),
        _ => return standard,
    };
    Setup {
        trees,
        max_splits: most(wanted_splits, &|splits| fits(trees, splits)),
        ..standard
    }
}
