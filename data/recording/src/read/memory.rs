//! Refusing a file that will not fit in memory, since a failed allocation would abort.

use super::Problem;
use crate::limits;

/// Fails now if `bytes` more are not to be had.
pub fn afford(bytes: usize) -> Result<(), Problem> {
    let mut probe = Vec::<u8>::new();
    probe
        .try_reserve_exact(bytes)
        .map_err(|_| Problem::OutOfMemory)?;
    std::hint::black_box(&mut probe);
    Ok(())
}

/// Checks that a table of this many readings is allowed, and that it fits along with a copy.
pub fn afford_cells(cells: usize) -> Result<(), Problem> {
    if cells > limits::CELLS {
        return Err(Problem::TooManyCells);
    }
    afford(2 * cells * size_of::<f64>())
}

/// Checks that the cells in a block that was joined from several will fit, even if they are short.
pub fn afford_block(text: &str) -> Result<(), Problem> {
    afford(2 * text.len() * size_of::<f64>())
}

pub fn append(text: &mut String, more: &str) -> Result<(), Problem> {
    text.try_reserve(more.len())
        .map_err(|_| Problem::OutOfMemory)?;
    text.push_str(more);
    Ok(())
}
