//! One wake-up: sense, infer, and decide what is worth a packet.

use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::Reason;
use tacit_protocol::{MAX_CHANNELS, MISSING};

use crate::outbox::Moment;
use crate::{Board, Inference, Interval, Node, shewhart};

impl<I: Inference> Node<I> {
    /// Takes a sample now. [`Self::run`] must follow, to send what it leads to.
    #[inline(never)]
    pub fn sample(&mut self, board: &mut impl Board) {
        let mut inputs = [MISSING; MAX_CHANNELS];
        let ids = if self.program.infers() {
            self.program.runner.inference.channels()
        } else {
            &self.ids
        };
        let inputs = first(&mut inputs, ids.len());
        let reason = if self.program.infers() && !self.settings.audit {
            board.sense(ids, inputs);
            None
        } else {
            self.sense_all(board, inputs)
        };
        self.pass(board.lap_ms());
        self.take_inputs(board, inputs);
        match reason {
            Some(Reason::Stream) => self.stream_sample(board),
            Some(reason) => self.outbox.post_sample(reason, &self.latest),
            None => {}
        }
    }

    /// Reads every channel and picks out the `inputs`. If there is a reason to send the readings, they become
    /// `sent`. Not inlined, so that they are off the stack while the model runs.
    #[inline(never)]
    fn sense_all(&mut self, board: &mut impl Board, inputs: &mut [i16]) -> Option<Reason> {
        let mut readings = [MISSING; MAX_CHANNELS];
        let readings = first(&mut readings, self.ids.len());
        board.sense(&self.ids, readings);
        let wanted = if self.program.infers() {
            self.program.runner.inference.channels()
        } else {
            &self.ids
        };
        for (input, id) in inputs.iter_mut().zip(wanted) {
            let found = self.ids.iter().zip(&*readings).find(|(own, _)| *own == id);
            *input = found.map_or(MISSING, |(_, &reading)| reading);
        }

        let reason = if self.program.scheme != ProgramKind::Shewhart || self.settings.audit {
            Reason::Stream
        } else if !self.has_answer {
            Reason::First
        } else if shewhart::any_moved(board, &self.program.stored, &self.ids, &self.sent, readings)
        {
            Reason::Change
        } else {
            return None;
        };
        self.sent.clear();
        // Both hold `MAX_CHANNELS`.
        let _ = self.sent.extend_from_slice(readings);
        Some(reason)
    }

    /// Finds the answer for the model's inputs, or for all readings if there is no model.
    #[inline(never)]
    pub(crate) fn take_inputs(&mut self, board: &mut impl Board, inputs: &[i16]) {
        let interval = Interval {
            elapsed_ms: self.clock_ms.wrapping_sub(self.latest.clock_ms),
            period_ms: self.settings.period_ms,
        };
        self.latest = Moment {
            index: self.latest.index.wrapping_add(1),
            clock_ms: self.clock_ms,
        };

        let before = self.answer();
        let step = if self.program.infers() {
            self.program.runner.step(interval, inputs)
        } else {
            self.program
                .runner
                .step_without_model(interval, &self.ids, inputs)
        };
        self.outbox.post_centres(step.moved_centres);
        if step.save_notes {
            self.program.save_notes(board);
        }

        if !self.has_answer {
            self.has_answer = true;
            self.outbox.post_report(Reason::First, &self.latest);
        } else if step.answer != before {
            self.outbox.post_report(Reason::Change, &self.latest);
        }
    }
}

fn first(readings: &mut [i16; MAX_CHANNELS], count: usize) -> &mut [i16] {
    &mut readings[..count.min(MAX_CHANNELS)]
}
