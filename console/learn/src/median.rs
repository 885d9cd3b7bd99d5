//! The middle of some whole numbers.

/// Of an even count, the higher of the two in the middle.
pub fn median<T: Copy + Ord>(mut values: Vec<T>) -> Option<T> {
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}
