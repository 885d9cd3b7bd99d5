//! How a board or a device that the lab has not met gets its place in the roster.

use std::collections::HashMap;

use tacit_lab::{BoardEntry, MAX_NODES, NodeEntry, NodeSettings, Roster, names};
use tacit_protocol::BoardId;
use tacit_protocol::downlink::Configure;
use tacit_protocol::packet::{self, Recipient};
use tacit_protocol::uplink::{StandIn, Status, Uplink};
use tacit_recording::NamedValue;
use tacit_recording::time::LabTime;

use super::Sink;
use crate::context::LabContext;
use crate::effect::{Effect, Refusal, Route};
use crate::peer::Peer;

impl Sink {
    /// Rebuilds the look-ups, and moves each peer to its node's present position.
    pub(super) fn index(&mut self, roster: &Roster) {
        let mut peers: HashMap<_, _> = self.numbers.drain(..).zip(self.peers.drain(..)).collect();
        self.by_board.clear();
        self.by_source.clear();
        for (position, node) in roster.nodes.iter().enumerate() {
            self.numbers.push(node.number);
            self.peers
                .push(peers.remove(&node.number).unwrap_or_default());
            if let Some(board) = &node.board {
                self.by_board.insert(board.id, position);
            }
            if let Some(source) = &node.source {
                self.by_source.insert(source.clone(), position);
            }
        }

        let removed = || roster.removed.iter();
        self.removed_boards = removed()
            .filter_map(|node| Some((node.board.as_ref()?.id, node.name.clone())))
            .collect();
        self.removed_sources = removed()
            .filter_map(|node| Some((node.source.clone()?, node.name.clone())))
            .collect();
    }

    /// The board joins the roster when it speaks under its new id, so a lost command
    /// leaves no trace.
    pub(super) fn name_board(&mut self, context: &LabContext, route: Route, status: &Status) {
        let settings = NodeSettings {
            period: context.config.period,
            heartbeat: context.config.heartbeat,
            ..NodeSettings::from_wire(&status.settings)
        };
        let command = Configure {
            settings: settings.to_wire(BoardId(self.random.u32(1..))),
        };
        let unnamed = Recipient {
            node: BoardId::UNNAMED,
        };
        self.effects
            .push(Effect::Send(route, packet::encode(&unnamed, &command)));
    }

    pub(super) fn find_or_enrol_board(
        &mut self,
        context: &mut LabContext,
        id: BoardId,
        message: &Uplink,
    ) -> Result<usize, Refusal> {
        let stand_in = match message {
            Uplink::StandIn(stand_in) => Some(stand_in),
            _ => None,
        };
        let position = match self.by_board.get(&id) {
            Some(&position) => position,
            None => {
                let name = stand_in.map(|stand_in| names::sanitise(&stand_in.name));
                self.enrol_board(context, id, name.unwrap_or_default())?
            }
        };
        if let Some(stand_in) = stand_in {
            self.place_stand_in(context.roster, position, stand_in);
        }
        Ok(position)
    }

    pub(super) fn find_or_enrol_device(
        &mut self,
        context: &mut LabContext,
        source: &str,
        name: &str,
    ) -> Result<usize, Refusal> {
        if let Some(&position) = self.by_source.get(source) {
            return Ok(position);
        }
        if let Some(name) = self.removed_sources.get(source) {
            return Err(Refusal::Removed(name.clone()));
        }
        if context.roster.nodes.len() >= MAX_NODES && context.config.is_from_wildcard(source) {
            return Err(Refusal::FullOfStrays(names::sanitise(name)));
        }
        let position = self.enrol(context, names::sanitise(name))?;
        context.roster.nodes[position].source = Some(source.to_owned());
        self.by_source.insert(source.to_owned(), position);
        Ok(position)
    }

    /// A device that is new to the lab carries on where an import of it ends.
    pub(super) fn join_imported_past(
        &mut self,
        roster: &mut Roster,
        source: &str,
        name: &str,
        values: &[NamedValue],
    ) {
        if self.by_source.contains_key(source) || self.removed_sources.contains_key(source) {
            return;
        }
        if let Some(position) = roster.imported_past(&names::sanitise(name), values) {
            roster.nodes[position].connect_device(source);
            self.by_source.insert(source.to_owned(), position);
            self.effects.push(Effect::RosterChanged);
        }
    }

    fn enrol_board(
        &mut self,
        context: &mut LabContext,
        id: BoardId,
        name: String,
    ) -> Result<usize, Refusal> {
        if let Some(name) = self.removed_boards.get(&id) {
            return Err(Refusal::Removed(name.clone()));
        }
        // A stand-in carries on where an import of the same node ends.
        let is_its_import =
            |node: &NodeEntry| !node.is_connected() && names::same(&node.name, &name);
        let position = match context.roster.nodes.iter().position(is_its_import) {
            Some(position) => position,
            None => self.enrol(context, name)?,
        };
        context.roster.nodes[position].board = Some(BoardEntry {
            id,
            ..BoardEntry::default()
        });
        self.by_board.insert(id, position);
        Ok(position)
    }

    /// Adds a node under the next number, and a free name that is like `name`.
    fn enrol(&mut self, context: &mut LabContext, mut name: String) -> Result<usize, Refusal> {
        let roster = &mut *context.roster;
        let position = roster.nodes.len();
        if position >= MAX_NODES && roster.chosen_count(context.config) >= MAX_NODES {
            return Err(Refusal::LabFull);
        }
        let number = roster.next_number();
        if name.is_empty() {
            name = NodeEntry::default_name(number);
        }
        roster.nodes.push(NodeEntry {
            number,
            name: roster.free_name(&name),
            zone: context.config.only_zone().map(str::to_owned),
            zone_is_default: context.config.only_zone().is_some(),
            ..NodeEntry::default()
        });
        self.numbers.push(number);
        self.peers.push(Peer::default());
        self.effects.push(Effect::RosterChanged);
        Ok(position)
    }

    /// Acts only on a new node, so that a name or zone given later stays.
    fn place_stand_in(&mut self, roster: &mut Roster, position: usize, stand_in: &StandIn) {
        let node = &roster.nodes[position];
        if node.settings().is_some() {
            return;
        }
        let has_default_name = node.name == NodeEntry::default_name(node.number);
        if has_default_name && node.name != *stand_in.name {
            roster.nodes[position].name = roster.free_name(&stand_in.name);
        }
        let node = &mut roster.nodes[position];
        // A stand-in that carries on an import stays where the import's samples are.
        if node.zone_is_default || node.has_never_had_a_zone() {
            let zone = Some(names::sanitise(&stand_in.zone)).filter(|zone| !zone.is_empty());
            node.place(zone.as_deref(), LabTime::MIN);
        }
        node.simulated = stand_in.simulated;
        self.effects.push(Effect::NewName { node: position });
        self.effects.push(Effect::RosterChanged);
    }
}
