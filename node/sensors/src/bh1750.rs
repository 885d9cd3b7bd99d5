//! The BH1750 light sensor, with its ADDR pin low.

use embedded_hal::i2c::I2c;
use tacit_protocol::{MISSING, Scale};

use crate::sensor::{Sensor, Values, channel};
use crate::{Supply, Wiring, id};

const ADDRESS: u8 = 0x23;
const POWER_ON: u8 = 0x01;
/// One measurement at 1 lx resolution, after which the sensor powers down.
const MEASURE_ONCE: u8 = 0x20;

/// The sensor reaches 54,612 lx, which only fits a reading with an offset.
const OFFSET_LX: u16 = 30_000;

pub const fn sensor<W: Wiring>() -> Sensor<W> {
    const LUX: Scale = Scale {
        step: 1,
        exponent: 0,
        offset: OFFSET_LX as i32,
    };
    Sensor {
        supply: Supply::I2c,
        ids: [id::LIGHT, 0],
        describe: |id| channel(id, "light", "lx", LUX),
        warm_up_ms: 10,
        measure_ms: 180,
        start,
        finish,
        restarts: false,
    }
}

fn start(wiring: &mut impl Wiring) -> Option<()> {
    wiring.i2c().write(ADDRESS, &[POWER_ON]).ok()?;
    wiring.i2c().write(ADDRESS, &[MEASURE_ONCE]).ok()
}

fn finish(wiring: &mut impl Wiring) -> Option<Values> {
    let mut bytes = [0; 2];
    wiring.i2c().read(ADDRESS, &mut bytes).ok()?;
    // A lux is 1.2 counts.
    let counts = u16::from_be_bytes(bytes);
    Some([
        (counts - counts / 6).wrapping_sub(OFFSET_LX).cast_signed(),
        MISSING,
    ])
}
