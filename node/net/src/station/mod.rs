//! A Wi-Fi node, from waking to sleeping. A firmware supplies the [`Chip`], the [`Network`], flash and USB.
//!
//! Three futures share one thread, so that sampling goes on while Wi-Fi connects: the node (`duty`), its
//! connection to the broker (`radio`), and writing to USB.

mod board;
mod duty;
mod flash;
mod radio;
mod usb;

use core::cell::{Cell, RefCell};

use board::Board;
use embassy_futures::select::{Either3, select3};
use embassy_sync::blocking_mutex::raw::NoopRawMutex;
use embassy_sync::channel::Channel;
use embassy_sync::signal::Signal;
use embassy_time::Instant;
use embedded_io_async::{Read, Write};
use embedded_storage::nor_flash::MultiwriteNorFlash;
pub use flash::{FLASH_BYTES, Slots};
use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_node::model::Classifier;
use tacit_node::{Either, Node};
use tacit_protocol::uplink::ResetCause;
use tacit_protocol::{BoardSpec, Packet, Settings};
use tacit_sensors::{Sensors, Wiring};

use crate::provision::{Bytes, Stage};

/// The chip that this runs on.
const SPEC: BoardSpec = BoardSpec::ESP32_C3;

/// Packets that may wait for the broker. The oldest makes room, and the node repeats a change that is lost.
const WAITING: usize = 16;

type Inference = Either<Classifier<{ SPEC.body_bytes() }>, Clusterer<{ memory_bytes(SPEC) }>>;

/// Each with the time at which the node sent it.
type Waiting = heapless::Vec<(u32, Packet), WAITING>;

pub trait Chip: Wiring {
    fn led(&mut self, on: bool);

    /// Whether a computer is on the USB port. Sleep would drop it, so the node then stays awake.
    fn is_plugged_in(&mut self) -> bool;

    fn random(&mut self) -> u32;
}

#[allow(async_fn_in_trait, reason = "there is one thread")]
pub trait Network {
    /// Turns the radio on if it is off, and says whether it has joined and has an address.
    async fn join(&mut self, ssid: &str, password: &str) -> bool;

    async fn connect(&mut self, host: &str, port: u16) -> Option<impl Read + Write>;
}

/// All that lives through deep sleep. It is plain data, without pointers.
pub struct Kept {
    node: Node<Inference>,
    sensors: Sensors,
    waiting: Waiting,
    /// The last nonce that was used.
    nonce: u64,
    /// The time at the start of this wake, and up to which the node has been told it. They wrap.
    clock_ms: u32,
    told_ms: u32,
    /// Wakes in a row that did not reach the console, and when the last of them ended.
    failures: (u8, u32),
}

impl Kept {
    pub const OFF: Self = Self {
        node: Node::OFF,
        sensors: Sensors::NONE,
        waiting: Waiting::new(),
        nonce: 0,
        clock_ms: 0,
        told_ms: 0,
        failures: (0, 0),
    };
}

/// What the three futures share.
struct Shared<'a> {
    /// This wake's start, on the node's clock and on the executor's.
    woke: (u32, Instant),
    waiting: RefCell<&'a mut Waiting>,
    nonce: &'a Cell<u64>,
    stage: Cell<Stage>,
    /// When the broker was last sent a packet, unless a command has come since.
    spoke: Cell<Option<Instant>>,
    commands: Channel<NoopRawMutex, Packet, 4>,
    for_usb: Channel<NoopRawMutex, Packet, 8>,
    /// Whether a console is reading the USB port. Packets would otherwise grow old in its buffer.
    is_usb_read: Cell<bool>,
    /// Starts the radio, or starts it afresh.
    provision: Signal<NoopRawMutex, Bytes>,
    /// Tells the radio that a packet waits, or that it should leave the broker.
    nudge: Signal<NoopRawMutex, ()>,
    is_leaving: Cell<bool>,
    /// Tells the node that the radio has done something.
    progress: Signal<NoopRawMutex, ()>,
}

impl Shared<'_> {
    fn now_ms(&self) -> u32 {
        self.woke
            .0
            .wrapping_add(self.woke.1.elapsed().as_millis() as u32)
    }

    fn reach(&self, stage: Stage) {
        self.stage.set(stage);
        self.progress.signal(());
    }
}

/// Runs the node until it wants deep sleep, and gives for how many milliseconds.
///
/// On waking, `kept` is as this left it and `reset` is `None`. Otherwise it is [`Kept::OFF`].
pub async fn run(
    kept: &mut Kept,
    reset: Option<ResetCause>,
    chip: &mut impl Chip,
    slots: &mut Slots<impl MultiwriteNorFlash>,
    network: &mut impl Network,
    (usb_in, usb_out): (impl Read, impl Write),
) -> u32 {
    let Kept {
        node,
        sensors,
        waiting,
        nonce,
        clock_ms,
        told_ms,
        failures,
    } = kept;
    let shared = Shared {
        woke: (*clock_ms, Instant::now()),
        waiting: RefCell::new(waiting),
        nonce: Cell::from_mut(nonce),
        stage: Cell::new(Stage::Unprovisioned),
        spoke: Cell::new(None),
        commands: Channel::new(),
        for_usb: Channel::new(),
        is_usb_read: Cell::new(false),
        provision: Signal::new(),
        nudge: Signal::new(),
        is_leaving: Cell::new(false),
        progress: Signal::new(),
    };
    let mut board = Board {
        chip,
        sensors,
        slots,
        told_ms,
        shared: &shared,
    };
    if let Some(reset) = reset {
        board.sensors.find(board.chip);
        node.boot(&mut board, reset, &Settings::FACTORY);
        // The boot count is in flash by now. The random bits matter only once that has wrapped.
        shared
            .nonce
            .set(u64::from(node.boot_count()) << 48 | u64::from(board.chip.random() >> 1) << 16);
    }
    let duty = duty::run(node, &mut board, failures, usb_in);
    let Either3::First(sleep_ms) = select3(
        duty,
        radio::run(network, &shared),
        usb::write(usb_out, &shared),
    )
    .await;
    // Sleep cuts the sensors' power, so none may count on running free.
    board.sensors.sense(board.chip, &[], &mut []);
    *clock_ms = shared.now_ms().wrapping_add(sleep_ms);
    sleep_ms
}
