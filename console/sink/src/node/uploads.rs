//! Following an upload until it is verified or has failed.

use tacit_lab::Event;
use tacit_protocol::packet::Sender;
use tacit_protocol::uplink::{Outcome, Progress, Scores};

use super::NodeContext;
use crate::effect::Effect;
use crate::peer::{ProbeProgress, UploadProgress};
use crate::program::Program;
use crate::upload_error::UploadError;

impl NodeContext<'_> {
    pub(super) fn hear_progress(&mut self, sender: Sender, progress: &Progress) {
        if !self.peer.latest_state.admit(sender, self.now.real) {
            return;
        }
        let program = progress.program;
        self.peer.uploaded = Some(UploadProgress {
            program,
            bytes_received: progress.received,
        });
        let wanted = self.wanted().filter(|wanted| wanted.id == program);
        let needs_format_2 = wanted.as_deref().is_some_and(Program::needs_format_2);
        let refusal = match progress.outcome {
            Outcome::Receiving => return,
            Outcome::Running => {
                self.peer.uploaded = None;
                self.peer.note_program(program, self.now.lab);
                if let Some(status) = &mut self.peer.status {
                    status.program = program;
                }
                return;
            }
            Outcome::TooLarge => UploadError::RefusedAsTooLarge,
            Outcome::Corrupt => UploadError::Corrupt,
            Outcome::Unsupported if needs_format_2 => UploadError::OldFirmware,
            Outcome::Unsupported => UploadError::Unsupported,
            Outcome::Invalid => UploadError::Invalid,
        };
        if wanted.is_some() {
            self.fail_upload(refusal);
        }
    }

    pub(super) fn hear_scores(&mut self, scores: &Scores) {
        let Some(wanted) = self.wanted() else { return };
        if self.entry.verified || self.peer.program != Some(wanted.id) {
            return;
        }
        let passed = self.peer.probes_passed(wanted.id);
        let awaited = wanted.probes.get(passed);
        let Some(case) = awaited.filter(|case| case.probe.nonce == scores.nonce) else {
            return;
        };
        if case.expected == *scores {
            self.peer.probed = Some(ProbeProgress {
                program: wanted.id,
                passed: passed + 1,
            });
        } else {
            self.fail_upload(UploadError::ScoresDiffer {
                node: Box::new(scores.clone()),
                console: Box::new(case.expected.clone()),
            });
        }
    }

    /// Marks the wanted model as verified once nothing is left to check.
    pub(super) fn settle_upload(&mut self) {
        if self.entry.verified {
            return;
        }
        let Some(wanted) = self.wanted() else { return };
        if self.entry.source.is_some() {
            // The console itself runs the model of such a device.
            self.peer.note_program(wanted.id, self.now.lab);
            self.verify_upload(&wanted);
        } else if self.peer.is_described(self.entry) {
            let runs_it = self.peer.program == Some(wanted.id);
            let passed_all = self.peer.probes_passed(wanted.id) >= wanted.probes.len();
            // A board that replaced another may not have the same sensors.
            match wanted.check_fit(self.entry) {
                Ok(()) if runs_it && passed_all => self.verify_upload(&wanted),
                Ok(()) => {}
                Err(misfit) => self.fail_upload(misfit),
            }
        }
    }

    fn verify_upload(&mut self, program: &Program) {
        self.entry.verified = true;
        self.effects.push(Effect::RosterChanged);
        let title = program.stored.title();
        self.log(Event::Upload, self.now.lab, format!("verified: {title}"));
    }

    /// Goes back to the model before, or to streaming.
    fn fail_upload(&mut self, why: UploadError) {
        self.entry.restore_model();
        // A node that refuses a program loads its old one again, which then has no past.
        self.peer.audit = None;
        self.effects.push(Effect::RosterChanged);
        self.log(Event::Upload, self.now.lab, format!("failed: {why}"));
        self.peer.upload_failure = Some(why);
    }
}
