//! Moving nodes to another device at a person's word, and hearing what it has sent meanwhile.

use color_eyre::eyre::{Result, bail, ensure};
use tacit_lab::Via;
use tacit_sink::{Arrived, LinkId, Route};

use crate::collector::refused_claims::Claim;
use crate::collector::{Collector, Done};

/// Held packets may be from an earlier run, so their answers go nowhere.
const NO_LINK: LinkId = LinkId(usize::MAX);

/// Rows that wait in memory have a limit.
const PACKETS_PER_WRITE: usize = 10_000;

impl Collector {
    /// Lets `via` speak for `nodes`, or with none named, for those that it has been refused for.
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

        let mut roster = self.lab.roster.clone();
        let positions = roster.positions(&nodes)?;
        let mut claims = Vec::new();
        for &position in &positions {
            let node = &mut roster.nodes[position];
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
        self.adopt_roster(roster)?;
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
