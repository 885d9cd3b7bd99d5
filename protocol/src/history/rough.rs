//! A length of time in two bytes.

const FRACTION_BITS: u32 = 11;
const FRACTIONS: u16 = 1 << FRACTION_BITS;

crate::records! {
    /// Milliseconds, as `exponent (5 bits) | fraction (11 bits)`. It is exact up to 4 s, and within
    /// one part in 4,096 beyond. No node's clock is as good.
    ///
    /// ```
    /// use tacit_protocol::history::RoughMs;
    ///
    /// assert_eq!(RoughMs::of(4_095).ms(), 4_095);
    /// assert_eq!(RoughMs::of(3_600_000).ms(), 3_599_872);
    /// ```
    #[derive(Copy)]
    RoughMs { bits: u16 }
}

impl RoughMs {
    pub const ZERO: Self = Self { bits: 0 };

    #[inline(never)]
    pub fn of(mut ms: u32) -> Self {
        let mut exponent = 0;
        while ms >= u32::from(2 * FRACTIONS) {
            ms >>= 1;
            exponent += FRACTIONS;
        }
        // The leading one, if there is one, counts the exponent up.
        Self {
            bits: exponent + ms as u16,
        }
    }

    /// The middle of the lengths that it stands for.
    pub fn ms(self) -> u64 {
        let halvings = (self.bits >> FRACTION_BITS).saturating_sub(1);
        let halved = u64::from(self.bits - halvings * FRACTIONS);
        (halved << halvings) + (1 << halvings) / 2
    }
}
