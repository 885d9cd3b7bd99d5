//! What a node remembers besides its program.

use crate::BoardId;

crate::records! {
    #[derive(Copy)]
    Settings {
        node: BoardId,
        period_ms: u32,
        heartbeat_s: u16,
        /// Stream every sample beside the model's label.
        audit: bool,
        /// Take readings from `Feed` commands, and none from sensors.
        fed: bool,
        /// Turn the radio off and power down between samples.
        sleep: bool,
        radio: Radio,
        /// Bit `n` makes analog input `n` a channel.
        analog_pins: u8,
        /// Bit `n` makes digital pin `n` a channel. No board has a pin 14 or 15, so those bits are
        /// the pulse inputs'.
        digital_pins: u16,
    }
}

crate::codes! {
    /// What a board speaks through, besides USB.
    Radio {
        None = 0,
        /// An XBee in API mode 1.
        Xbee = 1,
        /// An XBee in API mode 2.
        XbeeEscaped = 2,
    }
}

impl Settings {
    pub const MIN_PERIOD_MS: u32 = 10;
    pub const MAX_PERIOD_MS: u32 = 24 * 3_600_000;

    /// Every board has this many.
    pub const PULSE_INPUTS: u8 = 2;
    /// The bit of `digital_pins` that makes pulse input 0 a channel. The other's follows.
    pub const FIRST_PULSE_BIT: u8 = 14;
    pub const PULSE_BITS: u16 = u16::MAX << Self::FIRST_PULSE_BIT;

    pub const FACTORY: Self = Self {
        node: BoardId::UNNAMED,
        period_ms: 30_000,
        heartbeat_s: 3_600,
        audit: false,
        fed: false,
        sleep: false,
        radio: Radio::None,
        analog_pins: 0,
        digital_pins: 0,
    };

    pub fn is_valid(&self) -> bool {
        self.node != BoardId::UNNAMED
            && (Self::MIN_PERIOD_MS..=Self::MAX_PERIOD_MS).contains(&self.period_ms)
            && self.heartbeat_s > 0
    }
}
