//! Who may speak for which node. A board belongs where it is first heard, until a person moves it.
//!
//! The sink sends a node's commands to where it last heard the node, so what is kept from the sink
//! here draws no command either.

use tacit_lab::links::LinkConfig;
use tacit_lab::{LabError, NodeEntry, Via, names};
use tacit_link::{LinkEvent, mqtt};
use tacit_protocol::BoardId;
use tacit_protocol::packet::{self, Sender};
use tacit_protocol::uplink::Uplink;

use super::Collector;
use super::links::Delivery;
use super::refused_claims::{Claim, HeldPacket};

/// Where a packet has come from.
#[derive(Clone, Copy)]
struct Origin {
    via: Via,
    /// Whoever can plug a board into this machine needs no permission.
    is_cable: bool,
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("{via} speaks for `{node}`, which belongs to {owner}")]
    OthersNode { via: Via, node: String, owner: Via },
    #[error(
        "{via} sent {what}. Only stand-ins may, on a port of the lab or with `tacit sim --mqtt`"
    )]
    NoStandIn { via: Via, what: &'static str },
}

impl Collector {
    /// Hears the event, unless it is a packet that its sender has no right to.
    pub(super) fn hear_if_entitled(&mut self, delivery: Delivery) {
        let Some((origin, board, message)) = self.read_packet(&delivery) else {
            return self.hear(delivery);
        };
        match self.check_right(origin, board, &message) {
            Ok(()) => {
                self.hear(delivery);
                self.bind(board, origin);
            }
            Err(refusal) => {
                self.links
                    .count_refusal(delivery.link, &refusal.to_string());
                if let Refusal::OthersNode { via, .. } = refusal {
                    self.hold(Claim { via, board }, delivery);
                }
            }
        }
    }

    fn hold(&mut self, claim: Claim, delivery: Delivery) {
        // A replay has no time for a live node.
        if let LinkEvent::Packet { packet, waited, .. } = delivery.event
            && self.clock.is_wall()
        {
            let arrived = self.arrival(delivery.receipt, waited);
            let held = HeldPacket {
                time: arrived.time,
                is_untimed: arrived.is_untimed,
                packet: packet.to_vec(),
            };
            self.refused_claims.hold(claim, held);
        }
    }

    fn read_packet(&mut self, delivery: &Delivery) -> Option<(Origin, BoardId, Uplink)> {
        let LinkEvent::Packet {
            address, packet, ..
        } = &delivery.event
        else {
            return None;
        };
        let config = &self.links.get_mut(delivery.link)?.config;
        let origin = Origin {
            via: match config {
                Some(LinkConfig::Mqtt(_)) => mqtt::via(address),
                _ => Via::Local,
            },
            is_cable: matches!(config, Some(LinkConfig::Serial(_))),
        };
        let (sender, message) = packet::decode::<Sender, Uplink>(packet).ok()?;
        Some((origin, sender.node, message))
    }

    fn check_right(&self, origin: Origin, board: BoardId, message: &Uplink) -> Result<(), Refusal> {
        let via = origin.via;
        let node = self.node_of(board);
        if via != Via::Local
            && let Some(what) = self.stand_in_privilege(message, node)
        {
            return Err(Refusal::NoStandIn { via, what });
        }
        if let Some(node) = node
            && let Some(owner) = node.via()
            && owner != via
            && !origin.is_cable
        {
            let node = node.name.clone();
            return Err(Refusal::OthersNode { via, node, owner });
        }
        Ok(())
    }

    /// A stand-in behind a bridge may still name itself, and say that it is simulated.
    fn stand_in_privilege(
        &self,
        message: &Uplink,
        node: Option<&NodeEntry>,
    ) -> Option<&'static str> {
        match message {
            Uplink::Clock(_) => Some("a clock"),
            Uplink::Truth(_) => Some("a label"),
            Uplink::StandIn(stand_in) if node.is_none() => {
                let namesake = self.lab.roster.node(&names::sanitise(&stand_in.name));
                let is_import = namesake.is_ok_and(|node| !node.is_connected());
                is_import.then_some("the name of an imported node")
            }
            _ => None,
        }
    }

    fn node_of(&self, board: BoardId) -> Option<&NodeEntry> {
        Some(&self.lab.roster.nodes[self.sink.position_of(board)?])
    }

    /// The names of the nodes that `via` has been refused for.
    pub(super) fn claimed_nodes(&self, via: Via) -> Vec<String> {
        let claims = self.refused_claims.all().filter(|claim| claim.via == via);
        let nodes = claims.filter_map(|claim| self.node_of(claim.board));
        nodes.map(|node| node.name.clone()).collect()
    }

    pub(super) fn is_revoked(&self, via: Via) -> Result<bool, LabError> {
        let revoked = mqtt::Register::of(&self.lab)?.revoked()?;
        Ok(via.device().is_some_and(|device| revoked.contains(&device)))
    }

    fn bind(&mut self, board: BoardId, origin: Origin) {
        let Some(position) = self.sink.position_of(board) else {
            return;
        };
        // An ESP32 speaks on USB and on Wi-Fi at once. Any other board has left its bridge.
        let kind = self.sink.board_kind(position);
        let has_moved = origin.is_cable && kind.is_some_and(|kind| !kind.has_wifi());
        if let Some(board) = &mut self.lab.roster.nodes[position].board
            && board.via != Some(origin.via)
            && (board.via.is_none() || has_moved)
        {
            board.via = Some(origin.via);
            self.is_roster_unsaved = true;
        }
    }
}
