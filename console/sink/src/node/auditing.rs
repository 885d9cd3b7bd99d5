//! Giving the audit a node's streamed samples, and counting what it finds.

use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::{Part, Sample};
use tacit_protocol::{Label, MISSING};

use super::NodeContext;
use crate::audit::{Audit, AuditedSample};
use crate::peer::HeardSample;

impl NodeContext<'_> {
    pub(super) fn audit(&mut self, heard: &HeardSample) {
        let sample = &heard.sample;
        let running = self.running();
        let Some(program) = running.filter(|program| program.kind.has_kernel()) else {
            return;
        };
        let model = program.model();
        let inputs = model.inputs.iter();
        let sample = AuditedSample {
            index: sample.stamp.index,
            time: heard.taken.time,
            minute: heard.minute,
            readings: inputs
                .map(|input| self.reading(sample, input.encoding.id))
                .collect(),
            label: sample.label,
            is_fresh_start: self.peer.fresh_start == Some(sample.stamp.index),
        };
        let predates_model = program.kind == ProgramKind::Classifier
            && sample.is_complete()
            && sample.label == Label::NONE;
        if predates_model {
            return;
        }

        let ongoing = self
            .peer
            .audit
            .take()
            .filter(|audit| audit.is_followed_by(&sample));
        let Some(mut audit) = ongoing.or_else(|| Audit::starting_at(&sample, model)) else {
            return;
        };
        audit.check(&sample, self.period().unwrap_or(model.period));
        self.peer.audit = Some(audit);
        self.count_audited();
    }

    /// Takes the part that the node held at the sample `index`.
    pub(super) fn audit_part(&mut self, index: u32, part: &Part) {
        if let Some(audit) = &mut self.peer.audit {
            audit.check_part(index, part);
        }
        self.count_audited();
    }

    fn count_audited(&mut self) {
        let Some(audit) = &mut self.peer.audit else {
            return;
        };
        let traffic = &mut self.peer.traffic;
        let tally = audit.take_tally();
        traffic.is_audit_suspended = tally.is_none();
        if let Some(tally) = tally {
            traffic.audited += tally.checked;
            traffic.disagreements += tally.disagreements;
        }
    }

    /// The node started afresh at sample `index`, which may arrive before or after this news.
    pub(super) fn note_fresh_start(&mut self, index: u32) {
        self.peer.fresh_start = Some(index);
        if let Some(audit) = &mut self.peer.audit {
            audit.hear_of_fresh_start(index);
        }
        self.count_audited();
    }

    fn reading(&self, sample: &Sample, channel_id: u8) -> i16 {
        let mut encodings = self.entry.channels.iter().map(|channel| channel.encoding);
        let position =
            encodings.position(|encoding| encoding.is_some_and(|known| known.id == channel_id));
        position.map_or(MISSING, |position| sample.readings[position])
    }
}
