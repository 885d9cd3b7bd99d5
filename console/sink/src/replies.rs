//! A node's replies to the sink's commands.

use tacit_lab::{BoardLimits, ChannelEntry, Event, NodeSettings, names};
use tacit_protocol::packet::Sender;
use tacit_protocol::uplink::{Description, Outcome, Progress, ResetCause, Scores, Status};
use tacit_recording::Encoding;
use tacit_recording::time::Length;

use super::peer::{ProbeProgress, UploadProgress};
use super::{Effect, NodeContext};

impl NodeContext<'_> {
    pub(super) fn hear_status(&mut self, sender: Sender, status: Status) {
        if !self.peer.latest_state.admit(sender, self.now.real) {
            return;
        }
        let Some(board) = &mut self.entry.board else {
            return;
        };
        let limits = &status.limits;
        let limits = BoardLimits {
            schemes: limits.schemes,
            program_bytes: limits.program_bytes,
            cluster_bytes: limits.cluster_bytes,
        };
        if board.limits.replace(limits) != Some(limits) || board.settings.is_none() {
            let own =
                Some(NodeSettings::from_wire(&status.settings)).filter(|own| own.check().is_ok());
            let fallback = || NodeSettings::new(self.config.period, self.config.heartbeat);
            board
                .settings
                .get_or_insert_with(|| own.unwrap_or_else(fallback));
            self.effects.push(Effect::RosterChanged);
        }
        if self
            .peer
            .status
            .as_ref()
            .is_none_or(|known| (known.layout, known.settings) != (status.layout, status.settings))
        {
            self.peer.described.clear();
            self.peer.audit = None;
        }
        self.peer.note_program(status.program, self.now.lab);
        // A boot from before the collector started is news only if it ended a hang.
        if std::mem::take(&mut self.peer.is_new_boot)
            && (self.peer.boots[1].is_some() || status.reset == ResetCause::Hang)
        {
            self.log(
                Event::Reset,
                self.now.lab,
                reset_cause(status.reset).to_owned(),
            );
        }
        let blink = self.addressed(&tacit_protocol::downlink::Blink {});
        self.peer.wants_blink &= self
            .peer
            .asked
            .as_ref()
            .is_none_or(|asked| asked.packet != blink);
        self.peer.heartbeat = Some(Length::seconds(status.settings.heartbeat_s.into()));
        self.peer.status = Some(status);
        self.finish_description();
    }

    pub(super) fn hear_description(&mut self, description: &Description) {
        let Description {
            layout,
            position,
            channel,
        } = description;
        self.peer.status.take_if(|status| status.layout != *layout);
        if self.peer.status.is_some() && usize::from(*position) == self.peer.described.len() {
            let name = ChannelEntry::free_name(&self.peer.described, &channel.name);
            let encoding = Some(Encoding::new(channel.id, channel.scale));
            self.peer.described.push(ChannelEntry {
                name,
                unit: names::tidy(&channel.unit),
                encoding,
            });
            self.finish_description();
        }
    }

    fn finish_description(&mut self) {
        let (Some(status), Some(board)) = (&self.peer.status, &mut self.entry.board) else {
            return;
        };
        if board.layout == Some(status.layout)
            || self.peer.described.len() != usize::from(status.channels)
        {
            return;
        }
        board.layout = Some(status.layout);
        self.entry.channels = std::mem::take(&mut self.peer.described);
        self.effects.extend([
            Effect::NewChannels {
                node: self.position,
            },
            Effect::RosterChanged,
        ]);
        for (time, sample) in std::mem::take(&mut self.peer.held) {
            // What is still not understood belongs to channels that the node no longer has.
            let _ = self.take_sample(time, sample);
        }
    }

    pub(super) fn hear_progress(&mut self, sender: Sender, progress: &Progress) {
        if !self.peer.latest_state.admit(sender, self.now.real) {
            return;
        }
        self.peer.uploaded = Some(UploadProgress {
            program: progress.program,
            bytes_received: progress.received,
        });
        let refusal = match progress.outcome {
            Outcome::Receiving => return,
            Outcome::Running => {
                self.peer.uploaded = None;
                self.peer.note_program(progress.program, self.now.lab);
                return self
                    .peer
                    .status
                    .iter_mut()
                    .for_each(|status| status.program = progress.program);
            }
            Outcome::TooLarge => "the model is too large for the node. Train with fewer channels",
            Outcome::Corrupt => {
                "the node read back other bytes than it was sent. Upload again; if that fails too, its memory is worn"
            }
            Outcome::Unsupported => {
                "the node's firmware cannot run this kind of model. Update it with `tacit flash`"
            }
            Outcome::Invalid => {
                "the node found the model invalid. Update it with `tacit flash`, and train again"
            }
        };
        if self
            .wanted()
            .is_some_and(|wanted| wanted.id == progress.program)
        {
            self.fail_upload(refusal.to_owned());
        }
    }

    pub(super) fn hear_scores(&mut self, scores: &Scores) {
        let Some(wanted) = self
            .wanted()
            .filter(|wanted| !self.entry.verified && self.peer.program == Some(wanted.id))
        else {
            return;
        };
        let passed = self.peer.probes_passed(wanted.id);
        match wanted.probes.get(passed).map(|(_, expected)| expected).filter(|expected| expected.nonce == scores.nonce) {
            Some(expected) if expected == scores => self.peer.probed = Some(ProbeProgress { program: wanted.id, passed: passed + 1 }),
            Some(expected) => self.fail_upload(format!(
                "the node scored a test sample {:?}, and the console {:?}. Update its firmware with `tacit flash`",
                scores.scores, expected.scores
            )),
            None => {}
        }
    }

    /// Marks the wanted model as verified once nothing is left to check.
    pub(super) fn settle_upload(&mut self) {
        if self.entry.verified {
            return;
        }
        let Some(wanted) = self.wanted() else { return };
        let is_described = |status: &Status| {
            self.entry
                .board
                .as_ref()
                .is_some_and(|it| it.layout == Some(status.layout))
        };
        let runs_it = self.peer.program == Some(wanted.id);
        if self.entry.source.is_some() {
            self.peer.note_program(wanted.id, self.now.lab);
        } else if !self.peer.status.as_ref().is_some_and(is_described) {
            return;
        } else if let Err(misfit) = wanted.check_fit(self.entry) {
            // A board that replaced another may not have the same sensors.
            return self.fail_upload(misfit.to_string());
        } else if !runs_it || self.peer.probes_passed(wanted.id) < wanted.probes.len() {
            return;
        }
        self.entry.verified = true;
        self.effects.push(Effect::RosterChanged);
        self.log(
            Event::Upload,
            self.now.lab,
            format!("verified: {}", wanted.stored.title()),
        );
    }

    /// Goes back to the model before, or to streaming.
    fn fail_upload(&mut self, why: String) {
        self.entry.restore_model();
        // A node that refuses a program loads its old one again, which then has no past.
        self.peer.audit = None;
        self.effects.push(Effect::RosterChanged);
        self.log(Event::Upload, self.now.lab, format!("failed: {why}"));
        self.peer.failure = Some(why);
    }

    pub(super) fn hear_fed(&mut self, number: u16) {
        if number == self.peer.feed_number && self.peer.feed.pop_front().is_some() {
            self.peer.feed_number = number.checked_add(1).unwrap_or(1);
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
