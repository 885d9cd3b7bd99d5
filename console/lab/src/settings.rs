//! A board's settings as people read them, and their form on the wire.

use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tacit_protocol::{BoardId, Radio, Settings};
use tacit_recording::time::{Length, SECOND};

use crate::names::{self, UnknownChoice};

/// As many as the wire's masks have bits.
const ANALOG_PINS: u8 = 8;
const DIGITAL_PINS: u8 = 16;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NodeSettings {
    #[serde(with = "crate::time::in_words")]
    pub period: Length,
    #[serde(with = "crate::time::in_words")]
    pub heartbeat: Length,
    pub audit: bool,
    pub fed: bool,
    pub sleep: bool,
    pub xbee: XbeeMode,
    pub analog_pins: Vec<u8>,
    pub digital_pins: Vec<u8>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pulse_inputs: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    #[error("a {setting} must be from {} to {}, not {length}", range.start(), range.end())]
    OutOfRange {
        setting: &'static str,
        length: Length,
        range: RangeInclusive<Length>,
    },
    #[error("{kind} pins are numbered 0 to {}", count - 1)]
    NoSuchPin { kind: &'static str, count: u8 },
    #[error(
        "the pulse inputs are 0 and 1: D11 and D12 on an ATmega, GPIO 0 and 1 on an ESP32-C3, and \
         GPIO 25 and 26 on an ESP32"
    )]
    NoSuchPulseInput,
}

impl NodeSettings {
    pub const PERIODS: RangeInclusive<Length> =
        Length(Settings::MIN_PERIOD_MS as i64)..=Length(Settings::MAX_PERIOD_MS as i64);

    /// The wire has 16 bits for its seconds.
    const HEARTBEATS: RangeInclusive<Length> = SECOND..=Length::hours(18);

    pub fn new(period: Length, heartbeat: Length) -> Self {
        Self {
            period,
            heartbeat,
            ..Self::from_wire(&Settings::FACTORY)
        }
    }

    pub fn from_wire(settings: &Settings) -> Self {
        Self {
            period: Length(settings.period_ms.into()),
            heartbeat: Length::seconds(settings.heartbeat_s.into()),
            audit: settings.audit,
            fed: settings.fed,
            sleep: settings.sleep,
            xbee: match settings.radio {
                Radio::None => XbeeMode::Off,
                Radio::Xbee => XbeeMode::Ap1,
                Radio::XbeeEscaped => XbeeMode::Ap2,
            },
            analog_pins: pins_in(settings.analog_pins.into()),
            digital_pins: pins_in(settings.digital_pins & !Settings::PULSE_BITS),
            pulse_inputs: pins_in(settings.digital_pins >> Settings::FIRST_PULSE_BIT),
        }
    }

    /// Exact once [`Self::check`] has passed.
    pub fn to_wire(&self, node: BoardId) -> Settings {
        Settings {
            node,
            period_ms: self.period.as_node_ms(),
            heartbeat_s: (self.heartbeat / SECOND) as u16,
            audit: self.audit,
            fed: self.fed,
            sleep: self.sleep,
            radio: match self.xbee {
                XbeeMode::Off => Radio::None,
                XbeeMode::Ap1 => Radio::Xbee,
                XbeeMode::Ap2 => Radio::XbeeEscaped,
            },
            analog_pins: mask_of(&self.analog_pins) as u8,
            digital_pins: (mask_of(&self.digital_pins) & !Settings::PULSE_BITS)
                | (mask_of(&self.pulse_inputs) << Settings::FIRST_PULSE_BIT),
        }
    }

    pub fn check(&self) -> Result<(), SettingsError> {
        check_length("period", self.period, Self::PERIODS)?;
        check_length("heartbeat", self.heartbeat, Self::HEARTBEATS)?;
        check_pins("analog", &self.analog_pins, ANALOG_PINS)?;
        check_pins("digital", &self.digital_pins, DIGITAL_PINS)?;
        let mut inputs = self.pulse_inputs.iter();
        if inputs.any(|&input| input >= Settings::PULSE_INPUTS) {
            return Err(SettingsError::NoSuchPulseInput);
        }
        Ok(())
    }
}

fn pins_in(mask: u16) -> Vec<u8> {
    (0..DIGITAL_PINS)
        .filter(|pin| mask & (1 << pin) != 0)
        .collect()
}

fn mask_of(pins: &[u8]) -> u16 {
    pins.iter()
        .fold(0, |mask, pin| mask | (1 << (pin % DIGITAL_PINS)))
}

fn check_length(
    setting: &'static str,
    length: Length,
    range: RangeInclusive<Length>,
) -> Result<(), SettingsError> {
    if !range.contains(&length) {
        return Err(SettingsError::OutOfRange {
            setting,
            length,
            range,
        });
    }
    Ok(())
}

fn check_pins(kind: &'static str, pins: &[u8], count: u8) -> Result<(), SettingsError> {
    if pins.iter().any(|&pin| pin >= count) {
        return Err(SettingsError::NoSuchPin { kind, count });
    }
    Ok(())
}

/// How a board talks to its own XBee.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum XbeeMode {
    /// USB only.
    Off,
    /// API mode 1.
    Ap1,
    /// API mode 2, with escapes.
    Ap2,
}

impl XbeeMode {
    pub const ALL: [Self; 3] = [Self::Off, Self::Ap1, Self::Ap2];

    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Ap1 => "ap1",
            Self::Ap2 => "ap2",
        }
    }
}

impl FromStr for XbeeMode {
    type Err = UnknownChoice;

    fn from_str(text: &str) -> Result<Self, UnknownChoice> {
        names::choose(text, &Self::ALL, Self::name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pulse_inputs_travel_in_the_bits_that_no_digital_pin_has() {
        let mut settings = NodeSettings::from_wire(&Settings::FACTORY);
        settings.digital_pins = vec![2, 11];
        settings.pulse_inputs = vec![1];
        let wire = settings.to_wire(BoardId(7));
        assert_eq!(wire.digital_pins, 0x8804);
        assert_eq!(NodeSettings::from_wire(&wire), settings);

        settings.digital_pins.push(14);
        assert_eq!(settings.to_wire(BoardId(7)), wire);
        settings.pulse_inputs = vec![11];
        assert_eq!(settings.check(), Err(SettingsError::NoSuchPulseInput));
    }

    #[test]
    fn a_mode_is_typed_as_it_is_stored() {
        for mode in XbeeMode::ALL {
            assert_eq!(names::of_variant(mode).parse(), Ok(mode));
        }
        assert!("ap3".parse::<XbeeMode>().is_err());
    }
}
