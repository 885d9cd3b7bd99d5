//! Fits and quantises a model within a node's bytes.

use tacit_node::settle::Rule;

use super::lesson::{Fit, Lesson, Size};
use super::recipe::Recipe;
use crate::features::{Features, boost_for, trainer_for};
use crate::quantise::{
    QuantiseError, head_bytes, program_bytes, quantise, quantise_on_change, tree_program_bytes,
};
use crate::samples::Samples;
use crate::{Boost, DecisionTree, Forest, Kind, Model, Rows, Scheme, Trainer};

/// Each tree costs a node time on every sample.
const MAX_TREES: usize = 15;

/// The splits of a forest's trees, for each class beyond the first. A forest has fewer trees before
/// it has smaller ones than the least.
const LEAST_FOREST_SPLITS: usize = 6;
const MOST_FOREST_SPLITS: usize = 24;

/// The splits of a `settled` tree, for each class beyond the first. Deeper branches fit the
/// accidents of single days, and their pure leaves would pass for strong evidence.
const SETTLED_TREE_SPLITS: usize = 8;

/// A trace is worth keeping only beside a tree with this many splits for each class.
const SPLITS_BEFORE_TRACES: usize = 2;

/// A program without a rule, which leaves `rule_bytes` of the recipe's bytes for one. The last of
/// the design's traces are dropped until it fits.
pub fn fit_within(
    lesson: &Lesson,
    recipe: &Recipe,
    rule_bytes: usize,
) -> Result<Vec<u8>, QuantiseError> {
    let max_bytes = recipe.max_bytes.saturating_sub(rule_bytes);
    let attempt_with = |traces| Attempt {
        samples: lesson.samples,
        lesson,
        recipe,
        traces,
        max_bytes,
    };

    for count in (1..=lesson.design.traces.len()).rev() {
        let attempt = attempt_with(count);
        if attempt.least_bytes() <= max_bytes {
            let program = attempt.train()?;
            if program.len() <= max_bytes {
                return Ok(program);
            }
        }
    }

    let program = attempt_with(0).train()?;
    if program.len() > max_bytes {
        return Err(QuantiseError::TooBig {
            bytes: program.len() + rule_bytes,
            limit: recipe.max_bytes,
        });
    }
    Ok(program)
}

/// Training with one choice of traces.
struct Attempt<'a> {
    samples: &'a Samples<'a>,
    lesson: &'a Lesson<'a>,
    recipe: &'a Recipe,
    /// How many of the design's it keeps.
    traces: usize,
    max_bytes: usize,
}

impl Attempt<'_> {
    /// About the smallest program that is worth training.
    fn least_bytes(&self) -> usize {
        let classes = self.samples.classes();
        let channels = self.samples.channels();
        program_bytes(self.recipe.kind, classes, channels, self.traces)
            .unwrap_or_else(|| self.forest_bytes(1, SPLITS_BEFORE_TRACES * classes))
    }

    fn train(&self) -> Result<Vec<u8>, QuantiseError> {
        let fit = Fit {
            kind: self.recipe.kind,
            tune: self.recipe.tune,
            traces: self.traces,
            size: self.size(),
        };
        self.lesson.program(fit, || self.fit_and_quantise())
    }

    fn size(&self) -> Size {
        match self.recipe.kind {
            Kind::Tree => Size::Trees {
                trees: 1,
                splits_in_each: self.largest_tree().max_splits,
            },
            Kind::Forest => {
                let forest = self.largest_forest();
                Size::Trees {
                    trees: forest.trees,
                    splits_in_each: forest.max_splits,
                }
            }
            Kind::Boost => Size::Bytes(self.max_bytes),
            _ => Size::Fixed,
        }
    }

    fn fit_and_quantise(&self) -> Result<Vec<u8>, QuantiseError> {
        let (features, rows) = self.lesson.with_traces(self.traces);
        let trainer = self.trainer(&rows);
        let model = if self.recipe.tune && (self.has_plain_features() || rows.teach_number()) {
            trainer.fit_tuned(&rows)
        } else {
            trainer.fit(&rows)
        };
        let Model::Plain(fitted) = model else {
            unreachable!("only kinds that run on a node get here")
        };

        let ids = self.samples.channel_ids();
        if self.recipe.has_memory() {
            let traces = &self.lesson.design.traces[..self.traces];
            quantise(&fitted, &ids, traces, &Rule::ON_CHANGE, &features)
        } else {
            quantise_on_change(&fitted, &ids, &features)
        }
    }

    /// Trees grow to the bytes that there are. Other kinds have one size.
    fn trainer(&self, rows: &Rows) -> Box<dyn Trainer> {
        match self.recipe.kind {
            Kind::Tree => Box::new(self.largest_tree()),
            Kind::Forest => Box::new(self.largest_forest()),
            Kind::Boost => Box::new(self.largest_boost()),
            kind => trainer_for(self.lesson.design.features, kind, rows),
        }
    }

    fn has_plain_features(&self) -> bool {
        self.lesson.design.features == Features::READINGS
    }

    fn largest_tree(&self) -> DecisionTree {
        let wanted_splits = match self.recipe.scheme {
            Scheme::Settled => SETTLED_TREE_SPLITS * (self.samples.classes() - 1),
            // Only the bytes limit it, and a program's length fits 16 bits.
            _ => u16::MAX.into(),
        };
        DecisionTree {
            max_splits: largest_count(wanted_splits, |splits| self.has_room_for(1, splits)),
            ..DecisionTree::default()
        }
    }

    fn largest_forest(&self) -> Forest {
        let other_classes = self.samples.classes() - 1;
        let least_splits = LEAST_FOREST_SPLITS * other_classes;
        let most_splits = MOST_FOREST_SPLITS * other_classes;
        let trees = largest_count(MAX_TREES, |trees| self.has_room_for(trees, least_splits));
        Forest {
            trees,
            max_splits: largest_count(most_splits, |splits| self.has_room_for(trees, splits)),
            ..Forest::default()
        }
    }

    fn largest_boost(&self) -> Boost {
        let head = head_bytes(self.samples.channels(), self.traces);
        boost_for(
            self.lesson.design.features,
            self.max_bytes.saturating_sub(head),
        )
    }

    fn has_room_for(&self, trees: usize, splits_in_each: usize) -> bool {
        self.forest_bytes(trees, splits_in_each) <= self.max_bytes
    }

    fn forest_bytes(&self, trees: usize, splits_in_each: usize) -> usize {
        tree_program_bytes(
            self.samples.classes(),
            self.samples.channels(),
            self.traces,
            trees,
            trees * splits_in_each,
        )
    }
}

/// The largest count up to `limit` that `fits`, and never less than one.
fn largest_count(limit: usize, fits: impl Fn(usize) -> bool) -> usize {
    (1..=limit).take_while(|&count| fits(count)).count().max(1)
}
