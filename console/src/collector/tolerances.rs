//! Choosing each quiet node's tolerances from its samples. The sink then tells the node.

use color_eyre::eyre::Result;
use itertools::Itertools;
use rayon::prelude::*;
use tacit_lab::{Lab, LabError, NodeEntry};
use tacit_learn::history::{self, Coding, Recent};
use tacit_recording::NodeLog;
use tacit_sink::Sink;

use super::Collector;
use super::warnings::Warnings;

/// A node's tolerances go by about a week of its samples. Nothing is collected while they are read,
/// so many nodes share one allowance.
const BYTES_FOR_A_NODE: u64 = 1 << 20;
const BYTES_FOR_ALL: u64 = 16 << 20;
const FEWEST_BYTES: u64 = 32 << 10;

type Read = fn(&Lab, &NodeEntry, u64) -> Result<NodeLog, LabError>;
type Choose = fn(&Recent, &NodeEntry) -> Vec<Coding>;

impl Collector {
    /// Gives a plan to each quiet node that lacks one for its model and its channels.
    pub(super) fn choose_tolerances(&mut self) {
        let due = Vec::from_iter(self.lab.roster.nodes.iter().positions(lacks_plan));
        self.make_plans(&due, Lab::last_exact_samples, |recent, node| {
            history::choose(recent, &node.history.tolerances)
        });
    }

    /// A room may have grown more restless than its nodes' tolerances were chosen for.
    pub(super) fn widen_costly_tolerances(&mut self) {
        let due = self.sink.take_nodes_with_costly_history();
        self.make_plans(&due, Lab::latest_samples, |recent, node| {
            history::widened(recent, &node.history.tolerances, node.codings())
        });
    }

    /// Without samples, as when a file is damaged, a plan keeps every reading until it is widened.
    fn make_plans(&mut self, positions: &[usize], read: Read, choose: Choose) {
        let lab = &self.lab;
        let with_quiet_model = |&position: &usize| {
            let node = &lab.roster.nodes[position];
            let program = self.sink.program(node.model.as_ref()?)?;
            program
                .kind
                .sends_only_answers()
                .then(|| (position, node, program.model()))
        };
        let due = Vec::from_iter(positions.iter().filter_map(with_quiet_model));
        let bytes = (BYTES_FOR_ALL / due.len().max(1) as u64).clamp(FEWEST_BYTES, BYTES_FOR_A_NODE);

        let chosen = due.into_par_iter().map(|(position, node, model)| {
            let (mut samples, failure) = match read(lab, node, bytes) {
                Ok(samples) => (samples, None),
                Err(error) => (node.empty_log(), Some(error)),
            };
            // The others are channels that it no longer has.
            samples.channels.truncate(node.channels.len());
            let heartbeat = node
                .settings()
                .map_or(lab.config.heartbeat, |settings| settings.heartbeat);
            let rows = 0..samples.times.len();
            let recent = Recent::of_log(&samples, rows, model, heartbeat, &lab.config.time_zone);
            (position, choose(&recent, node), failure)
        });
        for (position, codings, failure) in chosen.collect::<Vec<_>>() {
            self.lab.roster.nodes[position].adopt_codings(&codings);
            self.is_roster_unsaved = true;
            if let Some(error) = failure {
                self.warnings.add_error(error);
            }
        }
    }
}

fn lacks_plan(node: &NodeEntry) -> bool {
    let layout = node.board.as_ref().and_then(|board| board.layout);
    layout.is_some() && (node.history.chosen_for != node.model || node.wanted_plan_id().is_none())
}

/// Tells the sink what each node last logged, so that a block from before a restart is not logged
/// again, and the next gets its times.
pub fn resume_history(lab: &Lab, sink: &mut Sink, warnings: &mut Warnings) {
    let last_logged = |node: &NodeEntry| -> Result<_> {
        if node.history.plans.is_empty() {
            return Ok((None, None));
        }
        Ok((lab.last_history_block(node)?, lab.last_collected(node)?))
    };
    let all: Vec<_> = lab.roster.nodes.par_iter().map(last_logged).collect();
    for (position, last) in all.into_iter().enumerate() {
        match last {
            Ok((block, sample)) => sink.resume_history(position, block.as_ref(), sample),
            Err(error) => warnings.add_error(error),
        }
    }
}
