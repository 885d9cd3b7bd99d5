//! What links publish of the lab: each zone's class, and each node's health.

use tacit_link::{NodeHealth, ZoneBelief};

use super::Collector;
use crate::health::NodeAlert;

impl Collector {
    pub(super) fn announce_all(&mut self) {
        self.links.announce(self.zone_beliefs());
        self.links.announce_health(self.node_health());
    }

    pub(super) fn announce_changes(&mut self) {
        self.links.announce_if_changed(self.zone_beliefs());
        self.links.announce_health_if_changed(self.node_health());
    }

    fn zone_beliefs(&self) -> Vec<ZoneBelief> {
        let zones = self.lab.config.zones.iter();
        zones
            .map(|zone| ZoneBelief {
                name: zone.name.clone(),
                classes: zone.classes.clone(),
                empty: zone.nobody().map(str::to_owned),
                number: zone.number.clone(),
                belief: self.sink.zone_belief(zone).map(str::to_owned),
                is_degraded: self.sink.is_degraded(zone, &self.lab.roster),
            })
            .collect()
    }

    fn node_health(&self) -> Vec<NodeHealth> {
        let nodes = self.lab.roster.nodes.iter().filter(|node| node.is_in_use());
        nodes
            .map(|node| NodeHealth {
                number: node.number,
                name: node.name.clone(),
                alerts: NodeAlert::of_node(node, &self.lab.config.time_zone)
                    .map(|alert| serde_json::json!(alert))
                    .collect(),
            })
            .collect()
    }
}
