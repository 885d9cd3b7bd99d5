//! Random numbers that are the same on every chip.

// The constants of Numerical Recipes.
const MULTIPLIER: u32 = 1_664_525;
const INCREMENT: u32 = 1_013_904_223;

/// A linear congruential generator. A xorshift would stick at zero, where an empty clusterer
/// starts.
#[derive(Clone, Copy, Default)]
pub struct Rng {
    state: u32,
}

impl Rng {
    #[cfg_attr(target_arch = "avr", inline(never))]
    pub fn next_u16(&mut self) -> u16 {
        self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT);
        (self.state >> 16) as u16
    }
}
