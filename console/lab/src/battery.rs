//! What a node runs on, and below which voltage that is low.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// An ATmega stops at 1.8 V, and an ESP32's divider reaches 6.2 V at most.
const THRESHOLD_VOLTS: RangeInclusive<f64> = 1.8..=6.0;

/// Above what a Li-ion cell's 4.2 V reads as on most ATmegas.
const USB_FROM_MV: u16 = 4_500;
/// Above what 3.3 V reads as on any ATmega.
const LI_ION_FROM_MV: u16 = 3_700;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Battery {
    /// Guessed from the highest voltage that the supply has had.
    #[default]
    Auto,
    /// Any supply of 5 V.
    Usb,
    LiIon,
    /// A regulator that gives 3.3 V.
    Regulated,
    TwoAa,
    LowBelow {
        millivolts: u16,
    },
    /// Never low.
    Off,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is no battery. Choose auto, usb, li-ion, regulated, 2xaa or off, or give the voltage \
     below which it is low, from 1.8V to 6V"
)]
pub struct NotABattery(String);

impl Battery {
    const NAMED: [Self; 6] = [
        Self::Auto,
        Self::Usb,
        Self::LiIon,
        Self::Regulated,
        Self::TwoAa,
        Self::Off,
    ];

    pub(crate) fn is_auto(&self) -> bool {
        *self == Self::Auto
    }

    /// Whether someone has said that there is a supply to watch.
    pub fn is_stated(self) -> bool {
        !matches!(self, Self::Auto | Self::Off)
    }

    /// Two cells and a regulator cannot be told apart, so both get the lower threshold.
    pub(crate) fn or_guess(self, highest_mv: u16) -> Self {
        match (self, highest_mv) {
            (Self::Auto, USB_FROM_MV..) => Self::Usb,
            (Self::Auto, LI_ION_FROM_MV..) => Self::LiIon,
            (Self::Auto, _) => Self::TwoAa,
            (stated, _) => stated,
        }
    }

    pub(crate) fn low_below_mv(self) -> Option<u16> {
        match self {
            Self::Auto | Self::Off => None,
            // USB behind a Nano's diode may read as 4.1 V, and 16 MHz needs 3.8 V.
            Self::Usb => Some(4_000),
            // Little charge is left, and a 3.3 V regulator is about to drop out.
            Self::LiIon => Some(3_400),
            // A sound 3.3 V may read as 3.0 V.
            Self::Regulated => Some(2_900),
            // An Arduino's brown-out fuse stops it at 2.7 V.
            Self::TwoAa => Some(2_800),
            Self::LowBelow { millivolts } => Some(millivolts),
        }
    }

    /// What to do when it is low.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Usb => "Check its cable and what feeds it",
            Self::LiIon => "Charge it",
            _ => "Change the battery",
        }
    }
}

impl fmt::Display for Battery {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => write!(out, "auto"),
            Self::Usb => write!(out, "usb"),
            Self::LiIon => write!(out, "li-ion"),
            Self::Regulated => write!(out, "regulated"),
            Self::TwoAa => write!(out, "2xaa"),
            Self::LowBelow { millivolts } => write!(out, "{}V", f64::from(*millivolts) / 1e3),
            Self::Off => write!(out, "off"),
        }
    }
}

impl FromStr for Battery {
    type Err = NotABattery;

    fn from_str(text: &str) -> Result<Self, NotABattery> {
        let typed = text.trim().to_lowercase();
        let mut choices = Self::NAMED.into_iter();
        if let Some(named) = choices.find(|named| named.to_string() == typed) {
            return Ok(named);
        }
        match typed.trim_end_matches('v').trim_end().parse::<f64>() {
            Ok(volts) if THRESHOLD_VOLTS.contains(&volts) => Ok(Self::LowBelow {
                millivolts: (volts * 1e3).round() as u16,
            }),
            _ => Err(NotABattery(text.to_owned())),
        }
    }
}

impl TryFrom<String> for Battery {
    type Error = NotABattery;

    fn try_from(text: String) -> Result<Self, NotABattery> {
        text.parse()
    }
}

impl From<Battery> for String {
    fn from(battery: Battery) -> Self {
        battery.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_battery_is_typed_as_it_is_stored() {
        let threshold = Battery::LowBelow { millivolts: 3_450 };
        for battery in Battery::NAMED.into_iter().chain([threshold]) {
            assert_eq!(battery.to_string().parse(), Ok(battery));
        }
        assert_eq!("3.45".parse(), Ok(threshold));
        for mistake in ["", "3450", "-3", "nan", "lead"] {
            assert!(mistake.parse::<Battery>().is_err(), "{mistake}");
        }
    }
}
