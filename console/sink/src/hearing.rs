//! Packets from nodes: who sent them, whether they are new, and the samples in them.

use tacit_lab::{BoardEntry, Event, NodeEntry, NodeSettings, names};
use tacit_protocol::BoardId;
use tacit_protocol::downlink::{Ack, Configure};
use tacit_protocol::packet::{self, DecodeError, Recipient, Sender, VERSION};
use tacit_protocol::uplink::{Reason, Sample, Stamp, StandIn, Status, Uplink};
use tacit_recording::time::{LabTime, Length, MINUTE};

use super::order::{Arrival, Window};
use super::{Effect, LabContext, LinkId, NodeContext, Now, Route, Sink};

/// A minute and more at the highest rate, or days at the usual one.
const MAX_HELD: usize = 8_192;

impl Sink {
    /// Takes a packet that the link received at `arrived`, on the lab's clock.
    pub fn hear(
        &mut self,
        context: &mut LabContext,
        route: Route,
        packet: &[u8],
        arrived: LabTime,
    ) {
        match packet::decode(packet) {
            Ok((sender, message)) => self.hear_message(context, route, sender, message, arrived),
            Err(error) => self.effects.push(Effect::Refused {
                link: route.link,
                why: explain(error),
            }),
        }
    }

    fn hear_message(
        &mut self,
        context: &mut LabContext,
        route: Route,
        sender: Sender,
        message: Uplink,
        arrived: LabTime,
    ) {
        self.roll_calls.remove(&route.link);
        if sender.node == BoardId::UNNAMED {
            if let Uplink::Status(status) = message {
                self.name_board(context, route, &status);
            }
            return;
        }
        let known = self.by_board.get(&sender.node).copied();
        let Some(position) =
            known.or_else(|| self.enrol_board(context, &route, sender.node, &message))
        else {
            return;
        };
        if let Uplink::StandIn(stand_in) = &message {
            self.place_stand_in(context, position, stand_in);
        }
        self.with_node(context, position, |node| {
            node.hear(route, sender, message, arrived)
        });
    }

    /// Whether samples from `link` wait for their channels, and so are in no file yet. A node that never
    /// describes itself holds nothing up for long.
    pub fn holds_samples(&self, link: LinkId, now: Now) -> bool {
        self.peers.iter().any(|peer| {
            !peer.held.is_empty()
                && now.real - peer.held_at < 10 * MINUTE
                && peer.route.as_ref().is_some_and(|route| route.link == link)
        })
    }

    /// The nodes at `route` have left their broker without saying goodbye.
    pub fn hear_last_will(&mut self, context: &mut LabContext, route: &Route) {
        for position in 0..self.peers.len() {
            if self.peers[position].route.as_ref() == Some(route) {
                self.with_node(context, position, |node| node.lose_connection());
            }
        }
    }

    /// The board joins the roster when it speaks under its new id, so a lost command leaves no trace.
    fn name_board(&mut self, context: &LabContext, route: Route, status: &Status) {
        let (period, heartbeat) = (context.config.period, context.config.heartbeat);
        let settings = NodeSettings {
            period,
            heartbeat,
            ..NodeSettings::from_wire(&status.settings)
        };
        let command = Configure {
            settings: settings.to_wire(BoardId(self.random.u32(1..))),
        };
        self.effects.push(Effect::Send(
            route,
            packet::encode(
                &Recipient {
                    node: BoardId::UNNAMED,
                },
                &command,
            ),
        ));
    }

    fn enrol_board(
        &mut self,
        context: &mut LabContext,
        route: &Route,
        id: BoardId,
        first: &Uplink,
    ) -> Option<usize> {
        let name = if let Uplink::StandIn(stand_in) = first {
            names::tidy(&stand_in.name)
        } else {
            String::new()
        };
        // A stand-in carries on where an import of the same node ends.
        let imported = context
            .roster
            .nodes
            .iter()
            .position(|node| !node.is_connected() && names::same(&node.name, &name));
        let position = imported.or_else(|| {
            self.enrol(
                context,
                route.link,
                NodeEntry {
                    name,
                    ..NodeEntry::default()
                },
            )
        })?;
        context.roster.nodes[position].board = Some(BoardEntry {
            id,
            ..BoardEntry::default()
        });
        self.by_board.insert(id, position);
        Some(position)
    }

    /// Once, so that a name or zone given later stays.
    fn place_stand_in(&mut self, context: &mut LabContext, position: usize, stand_in: &StandIn) {
        let node = &context.roster.nodes[position];
        if node.settings().is_some() {
            return;
        }
        let has_no_name =
            node.name == NodeEntry::default_name(node.number) && node.name != *stand_in.name;
        let name = if has_no_name {
            context.roster.free_name(&stand_in.name)
        } else {
            node.name.clone()
        };
        let node = &mut context.roster.nodes[position];
        node.zone = Some(names::tidy(&stand_in.zone)).filter(|zone| !zone.is_empty());
        (node.name, node.simulated) = (name, stand_in.simulated);
        self.effects
            .extend([Effect::NewName { node: position }, Effect::RosterChanged]);
    }
}

fn explain(error: DecodeError) -> String {
    match error {
        DecodeError::Version(version) => format!(
            "a node speaks protocol {version}, and this Tacit speaks {VERSION}. {}",
            if version > VERSION {
                "Install a newer Tacit"
            } else {
                "Update the node with `tacit flash`"
            }
        ),
        DecodeError::Kind(kind) => format!("a message of the unknown kind {kind:#04x}"),
        DecodeError::Checksum => "a damaged packet".to_owned(),
        DecodeError::Malformed => "a malformed packet".to_owned(),
    }
}

impl NodeContext<'_> {
    fn hear(&mut self, route: Route, sender: Sender, message: Uplink, arrived: LabTime) {
        let is_latest = self.peer.latest_packet.admit(sender, self.now.real);
        if is_latest && self.peer.boots[0].is_none_or(|(boot, _)| boot != sender.boot) {
            self.begin_boot(sender.boot);
        }
        let is_this_boot = self.peer.boots[0].is_some_and(|(boot, _)| boot == sender.boot);
        let wants_ack = match &message {
            Uplink::Sample(sample) => sample.stamp.reason != Reason::Stream,
            Uplink::Report(_) | Uplink::Centre(_) => true,
            _ => false,
        };
        if is_this_boot {
            self.peer.route = Some(route);
            self.note_heard(arrived);
            self.count_sequence(sender.sequence, wants_ack);
        }
        match message {
            Uplink::Sample(sample) => self.hear_sample(sender.boot, sample, arrived),
            _ if !is_this_boot => {}
            Uplink::Report(report) => self.hear_report(sender, &report, arrived),
            Uplink::Status(status) => self.hear_status(sender, status),
            Uplink::Description(description) => self.hear_description(&description),
            Uplink::Progress(progress) => self.hear_progress(sender, &progress),
            Uplink::Scores(scores) => self.hear_scores(&scores),
            Uplink::Centre(centre) => self.hear_centre(&centre, arrived),
            Uplink::Fed(fed) => self.hear_fed(fed.number),
            Uplink::Truth(truth) => {
                let class = Some(names::tidy(&truth.class)).filter(|class| !class.is_empty());
                self.effects.push(Effect::Truth {
                    node: self.position,
                    class,
                });
            }
            Uplink::StandIn(_) => self.peer.is_stand_in = true,
            Uplink::Clock(_) => {}
        }
        if is_this_boot {
            if wants_ack {
                let more = self.next_command().is_some();
                self.send(self.addressed(&Ack {
                    boot: sender.boot,
                    sequence: sender.sequence,
                    more,
                }));
            }
            self.send_command_while_awake();
        }
    }

    fn begin_boot(&mut self, boot: u16) {
        let peer = &mut *self.peer;
        let earlier = peer.boots[1].filter(|&(earlier, _)| earlier == boot);
        peer.is_new_boot = true;
        peer.boots = [earlier.or(Some((boot, Window::default()))), peer.boots[0]];
        peer.sequences = Window::default();
        peer.status = None;
        peer.audit = None;
        peer.fresh_start = None;
        peer.last_stamp = None;
    }

    fn count_sequence(&mut self, sequence: u16, is_retried: bool) {
        let lost = match self.peer.sequences.note(sequence.into(), u16::BITS) {
            Arrival::Next { skipped } => skipped.cast_signed(),
            Arrival::Late if self.peer.traffic.lost > 0 => -1,
            Arrival::Late => 0,
            Arrival::Repeat => {
                self.peer.traffic.repeats += u64::from(is_retried);
                0
            }
        };
        self.peer.traffic.lost = self.peer.traffic.lost.saturating_add_signed(lost);
        self.peer.unlogged.1 += lost;
    }

    /// The time of the sample that `stamp` is about. It also tells how many the node has taken.
    pub(super) fn stamp(&mut self, stamp: &Stamp, arrived: LabTime) -> LabTime {
        let time = arrived - Length(stamp.age_ms.into());
        let taken = self.peer.last_stamp.map_or(1, |(index, _)| {
            stamp.index.wrapping_sub(index).cast_signed()
        });
        if taken > 0 {
            self.peer.traffic.sampled += u64::from(taken.unsigned_abs());
            self.peer.last_stamp = Some((stamp.index, time));
        }
        time
    }

    fn hear_sample(&mut self, boot: u16, sample: Sample, arrived: LabTime) {
        let Some((_, seen)) = self
            .peer
            .boots
            .iter_mut()
            .flatten()
            .find(|(known, _)| *known == boot)
        else {
            return;
        };
        if seen.note(sample.stamp.index, u32::BITS) == Arrival::Repeat {
            return;
        }
        let time = self.stamp(&sample.stamp, arrived);
        if sample.stamp.reason == Reason::Stream {
            self.peer.traffic.streamed += 1;
            self.peer.unlogged.0 += 1;
        } else {
            self.peer.traffic.changes += 1;
            self.log(Event::Moved, time, String::new());
        }
        if self
            .peer
            .status
            .as_ref()
            .is_some_and(|status| status.layout != sample.layout)
        {
            self.peer.status = None;
        }
        if let Err(sample) = self.take_sample(time, sample) {
            self.peer.held.truncate(MAX_HELD - 1);
            self.peer.held.push_back((time, sample));
            self.peer.held_at = self.now.real;
        }
    }

    /// Gives the sample back if its channels are not the ones that the lab knows.
    pub(super) fn take_sample(&mut self, time: LabTime, sample: Sample) -> Result<(), Sample> {
        let (layout, channels) = (
            self.entry.board.as_ref().and_then(|board| board.layout),
            &self.entry.channels,
        );
        if layout != Some(sample.layout) || channels.len() != sample.readings.len() {
            return Err(sample);
        }
        let readings = channels.iter().zip(&sample.readings);
        let values = readings
            .map(|(channel, &reading)| channel.encoding.map_or(f64::NAN, |it| it.value(reading)));
        self.log_sample(time, values.collect());
        self.audit(time, &sample);
        Ok(())
    }

    pub(super) fn log_sample(&mut self, mut time: LabTime, values: Vec<f64>) {
        /// How far a burst of samples may push their times ahead.
        const BURST: Length = Length(250);

        let last = self
            .peer
            .last_sample
            .as_ref()
            .map_or(LabTime::MIN, |&(last, _)| last);
        // Samples that a buffer delivers together would share a time, and read back as one.
        if time <= last && last - time < BURST {
            time = last.just_after();
        }
        self.peer.last_sample = Some((time, values.clone()));
        self.effects.push(Effect::Sample {
            node: self.position,
            time,
            values,
        });
    }
}
