//! Running the node, and deciding when the radio is worth its power and when to sleep.

use embassy_futures::select::{Either4, select4};
use embassy_time::{Duration, Instant, Timer, with_timeout};
use embedded_io_async::Read;
use embedded_storage::nor_flash::MultiwriteNorFlash;
use tacit_node::{Board as _, Node, Wait, retry_delay_ms};
use tacit_protocol::Packet;
use tacit_sensors::LOOK_EVERY_MS;

use super::board::Board;
use super::cable::Cable;
use super::provisioner::Provisioner;
use super::shared::Shared;
use super::usb::PacketReader;
use super::{Chip, Inference};
use crate::provision::Stage;

/// How long a node on battery tries to reach the console. Joining a network takes a few seconds.
const ATTEMPT: Duration = Duration::from_secs(12);

/// After a failed attempt the radio rests for 32 s, and then twice as long each time.
const FIRST_REST_DOUBLINGS: u8 = 5;

/// How long it listens after a packet: for a command, or for an acknowledgement that it needs.
const LISTEN_FOR_COMMAND: Duration = Duration::from_millis(300);
const LISTEN_FOR_ACK: Duration = Duration::from_millis(900);

const GOODBYE_TIMEOUT: Duration = Duration::from_millis(300);

/// Waking is a reset, which takes a good part of this.
const SHORTEST_SLEEP_MS: u32 = 400;

/// How often a node that would like to sleep looks whether it can.
const SLEEP_CHECK_MS: u32 = 100;

/// Wakes in a row that did not reach the console.
pub struct Failures {
    count: u8,
    last_ended_ms: u32,
}

impl Failures {
    pub const NONE: Self = Self {
        count: 0,
        last_ended_ms: 0,
    };

    fn record(&mut self, now_ms: u32) {
        self.count = self.count.saturating_add(1);
        self.last_ended_ms = now_ms;
    }

    /// Whether the radio has rested for long enough.
    fn allow_attempt(&self, now_ms: u32, heartbeat_s: u16) -> bool {
        let doublings = self.count.saturating_add(FIRST_REST_DOUBLINGS);
        let rested_ms = now_ms.wrapping_sub(self.last_ended_ms);
        self.count == 0 || rested_ms >= retry_delay_ms(doublings, heartbeat_s)
    }
}

/// Runs the node for one wake, starting with `command`, and gives the milliseconds to sleep for.
pub async fn run(
    node: &mut Node<Inference>,
    board: &mut Board<'_, '_, impl Chip, impl MultiwriteNorFlash>,
    failures: &mut Failures,
    usb: impl Read,
    mut cable: Cable,
    mut command: Option<Packet>,
) -> u32 {
    let shared = board.shared;
    let mut usb = PacketReader::new(usb);
    let mut provisioner = Provisioner::load(board.slots, shared);
    let mut radio = RadioUse {
        shared,
        failures,
        trying_since: None,
    };

    loop {
        let may_sleep = !radio.has_started() && is_on_battery(node, board.chip, &cable, shared);
        board.chip.allow_light_sleep(may_sleep);

        let elapsed_ms = board.lap_ms();
        let wait = node.run(board, elapsed_ms, command.as_deref());
        let counts_pulses = board.sensors.count_pulses(board.chip);
        let is_on_battery = is_on_battery(node, board.chip, &cable, shared);

        if !is_on_battery || radio.is_worth_starting(node) {
            radio.start(&mut provisioner);
        }
        radio.note_if_online();

        if is_on_battery && wait.ms >= SHORTEST_SLEEP_MS && !radio.is_busy(node, wait) {
            radio.stop().await;
            let spent_ms = shared.ms_since(*board.lap_start_ms);
            return wait.ms.saturating_sub(spent_ms).max(1);
        }

        let event = select4(
            shared.from_broker.receive(),
            usb.next(),
            shared.stage_changed.wait(),
            timer_for(node, wait, counts_pulses),
        );
        command = match event.await {
            Either4::First(packet) => Some(packet),
            Either4::Second(packet) => {
                cable.note_packet(shared.now_ms());
                provisioner.intercept(packet, node.settings().node, board.slots, shared)
            }
            Either4::Third(()) | Either4::Fourth(()) => None,
        };
    }
}

fn is_on_battery(
    node: &Node<Inference>,
    chip: &mut impl Chip,
    cable: &Cable,
    shared: &Shared,
) -> bool {
    let is_provisioned = shared.stage.get() != Stage::Unprovisioned;
    node.settings().sleep && !cable.is_in_use(chip.usb_port(), is_provisioned, shared.now_ms())
}

fn timer_for(node: &Node<Inference>, wait: Wait, counts_pulses: bool) -> Timer {
    let wait_ms = if node.settings().sleep {
        wait.ms.min(SLEEP_CHECK_MS)
    } else if counts_pulses {
        wait.ms.min(LOOK_EVERY_MS.into())
    } else {
        wait.ms
    };
    Timer::after_millis(wait_ms.into())
}

/// The radio in one wake, as the battery sees it.
struct RadioUse<'a, 'kept> {
    shared: &'a Shared<'kept>,
    failures: &'a mut Failures,
    /// When the radio started, or was last online.
    trying_since: Option<Instant>,
}

impl RadioUse<'_, '_> {
    fn has_started(&self) -> bool {
        self.trying_since.is_some()
    }

    fn is_worth_starting(&self, node: &Node<Inference>) -> bool {
        let now_ms = self.shared.now_ms();
        let heartbeat_s = node.settings().heartbeat_s;
        self.shared.has_backlog() && self.failures.allow_attempt(now_ms, heartbeat_s)
    }

    /// Does nothing if there is no provision, or if the radio already has it.
    fn start(&mut self, provisioner: &mut Provisioner) {
        if let Some(provision) = provisioner.take_unused() {
            self.shared.start_radio.signal(provision);
            self.trying_since = Some(Instant::now());
        }
    }

    fn note_if_online(&mut self) {
        if self.shared.is_online() {
            self.trying_since = Some(Instant::now());
            *self.failures = Failures::NONE;
        }
    }

    fn is_busy(&self, node: &Node<Inference>, wait: Wait) -> bool {
        if !self.shared.is_online() {
            return is_within(ATTEMPT, self.trying_since);
        }
        let listen_time = if node.awaits_ack() {
            LISTEN_FOR_ACK
        } else {
            LISTEN_FOR_COMMAND
        };
        let awaits_reply = is_within(listen_time, self.shared.awaits_reply_since.get());
        self.shared.has_backlog() || wait.listen || awaits_reply
    }

    async fn stop(&mut self) {
        if self.shared.is_online() {
            self.say_goodbye().await;
        } else if self.has_started() {
            self.failures.record(self.shared.now_ms());
        }
    }

    /// This keeps the broker from publishing the last will.
    async fn say_goodbye(&self) {
        self.shared.is_leaving.set(true);
        self.shared.wake_radio.signal(());
        let until_offline = async {
            while self.shared.is_online() {
                self.shared.stage_changed.wait().await;
            }
        };
        let _ = with_timeout(GOODBYE_TIMEOUT, until_offline).await;
    }
}

fn is_within(time: Duration, since: Option<Instant>) -> bool {
    since.is_some_and(|since| since.elapsed() < time)
}
