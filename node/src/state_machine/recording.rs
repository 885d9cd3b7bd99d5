//! Keeping history, and deciding which packet carries each block of it.

use tacit_protocol::history::{BYTES_BESIDE_REPORT, Plan};
use tacit_protocol::uplink::{Answer, Reason, Recording};

use super::Node;
use super::timers::Timer;
use crate::board::Board;
use crate::history::Sample;
use crate::inference::Inference;

/// A block that goes by itself stands in for a heartbeat. After so many in a row a report is sent
/// all the same, since only that tells the supply.
const MOST_STAND_INS: u8 = 12;

impl<I: Inference> Node<I> {
    /// Whether only its answers are sent as they come, and it has a plan for the rest.
    #[inline(never)]
    pub(super) fn keeps_history(&self) -> bool {
        let plan = self.recorder.plan();
        self.is_quiet() && plan.layout == self.layout && !plan.grids.is_empty()
    }

    /// Takes a plan once no block waits. The console so needs only the one before it.
    #[inline(never)]
    pub(super) fn take_plan(&mut self, board: &mut impl Board, plan: &Plan) {
        if plan != self.recorder.plan() && self.outbox.block.is_none() {
            self.seal_block(board);
            self.recorder.adopt(plan);
            self.recorder.interrupt();
            board.keep_plan(plan);
            self.timers.set(Timer::Survey, 0);
        }
        let plan = self.recorder.plan().id;
        self.reply(board, &Recording { plan });
    }

    /// Whether the next sample leaves the channel at `position` unread, as far as history goes.
    pub(super) fn lets_rest(&self, position: usize) -> bool {
        let grid = self.recorder.plan().grids.get(position);
        grid.is_some_and(|grid| grid.is_resting()) && !self.timers.is_due(Timer::Survey)
    }

    #[inline(never)]
    pub(super) fn record(&mut self, board: &mut impl Board, readings: &[i16], is_survey: bool) {
        if is_survey {
            // At the sample nearest to a heartbeat from now, however long the sensors have taken.
            let wait_ms = self
                .heartbeat_ms()
                .saturating_sub(self.settings.period_ms / 2);
            self.timers.set(Timer::Survey, wait_ms);
        }
        let sample = Sample {
            readings,
            clock_ms: self.clock_ms,
            period_ms: self.settings.period_ms,
            is_survey,
        };
        while self.recorder.add(&sample).is_err() {
            self.seal_block(board);
        }
    }

    /// Ends the open block. It is lost if another waits and the board has no room for more.
    #[inline(never)]
    pub(super) fn seal_block(&mut self, board: &mut impl Board) {
        if self.recorder.is_empty() {
            return;
        }
        let sealed = self.recorder.seal();
        match self.outbox.block {
            Some(_) => board.shelve(&sealed),
            None => self.outbox.block = Some(sealed),
        }
    }

    /// Posts a report, with the open block if both fit one packet.
    #[inline(never)]
    pub(super) fn post_report(&mut self, board: &mut impl Board, reason: Reason) {
        let carries_block = reason != Reason::First && self.has_room_for_block();
        if carries_block {
            self.seal_block(board);
        }
        self.outbox.post_report(reason, &self.last_sample);
        self.outbox.report_carries_block = carries_block;
    }

    fn has_room_for_block(&self) -> bool {
        let answer = self.answer();
        let part_bytes = self.part().map_or(0, |part| size_of_val(part.as_slice()));
        self.can_send_open_block()
            && answer == Answer::of(answer.label)
            && self.recorder.bytes() + part_bytes <= BYTES_BESIDE_REPORT
    }

    fn can_send_open_block(&self) -> bool {
        self.outbox.block.is_none() && !self.recorder.is_empty()
    }

    /// Posts a report, or a block that is too large to go with one, or both if `must_report`. A
    /// change that is still unacknowledged says the same, and keeps its time.
    #[inline(never)]
    pub(super) fn post_heartbeat(&mut self, board: &mut impl Board, must_report: bool) {
        if self.outbox.report.is_due {
            self.timers.set(Timer::Retry, 0);
            return;
        }
        if self.can_send_open_block() && !self.has_room_for_block() {
            self.seal_block(board);
            if !must_report && self.block_stands_in() {
                return;
            }
        }
        self.post_report(board, Reason::Heartbeat);
    }

    pub(super) fn block_stands_in(&self) -> bool {
        self.blocks_since_report < MOST_STAND_INS
    }

    /// Drops what was in flight, and sees to it that the open block is at most a heartbeat late.
    #[inline(never)]
    pub(super) fn note_acknowledged(&mut self, board: &mut impl Board) {
        if !self.outbox.report.is_due {
            self.blocks_since_report = self.blocks_since_report.saturating_add(1);
        }
        self.outbox.acknowledge();
        if self.outbox.block.is_none() {
            self.outbox.block = board.unshelve();
        }
        if self.can_send_open_block() {
            // Its span begins a period before its first sample.
            let waited_ms = self.clock_ms.wrapping_sub(self.recorder.start_ms());
            let left_ms = (self.heartbeat_ms() + self.settings.period_ms).saturating_sub(waited_ms);
            self.timers.shorten(Timer::Heartbeat, left_ms);
        }
    }
}
