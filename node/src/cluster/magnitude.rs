//! Weights, squared distances and errors, each in 16 bits.
//!
//! Errors span 60 bits, and arithmetic that wide is more than an ATmega's flash can spare. Three digits are
//! enough, so they are kept as a 6-bit exponent and the 10 bits after the leading one. Nothing can overflow:
//! every operation saturates.

const FRACTION_BITS: u16 = 10;
const LEADING_ONE: u16 = 1 << FRACTION_BITS;

/// The `noise` that rounds to the nearest.
pub const HALF: u16 = 0x8000;

/// Zero, or a number between 2^-4 and 2^60. Whole numbers are exact up to 2,048.
///
/// The code rises with the number, by [`Self::OCTAVE`] for each doubling, so it is also a rough logarithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Magnitude(pub u16);

impl Magnitude {
    pub const OCTAVE: u16 = LEADING_ONE;
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(4 * Self::OCTAVE);
    pub const MAX: Self = Self(u16::MAX);

    /// Rounds down.
    #[inline]
    pub(super) fn of(whole: u32) -> Self {
        if whole == 0 {
            return Self::ZERO;
        }
        let (zeros, top) = if cfg!(target_arch = "avr") {
            shift_to_top(whole)
        } else {
            (
                whole.leading_zeros() as u8,
                (whole << whole.leading_zeros() >> 16) as u16,
            )
        };
        // The leading one adds the last octave.
        Self(u16::from(34 - zeros) * Self::OCTAVE + (top >> 5))
    }

    fn exponent(self) -> u8 {
        (self.0 >> FRACTION_BITS) as u8
    }

    fn mantissa(self) -> u16 {
        self.0 % LEADING_ONE + LEADING_ONE
    }

    /// With a random `noise`, a sum is right on average however small one term is beside the other.
    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    pub(super) fn plus(self, other: Self, noise: u16) -> Self {
        let (large, small) = (Self(self.0.max(other.0)), Self(self.0.min(other.0)));
        if small == Self::ZERO {
            return large;
        }
        let gap = (large.exponent() - small.exponent()).min(31);
        let added = (((u32::from(small.mantissa()) << 16 >> gap) + u32::from(noise)) >> 16) as u16;
        // Past the next power of two, a step of the code is worth twice as much.
        let beyond = (large.mantissa() + added).saturating_sub(2 * LEADING_ONE);
        Self(large.0.saturating_add(added - (beyond + (noise & 1)) / 2))
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    pub(super) fn times(self, other: Self) -> Self {
        if self == Self::ZERO || other == Self::ZERO {
            return Self::ZERO;
        }
        // Adding codes gives 1 + a + b for (1 + a)(1 + b). The rest is ab, or (1 - a)(1 - b) / 2 past 2.
        let (a, b) = (self.0 % LEADING_ONE, other.0 % LEADING_ONE);
        let cross = (u16::from((a >> 2) as u8) * u16::from((b >> 2) as u8) + 32) >> 6;
        let rest = cross.min((LEADING_ONE + cross).saturating_sub(a + b) / 2);
        Self(self.0.saturating_add(other.0).saturating_add(rest)).lowered(Self::ONE.0)
    }

    /// Multiplied by about `2^(codes / OCTAVE)`.
    pub(super) fn raised(self, codes: u16) -> Self {
        Self(self.0.saturating_add(codes))
    }

    pub(super) fn lowered(self, codes: u16) -> Self {
        Self(self.0.saturating_sub(codes))
    }

    /// This as a share of `whole`, which is no smaller.
    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    pub(super) fn share_of(self, whole: Self) -> Share {
        let shift = whole.exponent() - self.exponent();
        if self == Self::ZERO || shift > 31 {
            return Share {
                quotient: 0,
                shift: 0,
            };
        }
        Share {
            quotient: divide(u32::from(self.mantissa()) << 15, whole.mantissa()),
            shift,
        }
    }
}

/// `quotient / 2^(15 + shift)`, which is at most 1.
#[derive(Clone, Copy)]
pub struct Share {
    quotient: u16,
    shift: u8,
}

impl Share {
    /// This much of `whole`, rounded by `noise` as in [`Magnitude::plus`].
    #[cfg_attr(target_arch = "avr", inline(never))]
    pub fn of(self, whole: i16, noise: u16) -> i16 {
        let part = (i32::from(whole) * i32::from(self.quotient)) >> self.shift;
        (((part << 1) + i32::from(noise)) >> 16) as i16
    }
}

/// For a `divisor` under 2^15 and a quotient that fits.
pub fn divide(dividend: u32, divisor: u16) -> u16 {
    if cfg!(target_arch = "avr") {
        long_division(dividend, divisor)
    } else {
        (dividend / u32::from(divisor)) as u16
    }
}

/// A tenth of the flash of the compiler's 32-bit division.
#[inline(never)]
fn long_division(dividend: u32, divisor: u16) -> u16 {
    let (mut rest, mut bits) = ((dividend >> 16) as u16, dividend as u16);
    for _ in 0..16u8 {
        (rest, bits) = (rest << 1 | bits >> 15, bits << 1);
        if rest >= divisor {
            rest -= divisor;
            bits |= 1;
        }
    }
    bits
}

/// The leading zeros of a number that is not 0, and the 16 bits after them. The ATmega shifts a bit at a time.
fn shift_to_top(mut whole: u32) -> (u8, u16) {
    let mut zeros = 0;
    while whole >> 24 == 0 {
        (whole, zeros) = (whole << 8, zeros + 8);
    }
    while whole >> 31 == 0 {
        (whole, zeros) = (whole << 1, zeros + 1);
    }
    (zeros, (whole >> 16) as u16)
}

/// A xorshift generator would stick at zero, where an empty clusterer starts. This linear congruential one
/// (the constants of Numerical Recipes) does not.
#[derive(Clone, Copy)]
pub struct Dice(pub u32);

impl Dice {
    #[cfg_attr(target_arch = "avr", inline(never))]
    pub fn roll(&mut self) -> u16 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 16) as u16
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn value(magnitude: Magnitude) -> f64 {
        f64::from(magnitude.mantissa()) * (1u64 << magnitude.exponent()) as f64 / 16_384.0
    }

    fn any_size(random: &mut Rng) -> u32 {
        (random.u32(..) >> random.u32(4..32)).max(1)
    }

    #[test]
    fn the_chips_loops_give_the_hosts_results() {
        let random = &mut Rng::with_seed(1);
        for _ in 0..20_000 {
            let divisor = random.u16(1..=0x7FFF);
            let dividend = random.u32(..u32::from(divisor) << 16);
            assert_eq!(long_division(dividend, divisor), divide(dividend, divisor));
            let whole = random.u32(..).checked_shr(random.u32(..32)).unwrap().max(1);
            let zeros = whole.leading_zeros();
            assert_eq!(
                shift_to_top(whole),
                (zeros as u8, (whole << zeros >> 16) as u16)
            );
        }
    }

    #[test]
    fn sums_products_and_shares_are_right_to_their_stated_digits() {
        let random = &mut Rng::with_seed(2);
        for _ in 0..20_000 {
            let whole = any_size(random);
            let (a, b) = (Magnitude::of(whole), Magnitude::of(any_size(random)));
            assert!((value(a) / f64::from(whole) - 1.0).abs() < 0.001);
            let sum = a.plus(b, HALF);
            assert!((value(sum) / (value(a) + value(b)) - 1.0).abs() < 0.001);
            assert!((value(a.times(b)) / (value(a) * value(b)) - 1.0).abs() < 0.003);
            let part = f64::from(a.share_of(sum).of(-30_000, HALF));
            assert!((part + 30_000.0 * value(a) / value(sum)).abs() < 1.5);
        }
    }

    #[test]
    fn counting_is_exact_at_first_and_stays_close() {
        let (mut dice, mut counted) = (Dice(0), Magnitude::ZERO);
        for count in 1..=10_000_000 {
            counted = counted.plus(Magnitude::ONE, dice.roll());
            let allowed = if count <= 2_048 { 0.0 } else { 0.08 };
            assert!(
                (value(counted) / f64::from(count) - 1.0).abs() <= allowed,
                "{count}"
            );
        }
    }

    #[test]
    fn the_largest_saturates() {
        assert_eq!(
            Magnitude::MAX.plus(Magnitude::MAX, u16::MAX),
            Magnitude::MAX
        );
        assert!(Magnitude::MAX.times(Magnitude::MAX) >= Magnitude(59 * Magnitude::OCTAVE));
        assert_eq!(
            Magnitude::MAX
                .share_of(Magnitude::MAX)
                .of(i16::MIN, u16::MAX),
            i16::MIN
        );
    }
}
