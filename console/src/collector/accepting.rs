//! Asking a person whether nodes have moved to another device, and moving them.

use color_eyre::eyre::{Result, bail, ensure};
use itertools::Itertools;
use tacit_lab::{LabError, Via, names};
use tacit_link::mqtt::Register;
use tacit_sink::{Arrived, LinkId, Route};

use super::refused_claims::Claim;
use super::roster_editor::RosterEditor;
use super::{Collector, Done};

/// Held packets may be from an earlier run, so their answers go nowhere.
const NO_LINK: LinkId = LinkId(usize::MAX);

/// Rows that wait in memory have a limit.
const PACKETS_PER_WRITE: usize = 10_000;

impl Collector {
    pub(super) fn claim_alerts(&self) -> Vec<String> {
        let mut alerts = Vec::new();
        for via in self.refused_claims.all().map(|claim| claim.via).dedup() {
            let nodes = self.claimed_nodes(via);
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

    fn claimed_nodes(&self, via: Via) -> Vec<String> {
        let claims = self.refused_claims.all().filter(|claim| claim.via == via);
        let nodes = claims.filter_map(|claim| self.node_of(claim.board));
        nodes.map(|node| node.name.clone()).collect()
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
            nodes = self.claimed_nodes(via);
        }
        ensure!(
            !nodes.is_empty(),
            "{via} has been refused for no node. Name the nodes that it should have"
        );

        let mut editor = RosterEditor::new(&self.lab.roster);
        let positions = editor.positions(&nodes)?;
        let mut claims = Vec::new();
        for &position in &positions {
            let node = editor.node(position);
            let Some(board) = &mut node.board else {
                bail!("`{}` has no board with Tacit's firmware", node.name)
            };
            board.via = Some(via);
            claims.push(Claim {
                via,
                board: board.id,
            });
        }
        let held: Vec<_> = self
            .refused_claims
            .all()
            .filter(|claim| claims.contains(claim))
            .collect();
        ensure!(
            held.is_empty() || self.started.is_some(),
            "only a collector can log what {via} has sent meanwhile. Start one with `tacit run`"
        );

        // First, since a new roster sends what commands are due.
        for &position in &positions {
            self.sink.forget_route(position);
        }
        self.adopt_roster(editor)?;
        self.hear_held_packets(&held)?;
        // So that a quiet node shows where it is now.
        self.call_roll();
        Ok(Done::AcceptedNodes { via, nodes })
    }

    fn hear_held_packets(&mut self, claims: &[Claim]) -> Result<()> {
        self.save()?;
        for claim in claims {
            for (count, held) in (1..).zip(claim.packets(&self.lab)?) {
                let held = held?;
                let arrived = Arrived {
                    time: held.time,
                    is_untimed: held.is_untimed,
                };
                self.with_sink(|sink, context| {
                    sink.hear(context, Route::whole_link(NO_LINK), &held.packet, arrived);
                });
                if count % PACKETS_PER_WRITE == 0 {
                    self.write_files()?;
                }
            }
        }
        self.save()?;
        for &claim in claims {
            self.refused_claims.remove(&self.lab, claim)?;
        }
        Ok(())
    }
}
