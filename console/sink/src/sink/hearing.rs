//! Finding the node that a packet or a device's message is from, and handing it over.

use tacit_protocol::BoardId;
use tacit_protocol::packet::{self, Sender};
use tacit_protocol::uplink::Uplink;
use tacit_recording::{OwnLabel, Sample};

use super::Sink;
use crate::context::{Arrived, LabContext};
use crate::effect::{Effect, LinkId, Refusal, Route};
use crate::node::NodeContext;

impl Sink {
    /// Takes a packet that the link received at `arrived`.
    pub fn hear(
        &mut self,
        context: &mut LabContext,
        route: Route,
        packet: &[u8],
        arrived: Arrived,
    ) {
        let link = route.link;
        let (sender, message): (Sender, Uplink) = match packet::decode(packet) {
            Ok(decoded) => decoded,
            Err(error) => return self.refuse(link, error.into()),
        };
        self.roll_calls.end(link);
        if sender.node == BoardId::UNNAMED {
            if let Uplink::Status(status) = message {
                self.name_board(context, route, &status);
            }
            return;
        }
        match self.find_or_enrol_board(context, sender.node, &message) {
            Ok(position) => self.with_node(context, position, |node| {
                node.is_untimed = arrived.is_untimed;
                node.hear(route, sender, message, arrived.time);
            }),
            Err(why) => self.refuse(link, why),
        }
    }

    /// Takes named values from a device without our firmware, where NaN is a sensor that failed.
    /// The address of `route` is the device's identity.
    pub fn hear_values(
        &mut self,
        context: &mut LabContext,
        route: Route,
        sample: &Sample,
        arrived: Arrived,
    ) {
        self.join_imported_past(
            context.roster,
            &route.address,
            &sample.device.name,
            &sample.values,
        );
        self.with_device(context, route, &sample.device.name, |node, route| {
            if node.entry.claim_channels(&sample.values) {
                node.effects.push(Effect::RosterChanged);
            }
            node.is_untimed = arrived.is_untimed;
            node.hear_values(route, sample, arrived.time);
        });
    }

    /// The same for a device that runs a model by itself. `name` is what a new one is called.
    pub fn hear_own_label(
        &mut self,
        context: &mut LabContext,
        route: Route,
        name: &str,
        label: OwnLabel,
        arrived: Arrived,
    ) {
        self.with_device(context, route, name, |node, route| {
            node.is_untimed = arrived.is_untimed;
            node.hear_own_label(route, label, arrived.time);
        });
    }

    fn with_device(
        &mut self,
        context: &mut LabContext,
        route: Route,
        name: &str,
        act: impl FnOnce(&mut NodeContext, Route),
    ) {
        self.roll_calls.end(route.link);
        match self.find_or_enrol_device(context, &route.address, name) {
            // Nobody asked for its topic, so nobody needs to hear that it still speaks.
            Err(Refusal::Removed(_)) if context.config.is_from_wildcard(&route.address) => {}
            Ok(position) => self.with_node(context, position, |node| act(node, route)),
            Err(why) => self.refuse(route.link, why),
        }
    }

    /// The nodes at `route` have left their broker without saying goodbye.
    pub fn hear_last_will(&mut self, context: &mut LabContext, route: &Route) {
        self.with_each_node(context, |node| {
            if node.peer.route.as_ref() == Some(route) {
                node.lose_connection();
            }
        });
    }

    fn refuse(&mut self, link: LinkId, why: Refusal) {
        self.effects.push(Effect::Refused { link, why });
    }
}
