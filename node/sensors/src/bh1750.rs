//! The BH1750 light sensor, with its ADDR pin low.

use embedded_hal::i2c::I2c;
use tacit_protocol::{Channel, MISSING, Scale};

use crate::driver::{Driver, NO_CHANNEL, Values, channel};
use crate::flash_text::text;
use crate::{Supply, Wiring, id};

const ADDRESS: u8 = 0x23;
const POWER_ON: u8 = 0x01;
/// One measurement at 1 lx resolution, after which the sensor powers down.
const MEASURE_ONCE: u8 = 0x20;

/// The sensor reaches 54,612 lx, which only fits a reading with an offset.
const OFFSET_LX: u16 = 30_000;

const LUX: Scale = Scale {
    step: 1,
    exponent: 0,
    offset: OFFSET_LX as i32,
};

pub const fn driver<W: Wiring>() -> Driver<W> {
    Driver {
        supply: Supply::I2c,
        ids: [id::LIGHT, NO_CHANNEL],
        describe,
        warm_up_ms: 10,
        measure_ms: 180,
        start,
        finish,
        finish_restarts: false,
    }
}

fn describe(id: u8) -> Channel {
    channel(id, text!("light"), text!("lx"), LUX)
}

fn start(wiring: &mut impl Wiring) -> Option<()> {
    wiring.i2c().write(ADDRESS, &[POWER_ON]).ok()?;
    wiring.i2c().write(ADDRESS, &[MEASURE_ONCE]).ok()
}

fn finish(wiring: &mut impl Wiring) -> Option<Values> {
    let mut bytes = [0; 2];
    wiring.i2c().read(ADDRESS, &mut bytes).ok()?;

    let counts = u16::from_be_bytes(bytes);
    // A lux is 1.2 counts.
    let lux = counts - counts / 6;
    let reading = lux.wrapping_sub(OFFSET_LX).cast_signed();
    Some([reading, MISSING])
}
