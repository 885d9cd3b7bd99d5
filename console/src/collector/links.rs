//! Starting and ending links, and acting on what they report.

use std::time::Instant;

use color_eyre::eyre::{Result, bail, ensure};
use tacit_lab::links::{LinkConfig, XbeeConfig};
use tacit_lab::{Action, Clock, Event, ReportRow, names};
use tacit_link::{Events, IfDown, Link, LinkEvent, ZoneBelief, serial};
use tacit_protocol::downlink::Ack;
use tacit_protocol::packet::{self, Message, Recipient, Sender};
use tacit_protocol::uplink::{self, Uplink};
use tacit_protocol::{BoardId, Packet};
use tacit_recording::time::{LabTime, Length};
use tacit_sink::{Route, Sink};

use super::{Collector, Input, Labelling, LinkView, When};

pub struct LinkSlot {
    link: Box<dyn Link>,
    config: Option<LinkConfig>,
    pub view: LinkView,
    /// Whether it has told the time of a replay.
    has_clock: bool,
}

/// One port or broker, or one USB device under two port names.
fn is_same_place(a: &LinkConfig, b: &LinkConfig) -> bool {
    let device = |link: &LinkConfig| match link {
        LinkConfig::Serial(serial)
        | LinkConfig::Text(serial)
        | LinkConfig::Xbee(XbeeConfig { serial, .. }) => {
            serial.usb.clone().filter(|usb| usb.serial.is_some())
        }
        LinkConfig::Mqtt(_) => None,
    };
    a.name() == b.name() || device(a).is_some_and(|usb| device(b) == Some(usb))
}

impl Collector {
    /// Adds a link that `lab.toml` does not describe.
    pub fn add_link_with(
        &mut self,
        name: &str,
        kind: &str,
        start: impl FnOnce(Events) -> Result<Box<dyn Link>>,
    ) -> Result<()> {
        let (position, inputs) = (self.links.len(), self.inputs.0.clone());
        let link = start(Events::new(move |event| {
            // A link's thread may outlive the collector by a moment.
            let _ = inputs.send(Input::Link(position, Instant::now(), event));
        }));
        let view = LinkView {
            name: names::printable(name),
            kind: kind.to_owned(),
            ..LinkView::default()
        };
        // A link that failed may have reported already, so its place is not used again.
        self.links.push(None);
        self.links[position] = Some(LinkSlot {
            link: link?,
            config: None,
            view,
            has_clock: false,
        });
        Ok(())
    }

    pub(super) fn start_link(&mut self, config: &LinkConfig, if_down: IfDown) -> Result<()> {
        let lab = self.lab.clone();
        self.add_link_with(&config.name(), config.kind(), |events| {
            tacit_link::start(config, &lab, events, if_down)
        })?;
        self.links
            .iter_mut()
            .flatten()
            .last()
            .into_iter()
            .for_each(|slot| slot.config = Some(config.clone()));
        Ok(())
    }

    pub(super) fn link_position(&self, name: &str) -> Option<usize> {
        self.links
            .iter()
            .position(|slot| slot.as_ref().is_some_and(|slot| slot.view.name == name))
    }

    /// A link that it replaces goes on if the new one fails.
    pub(super) fn add_link(&mut self, config: &LinkConfig) -> Result<String> {
        let name = config.name();
        let is_rival = |slot: &LinkSlot| {
            slot.config
                .as_ref()
                .is_some_and(|known| is_same_place(known, config))
        };
        let rival = self
            .links
            .iter()
            .position(|slot| slot.as_ref().is_some_and(is_rival));
        let slot = rival.and_then(|position| self.links[position].as_ref());
        if slot
            .is_some_and(|slot| slot.config.as_ref() == Some(config) && slot.view.problem.is_none())
        {
            return Ok(format!("Already listening on {name}."));
        }
        let old = slot.and_then(|slot| slot.config.clone());
        rival
            .into_iter()
            .for_each(|position| self.end_link(position));
        if rival.is_some() {
            std::thread::sleep(serial::CLOSES_WITHIN);
        }
        if let Err(error) = self.start_link(config, IfDown::Fail) {
            old.map_or(Ok(()), |old| self.start_link(&old, IfDown::KeepTrying))?;
            return Err(error);
        }
        if config.is_lasting() && !self.lab.config.links.contains(config) {
            self.lab.edit_config(|saved| {
                saved.links.retain(|link| !is_same_place(link, config));
                saved.links.push(config.clone());
            })?;
        }
        Ok(format!("Listening on {name}."))
    }

    pub(super) fn remove_link(&mut self, name: &str) -> Result<String> {
        let (position, saved) = (self.link_position(name), &self.lab.config.links);
        if position.is_none() && !saved.iter().any(|link| link.name() == name) {
            let known: Vec<_> = saved.iter().map(LinkConfig::name).collect();
            bail!(
                "there is no link `{name}` (the lab has {})",
                names::listed(known.iter().map(String::as_str))
            );
        }
        self.lab
            .edit_config(|config| config.links.retain(|link| link.name() != name))?;
        position
            .into_iter()
            .for_each(|position| self.end_link(position));
        Ok(format!("No longer listening on {name}."))
    }

    fn end_link(&mut self, position: usize) {
        self.links[position] = None;
        self.sink.link_down(position);
    }

    pub(super) fn send(&mut self, route: &Route, packet: &Packet) {
        if let Some(slot) = &mut self.links[route.link] {
            slot.link.send(&route.address, packet);
        }
    }

    pub(super) fn tell_links_what_is_saved(&mut self) {
        let now = self.clock.now();
        for (link, slot) in self.links.iter_mut().enumerate() {
            if let Some(slot) = slot
                .as_mut()
                .filter(|_| !self.sink.holds_samples(link, now))
            {
                slot.link.saved(slot.view.received);
            }
        }
    }

    pub(super) fn count_refused(&mut self, link: usize, why: &str) {
        if let Some(slot) = &mut self.links[link] {
            slot.view.refused += 1;
            slot.view.last_refusal = Some(
                names::printable(why)
                    .replace('\n', " ")
                    .chars()
                    .take(300)
                    .collect(),
            );
        }
    }

    pub(super) fn announce_zones(&mut self, even_unchanged: bool) {
        let beliefs = self
            .lab
            .config
            .zones
            .iter()
            .map(|zone| self.sink.zone_belief(zone).map(str::to_owned));
        let beliefs: Vec<_> = beliefs.collect();
        if even_unchanged || beliefs != self.announced {
            let zones = self.lab.config.zones.iter().zip(&beliefs);
            let zones: Vec<_> = zones
                .map(|(zone, belief)| ZoneBelief {
                    name: zone.name.clone(),
                    classes: zone.classes.clone(),
                    belief: belief.clone(),
                })
                .collect();
            self.links
                .iter_mut()
                .flatten()
                .for_each(|slot| slot.link.announce(&zones));
            self.announced = beliefs;
        }
    }

    pub(super) fn take_link_event(&mut self, link: usize, received: Instant, event: LinkEvent) {
        let Some(slot) = &mut self.links[link] else {
            return;
        };
        slot.view.received += u64::from(matches!(
            event,
            LinkEvent::Packet { .. } | LinkEvent::Values { .. }
        ));
        let follows_clock = slot.has_clock || self.clock.is_wall();
        let waited = if self.clock.is_wall() {
            Length::from(received.elapsed())
        } else {
            Length::ZERO
        };
        let arrival = |at: Option<LabTime>, now: LabTime| at.map_or(now - waited, |at| at.min(now));
        match event {
            LinkEvent::Up => self.note_link_state(link, None),
            LinkEvent::Down(why) => self.note_link_state(link, Some(why)),
            LinkEvent::Packet {
                address, packet, ..
            } if packet.get(1) == Some(&uplink::Clock::KIND) => {
                if let Err(error) = self.take_clock(Route { link, address }, &packet) {
                    self.count_refused(link, &error.to_string());
                }
            }
            LinkEvent::Packet { .. } | LinkEvent::Values { .. } if !follows_clock => {
                self.count_refused(link, "this lab follows a replay's clock, so it takes no live nodes. Give them a lab of their own");
            }
            LinkEvent::Packet {
                address,
                packet,
                at,
            } => self.with_sink(|sink, context| {
                sink.hear(
                    context,
                    Route { link, address },
                    &packet,
                    arrival(at, context.now.lab),
                );
            }),
            LinkEvent::Values {
                address,
                name,
                values,
                at,
            } => self.with_sink(|sink, context| {
                sink.hear_values(
                    context,
                    Route { link, address },
                    &name,
                    &values,
                    arrival(at, context.now.lab),
                );
            }),
            LinkEvent::LastWill { address } => self
                .with_sink(|sink, context| sink.hear_last_will(context, &Route { link, address })),
            LinkEvent::Label { zone, class } => {
                let zones = zone.into_iter().collect();
                if let Err(error) = self.label(&Labelling {
                    zones,
                    action: Action::Label,
                    class: Some(class),
                    when: When::Now,
                }) {
                    self.count_refused(link, &format!("{error:#}"));
                }
            }
            LinkEvent::Refused(why) => self.count_refused(link, &why),
        }
    }

    fn note_link_state(&mut self, link: usize, problem: Option<String>) {
        let Some(LinkSlot { view, .. }) = &mut self.links[link] else {
            return;
        };
        let (is_up, now) = (problem.is_none(), self.clock.now());
        let detail = format!(
            "{} {} is {}",
            view.kind,
            view.name,
            if is_up { "up" } else { "down" }
        );
        view.problem = problem.as_deref().map(names::printable);
        if std::mem::replace(&mut view.is_up, is_up) != is_up && self.clock.has_begun() {
            self.log(ReportRow {
                detail,
                ..ReportRow::new(Event::Link, now.lab)
            });
        }
        if is_up {
            self.sink.link_up(link, now);
            self.with_sink(Sink::tick);
            self.announce_zones(true);
        } else {
            self.sink.link_down(link);
        }
    }

    /// A replay goes on only when its time has been acknowledged, so it never outruns the collector.
    fn take_clock(&mut self, route: Route, packet: &[u8]) -> Result<()> {
        let Ok((Sender { boot, sequence, .. }, Uplink::Clock(clock))) = packet::decode(packet)
        else {
            bail!("a damaged packet");
        };
        ensure!(
            jiff::Timestamp::from_millisecond(clock.unix_ms).is_ok(),
            "a replay's time is off the calendar"
        );
        if self.clock.is_wall() {
            let is_live = |node: &tacit_lab::NodeEntry| node.is_connected();
            if self.lab.roster.nodes.iter().any(is_live) {
                let why = "a replay on its own clock cannot join a lab with live nodes. Give it a new lab, or use `tacit sim --live`";
                self.warn(why.to_owned());
                bail!(why);
            }
            self.leave_wall_clock()?;
        }
        let is_first = self.links[route.link]
            .as_mut()
            .is_some_and(|slot| !std::mem::replace(&mut slot.has_clock, true));
        // A replay repeats its time when it pauses or ends, and whoever waited for that reads the lab next.
        if LabTime(clock.unix_ms) == self.clock.last() {
            self.flush_or_alert();
        }
        self.clock.follow_replay(LabTime(clock.unix_ms));
        if is_first {
            self.started = Some(LabTime(clock.unix_ms));
            self.log(ReportRow::new(Event::Start, LabTime(clock.unix_ms)));
        }
        self.with_sink(Sink::check_overdue);
        self.send(
            &route,
            &packet::encode(
                &Recipient {
                    node: BoardId::UNNAMED,
                },
                &Ack {
                    boot,
                    sequence,
                    more: false,
                },
            ),
        );
        Ok(())
    }

    /// No node was heard, so the reports hold only starts and stops, at times that a replay would never reach.
    fn leave_wall_clock(&mut self) -> Result<()> {
        self.writer = tacit_lab::Writer::default();
        self.recent.clear();
        self.lab.remove_reports()?;
        self.lab.edit_config(|config| config.clock = Clock::Replay)
    }
}
