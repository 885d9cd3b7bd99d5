//! What a loss tells the grower about some rows.

use std::array;
use std::ops::{AddAssign, Sub};

/// The loss's slope and curvature in each score, and then the rows' size.
///
/// They are whole numbers, so that one side of a split is exactly the whole less the other side.
/// They lie in one array, so that adding a row takes a vector instruction or a few.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub struct Sums<const LANES: usize>([i32; LANES]);

/// A loss scales its numbers so that no sum over all the rows is much larger than this.
pub const FULL_SCALE: f64 = (1 << 30) as f64;

impl<const LANES: usize> Sums<LANES> {
    pub const ZERO: Self = Self([0; LANES]);

    /// How many there is room for. Those that a loss does not use stay zero.
    /// Past three they come in fours, so that slopes and curvatures each fill whole registers.
    pub const SCORES: usize = match LANES {
        4 => 1,
        8 => 3,
        _ => (LANES - 4) / 2,
    };

    pub fn of_size(size: i32) -> Self {
        let mut sums = Self::ZERO;
        sums.0[LANES - 1] = size;
        sums
    }

    pub fn set(&mut self, score: usize, slope: i32, curvature: i32) {
        self.0[score] = slope;
        self.0[Self::SCORES + score] = curvature;
    }

    /// How fast the loss falls as the score rises.
    pub fn slope(&self, score: usize) -> f32 {
        self.0[score] as f32
    }

    pub fn curvature(&self, score: usize) -> f32 {
        self.0[Self::SCORES + score] as f32
    }

    pub fn size(&self) -> i32 {
        self.0[LANES - 1]
    }
}

impl<const LANES: usize> AddAssign for Sums<LANES> {
    fn add_assign(&mut self, other: Self) {
        // An overflow check would keep these from being one instruction.
        self.0 = array::from_fn(|lane| self.0[lane].wrapping_add(other.0[lane]));
    }
}

impl<const LANES: usize> Sub for Sums<LANES> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(array::from_fn(|lane| {
            self.0[lane].wrapping_sub(other.0[lane])
        }))
    }
}
