//! The state machine: time and packets go in, packets and a time to wait come out.

mod commands;
mod configuration;
mod outbox;
mod program;
mod recording;
mod sampling;
mod sending;
mod timers;
mod week_clock;

use tacit_protocol::uplink::{Answer, ResetCause};
use tacit_protocol::wire::List;
use tacit_protocol::{BoardId, LinkSpec, MAX_CHANNELS, ProgramId, Settings};

pub use self::outbox::retry_delay_ms;
use self::outbox::{Moment, Outbox};
use self::program::Program;
use self::timers::{Timer, Timers};
use self::week_clock::WeekClock;
use crate::board::Board;
use crate::history::Recorder;
use crate::inference::Inference;

const LINK: LinkSpec = LinkSpec::ZIGBEE;

/// How often a board without an id announces itself.
const HELLO_MS: u32 = 3_000;

/// When [`Node::run`] wants to be called next, if no packet comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    pub ms: u32,
    /// If not, the board may turn its radio off and sleep.
    pub listen: bool,
}

/// Plain data without pointers, so that a board can keep it through deep sleep.
pub struct Node<I> {
    settings: Settings,
    boot_count: u16,
    reset_cause: ResetCause,
    /// Of the last packet that was not a retry.
    sequence: u16,
    /// Since the boot. It wraps.
    clock_ms: u32,
    week_clock: WeekClock,
    timers: Timers,
    outbox: Outbox,
    /// The board's channels, by position.
    channel_ids: List<u8, MAX_CHANNELS>,
    /// The digest of their descriptions.
    layout: u16,
    last_sample: Moment,
    /// Whether a sample was taken since the last reset, program or settings.
    has_answer: bool,
    last_feed_number: u16,
    /// Those that went by themselves.
    blocks_since_report: u8,
    recorder: Recorder,
    program: Program<I>,
}

impl<I: Inference> Node<I> {
    /// A node before [`Self::boot`]. All zeros.
    pub const OFF: Self = Self {
        settings: Settings {
            period_ms: 0,
            heartbeat_s: 0,
            ..Settings::FACTORY
        },
        boot_count: 0,
        reset_cause: ResetCause::PowerOn,
        sequence: 0,
        clock_ms: 0,
        week_clock: WeekClock::UNSET,
        timers: Timers::EXPIRED,
        outbox: Outbox::EMPTY,
        channel_ids: List::new(),
        layout: 0,
        last_sample: Moment::ZERO,
        has_answer: false,
        last_feed_number: 0,
        blocks_since_report: 0,
        recorder: Recorder::OFF,
        program: Program::EMPTY,
    };

    /// Lets `elapsed_ms` pass, takes a packet if one arrived, and does whatever is due.
    pub fn run(&mut self, board: &mut impl Board, elapsed_ms: u32, packet: Option<&[u8]>) -> Wait {
        let late_ms = elapsed_ms.saturating_sub(self.timers.left(Timer::Sample));
        self.advance_clock(elapsed_ms);

        if let Some(packet) = packet {
            self.handle_packet(board, packet);
        }

        if self.settings.node == BoardId::UNNAMED {
            self.announce_if_due(board);
        } else {
            self.sample_if_due(board, late_ms);
            if self.timers.is_due(Timer::Heartbeat) {
                self.post_heartbeat(board, false);
            }
            self.send_from_outbox(board);
        }
        self.listen_if_due();

        Wait {
            ms: self.timers.soonest(),
            listen: !self.settings.sleep || !self.timers.is_due(Timer::Listen),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn boot_count(&self) -> u16 {
        self.boot_count
    }

    /// The digest of its channels' descriptions.
    pub fn layout(&self) -> u16 {
        self.layout
    }

    pub fn program_id(&self) -> ProgramId {
        self.program.id
    }

    pub fn answer(&self) -> Answer {
        self.program.runner.answer()
    }

    /// What a model that reads the clock would be given now.
    pub fn minute_of_week(&self) -> i16 {
        self.week_clock.reading()
    }

    /// Whether it has samples that only its history can tell of.
    pub fn holds_history(&self) -> bool {
        self.outbox.block.is_some() || !self.recorder.is_empty()
    }

    /// For a simulation that dictates the answers.
    pub fn inference_mut(&mut self) -> &mut I {
        &mut self.program.runner.inference
    }

    /// Whether a packet waits for its acknowledgement.
    pub fn awaits_ack(&self) -> bool {
        self.outbox.first().is_some()
    }

    /// Whether it sends its answers and none of its samples.
    fn is_quiet(&self) -> bool {
        self.program.sends_only_answers() && !self.settings.audit
    }

    #[inline(never)]
    fn heartbeat_ms(&self) -> u32 {
        u32::from(self.settings.heartbeat_s) * 1_000
    }

    #[inline(never)]
    fn advance_clock(&mut self, ms: u32) {
        self.clock_ms = self.clock_ms.wrapping_add(ms);
        self.timers.advance(ms);
        if I::CAN_READ_CLOCK {
            self.week_clock.advance(ms);
        }
    }

    fn announce_if_due(&mut self, board: &mut impl Board) {
        if self.timers.is_due(Timer::Retry) {
            self.timers.set(Timer::Retry, HELLO_MS);
            self.send_status(board);
        }
    }

    fn sample_if_due(&mut self, board: &mut impl Board, late_ms: u32) {
        if !self.timers.is_due(Timer::Sample) || self.settings.fed || board.paces_samples() {
            return;
        }

        // Waking late shortens the next wait, so that the period holds on average.
        let mut wait_ms = self.settings.period_ms;
        if self.has_answer && late_ms < wait_ms {
            wait_ms -= late_ms;
        }
        self.timers.set(Timer::Sample, wait_ms);

        self.sample(board);
        // Slow sensors may have used up the period.
        self.timers.extend(Timer::Sample, 1);
    }

    /// While someone may be setting it up, a sleeping node listens now and then unasked.
    fn listen_if_due(&mut self) {
        if self.settings.sleep
            && !self.timers.is_due(Timer::Attentive)
            && self.timers.is_due(Timer::ListenPoll)
        {
            self.timers.set(Timer::ListenPoll, LINK.listen_poll_ms);
            self.timers.extend(Timer::Listen, LINK.reply_ms);
        }
    }

    /// Drops all that is unsent but history, and samples at once.
    #[inline(never)]
    fn start_afresh(&mut self, board: &mut impl Board) {
        self.seal_block(board);
        self.recorder.interrupt();
        self.has_answer = false;
        self.program.runner.start_afresh();
        self.outbox.keep_only_block();
        self.timers = Timers::EXPIRED;
        self.timers.set(Timer::Attentive, LINK.attentive_ms);
    }
}
