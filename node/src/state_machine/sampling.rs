//! One wake-up: sense, infer, and decide what is worth a packet.

use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::Reason;
use tacit_protocol::{MAX_CHANNELS, MISSING};

use super::Node;
use super::timers::Timer;
use crate::board::Board;
use crate::continuity::Interval;
use crate::inference::Inference;
use crate::shewhart;

impl<I: Inference> Node<I> {
    /// Takes a sample now. [`Self::run`] must follow, to send what it leads to.
    #[inline(never)]
    pub fn sample(&mut self, board: &mut impl Board) {
        let ids = self.input_ids();
        let mut inputs = [MISSING; MAX_CHANNELS];
        let inputs = &mut inputs[..ids.len().min(MAX_CHANNELS)];

        let reason_to_send = if self.is_quiet() && !self.keeps_history() {
            board.sense(ids, inputs);
            self.advance_clock(board.lap_ms());
            None
        } else {
            self.sense_all(board, inputs)
        };
        if self.program.reads_clock()
            && let Some(clock) = inputs.last_mut()
        {
            *clock = self.minute_of_week();
        }
        self.update_answer(board, inputs);

        match reason_to_send {
            Some(Reason::Stream) => self.stream_sample(board),
            Some(reason) => self.outbox.post_sample(reason, &self.last_sample),
            None => {}
        }
    }

    /// The channels that the answer depends on: the model's, none if it is idle, or else all.
    #[inline(never)]
    fn input_ids(&self) -> &[u8] {
        if self.program.has_model() {
            self.program.runner.inference.channels()
        } else if self.program.kind == ProgramKind::Idle {
            &[]
        } else {
            &self.channel_ids
        }
    }

    /// Reads every channel that does not rest, and picks out the `inputs`. The readings go into the
    /// history or, if there is a reason to send them, become the sent ones. Not inlined, so that
    /// they are off the stack while the model runs.
    #[inline(never)]
    fn sense_all(&mut self, board: &mut impl Board, inputs: &mut [i16]) -> Option<Reason> {
        let mut readings = [MISSING; MAX_CHANNELS];
        let readings = &mut readings[..self.channel_ids.len().min(MAX_CHANNELS)];
        let is_survey = self.timers.is_due(Timer::Survey);
        self.sense_awake(board, readings);
        self.advance_clock(board.lap_ms());

        for (input, &id) in inputs.iter_mut().zip(self.input_ids()) {
            *input = self.reading_of(id, readings);
        }

        if self.is_quiet() {
            self.record(board, readings, is_survey);
            return None;
        }
        let reason = self.reason_to_send(board, readings)?;
        self.recorder.levels[..readings.len()].copy_from_slice(readings);
        Some(reason)
    }

    /// Those of the last `Sample` packet.
    pub(super) fn sent_readings(&self) -> &[i16] {
        &self.recorder.levels[..self.channel_ids.len().min(MAX_CHANNELS)]
    }

    /// Reads the channels by position, and leaves the readings of those that rest alone.
    #[inline(never)]
    fn sense_awake(&self, board: &mut impl Board, readings: &mut [i16]) {
        // No board has a channel 0.
        let mut ids = [0; MAX_CHANNELS];
        for (position, (place, &id)) in ids.iter_mut().zip(&self.channel_ids).enumerate() {
            if !self.is_quiet() || !self.lets_rest(position) || self.is_input(id) {
                *place = id;
            }
        }
        board.sense(&ids[..readings.len().min(MAX_CHANNELS)], readings);
    }

    #[expect(
        clippy::manual_contains,
        reason = "that would take 250 bytes of the ATmega's flash"
    )]
    fn is_input(&self, id: u8) -> bool {
        self.input_ids().iter().any(|&input| input == id)
    }

    /// Picks one channel out of the readings of all.
    #[inline(never)]
    fn reading_of(&self, wanted_id: u8, readings: &[i16]) -> i16 {
        for (&id, &reading) in self.channel_ids.iter().zip(readings) {
            if id == wanted_id {
                return reading;
            }
        }
        MISSING
    }

    fn reason_to_send(&self, board: &mut impl Board, readings: &[i16]) -> Option<Reason> {
        if self.program.kind != ProgramKind::Shewhart || self.settings.audit {
            return Some(Reason::Stream);
        }
        if !self.has_answer {
            return Some(Reason::First);
        }
        let has_moved = shewhart::any_moved(
            board,
            &self.program.record,
            &self.channel_ids,
            self.sent_readings(),
            readings,
        );
        has_moved.then_some(Reason::Change)
    }

    /// Takes a reading for each of [`Self::input_ids`], and posts whatever has changed.
    #[inline(never)]
    pub(super) fn update_answer(&mut self, board: &mut impl Board, inputs: &[i16]) {
        let interval = Interval {
            elapsed_ms: self.clock_ms.wrapping_sub(self.last_sample.clock_ms),
            period_ms: self.settings.period_ms,
        };
        self.last_sample.index = self.last_sample.index.wrapping_add(1);
        self.last_sample.clock_ms = self.clock_ms;

        let old_answer = self.answer();
        let has_model = self.program.has_model();
        let runner = &mut self.program.runner;
        let step = if has_model {
            runner.step(interval, inputs)
        } else {
            runner.step_without_model(interval, &self.channel_ids, inputs)
        };

        self.outbox.post_centres(step.moved_centres);
        if step.save_notes {
            self.program.save_notes(board);
        }
        if !self.has_answer {
            self.has_answer = true;
            self.post_report(board, Reason::First);
        } else if step.answer != old_answer || step.part_moved {
            self.post_report(board, Reason::Change);
        }
    }
}
