//! The DHT22 (AM2302) hygrometer. Each transfer gives the last measurement and begins the next.

use embedded_hal::digital::{InputPin, OutputPin, PinState};
use tacit_protocol::{Channel, Scale};

use crate::driver::{Driver, Values, channel};
use crate::flash_text::text;
use crate::{Supply, Wiring, id};

/// The data sheet asks for at least 1 ms.
const START_SIGNAL_US: u16 = 1_100;

/// The sensor answers within 200 µs, and holds no level for more than 85.
const LONGEST_LEVEL_US: u8 = 250;

/// A zero is high for 22-30 µs and then low for at least 48. A one is high for 68-75.
const SAMPLE_AFTER_US: u16 = 35;

/// By the data sheet, frost is a sign bit and a magnitude, so its high byte is below this.
/// Some sensors send two's complement, where it is above.
const TWOS_COMPLEMENT_FROM: u8 = 0xC0;
const SIGN_BIT: u8 = 0x80;

// 100 % and 125 °C. These limits also refuse a DHT11, whose bytes mean something else.
const MAX_HUMIDITY: i16 = 1_000;
const MAX_MAGNITUDE: i16 = 1_250;

const TENTHS: Scale = Scale {
    step: 1,
    exponent: -1,
    offset: 0,
};

/// `humidity u16 | temperature u16 | sum u8`, highest bit first.
type Reply = [u8; 5];

pub const fn driver<W: Wiring>() -> Driver<W> {
    Driver {
        supply: Supply::Dht22,
        ids: [id::HUMIDITY, id::DHT_TEMPERATURE],
        describe,
        warm_up_ms: 2_000,
        measure_ms: 2_000,
        start: |wiring| transfer(wiring).map(drop),
        finish: |wiring| decode(transfer(wiring)?),
        finish_restarts: true,
    }
}

fn describe(id: u8) -> Channel {
    match id {
        id::HUMIDITY => channel(id, text!("humidity"), text!("%"), TENTHS),
        _ => channel(id, text!("dht_temperature"), text!("°C"), TENTHS),
    }
}

#[inline(never)]
fn transfer(wiring: &mut impl Wiring) -> Option<Reply> {
    wiring.dht().set_low().ok()?;
    wiring.delay_us(START_SIGNAL_US);
    wiring.undisturbed(|wiring| {
        wiring.dht().set_high().ok()?;
        wait_for(wiring, PinState::High)?;
        // The response: 80 µs low and 80 µs high, as if it were a long bit.
        read_bit(wiring)?;

        let mut reply = [0; 5];
        for byte in &mut reply {
            for _ in 0..8 {
                *byte = (*byte << 1) | u8::from(read_bit(wiring)?);
            }
        }
        Some(reply)
    })
}

fn read_bit(wiring: &mut impl Wiring) -> Option<bool> {
    wait_for(wiring, PinState::Low)?;
    wait_for(wiring, PinState::High)?;
    wiring.delay_us(SAMPLE_AFTER_US);
    wiring.dht().is_high().ok()
}

fn wait_for(wiring: &mut impl Wiring, level: PinState) -> Option<()> {
    for _ in 0..LONGEST_LEVEL_US {
        if wiring.dht().is_high().ok()? == bool::from(level) {
            return Some(());
        }
        wiring.delay_us(1);
    }
    None
}

fn decode(reply: Reply) -> Option<Values> {
    let [humidity_high, humidity_low, celsius_high, celsius_low, sum] = reply;
    let humidity = i16::from_be_bytes([humidity_high, humidity_low]);
    let temperature = match celsius_high {
        SIGN_BIT..TWOS_COMPLEMENT_FROM => {
            -i16::from_be_bytes([celsius_high & !SIGN_BIT, celsius_low])
        }
        _ => i16::from_be_bytes([celsius_high, celsius_low]),
    };

    let is_possible = (1..=MAX_HUMIDITY).contains(&humidity)
        && (-MAX_MAGNITUDE..=MAX_MAGNITUDE).contains(&temperature);
    let expected_sum = humidity_high
        .wrapping_add(humidity_low)
        .wrapping_add(celsius_high)
        .wrapping_add(celsius_low);
    (sum == expected_sum && is_possible).then_some([humidity, temperature])
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn the_data_sheets_examples_are_read() {
        assert_eq!(decode([0x02, 0x8C, 0x01, 0x5F, 0xEE]), Some([652, 351]));
        assert_eq!(decode([0x02, 0x8C, 0x80, 0x65, 0x73]), Some([652, -101]));
    }

    #[test]
    fn frost_in_twos_complement_is_read() {
        assert_eq!(decode([0x02, 0x33, 0xFF, 0xF7, 0x2B]), Some([563, -9]));
        assert_eq!(decode([0x02, 0x33, 0xFE, 0x70, 0xA3]), Some([563, -400]));
    }

    #[test]
    fn impossible_frost_is_refused_in_both_forms() {
        assert_eq!(decode([0x02, 0x33, 0x85, 0x00, 0xBA]), None);
        assert_eq!(decode([0x02, 0x33, 0xFB, 0x00, 0x30]), None);
    }

    #[test]
    fn a_wrong_sum_is_refused() {
        assert_eq!(decode([0x02, 0x8C, 0x01, 0x5F, 0xEF]), None);
    }

    #[test]
    fn zeros_are_refused() {
        assert_eq!(decode([0; 5]), None);
    }

    #[test]
    fn a_dht11_is_refused() {
        assert_eq!(decode([45, 0, 22, 0, 67]), None);
    }
}
