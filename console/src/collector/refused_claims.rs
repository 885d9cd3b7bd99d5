//! Packets in the name of a node that belongs elsewhere. They are kept, so that a node that was
//! only carried to another bridge loses nothing while its move waits for a person's word.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use tacit_lab::Via;
use tacit_protocol::BoardId;
use tacit_sink::LinkId;

use super::binding::Arrived;

/// For each device: a month of one node at the usual period, in about 15 MB.
const MAX_HELD: usize = 100_000;

/// Longer than a quiet node takes to speak again. After it, the node has presumably gone back.
const CURRENT_FOR: Duration = Duration::from_secs(24 * 3_600);

struct Claim {
    boards: BTreeSet<BoardId>,
    packets: Vec<(BoardId, Arrived)>,
    last_made: Instant,
    /// A link that is started again has a new id, and the old one takes no packets.
    last_link: LinkId,
}

#[derive(Default)]
pub struct RefusedClaims(BTreeMap<Via, Claim>);

impl RefusedClaims {
    pub fn hold(&mut self, via: Via, board: BoardId, packet: Arrived) {
        let claim = self.0.entry(via).or_insert_with(|| Claim {
            boards: BTreeSet::new(),
            packets: Vec::new(),
            last_made: Instant::now(),
            last_link: packet.link,
        });
        claim.boards.insert(board);
        claim.last_made = Instant::now();
        claim.last_link = packet.link;
        if claim.packets.len() < MAX_HELD {
            claim.packets.push((board, packet));
        }
    }

    pub fn current(&self) -> impl Iterator<Item = (Via, &BTreeSet<BoardId>)> {
        let claims = self.0.iter();
        claims
            .filter(|(_, claim)| claim.last_made.elapsed() < CURRENT_FOR)
            .map(|(&via, claim)| (via, &claim.boards))
    }

    /// Ends the claims of `via` to `boards`, and gives their packets in order.
    pub fn release(&mut self, via: Via, boards: &BTreeSet<BoardId>) -> Vec<Arrived> {
        let Some(claim) = self.0.get_mut(&via) else {
            return Vec::new();
        };
        claim.boards.retain(|board| !boards.contains(board));
        let released = claim
            .packets
            .extract_if(.., |(board, _)| boards.contains(board));
        let link = claim.last_link;
        let packets = released
            .map(|(_, packet)| Arrived { link, ..packet })
            .collect();
        if claim.boards.is_empty() {
            self.0.remove(&via);
        }
        packets
    }
}
