//! What the firmware did that a data sheet forbids.

use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the firmware crashed")]
    Crash,

    #[error("{what} was {time:?}, under {least:?}")]
    TooShort {
        what: &'static str,
        time: Duration,
        least: Duration,
    },

    #[error("pin {pin} drove an open-drain line high")]
    DrivenHigh { pin: u8 },

    #[error("1-Wire was low for {time:?}, which is no bit")]
    NoOneWireBit { time: Duration },

    #[error("the DS18B20 got the commands {commands:02X?}")]
    UnknownDs18b20Commands { commands: [u8; 2] },

    #[error("the BH1750 got the opcode {opcode:02X}")]
    UnknownBh1750Opcode { opcode: u8 },
}
