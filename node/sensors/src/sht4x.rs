//! The SHT40, SHT41 and SHT45 hygrometers, at the address of their `A` versions.

use embedded_hal::i2c::I2c;
use tacit_protocol::Channel;

use crate::driver::{Driver, Values, channel};
use crate::flash_text::text;
use crate::sensirion::{HUNDREDTHS, centi_celsius, hundredths, read_words};
use crate::{Supply, Wiring, id};

const ADDRESS: u8 = 0x44;
const MEASURE_PRECISELY: u8 = 0xFD;

pub const fn driver<W: Wiring>() -> Driver<W> {
    Driver {
        supply: Supply::I2c,
        ids: [id::SHT_TEMPERATURE, id::SHT_HUMIDITY],
        describe,
        // The data sheet's longest are 1 ms and 8.3 ms.
        warm_up_ms: 2,
        measure_ms: 10,
        start: |wiring| wiring.i2c().write(ADDRESS, &[MEASURE_PRECISELY]).ok(),
        finish,
        finish_restarts: false,
    }
}

fn describe(id: u8) -> Channel {
    match id {
        id::SHT_TEMPERATURE => channel(id, text!("sht_temperature"), text!("°C"), HUNDREDTHS),
        _ => channel(id, text!("sht_humidity"), text!("%"), HUNDREDTHS),
    }
}

fn finish(wiring: &mut impl Wiring) -> Option<Values> {
    let [temperature, humidity] = read_words(wiring.i2c(), ADDRESS)?;
    // Its scale passes both ends, which the data sheet says to cut off.
    let humidity = hundredths(humidity, -6, 119).clamp(0, 10_000);
    Some([centi_celsius(temperature), humidity])
}
