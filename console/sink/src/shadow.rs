//! The console's own run of a node's model, on the samples that it hears.

use tacit_lab::time::Millis;
use tacit_node::{Inference, Step};
use tacit_protocol::program::Scheme;
use tacit_protocol::uplink::Sample;
use tacit_protocol::{GAP_PERIODS, MISSING, NO_LABEL};

use super::{Program, Turn};
use crate::host::{self, HostInference};

pub struct Shadow {
    pub inference: Box<HostInference>,
    last_time: Option<Millis>,
    /// The indices of the first and last sample of an unbroken run.
    run: (u32, u32),
    /// Whether it began at the same sample as the node. If not, a settled model may rightly differ.
    is_in_step: bool,
}

impl Shadow {
    pub fn new(program: &Program) -> Option<Self> {
        let inference = host::load(&program.stored.model).ok()??;
        Some(Self {
            inference,
            last_time: None,
            run: (0, 0),
            is_in_step: false,
        })
    }

    pub fn step(&mut self, time: Millis, period: Millis, readings: &[i16]) -> Step {
        if self
            .last_time
            .replace(time)
            .is_none_or(|last| time - last > period * Millis::from(GAP_PERIODS))
        {
            self.inference.restart();
        }
        self.inference.step(readings)
    }
}

impl Turn<'_> {
    /// Compares the label that came with an audited sample against the console's own.
    pub(super) fn audit(&mut self, time: Millis, sample: &Sample) {
        if sample.label == NO_LABEL {
            return;
        }
        let Some(program) = self
            .running()
            .filter(|program| program.scheme == Scheme::Classifier)
        else {
            return;
        };
        let (model, index) = (&program.stored.model, sample.stamp.index);
        let reading = |id: u8| {
            let channel = self
                .entry
                .channels
                .iter()
                .position(|channel| channel.encoding.is_some_and(|it| it.id == id));
            sample
                .readings
                .get(channel?)
                .copied()
                .filter(|&reading| reading != MISSING)
        };
        let Some(readings) = model
            .inputs
            .iter()
            .map(|input| reading(input.encoding.id))
            .collect::<Option<Vec<_>>>()
        else {
            return;
        };
        self.peer
            .shadow
            .take_if(|shadow| shadow.run.1.wrapping_add(1) != index);
        if self.peer.shadow.is_none() {
            let is_in_step = model.scheme == "on-change";
            self.peer.shadow = Shadow::new(&program).map(|shadow| Shadow {
                run: (index, index),
                is_in_step,
                ..shadow
            });
        }
        let Some(shadow) = &mut self.peer.shadow else {
            return;
        };
        shadow.run.1 = index;
        let period = self
            .entry
            .settings()
            .map_or(model.period_ms, |settings| settings.period.0);
        let label = shadow.step(time, period, &readings).answer.label;
        if shadow.is_in_step {
            self.peer.traffic.audited += 1;
            self.peer.traffic.disagreements += u64::from(label != sample.label);
        }
    }

    /// The node started afresh at sample `index`.
    pub(super) fn confirm_shadow(&mut self, index: u32) {
        if let Some(shadow) = &mut self.peer.shadow {
            shadow.is_in_step |= shadow.run.0 == index;
        }
    }
}
