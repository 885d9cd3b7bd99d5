//! Which schemes and models a node tries, and how many bytes each may take.

use std::fmt;

use tacit_learn::features::Features;
use tacit_learn::{Kind, MAX_NODE_ROWS, Recipe, Scheme, TrainError};
use tacit_protocol::BoardSpec;

use crate::Options;

/// A study fits some 600 models for each node. So its nodes share this many training rows, though
/// each has at least the second.
const STUDY_ROWS: usize = 80_000;
const LEAST_STUDY_ROWS: usize = 400;

/// Each further node brings work that no thinning spares. So more than these share only half the
/// rows, and are not tuned.
const MANY_NODES: usize = 32;

/// Why models are tried. Whatever training and a study do differently for a node follows from it,
/// in this file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// To upload one.
    Training,
    /// To see what is possible, on so many nodes.
    Study { node_count: usize },
}

impl Purpose {
    /// The most that one model learns from.
    pub fn max_rows(self) -> usize {
        let Self::Study { node_count } = self else {
            return MAX_NODE_ROWS;
        };
        let shared = if self.allows_tuning() {
            STUDY_ROWS
        } else {
            STUDY_ROWS / 2
        };
        (shared / node_count.max(1)).clamp(LEAST_STUDY_ROWS, MAX_NODE_ROWS)
    }

    pub fn allows_tuning(self) -> bool {
        !matches!(self, Self::Study { node_count } if node_count > MANY_NODES)
    }
}

/// A scheme and a model that a node can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NodeChoice {
    pub scheme: Scheme,
    pub kind: Kind,
}

impl NodeChoice {
    /// Those that `options` ask for. Ties go to the first, so the order is always the same.
    pub fn all(purpose: Purpose, options: &Options) -> Result<Vec<Self>, TrainError> {
        let has_sink = options.allows_sink_scheme() || options.allows_scheme(Scheme::Fused);
        if !has_sink {
            refuse_what_no_node_runs(options)?;
        }

        let mut schemes = Scheme::ON_NODE.to_vec();
        schemes.retain(|&scheme| options.allows_scheme(scheme));
        if purpose == Purpose::Training && options.schemes.is_empty() {
            schemes = vec![Scheme::Settled];
        }

        let wants_more = options
            .inputs
            .is_some_and(|inputs| inputs != Features::READINGS);
        if wants_more && !has_sink && !schemes.is_empty() && !schemes.contains(&Scheme::Settled) {
            return Err(TrainError::ReadingsOnly);
        }

        let mut choices = Vec::new();
        for scheme in schemes {
            for kind in Kind::on_node() {
                if options.allows_model(kind) {
                    choices.push(Self { scheme, kind });
                }
            }
        }
        Ok(choices)
    }

    /// Those that `options` ask for, for a zone that holds a number.
    pub fn for_numbers(options: &Options) -> Vec<Self> {
        let scheme = Scheme::DeadBand;
        let kinds = Kind::FOR_NUMBERS.into_iter();
        let kinds =
            kinds.filter(|&kind| options.allows_model(kind) && options.allows_scheme(scheme));
        kinds.map(|kind| Self { scheme, kind }).collect()
    }

    /// How to train this for the node called `node`.
    pub fn recipe(self, node: &str, purpose: Purpose, options: &Options) -> Recipe {
        let max_bytes = match options.max_bytes.get(node) {
            Some(&known) => known,
            None => assumed_board(self.kind, purpose, options).program_bytes,
        };
        Recipe {
            max_bytes,
            max_delay: options.max_delay,
            max_rows: purpose.max_rows(),
            tune: options.tune && purpose.allows_tuning(),
            ..Recipe::new(self.kind, self.scheme)
        }
    }
}

impl fmt::Display for NodeChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.scheme, self.kind)
    }
}

/// The board that a node is taken for when its own is unknown.
///
/// Training makes a model to upload, which must fit whatever the node turns out to be. A study
/// shows which boards each result fits, and so allows the larger one. But trees grow to fill their
/// budget and would then never fit the smaller, so they get that, except the paper's untuned tree.
fn assumed_board(kind: Kind, purpose: Purpose, options: &Options) -> BoardSpec {
    let fills_its_budget =
        matches!(kind, Kind::Forest | Kind::Boost) || (kind == Kind::Tree && options.tune);
    if purpose != Purpose::Training && !fills_its_budget {
        BoardSpec::ESP32_C3
    } else {
        BoardSpec::ATMEGA328P
    }
}

/// Refuses a model or a scheme that suits none of the zones. `hold_numbers` has a flag for each.
pub(crate) fn refuse_misfits(options: &Options, hold_numbers: &[bool]) -> Result<(), TrainError> {
    let suits_any = |check: &dyn Fn(bool) -> Result<(), TrainError>| {
        let checks = hold_numbers
            .iter()
            .map(|&holds_numbers| check(holds_numbers));
        checks.reduce(Result::or).unwrap_or(Ok(()))
    };
    for &kind in &options.models {
        suits_any(&|holds_numbers| TrainError::check_kind(kind, holds_numbers))?;
    }
    for &scheme in &options.schemes {
        suits_any(&|holds_numbers| TrainError::check_scheme(scheme, holds_numbers))?;
    }
    Ok(())
}

fn refuse_what_no_node_runs(options: &Options) -> Result<(), TrainError> {
    for &kind in &options.models {
        if kind.tells_classes() && !kind.runs_on_node() {
            return Err(TrainError::SinkOnly(kind));
        }
    }
    Ok(())
}
