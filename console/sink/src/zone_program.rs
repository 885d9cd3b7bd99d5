//! A zone's stored model, and which of the roster's nodes are its members.

use std::sync::Arc;

use tacit_lab::{NodeEntry, Roster, StoredZoneModel};
use tacit_learn::fusion::ZoneModel;

use crate::degraded::{Absence, Degraded, Fallback, MissingNode};

/// Whether `node` has a say in what is believed of `zone`.
pub fn serves_zone(node: &NodeEntry, zone: &str) -> bool {
    node.is_in(zone) && !node.retired
}

pub struct ZoneProgram {
    pub id: String,
    pub title: String,
    /// The model says nothing of any other zone, wherever its nodes are taken.
    pub zone: String,
    pub model: Arc<ZoneModel>,
    /// The id of the stored model of each member, and then of each idle node.
    pub node_models: Vec<String>,
}

impl ZoneProgram {
    pub fn new(stored: StoredZoneModel) -> Self {
        let node_models = stored.node_models().into_iter().map(|model| model.id);
        Self {
            node_models: node_models.collect(),
            title: stored.title(),
            id: stored.id,
            zone: stored.zone,
            model: Arc::new(stored.zone_model),
        }
    }

    /// Whether a node of its zone should run a member's program.
    pub fn is_wanted(&self, roster: &Roster) -> bool {
        (0..self.model.members.len()).any(|member| self.is_given(roster, member))
    }

    fn is_given(&self, roster: &Roster, member: usize) -> bool {
        let id = Some(&self.node_models[member]);
        let mut nodes = roster.nodes.iter();
        nodes.any(|node| node.model.as_ref() == id && self.is_in_zone(node))
    }

    pub fn is_in_zone(&self, node: &NodeEntry) -> bool {
        serves_zone(node, &self.zone)
    }

    /// What it will lack even when every upload is done.
    pub fn lasting_shortfall(&self, roster: &Roster) -> Option<Degraded> {
        let is_there = |member| self.is_given(roster, member);
        let absent = (0..self.model.members.len()).filter(|&member| !is_there(member));
        let missing = absent.map(|member| self.missing(roster, member, |_| Absence::OtherModel));
        let missing = Vec::from_iter(missing);
        let decider = self.model.decider_with(is_there);
        (!missing.is_empty()).then(|| Degraded {
            missing,
            fallback: decider.map_or(Fallback::None, |_| Fallback::Others),
            expected_f1: decider.and_then(|place| self.model.deciders[place].macro_f1),
            expected_mae: decider.and_then(|place| self.model.deciders[place].mae),
        })
    }

    /// `why_silent` is asked about a node, by its position, that is in the zone.
    pub(crate) fn missing(
        &self,
        roster: &Roster,
        member: usize,
        why_silent: impl Fn(usize) -> Absence,
    ) -> MissingNode {
        let id = &self.node_models[member];
        let has_it = |node: &NodeEntry| node.was_given(id);
        let (node, why) = if let Some(position) = roster.nodes.iter().position(has_it) {
            let node = &roster.nodes[position];
            let why = if node.retired {
                Absence::Retired
            } else if !node.is_in(&self.zone) {
                Absence::Moved
            } else {
                why_silent(position)
            };
            (&node.name, why)
        } else if let Some(node) = roster.removed.iter().find(|node| has_it(node)) {
            (&node.name, Absence::Removed)
        } else {
            (&self.model.members[member].node, Absence::OtherModel)
        };
        MissingNode {
            node: tacit_lab::names::printable(node),
            why,
        }
    }
}
