//! The state machine: time and packets go in, packets and a time to wait come out.

use tacit_protocol::packet::{self, Message, Sender};
use tacit_protocol::uplink::{Answer, Centre, Reason, Report, ResetCause, Sample, Status};
use tacit_protocol::wire::{List, Reader, Wire};
use tacit_protocol::{BoardId, LinkSpec, MAX_CHANNELS, Packet, ProgramId, Readings, Settings};

use crate::outbox::{Item, Moment, Outbox, retry_delay_ms};
use crate::program::Program;
use crate::store::{Area, Record, SETTINGS_BYTES};
use crate::timers::{Timer, Timers};
use crate::{Board, Inference};

const SETTINGS_FORMAT: u8 = 1;

pub(crate) const LINK: LinkSpec = LinkSpec::ZIGBEE;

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
    pub(crate) settings: Settings,
    pub(crate) boot: u16,
    sequence: u16,
    reset: ResetCause,
    pub(crate) clock_ms: u32,
    pub(crate) timers: Timers,
    pub(crate) outbox: Outbox,
    /// The board's channels by position, and their digest.
    pub(crate) ids: List<u8, MAX_CHANNELS>,
    pub(crate) layout: u16,
    pub(crate) latest: Moment,
    /// Whether a sample was taken since the last reset, program or settings.
    pub(crate) has_answer: bool,

    /// The readings of the last `Sample` packet.
    pub(crate) sent: Readings,
    pub(crate) last_fed: u16,
    pub(crate) program: Program<I>,
}

impl<I: Inference> Node<I> {
    /// A node before [`Self::boot`]. All zeros, so that a static one costs no flash.
    pub const OFF: Self = Self {
        settings: Settings {
            period_ms: 0,
            heartbeat_s: 0,
            ..Settings::FACTORY
        },
        boot: 0,
        sequence: 0,
        reset: ResetCause::PowerOn,
        clock_ms: 0,
        timers: Timers::EXPIRED,
        outbox: Outbox::EMPTY,
        ids: List::new(),
        layout: 0,
        latest: Moment {
            index: 0,
            clock_ms: 0,
        },
        has_answer: false,

        sent: Readings::new(),
        last_fed: 0,
        program: Program::EMPTY,
    };

    /// Sets where boots are counted from if nothing is stored. A stand-in's memory is new on every run, and
    /// this keeps its runs apart.
    pub fn count_boots_from(&mut self, count: u16) {
        self.boot = count;
    }

    /// Starts [`Self::OFF`] from what the board has stored. A board with nothing stored takes `factory`.
    pub fn boot(&mut self, board: &mut impl Board, reset: ResetCause, factory: &Settings) {
        (self.settings, self.reset) = (*factory, reset);
        if let Some(record) = Record::current(board, Area::Settings) {
            let mut bytes = [0; SETTINGS_BYTES as usize];
            record.read(board, 0, &mut bytes);
            let input = &mut Reader::new(&bytes);
            if u8::take(input) == SETTINGS_FORMAT {
                (self.boot, self.settings) = (Wire::take(input), Wire::take(input));
            }
        }
        self.boot = self.boot.wrapping_add(1);
        self.program.load_stored(board);
        self.adopt_settings(board);
    }

    /// Lets `elapsed_ms` pass, takes a packet if one arrived, and does whatever is due.
    pub fn run(&mut self, board: &mut impl Board, elapsed_ms: u32, packet: Option<&[u8]>) -> Wait {
        let late_ms = elapsed_ms.saturating_sub(self.timers.left(Timer::Sample));
        self.pass(elapsed_ms);
        if let Some(packet) = packet {
            self.obey(board, packet);
        }
        if self.settings.node == BoardId::UNNAMED {
            if self.timers.is_due(Timer::Retry) {
                self.timers.set(Timer::Retry, HELLO_MS);
                self.send_status(board);
            }
        } else {
            if self.timers.is_due(Timer::Sample) && !self.settings.fed && !board.paces_samples() {
                // Waking late shortens the next wait, so that the period holds on average.
                let period_ms = self.settings.period_ms;
                let early_ms = if self.has_answer && late_ms < period_ms {
                    late_ms
                } else {
                    0
                };
                self.timers.set(Timer::Sample, period_ms - early_ms);
                self.sample(board);
                // Slow sensors may have used up the period.
                self.timers.extend(Timer::Sample, 1);
            }
            if self.timers.is_due(Timer::Heartbeat) {
                self.repeat_answer();
            }
            self.deliver(board);
        }
        if self.settings.sleep
            && !self.timers.is_due(Timer::Attentive)
            && self.timers.is_due(Timer::ListenPoll)
        {
            self.timers.set(Timer::ListenPoll, LINK.listen_poll_ms);
            self.timers.extend(Timer::Listen, LINK.reply_ms);
        }
        Wait {
            ms: self.timers.soonest(),
            listen: !self.settings.sleep || !self.timers.is_due(Timer::Listen),
        }
    }

    #[inline(never)]
    pub(crate) fn pass(&mut self, ms: u32) {
        self.clock_ms = self.clock_ms.wrapping_add(ms);
        self.timers.advance(ms);
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn boot_count(&self) -> u16 {
        self.boot
    }

    pub fn program_id(&self) -> ProgramId {
        self.program.id
    }

    pub fn answer(&self) -> Answer {
        self.program.runner.answer()
    }

    /// Whether a packet waits for its acknowledgement.
    pub fn has_news(&self) -> bool {
        self.outbox.first().is_some()
    }

    /// The header of the next packet, for a board that sends messages of its own.
    pub fn next_header(&mut self) -> Sender {
        Sender {
            node: self.settings.node,
            boot: self.boot,
            sequence: self.next_sequence(),
        }
    }

    fn next_sequence(&mut self) -> u16 {
        self.sequence = self.sequence.wrapping_add(1);
        self.sequence
    }

    /// Stores the settings and the boot count, and lists the channels that they give.
    pub(crate) fn adopt_settings(&mut self, board: &mut impl Board) {
        self.store_settings(board);
        board.configure(&self.settings);
        self.list_channels(board);
        self.start_afresh();
    }

    #[inline(never)]
    fn store_settings(&self, board: &mut impl Board) {
        let mut bytes = Packet::new();
        SETTINGS_FORMAT.put(&mut bytes);
        self.boot.put(&mut bytes);
        self.settings.put(&mut bytes);
        let mut record = Record::next(board, Area::Settings);
        record.append(board, &bytes);
        record.commit(board);
    }

    #[inline(never)]
    fn list_channels(&mut self, board: &impl Board) {
        self.ids.clear();
        self.layout = 0;
        while let Some(channel) = &board.channel(self.ids.len() as u8)
            && self.ids.push(channel.id).is_ok()
        {
            self.layout = self.layout.rotate_left(1) ^ packet::digest(channel);
        }
    }

    /// Drops all news, and samples at once.
    #[inline(never)]
    pub(crate) fn start_afresh(&mut self) {
        self.has_answer = false;
        self.program.runner.start_afresh();
        self.outbox = Outbox::EMPTY;
        self.timers = Timers::EXPIRED;
        self.timers.set(Timer::Attentive, LINK.attentive_ms);
    }

    /// Posts a heartbeat. A change that is still unacknowledged says the same, and keeps its time.
    pub(crate) fn repeat_answer(&mut self) {
        if self.outbox.report.is_due {
            self.timers.set(Timer::Retry, 0);
        } else {
            self.outbox.post_report(Reason::Heartbeat, &self.latest);
        }
    }

    fn deliver(&mut self, board: &mut impl Board) {
        let Some(item) = self.outbox.first() else {
            return;
        };
        if self.outbox.attempts == 0 {
            self.outbox.sequence = self.next_sequence();
        } else if !self.timers.is_due(Timer::Retry) {
            return;
        }
        self.outbox.attempts = self.outbox.attempts.saturating_add(1);
        self.timers.set(
            Timer::Retry,
            retry_delay_ms(self.outbox.attempts, self.settings.heartbeat_s),
        );
        let sequence = self.outbox.sequence;
        match item {
            Item::Report => self.send_report(board, sequence),
            Item::Sample => self.send_sample(board, sequence),
            Item::Centre => self.send_centre(board, sequence),
        }
    }

    #[inline(never)]
    fn send_report(&mut self, board: &mut impl Board, sequence: u16) {
        self.timers.set(
            Timer::Heartbeat,
            u32::from(self.settings.heartbeat_s) * 1_000,
        );
        let report = Report {
            stamp: self.outbox.report.stamp(self.clock_ms),
            answer: self.answer(),
            program: self.program.id,
            settings: packet::digest(&self.settings),
            layout: self.layout,
        };
        self.send(board, sequence, &report);
    }

    pub(crate) fn stream_sample(&mut self, board: &mut impl Board) {
        (self.outbox.sample.reason, self.outbox.sample.moment) = (Reason::Stream, self.latest);
        let sequence = self.next_sequence();
        self.send_sample(board, sequence);
    }

    #[inline(never)]
    fn send_sample(&mut self, board: &mut impl Board, sequence: u16) {
        let stamp = self.outbox.sample.stamp(self.clock_ms);
        let sample = Sample {
            stamp,
            layout: self.layout,
            label: self.answer().label,
            readings: self.sent.clone(),
        };
        self.send(board, sequence, &sample);
    }

    #[inline(never)]
    fn send_centre(&mut self, board: &mut impl Board, sequence: u16) {
        if I::LIMITS.cluster_bytes > 0 {
            let cluster = self.outbox.centres.trailing_zeros() as u8;
            let readings = self.program.runner.inference.centre(cluster);
            self.send(
                board,
                sequence,
                &Centre {
                    program: self.program.id,
                    cluster,
                    readings,
                },
            );
        }
    }

    #[inline(never)]
    pub(crate) fn send_status<B: Board>(&mut self, board: &mut B) {
        let status = Status {
            board: B::KIND,
            reset: self.reset,
            limits: Program::<I>::limits::<B>(),
            channels: self.ids.len() as u8,
            layout: self.layout,
            program: self.program.id,
            settings: self.settings,
        };
        self.reply(board, &status);
    }

    pub(crate) fn reply(&mut self, board: &mut impl Board, message: &impl Message) {
        let sequence = self.next_sequence();
        self.send(board, sequence, message);
    }

    fn send<M: Message>(&mut self, board: &mut impl Board, sequence: u16, message: &M) {
        self.transmit(board, M::KIND, sequence, &|packet| message.put(packet));
    }

    /// Not generic over the message, so that the firmware holds one copy.
    #[inline(never)]
    fn transmit(
        &mut self,
        board: &mut impl Board,
        kind: u8,
        sequence: u16,
        fields: &dyn Fn(&mut Packet),
    ) {
        let mut packet = Packet::new();
        packet::begin(
            &mut packet,
            kind,
            &Sender {
                node: self.settings.node,
                boot: self.boot,
                sequence,
            },
        );
        fields(&mut packet);
        packet::seal(&mut packet);
        board.send(&packet);
        self.timers.extend(Timer::Listen, LINK.reply_ms);
    }
}
