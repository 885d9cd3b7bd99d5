//! Moving through a list, or along time.

/// The rows that Page Up and Page Down move by.
pub const PAGE_ROWS: isize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Back,
    Forward,
}

impl Direction {
    /// One step this way.
    pub fn step(self) -> isize {
        match self {
            Self::Back => -1,
            Self::Forward => 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zoom {
    In,
    Out,
}

impl Zoom {
    /// One step through a list of rising lengths.
    pub fn step(self) -> isize {
        match self {
            Self::In => -1,
            Self::Out => 1,
        }
    }
}

/// A position in a list of `length`, moved and stopped at the ends.
pub fn stepped(position: usize, steps: isize, length: usize) -> usize {
    position
        .saturating_add_signed(steps)
        .min(length.saturating_sub(1))
}
