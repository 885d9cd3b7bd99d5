//! A node's supply and signal, which go with each of its reports.
//!
//! ```text
//! supply u16 (bit 15: read at a pin; the rest: millivolts) | signal i8 (dBm, or 0 for none)
//! ```
//!
//! A node leaves the signal at 0. Whatever carries the packet fills it in and renews the checksum:
//! an ESP32 as it publishes, and the console or a bridge as it reads its XBee coordinator.

use crate::Packet;
use crate::packet::{self, Sender};
use crate::uplink::{PartialScoresWithVitals, ReportWithVitals, Uplink};

const AT_PIN: u16 = 1 << 15;
const NO_SIGNAL: i8 = 0;

crate::records! {
    /// Its methods read the fields.
    #[derive(Copy)]
    Vitals { supply: u16, signal: i8 }
}

impl Vitals {
    /// Of a chip that measures what it runs on.
    pub const fn of_own_supply(millivolts: u16) -> Self {
        Self {
            supply: millivolts & !AT_PIN,
            signal: NO_SIGNAL,
        }
    }

    /// Of a chip that reads a pin, and cannot tell whether a battery is wired to it.
    pub const fn of_battery_pin(millivolts: u16) -> Self {
        Self {
            supply: millivolts | AT_PIN,
            signal: NO_SIGNAL,
        }
    }

    /// `None` if the measurement failed.
    pub fn supply_mv(self) -> Option<u16> {
        Some(self.supply & !AT_PIN).filter(|&millivolts| millivolts != 0)
    }

    pub fn is_from_pin(self) -> bool {
        self.supply & AT_PIN != 0
    }

    pub fn signal_dbm(self) -> Option<i8> {
        (self.signal < NO_SIGNAL).then_some(self.signal)
    }

    /// `bytes` with the signal filled in, or `None` if they are no sound packet with vitals.
    ///
    /// A node writes its report while its radio is still off, so whatever carries it knows better.
    pub fn fill_in_signal(bytes: &[u8], dbm: i8) -> Option<Packet> {
        let (sender, message): (Sender, Uplink) = packet::decode(bytes).ok()?;
        match message {
            Uplink::ReportWithVitals(mut message) => {
                message.vitals.signal = dbm;
                Some(packet::encode(&sender, &message))
            }
            Uplink::PartialScoresWithVitals(mut message) => {
                message.vitals.signal = dbm;
                Some(packet::encode(&sender, &message))
            }
            Uplink::BriefReport(mut message) => {
                message.vitals.signal = dbm;
                Some(packet::encode(&sender, &message))
            }
            _ => None,
        }
    }
}

impl Uplink {
    /// The message in its form without vitals, if it has one, and the vitals.
    pub fn split_vitals(self) -> (Self, Option<Vitals>) {
        match self {
            Self::ReportWithVitals(ReportWithVitals { report, vitals }) => {
                (Self::Report(report), Some(vitals))
            }
            Self::PartialScoresWithVitals(PartialScoresWithVitals { scores, vitals }) => {
                (Self::PartialScores(scores), Some(vitals))
            }
            Self::BriefReport(ref report) => {
                let vitals = report.vitals;
                (self, Some(vitals))
            }
            other => (other, None),
        }
    }
}
