//! Weights, squared distances and errors, each in 16 bits.
//!
//! Errors span 60 bits, and arithmetic that wide is more than an ATmega's flash can spare. Three
//! digits are enough, so they are kept as a 6-bit exponent and the 10 bits after the leading one.
//! Nothing can overflow: every operation saturates.

use super::integer::{divide, normalise};

const FRACTION_BITS: u16 = 10;
const LEADING_ONE: u16 = 1 << FRACTION_BITS;

/// The `noise` that rounds to the nearest.
pub const ROUND_TO_NEAREST: u16 = 0x8000;

/// Zero, or a number between 2^-4 and 2^60. Whole numbers are exact up to 2,048.
///
/// The code rises with the number, by [`Self::OCTAVE`] for each doubling, so it is also a rough
/// logarithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Magnitude(pub u16);

impl Magnitude {
    pub const OCTAVE: u16 = LEADING_ONE;
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(4 * Self::OCTAVE);
    pub const MAX: Self = Self(u16::MAX);

    pub(super) const fn code(self) -> u16 {
        self.0
    }

    /// Rounds down.
    #[inline]
    pub(super) fn of(whole: u32) -> Self {
        if whole == 0 {
            return Self::ZERO;
        }
        let normalised = normalise(whole);
        // Bit 31 is worth 2^31, whose exponent is 35. The mantissa's leading one adds the last of
        // that.
        let exponent = 34 - normalised.leading_zeros;
        let mantissa = normalised.top_bits >> (15 - FRACTION_BITS);
        Self(u16::from(exponent) * Self::OCTAVE + mantissa)
    }

    fn exponent(self) -> u8 {
        (self.0 >> FRACTION_BITS) as u8
    }

    fn fraction(self) -> u16 {
        self.0 % LEADING_ONE
    }

    fn mantissa(self) -> u16 {
        LEADING_ONE + self.fraction()
    }

    /// With a random `noise`, a sum is right on average however small one term is beside the other.
    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    pub(super) fn plus(self, other: Self, noise: u16) -> Self {
        let large = Self(self.0.max(other.0));
        let small = Self(self.0.min(other.0));
        if small == Self::ZERO {
            return large;
        }

        // The small mantissa at the large one's exponent, with 16 more bits for the noise to round.
        let gap = (large.exponent() - small.exponent()).min(31);
        let aligned = u32::from(small.mantissa()) << 16 >> gap;
        let added = ((aligned + u32::from(noise)) >> 16) as u16;

        // Past the next power of two, a step of the code is worth twice as much.
        let beyond = (large.mantissa() + added).saturating_sub(2 * LEADING_ONE);
        large.raised(added - (beyond + (noise & 1)) / 2)
    }

    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    pub(super) fn times(self, other: Self) -> Self {
        if self == Self::ZERO || other == Self::ZERO {
            return Self::ZERO;
        }

        // Adding codes gives 1 + a + b for (1 + a)(1 + b). The rest is ab, or (1 - a)(1 - b) / 2
        // past 2.
        let a = self.fraction();
        let b = other.fraction();
        // From the top eight bits of each, which the ATmega multiplies in one instruction.
        let product = (u16::from((a >> 2) as u8) * u16::from((b >> 2) as u8) + 32) >> 6;
        let rest = product.min((LEADING_ONE + product).saturating_sub(a + b) / 2);
        self.raised(other.0).raised(rest).lowered(Self::ONE.0)
    }

    /// Multiplied by about `2^(codes / OCTAVE)`.
    pub(super) fn raised(self, codes: u16) -> Self {
        Self(self.0.saturating_add(codes))
    }

    /// Divided by about as much.
    pub(super) fn lowered(self, codes: u16) -> Self {
        Self(self.0.saturating_sub(codes))
    }

    /// This as a share of `whole`, which is no smaller.
    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline(always))]
    pub(super) fn share_of(self, whole: Self) -> Share {
        let shift = whole.exponent() - self.exponent();
        if self == Self::ZERO || shift > 31 {
            return Share::NOTHING;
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
    const NOTHING: Self = Self {
        quotient: 0,
        shift: 0,
    };

    /// This much of `whole`, rounded by `noise` as in [`Magnitude::plus`].
    #[cfg_attr(target_arch = "avr", inline(never))]
    pub fn of(self, whole: i16, noise: u16) -> i16 {
        let part = (i32::from(whole) * i32::from(self.quotient)) >> self.shift;
        (((part << 1) + i32::from(noise)) >> 16) as i16
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::rng::Rng;

    fn value(magnitude: Magnitude) -> f64 {
        f64::from(magnitude.mantissa()) * (1u64 << magnitude.exponent()) as f64 / 16_384.0
    }

    fn relative_error(found: Magnitude, exact: f64) -> f64 {
        (value(found) / exact - 1.0).abs()
    }

    fn any_size(random: &mut fastrand::Rng) -> u32 {
        (random.u32(..) >> random.u32(4..32)).max(1)
    }

    #[test]
    fn sums_products_and_shares_are_right_to_their_stated_digits() {
        let random = &mut fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
            let whole = any_size(random);
            let a = Magnitude::of(whole);
            let b = Magnitude::of(any_size(random));
            let sum = a.plus(b, ROUND_TO_NEAREST);
            assert!(relative_error(a, whole.into()) < 0.001);
            assert!(relative_error(sum, value(a) + value(b)) < 0.001);
            assert!(relative_error(a.times(b), value(a) * value(b)) < 0.003);

            let part = a.share_of(sum).of(-30_000, ROUND_TO_NEAREST);
            let exact_part = -30_000.0 * value(a) / value(sum);
            assert!((f64::from(part) - exact_part).abs() < 1.5);
        }
    }

    #[test]
    fn counting_is_exact_at_first_and_stays_close() {
        let mut rng = Rng::default();
        let mut counted = Magnitude::ZERO;
        for count in 1..=10_000_000 {
            counted = counted.plus(Magnitude::ONE, rng.next_u16());
            let allowed = if count <= 2_048 { 0.0 } else { 0.08 };
            assert!(relative_error(counted, count.into()) <= allowed, "{count}");
        }
    }

    #[test]
    fn the_largest_saturates() {
        let max = Magnitude::MAX;
        assert_eq!(max.plus(max, u16::MAX), max);
        assert!(max.times(max) >= Magnitude(59 * Magnitude::OCTAVE));
        assert_eq!(max.share_of(max).of(i16::MIN, u16::MAX), i16::MIN);
    }
}
