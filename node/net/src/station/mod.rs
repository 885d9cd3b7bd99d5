//! A Wi-Fi node, from waking to sleeping.
//!
//! A firmware supplies the [`Chip`], the [`Network`], flash and USB. Three futures share one
//! thread, so that sampling goes on while Wi-Fi connects: the node (`duty`), its connection to the
//! broker (`radio`), and writing to USB.

mod backlog;
mod board;
mod cable;
mod conversation;
mod dhcp;
mod duty;
mod flash;
mod provisioner;
mod radio;
mod shared;
mod shelf;
mod usb;

use backlog::Backlog;
use board::Board;
use cable::Cable;
pub use cable::UsbPort;
pub use dhcp::dhcp_config;
use duty::Failures;
use embassy_futures::select::{Either3, select3};
use embedded_io_async::{Read, Write};
use embedded_storage::nor_flash::MultiwriteNorFlash;
pub use flash::{FLASH_BYTES, Slots};
use shared::Shared;
pub use shelf::Shelf;
use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_node::model::Classifier;
use tacit_node::{Either, Node};
use tacit_protocol::downlink::Query;
use tacit_protocol::packet::{self, Recipient};
use tacit_protocol::uplink::{BoardKind, ResetCause};
use tacit_protocol::{BoardId, BoardSpec, Packet, Settings};
use tacit_sensors::{Sensors, Wiring};
use usb::UsbReader;

use crate::session::SESSION_BITS;

/// The model's buffers and its slots in flash are sized from this. Every ESP32 holds the same.
const SPEC: BoardSpec = BoardSpec::ESP32_C3;

type Inference = Either<Classifier<{ SPEC.body_bytes() }>, Clusterer<{ memory_bytes(SPEC) }>>;

/// What a station needs of its chip, besides the sensors' pins.
pub trait Chip: Wiring {
    const KIND: BoardKind;

    fn led(&mut self, on: bool);

    /// Sleep would drop a computer that is on the port, so the node then stays awake.
    fn usb_port(&mut self) -> UsbPort;

    /// Whether [`Wiring::pause_ms`] may stop the clocks, which Wi-Fi and USB would not survive. At
    /// first it may not.
    fn allow_light_sleep(&mut self, is_allowed: bool);

    fn random(&mut self) -> u32;

    /// The voltage on the pin for a battery's divider, which may have nothing on it.
    fn battery_pin_mv(&mut self) -> Option<u16>;
}

/// Wi-Fi and TCP.
#[allow(async_fn_in_trait, reason = "there is one thread")]
pub trait Network {
    /// Turns the radio on if it is off, and says whether it has joined and has an address.
    async fn join(&mut self, ssid: &str, password: &str) -> bool;

    async fn connect(
        &mut self,
        host: &str,
        port: u16,
    ) -> Option<(impl Read + Write, impl SignalMeter)>;
}

/// Gives the access point's strength in dBm. It comes with the socket, which borrows the network.
pub trait SignalMeter: Fn() -> Option<i8> {}

impl<F: Fn() -> Option<i8>> SignalMeter for F {}

/// All that lives through deep sleep. It is plain data, without pointers.
pub struct Kept {
    node: Node<Inference>,
    sensors: Sensors,
    backlog: Backlog,
    shelf: Shelf,
    last_nonce: u64,
    /// The station's clock at the end of the last wake. It wraps.
    stopped_ms: u32,
    /// Up to when the node has been told the time.
    lap_start_ms: u32,
    failures: Failures,
}

impl Kept {
    pub const OFF: Self = Self {
        node: Node::OFF,
        sensors: Sensors::NONE,
        backlog: Backlog::EMPTY,
        shelf: Shelf::EMPTY,
        last_nonce: 0,
        stopped_ms: 0,
        lap_start_ms: 0,
        failures: Failures::NONE,
    };
}

/// Why the chip has started.
#[derive(Clone, Copy)]
pub enum Start {
    /// [`Kept`] is as [`run`] left it, this long ago. The chip's start-up takes part of that time.
    Wake { after_ms: u32 },
    /// [`Kept`] is [`Kept::OFF`].
    Reset(ResetCause),
}

/// Runs the node until it wants deep sleep, and gives for how many milliseconds. A pulse input that
/// is being watched must end that sleep early.
pub async fn run(
    kept: &mut Kept,
    start: Start,
    chip: &mut impl Chip,
    slots: &mut Slots<impl MultiwriteNorFlash>,
    network: &mut impl Network,
    (usb_in, usb_out): (impl Read, impl Write),
) -> u32 {
    let woke_ms = match start {
        Start::Wake { after_ms } => kept.stopped_ms.wrapping_add(after_ms),
        Start::Reset(_) => 0,
    };
    let shared = Shared::new(woke_ms, &mut kept.backlog, &mut kept.last_nonce);
    let mut board = Board {
        chip,
        sensors: &mut kept.sensors,
        slots,
        shelf: &mut kept.shelf,
        lap_start_ms: &mut kept.lap_start_ms,
        shared: &shared,
    };

    let mut first_command = None;
    if let Start::Reset(reset) = start {
        board.sensors.find(board.chip);
        kept.node.boot(&mut board, reset, &Settings::FACTORY);
        let nonce = first_nonce(kept.node.boot_count(), board.chip.random());
        shared.last_nonce.set(nonce);
        first_command = greet_usb(kept.node.settings().node, &shared);
    }

    let cable = Cable::new(start, shared.now_ms());
    let Either3::First(sleep_ms) = select3(
        duty::run(
            &mut kept.node,
            &mut board,
            &mut kept.failures,
            usb_in,
            cable,
            first_command,
        ),
        radio::run(network, &shared),
        usb::write_packets(usb_out, &shared),
    )
    .await;

    let decided_ms = shared.now_ms();
    let longest_ms = board.sensors.suspend(board.chip);
    kept.stopped_ms = shared.now_ms();
    let spent_ms = kept.stopped_ms.wrapping_sub(decided_ms);
    sleep_ms.saturating_sub(spent_ms).clamp(1, longest_ms)
}

/// The command that makes a node tell a console on USB that it is back. No console waits for a
/// board that has no id.
fn greet_usb(node: BoardId, shared: &Shared) -> Option<Packet> {
    if node == BoardId::UNNAMED {
        return None;
    }
    shared.usb_reader.set(UsbReader::Unknown);
    Some(packet::encode(
        &Recipient { node },
        &Query { report: false },
    ))
}

/// `boot count u16 | connection u32 | session u16`, which no earlier boot has used.
///
/// The boot count is in flash by now. The random bits matter only once that has wrapped.
fn first_nonce(boot_count: u16, random: u32) -> u64 {
    // Halved, so that counting connections never carries into the boot count.
    let connection = (u64::from(boot_count) << u32::BITS) | u64::from(random >> 1);
    connection << SESSION_BITS
}
