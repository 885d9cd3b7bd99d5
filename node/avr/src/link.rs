//! USB and the XBee, which share the UART.
//!
//! The chip cannot sense a USB cable. So it always listens for serial frames, whatever its settings say, and
//! answers the way that it was last spoken to.

use tacit_protocol::xbee::{self, COORDINATOR, Frame, Mode, UNKNOWN_NETWORK_ADDRESS};
use tacit_protocol::{Radio, frame, packet};

use crate::sleep::Sleep;
use crate::{pin, uart};

/// An XBee S2C wakes in 2 ms and its PRO version in 6, so no CTS wire is needed.
const RADIO_WAKE_MS: u16 = 15;

/// With news unacknowledged for this long, the USB cable is taken to be gone.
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
            return send_on_usb(packet);
        };
        if !self.radio_is_awake {
            self.wake_radio(true);
            sleep.may_power_down = false;
            sleep.pause(RADIO_WAKE_MS);
        }
        Frame::Transmit {
            id: 0,
            to: COORDINATOR,
            network_address: UNKNOWN_NETWORK_ADDRESS,
            payload: packet,
        }
        .write(mode, uart::write);
    }

    /// Wakes the radio or lets it sleep, and tells whether the UART must stay awake.
    pub fn listen(&mut self, listen: bool) -> bool {
        self.wake_radio(listen && self.radio_in_use().is_some());
        listen || self.is_on_usb
    }

    pub fn count_unanswered(&mut self, ms: u32) {
        self.unanswered_ms = self.unanswered_ms.saturating_add(ms);
        self.is_on_usb &= self.unanswered_ms < USB_PATIENCE_MS;
    }

    fn radio_in_use(&self) -> Option<Mode> {
        Mode::of(self.radio).filter(|_| !self.is_on_usb)
    }

    /// The radio's own pull-up puts it to sleep, so this pin never carries 5 V.
    fn wake_radio(&mut self, awake: bool) {
        self.radio_is_awake = awake;
        pin::XBEE_SLEEP.sink(awake);
    }
}

#[inline(never)]
fn send_on_usb(packet: &[u8]) {
    frame::write(packet, |bytes| bytes.iter().copied().for_each(uart::write));
}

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
        if let Some(Ok(packet @ [packet::VERSION, ..])) = self.usb.push(byte)
            && let Some((body, sum)) = packet.split_last_chunk()
            && packet::checksum(body) == u16::from_le_bytes(*sum)
        {
            (link.is_on_usb, link.unanswered_ms) = (true, 0);
            return Some(packet);
        }
        let Frame::Receive { payload, .. } =
            Frame::parse(self.radio.push(Mode::of(link.radio)?, byte)?)?
        else {
            return None;
        };
        link.is_on_usb = false;
        Some(payload)
    }
}
