//! The converter, which measures against the chip's supply.

use crate::chip::chip;

/// The input that is the internal reference: 1.1 V, or 1.0 to 1.2 V from chip to chip.
const BANDGAP: u8 = 0b1110;
const BANDGAP_MV: u32 = 1_100;
const FULL_SCALE: u32 = 1_024;

/// The reference starts within 70 µs, and then charges the converter's input only slowly. At 16 MHz
/// the last of these takes its sample after 0.6 ms.
const BANDGAP_CONVERSIONS: u8 = 6;

/// About one step of the converter at 5 V. It keeps the division within 16 bits.
const SUPPLY_STEP_MV: u16 = 20;

/// Gives the last of `conversions`, from 0 to 1,023. `input` is below 8, or the bandgap.
#[inline(never)]
pub fn read(input: u8, conversions: u8) -> u16 {
    let adc = chip().ADC;
    // SAFETY: the chip has such an input.
    adc.admux()
        .write(|w| unsafe { w.refs().avcc().mux().bits(input) });

    for _ in 0..conversions {
        adc.adcsra()
            .write(|w| w.aden().set_bit().adsc().set_bit().adps().prescaler_128());
        while adc.adcsra().read().adsc().bit_is_set() {}
    }
    let reading = adc.adc().read().bits();

    // An enabled converter draws current even in power-down.
    adc.adcsra().reset();
    reading
}

/// The lower the supply, the larger the share of it that the reference is. 0 if that reads as 0.
pub fn supply_mv() -> u16 {
    const STEPS_TIMES_READING: u16 = (BANDGAP_MV * FULL_SCALE / SUPPLY_STEP_MV as u32) as u16;
    let reading = read(BANDGAP, BANDGAP_CONVERSIONS);
    let steps = STEPS_TIMES_READING.checked_div(reading).unwrap_or(0);
    steps.wrapping_mul(SUPPLY_STEP_MV)
}
