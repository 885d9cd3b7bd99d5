//! What the station's three futures share.

use core::cell::{Cell, RefCell};

use embassy_sync::blocking_mutex::raw::NoopRawMutex;
use embassy_sync::channel::Channel;
use embassy_sync::signal::Signal;
use embassy_time::Instant;
use tacit_protocol::Packet;

use super::backlog::{Backlog, WaitingPacket};
use super::usb::UsbReader;
use crate::provision::{Bytes, Stage};

pub struct Shared<'kept> {
    /// This wake's start, on the station's clock and on the executor's.
    woke_ms: u32,
    woke_at: Instant,
    backlog: RefCell<&'kept mut Backlog>,
    pub last_nonce: &'kept Cell<u64>,
    pub stage: Cell<Stage>,
    /// When the broker was last sent a packet, unless a command has come since.
    pub awaits_reply_since: Cell<Option<Instant>>,
    /// Whether the radio should say goodbye to the broker.
    pub is_leaving: Cell<bool>,
    pub usb_reader: Cell<UsbReader>,

    pub from_broker: Channel<NoopRawMutex, Packet, 4>,
    pub to_usb: Channel<NoopRawMutex, Packet, 8>,

    /// Starts the radio with a provision, or starts it afresh.
    pub start_radio: Signal<NoopRawMutex, Bytes>,
    /// Tells the radio that a packet waits, or that it should leave.
    pub wake_radio: Signal<NoopRawMutex, ()>,
    /// Tells the node that the radio has reached another stage.
    pub stage_changed: Signal<NoopRawMutex, ()>,
}

impl<'kept> Shared<'kept> {
    pub fn new(woke_ms: u32, backlog: &'kept mut Backlog, last_nonce: &'kept mut u64) -> Self {
        Self {
            woke_ms,
            woke_at: Instant::now(),
            backlog: RefCell::new(backlog),
            last_nonce: Cell::from_mut(last_nonce),
            stage: Cell::new(Stage::Unprovisioned),
            awaits_reply_since: Cell::new(None),
            is_leaving: Cell::new(false),
            usb_reader: Cell::new(UsbReader::Absent),
            from_broker: Channel::new(),
            to_usb: Channel::new(),
            start_radio: Signal::new(),
            wake_radio: Signal::new(),
            stage_changed: Signal::new(),
        }
    }

    /// The station's clock, which runs on through sleep and wraps.
    pub fn now_ms(&self) -> u32 {
        let awake_ms = self.woke_at.elapsed().as_millis() as u32;
        self.woke_ms.wrapping_add(awake_ms)
    }

    pub fn ms_since(&self, earlier_ms: u32) -> u32 {
        self.now_ms().wrapping_sub(earlier_ms)
    }

    pub fn is_online(&self) -> bool {
        self.stage.get() == Stage::Online
    }

    pub fn announce_stage(&self, stage: Stage) {
        self.stage.set(stage);
        self.stage_changed.signal(());
    }

    pub fn queue_for_broker(&self, packet: Packet) {
        self.backlog.borrow_mut().push(packet, self.now_ms());
        self.wake_radio.signal(());
    }

    pub fn next_for_broker(&self) -> Option<WaitingPacket> {
        self.backlog.borrow_mut().pop()
    }

    pub fn has_backlog(&self) -> bool {
        !self.backlog.borrow().is_empty()
    }
}
