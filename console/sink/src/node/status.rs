//! What a node says of itself: its limits, settings and channels.

use tacit_lab::{BoardLimits, ChannelEntry, Event, NodeSettings};
use tacit_protocol::downlink::Blink;
use tacit_protocol::packet::Sender;
use tacit_protocol::uplink::{Description, ResetCause, Status};
use tacit_recording::Encoding;
use tacit_recording::time::Length;

use super::NodeContext;
use crate::effect::Effect;

impl NodeContext<'_> {
    pub(super) fn hear_status(&mut self, sender: Sender, status: Status) {
        if !self.peer.latest_state.admit(sender, self.now.real) {
            return;
        }
        self.note_board(&status);
        let is_as_known = self.peer.status.as_ref().is_some_and(|known| {
            known.layout == status.layout && known.settings == status.settings
        });
        if !is_as_known {
            self.peer.described.clear();
            self.peer.audit = None;
        }
        self.peer.note_program(status.program, self.now.lab);
        self.log_reset(status.reset);

        // A status is the reply to a blink.
        let blink = self.addressed(&Blink {});
        if self
            .peer
            .pending_command
            .as_ref()
            .is_some_and(|pending| pending.packet == blink)
        {
            self.peer.wants_blink = false;
        }
        self.peer.heartbeat = Some(Length::seconds(status.settings.heartbeat_s.into()));
        self.peer.status = Some(status);
        self.finish_description();
    }

    /// A board that is new to the lab keeps its own settings, if they are sound.
    fn note_board(&mut self, status: &Status) {
        let Some(board) = &mut self.entry.board else {
            return;
        };
        let limits = Some(BoardLimits {
            schemes: status.limits.schemes,
            program_bytes: status.limits.program_bytes,
            cluster_bytes: status.limits.cluster_bytes,
        });
        if board.limits == limits && board.settings.is_some() {
            return;
        }
        board.limits = limits;
        board.settings.get_or_insert_with(|| {
            let own = NodeSettings::from_wire(&status.settings);
            if own.check().is_ok() {
                own
            } else {
                NodeSettings::new(self.config.period, self.config.heartbeat)
            }
        });
        self.effects.push(Effect::RosterChanged);
    }

    fn log_reset(&mut self, cause: ResetCause) {
        let is_first_status = std::mem::take(&mut self.peer.is_reset_cause_unheard);
        // A boot from before the collector started is news only if it ended a hang.
        let is_news = self.peer.previous_boot.is_some() || cause == ResetCause::Hang;
        if is_first_status && is_news {
            self.log(Event::Reset, self.now.lab, reset_cause(cause).to_owned());
        }
    }

    pub(super) fn hear_description(&mut self, description: &Description) {
        self.peer
            .status
            .take_if(|status| status.layout != description.layout);
        let is_next = usize::from(description.position) == self.peer.described.len();
        if self.peer.status.is_none() || !is_next {
            return;
        }
        let channel = &description.channel;
        self.peer.described.push(ChannelEntry {
            source_name: None,
            encoding: Some(Encoding::new(channel.id, channel.scale)),
            ..ChannelEntry::beside(&self.peer.described, &channel.name, &channel.unit)
        });
        self.finish_description();
    }

    /// Gives the roster the node's channels, once all are described.
    fn finish_description(&mut self) {
        let (Some(status), Some(board)) = (&self.peer.status, &mut self.entry.board) else {
            return;
        };
        let is_complete = self.peer.described.len() == usize::from(status.channels);
        if is_complete && board.layout != Some(status.layout) {
            board.layout = Some(status.layout);
            self.entry.channels = std::mem::take(&mut self.peer.described);
            self.announce_new_channels();
            self.take_held_samples();
        }
    }
}

pub fn reset_cause(cause: ResetCause) -> &'static str {
    match cause {
        ResetCause::PowerOn => "power on",
        ResetCause::Pin => "reset pin",
        ResetCause::BrownOut => "brown-out",
        ResetCause::Hang => "hang",
    }
}
