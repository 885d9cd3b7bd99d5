//! Checking the labels that an audited node streams against the console's own run of its model.

use tacit_learn::Scheme;
use tacit_learn::run::ModelRunner;
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::Sample;
use tacit_protocol::{Label, MISSING};
use tacit_recording::time::LabTime;

use super::{NodeContext, Program};

/// The console's run over an unbroken series of a node's samples.
pub struct Audit {
    runner: ModelRunner,
    first_index: u32,
    last_index: u32,
    last_time: LabTime,
    /// Whether both models have lived through the same samples. If not, a settled one may rightly differ.
    is_in_step: bool,
}

impl Audit {
    fn starting_at(index: u32, time: LabTime, program: &Program) -> Option<Self> {
        Some(Self {
            runner: program.stored.model.runner().ok()?,
            first_index: index,
            last_index: index,
            last_time: time,
            is_in_step: false,
        })
    }
}

impl NodeContext<'_> {
    pub(super) fn audit(&mut self, time: LabTime, sample: &Sample) {
        let Some(program) = self
            .running()
            .filter(|program| program.kind == ProgramKind::Classifier)
        else {
            return;
        };
        let readings = self.model_readings(&program, sample);
        let is_complete = !readings.contains(&MISSING);
        if is_complete && sample.label == Label::NONE {
            // It was taken before the model arrived.
            return;
        }

        let index = sample.stamp.index;
        let peer = &mut *self.peer;
        peer.audit
            .take_if(|audit| audit.last_index.wrapping_add(1) != index);
        if peer.audit.is_none() {
            peer.audit = Audit::starting_at(index, time, &program);
        }
        let Some(audit) = &mut peer.audit else { return };
        if let Some(settings) = self.entry.settings() {
            audit.runner.period = settings.period;
        }

        // Each of these leaves the node's model without a past, so ours can join it.
        let has_no_memory = program.stored.model.scheme == Scheme::OnChange && is_complete;
        let follows_gap = time - audit.last_time > audit.runner.period.longest_step();
        let is_fault = sample.label == Label::NONE;
        let is_first = peer.fresh_start == Some(index);
        if !audit.is_in_step && (has_no_memory || follows_gap || is_fault || is_first) {
            audit.runner.start_afresh();
            audit.is_in_step = true;
        }
        audit.last_index = index;
        audit.last_time = time;

        let label = audit.runner.step(time, &readings).answer.label;
        peer.traffic.is_audit_suspended = !audit.is_in_step;
        if audit.is_in_step {
            peer.traffic.audited += 1;
            peer.traffic.disagreements += u64::from(label != sample.label);
        }
    }

    /// The node started afresh at sample `index`, which may have arrived before this news or be yet to come.
    pub(super) fn note_fresh_start(&mut self, index: u32) {
        self.peer.fresh_start = Some(index);
        if let Some(audit) = self
            .peer
            .audit
            .as_mut()
            .filter(|audit| audit.first_index == index)
        {
            audit.is_in_step = true;
            self.peer.traffic.is_audit_suspended = false;
        }
    }

    fn model_readings(&self, program: &Program, sample: &Sample) -> Vec<i16> {
        let reading = |id: u8| {
            let mut channels = self.entry.channels.iter().zip(&sample.readings);
            let found = channels
                .find(|(channel, _)| channel.encoding.is_some_and(|encoding| encoding.id == id));
            found.map_or(MISSING, |(_, &reading)| reading)
        };
        let inputs = program.stored.model.inputs.iter();
        inputs.map(|input| reading(input.encoding.id)).collect()
    }
}
