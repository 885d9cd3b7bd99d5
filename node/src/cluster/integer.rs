//! Two 32-bit operations for which the compiler's AVR code is too large.

/// For a `divisor` under 2^15 and a quotient that fits.
pub fn divide(dividend: u32, divisor: u16) -> u16 {
    if cfg!(target_arch = "avr") {
        divide_by_loop(dividend, divisor)
    } else {
        (dividend / u32::from(divisor)) as u16
    }
}

/// A tenth of the flash of the compiler's 32-bit division.
#[inline(never)]
fn divide_by_loop(dividend: u32, divisor: u16) -> u16 {
    let mut remainder = (dividend >> 16) as u16;
    // The dividend's bits leave this at the top as the quotient's enter at the bottom.
    let mut bits = dividend as u16;
    for _ in 0..16u8 {
        remainder = remainder << 1 | bits >> 15;
        bits <<= 1;
        if remainder >= divisor {
            remainder -= divisor;
            bits |= 1;
        }
    }
    bits
}

/// A number, shifted left until its top bit is set.
#[derive(Debug, PartialEq, Eq)]
pub struct Normalised {
    pub leading_zeros: u8,
    /// The leading one, and the 15 bits after it.
    pub top_bits: u16,
}

/// For a number that is not 0.
#[inline]
pub fn normalise(number: u32) -> Normalised {
    if cfg!(target_arch = "avr") {
        return normalise_by_loop(number);
    }
    let leading_zeros = number.leading_zeros();
    Normalised {
        leading_zeros: leading_zeros as u8,
        top_bits: (number << leading_zeros >> 16) as u16,
    }
}

/// The ATmega shifts a bit at a time, but moves whole bytes at once.
fn normalise_by_loop(mut number: u32) -> Normalised {
    let mut leading_zeros = 0;
    while number >> 24 == 0 {
        number <<= 8;
        leading_zeros += 8;
    }
    while number >> 31 == 0 {
        number <<= 1;
        leading_zeros += 1;
    }
    Normalised {
        leading_zeros,
        top_bits: (number >> 16) as u16,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chips_loops_give_the_hosts_results() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let divisor = random.u16(1..=0x7FFF);
            let dividend = random.u32(..u32::from(divisor) << 16);
            assert_eq!(divide_by_loop(dividend, divisor), divide(dividend, divisor));

            let number = (random.u32(..) >> random.u32(..32)).max(1);
            assert_eq!(normalise_by_loop(number), normalise(number));
        }
    }
}
