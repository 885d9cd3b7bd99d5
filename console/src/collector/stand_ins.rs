//! What only stand-ins send: a replay's clock, and ground truth.

use color_eyre::eyre::{Result, bail, ensure};
use tacit_lab::{Clock, Event, NodeEntry, ReportRow};
use tacit_protocol::BoardId;
use tacit_protocol::downlink::Ack;
use tacit_protocol::packet::{self, Message, Recipient, Sender};
use tacit_protocol::uplink::{self, Uplink};
use tacit_recording::Origin;
use tacit_recording::time::LabTime;
use tacit_sink::{Route, Sink};

use super::Collector;
use super::journal::Journal;

const NO_REPLAY: &str = "a replay on its own clock cannot join a lab with live nodes. \
                         Give it a new lab, or use `tacit sim --live`";

impl Collector {
    /// A replay goes on only when its time has been acknowledged, so it never outruns the
    /// collector.
    pub(super) fn take_replay_time(&mut self, route: Route, packet: &[u8]) -> Result<()> {
        let Ok((Sender { boot, sequence, .. }, Uplink::Clock(clock))) = packet::decode(packet)
        else {
            bail!("a damaged packet");
        };
        ensure!(
            jiff::Timestamp::from_millisecond(clock.unix_ms).is_ok(),
            "a replay's time is off the calendar"
        );
        let time = LabTime(clock.unix_ms);
        if self.clock.is_wall() {
            self.leave_wall_clock()?;
        }
        // A replay repeats its time when it pauses or ends, and whoever waited for that reads the
        // lab next.
        if time == self.clock.last() {
            let written = self.write_files();
            self.journal.note_write(written);
        }
        self.clock.follow_replay(time);

        if let Some(running) = self.links.get_mut(route.link)
            && !running.has_told_time
        {
            running.has_told_time = true;
            self.started = Some(time);
            self.journal
                .log(&self.lab, ReportRow::new(Event::Start, time));
        }
        self.with_sink(Sink::check_overdue);
        let everyone = Recipient {
            node: BoardId::UNNAMED,
        };
        let ack = Ack {
            boot,
            sequence,
            more: false,
        };
        self.links.send(&route, &packet::encode(&everyone, &ack));
        Ok(())
    }

    fn leave_wall_clock(&mut self) -> Result<()> {
        if self.lab.roster.nodes.iter().any(NodeEntry::is_connected) {
            self.warnings.add(NO_REPLAY.to_owned());
            bail!(NO_REPLAY);
        }
        // No node was heard, so the reports hold only starts and stops, at times that a replay
        // would never reach.
        self.journal = Journal::default();
        self.lab.remove_reports()?;
        self.lab
            .edit_config(|config| config.clock = Clock::Replay)?;
        Ok(())
    }

    pub(super) fn take_stand_in_truth(&mut self, node: usize, class: Option<String>) {
        let node = &self.lab.roster.nodes[node];
        let Some(zone) = node.zone.clone() else {
            return;
        };
        let origin = if node.simulated {
            Origin::Simulated
        } else {
            Origin::Recording
        };
        if self.clock.is_wall() && self.is_real_zone(&zone) {
            self.warnings.add(format!(
                "the zone `{zone}` is a real one, so the stand-ins' labels for it are ignored"
            ));
            return;
        }
        let learned = class.map(|class| self.labeller.learn_label(&mut self.lab, &zone, &class));
        // After a label that the zone cannot take, the one before it no longer holds either.
        let class =
            learned.and_then(|label| label.map_err(|error| self.warnings.add_error(error)).ok());
        let now = self.clock.last();
        if self.labeller.queue_truth(&zone, class, origin, now) {
            self.save_waiting_labels();
        }
    }

    /// Whether a person labels it, or a board that is no stand-in stands in it.
    fn is_real_zone(&self, zone: &str) -> bool {
        let mut nodes = self.lab.roster.nodes.iter().enumerate();
        let has_real_node = nodes.any(|(position, node)| {
            let is_stand_in = node.simulated || self.sink.is_stand_in(position);
            node.is_in(zone) && node.is_connected() && !is_stand_in
        });
        has_real_node || self.labeller.labels().has_labels_by_a_person(zone)
    }
}

pub fn is_replay_time(packet: &[u8]) -> bool {
    packet.get(1) == Some(&uplink::Clock::KIND)
}
