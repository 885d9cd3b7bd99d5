//! Passing what links report to the sink.

use color_eyre::eyre::Result;
use tacit_lab::{Action, Event, ReportRow, names};
use tacit_link::pauses::Receipt;
use tacit_link::{LinkEvent, Waited};
use tacit_recording::time::Length;
use tacit_sink::{LinkId, Route, Sink};

use super::links::Delivery;
use super::stand_ins::is_replay_time;
use super::{Collector, Labelling, When};

const NO_LIVE_NODES: &str = "this lab follows a replay's clock, so it takes no live nodes. \
                             Give them a lab of their own";

impl Collector {
    pub(super) fn take_delivery(&mut self, mut delivery: Delivery) {
        let Some(running) = self.links.get_mut(delivery.link) else {
            return;
        };
        if delivery.event.is_from_node() {
            running.view.received += 1;
        }
        if delivery.event == LinkEvent::Up {
            running.connected_at = delivery.receipt.read_at;
        }
        // A connection that is newer than the pause holds nothing from it.
        let paused_at = &mut delivery.receipt.paused_at;
        *paused_at = paused_at.filter(|&start| running.connected_at <= start);
        self.hear_if_entitled(delivery);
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
        self.save_waiting_labels();
        Ok(())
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
            let row = ReportRow {
                detail,
                ..ReportRow::new(Event::Link, now.lab)
            };
            self.journal.log(&self.lab, row);
        }
        if view.is_up {
            self.sink.link_up(link, now);
            self.with_sink(Sink::tick);
            self.announce_all();
        } else {
            self.sink.link_down(link);
        }
    }
}
