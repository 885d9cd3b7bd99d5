//! Asking a person whether nodes have moved to another device, and moving them.

use std::collections::BTreeSet;

use color_eyre::eyre::{Result, bail, ensure};
use tacit_lab::{LabError, Via, names};
use tacit_link::mqtt::Register;
use tacit_protocol::BoardId;

use super::roster_editor::RosterEditor;
use super::{Collector, Done};

impl Collector {
    pub(super) fn claim_alerts(&self) -> Vec<String> {
        let mut alerts = Vec::new();
        for (via, boards) in self.refused_claims.current() {
            let nodes = self.claimed_nodes(via, boards);
            if nodes.is_empty() || self.is_revoked(via).unwrap_or(false) {
                continue;
            }
            let nodes = names::listed(nodes.iter().map(String::as_str));
            let accept = format!("If that is a move of yours, run `tacit device accept {via}`");
            alerts.push(match via {
                Via::Local => format!("the lab's own links are refused for {nodes}. {accept}"),
                Via::Device(_) => format!(
                    "the device {via} is refused for {nodes}. {accept}, and if not, \
                     `tacit device revoke {via}`"
                ),
            });
        }
        alerts
    }

    /// The names of those of `boards` that still belong elsewhere.
    fn claimed_nodes(&self, via: Via, boards: &BTreeSet<BoardId>) -> Vec<String> {
        let nodes = boards.iter().filter_map(|&board| self.node_of(board));
        nodes
            .filter(|node| node.via() != Some(via))
            .map(|node| node.name.clone())
            .collect()
    }

    fn is_revoked(&self, via: Via) -> Result<bool, LabError> {
        let revoked = Register::of(&self.lab)?.revoked()?;
        Ok(via.device().is_some_and(|device| revoked.contains(&device)))
    }

    /// Without `nodes`, those that it has been refused for.
    pub(super) fn accept_nodes(&mut self, via: Via, mut nodes: Vec<String>) -> Result<Done> {
        ensure!(
            !self.is_revoked(via)?,
            "{via} is revoked. Give it a new key with `tacit provision`"
        );
        if nodes.is_empty() {
            let claim = self.refused_claims.current().find(|claim| claim.0 == via);
            nodes = claim.map_or_else(Vec::new, |(_, boards)| self.claimed_nodes(via, boards));
        }
        ensure!(
            !nodes.is_empty(),
            "{via} has been refused for no node. Name the nodes that it should have"
        );

        let mut editor = RosterEditor::new(&self.lab.roster);
        let positions = editor.positions(&nodes)?;
        let mut boards = BTreeSet::new();
        let mut moved = Vec::new();
        for position in positions {
            let node = editor.node(position);
            let Some(board) = &mut node.board else {
                bail!("`{}` has no board with Tacit's firmware", node.name)
            };
            boards.insert(board.id);
            if board.via.replace(via) != Some(via) {
                moved.push(position);
            }
        }
        // First, since a new roster sends what commands are due.
        for position in moved {
            self.sink.forget_route(position);
        }
        self.adopt_roster(editor)?;

        for arrived in self.refused_claims.release(via, &boards) {
            self.hear(arrived);
        }
        Ok(Done::AcceptedNodes { via, nodes })
    }
}
