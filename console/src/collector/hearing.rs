//! What links report goes to the sink, and what the sink asks for is carried out.

use color_eyre::eyre::Result;
use tacit_lab::{Action, ChannelEntry, Event, ReportRow, names};
use tacit_link::pauses::Receipt;
use tacit_link::{LinkEvent, NodeHealth, Waited, ZoneBelief};
use tacit_recording::time::Length;
use tacit_sink::{Effect, LabContext, LinkId, Route, Sink};

use super::binding::Delivery;
use super::stand_ins::is_replay_time;
use super::{Collector, Labelling, When};
use crate::health::NodeAlert;

const NO_LIVE_NODES: &str = "this lab follows a replay's clock, so it takes no live nodes. \
                             Give them a lab of their own";

impl Collector {
    pub(super) fn take_link_event(&mut self, link: LinkId, receipt: Receipt, event: LinkEvent) {
        let Some(running) = self.links.get_mut(link) else {
            return;
        };
        if event.is_from_node() {
            running.view.received += 1;
        }
        if event == LinkEvent::Up {
            running.connected_at = receipt.read_at;
        }
        // A connection that is newer than the pause holds nothing from it.
        let paused_at = receipt
            .paused_at
            .filter(|&start| running.connected_at <= start);
        let receipt = Receipt {
            paused_at,
            ..receipt
        };
        self.hear_if_entitled(Delivery {
            link,
            receipt,
            event,
        });
    }

    pub(super) fn hear(&mut self, delivery: Delivery) {
        let Delivery {
            link,
            receipt,
            event,
        } = delivery;
        let Some(running) = self.links.get_mut(link) else {
            return;
        };
        let follows_lab_clock = running.has_told_time || self.clock.is_wall();

        match event {
            LinkEvent::Up => self.note_link_state(link, None),
            LinkEvent::Down(problem) => self.note_link_state(link, Some(problem)),
            LinkEvent::Packet {
                address, packet, ..
            } if is_replay_time(&packet) => {
                if let Err(error) = self.take_replay_time(Route { link, address }, &packet) {
                    self.links.count_refusal(link, &error.to_string());
                }
            }
            _ if event.is_from_node() && !follows_lab_clock => {
                self.links.count_refusal(link, NO_LIVE_NODES)
            }
            LinkEvent::Packet {
                address,
                packet,
                waited,
            } => {
                let arrived = self.arrival(receipt, waited);
                self.with_sink(|sink, context| {
                    sink.hear(context, Route { link, address }, &packet, arrived);
                });
            }
            LinkEvent::Values { address, sample } => {
                let arrived = self.arrival(receipt, Waited::For(Length::ZERO));
                self.with_sink(|sink, context| {
                    sink.hear_values(context, Route { link, address }, &sample, arrived);
                });
            }
            LinkEvent::OwnLabel {
                address,
                name,
                label,
            } => {
                let arrived = self.arrival(receipt, Waited::For(Length::ZERO));
                self.with_sink(|sink, context| {
                    sink.hear_own_label(context, Route { link, address }, &name, label, arrived);
                });
            }
            LinkEvent::LastWill { address } => self
                .with_sink(|sink, context| sink.hear_last_will(context, &Route { link, address })),
            LinkEvent::Label { zone, class } => {
                if let Err(error) = self.take_button_label(zone, class, receipt) {
                    self.links.count_refusal(link, &format!("{error:#}"));
                }
            }
            LinkEvent::Refused(why) => self.links.count_refusal(link, &why),
        }
    }

    fn take_button_label(
        &mut self,
        zone: Option<String>,
        class: String,
        receipt: Receipt,
    ) -> Result<()> {
        let labelling = Labelling {
            zones: Vec::from_iter(zone),
            action: Action::Label,
            class: Some(class),
            when: When::Since(self.time_at(receipt.read_at)),
            by: crate::giver::BUTTON.to_owned(),
        };
        let pressed_after = receipt
            .paused_at
            .map(|start| self.time_at(start).just_after());
        let moment = self.moment();
        self.labeller
            .queue_label(&mut self.lab, &labelling, moment, pressed_after)?;
        let saved = self.labeller.save_waiting(&self.lab);
        self.journal.note_write(saved);
        Ok(())
    }

    /// Runs `act` on the sink at the present time, and carries out what it asks for.
    pub(super) fn with_sink(&mut self, act: impl FnOnce(&mut Sink, &mut LabContext)) {
        let mut context = LabContext {
            config: &self.lab.config,
            roster: &mut self.lab.roster,
            now: self.clock.now(),
            is_clock_trusted: self.clock.is_trusted(),
        };
        act(&mut self.sink, &mut context);
        for effect in self.sink.take_effects() {
            self.carry_out(effect);
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        let nodes = &self.lab.roster.nodes;
        let writer = &mut self.journal.writer;
        match effect {
            Effect::Acknowledge(route, ack) if self.clock.is_wall() => {
                self.unsent_acks.push((route, ack))
            }
            // A replay's clock does not wait for the disk, and a replay can be run again.
            Effect::Acknowledge(route, packet) | Effect::Send(route, packet) => {
                self.links.send(&route, &packet)
            }
            Effect::Sample { node, time, values } => {
                writer.push_sample(&self.lab, &nodes[node], time, &values)
            }
            Effect::UntimedSample { node, time, values } => {
                writer.push_untimed_sample(&self.lab, &nodes[node], time, &values)
            }
            Effect::History {
                node,
                block,
                rows,
                is_untimed,
            } => writer.push_history(&self.lab, &nodes[node], &block, &rows, is_untimed),
            // With no collection under way, a row would read as a collector that was killed.
            Effect::Report(_) if self.started.is_none() => {}
            Effect::Report(row) => self.journal.log(&self.lab, row),
            Effect::RosterChanged => self.is_roster_unsaved = true,
            Effect::NewChannels { node } => writer.note_new_channels(&nodes[node]),
            Effect::NewName { node } => writer.note_new_name(&self.lab, &nodes[node]),
            Effect::AssumedUnit { node, channel } => {
                let node = &nodes[node];
                let ChannelEntry { name, unit, .. } = &node.channels[channel];
                self.warnings.add(format!(
                    "`{name}` of {} is in {unit}. Its earlier rows were logged without their \
                     unit, so check that they are too",
                    node.name
                ));
            }
            Effect::Truth { node, class } => self.take_stand_in_truth(node, class),
            Effect::Refused { link, why } => self.links.count_refusal(link, &why.to_string()),
        }
    }

    pub(super) fn zone_beliefs(&self) -> Vec<ZoneBelief> {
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

    pub(super) fn node_health(&self) -> Vec<NodeHealth> {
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

    /// Asks every node on every link for its state.
    pub(super) fn call_roll(&mut self) {
        let now = self.clock.now();
        for (link, _) in self.links.views().filter(|(_, view)| view.is_up) {
            self.sink.link_up(link, now);
        }
        self.with_sink(Sink::tick);
    }

    /// A link without a problem is up.
    fn note_link_state(&mut self, link: LinkId, problem: Option<String>) {
        let Some(running) = self.links.get_mut(link) else {
            return;
        };
        let view = &mut running.view;
        let was_up = view.is_up;
        view.is_up = problem.is_none();
        view.problem = problem.as_deref().map(names::printable);

        let now = self.clock.now();
        if view.is_up != was_up && self.clock.has_begun() {
            let state = if view.is_up { "up" } else { "down" };
            let detail = format!("{} {} is {state}", view.kind, view.name);
            self.journal.log(
                &self.lab,
                ReportRow {
                    detail,
                    ..ReportRow::new(Event::Link, now.lab)
                },
            );
        }
        if view.is_up {
            self.sink.link_up(link, now);
            self.with_sink(Sink::tick);
            self.links.announce(self.zone_beliefs());
            self.links.announce_health(self.node_health());
        } else {
            self.sink.link_down(link);
        }
    }
}
