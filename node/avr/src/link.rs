//! USB and the XBee, which share the UART.
//!
//! The chip cannot sense a USB cable. So it always listens for serial frames, whatever its settings
//! say, and answers the way that it was last spoken to.

use tacit_protocol::xbee::{self, COORDINATOR, Frame, Mode, UNKNOWN_NETWORK_ADDRESS};
use tacit_protocol::{Radio, frame, packet};

use crate::sleep::Sleep;
use crate::{pin, uart};

/// An XBee S2C wakes in 2 ms and its PRO version in 6, so no CTS wire is needed.
const RADIO_WAKE_MS: u16 = 15;

/// With a packet unacknowledged for this long, the USB cable is taken to be gone.
const USB_PATIENCE_MS: u32 = 30_000;

pub struct Link {
    pub radio: Radio,
    radio_is_awake: bool,
    is_on_usb: bool,
    unanswered_ms: u32,
}

impl Link {
    pub const OFF: Self = Self {
        radio: Radio::None,
        radio_is_awake: false,
        is_on_usb: false,
        unanswered_ms: 0,
    };

    pub fn send(&mut self, packet: &[u8], sleep: &mut Sleep) {
        let Some(mode) = self.radio_in_use() else {
            send_on_usb(packet);
            return;
        };
        if !self.radio_is_awake {
            self.wake_radio();
            sleep.may_power_down = false;
            sleep.pause(RADIO_WAKE_MS);
        }

        let frame = Frame::Transmit {
            id: 0,
            to: COORDINATOR,
            network_address: UNKNOWN_NETWORK_ADDRESS,
            payload: packet,
        };
        frame.write(mode, uart::write);
    }

    pub fn listen(&mut self) {
        if self.radio_in_use().is_some() {
            self.wake_radio();
        } else {
            self.stop_listening();
        }
    }

    /// Lets go of the radio's sleep pin. Its own pull-up puts it to sleep, so the pin never carries
    /// 5 V.
    pub fn stop_listening(&mut self) {
        self.radio_is_awake = false;
        pin::XBEE_SLEEP.float();
    }

    pub fn is_on_usb(&self) -> bool {
        self.is_on_usb
    }

    pub fn count_unanswered(&mut self, ms: u32) {
        self.unanswered_ms = self.unanswered_ms.saturating_add(ms);
        if self.unanswered_ms >= USB_PATIENCE_MS {
            self.is_on_usb = false;
        }
    }

    fn radio_in_use(&self) -> Option<Mode> {
        if self.is_on_usb {
            return None;
        }
        Mode::of(self.radio)
    }

    fn wake_radio(&mut self) {
        self.radio_is_awake = true;
        pin::XBEE_SLEEP.pull_low();
    }
}

#[inline(never)]
fn send_on_usb(packet: &[u8]) {
    frame::write(packet, write_all);
}

fn write_all(bytes: &[u8]) {
    for &byte in bytes {
        uart::write(byte);
    }
}

/// Looks for both kinds of frame in what the UART hears.
pub struct Receiver {
    usb: frame::Deframer,
    radio: xbee::Deframer,
}

impl Receiver {
    pub const fn new() -> Self {
        Self {
            usb: frame::Deframer::new(),
            radio: xbee::Deframer::new(),
        }
    }

    /// Gives the packet that `byte` completes, and tells `link` which way it came.
    #[inline(never)]
    pub fn push(&mut self, byte: u8, link: &mut Link) -> Option<&[u8]> {
        if let Some(Ok(packet)) = self.usb.push(byte)
            && packet::open(packet).is_ok()
        {
            link.is_on_usb = true;
            link.unanswered_ms = 0;
            return Some(packet);
        }

        let mode = Mode::of(link.radio)?;
        let data = self.radio.push(mode, byte)?;
        let Frame::Receive { payload, .. } = Frame::parse(data)? else {
            return None;
        };
        link.is_on_usb = false;
        Some(payload)
    }
}
