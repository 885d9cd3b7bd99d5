//! The DHT22 (AM2302) hygrometer. Each transfer gives the last measurement and begins the next.

use embedded_hal::digital::{InputPin, OutputPin};
use tacit_protocol::Scale;

use crate::sensor::{Sensor, Values, channel};
use crate::{Supply, Wiring, id};

/// The sensor answers within 200 µs, and holds no level for more than 85.
const LONGEST_LEVEL_US: u8 = 250;

/// A zero is high for 22-30 µs and then low for at least 48. A one is high for 68-75.
const SAMPLE_AFTER_US: u16 = 35;

pub const fn sensor<W: Wiring>() -> Sensor<W> {
    const TENTHS: Scale = Scale {
        step: 1,
        exponent: -1,
        offset: 0,
    };
    Sensor {
        supply: Supply::Dht22,
        ids: [id::HUMIDITY, id::DHT_TEMPERATURE],
        describe: |id| match id {
            id::HUMIDITY => channel(id, "humidity", "%", TENTHS),
            _ => channel(id, "dht_temperature", "°C", TENTHS),
        },
        warm_up_ms: 2_000,
        measure_ms: 2_000,
        start: |wiring| transfer(wiring).map(drop),
        finish: |wiring| values(transfer(wiring)?),
        restarts: true,
    }
}

#[inline(never)]
fn transfer(wiring: &mut impl Wiring) -> Option<[u8; 5]> {
    wiring.dht().set_low().ok()?;
    wiring.delay_us(1_100);
    wiring.undisturbed(|wiring| {
        wiring.dht().set_high().ok()?;
        wait_for(wiring, true)?;
        // The response: 80 µs low and 80 µs high, as if it were a long bit.
        read_bit(wiring)?;
        let mut bytes = [0; 5];
        for byte in &mut bytes {
            for _ in 0..8 {
                *byte = *byte << 1 | u8::from(read_bit(wiring)?);
            }
        }
        Some(bytes)
    })
}

fn read_bit(wiring: &mut impl Wiring) -> Option<bool> {
    wait_for(wiring, false)?;
    wait_for(wiring, true)?;
    wiring.delay_us(SAMPLE_AFTER_US);
    wiring.dht().is_high().ok()
}

fn wait_for(wiring: &mut impl Wiring, high: bool) -> Option<()> {
    for _ in 0..LONGEST_LEVEL_US {
        if wiring.dht().is_high().ok()? == high {
            return Some(());
        }
        wiring.delay_us(1);
    }
    None
}

fn values([a, b, c, d, sum]: [u8; 5]) -> Option<Values> {
    let humidity = i16::from_be_bytes([a, b]);
    // A sign and a magnitude.
    let magnitude = i16::from_be_bytes([c & 0x7F, d]);
    let temperature = if c & 0x80 == 0 { magnitude } else { -magnitude };
    // The ranges also refuse a DHT11, whose bytes mean something else.
    let is_possible = (1..=1_000).contains(&humidity) && magnitude <= 1_250;
    (a.wrapping_add(b).wrapping_add(c).wrapping_add(d) == sum && is_possible)
        .then_some([humidity, temperature])
}

#[cfg(test)]
mod tests {
    use super::values;

    #[test]
    fn the_data_sheets_examples_are_read() {
        assert_eq!(values([0x02, 0x8C, 0x01, 0x5F, 0xEE]), Some([652, 351]));
        assert_eq!(values([0x02, 0x8C, 0x80, 0x65, 0x73]), Some([652, -101]));
    }

    #[test]
    fn a_wrong_sum_zeros_and_a_dht11_are_refused() {
        for bytes in [[0x02, 0x8C, 0x01, 0x5F, 0xEF], [0; 5], [45, 0, 22, 0, 67]] {
            assert_eq!(values(bytes), None);
        }
    }
}
