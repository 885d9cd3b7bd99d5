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

/// Asks for huge pages for the room that `items` has left. Faults for small ones take a tenth of
/// the time of reading a large table.
#[cfg(target_os = "linux")]
pub fn prefer_huge_pages<T>(items: &mut Vec<T>) {
    const HUGE_PAGE: usize = 2 << 20;
    let room = items.spare_capacity_mut().as_mut_ptr_range();
    let start = room
        .start
        .map_addr(|address| address.next_multiple_of(HUGE_PAGE));
    let whole_pages = room.end.addr().saturating_sub(start.addr()) / HUGE_PAGE;
    // SAFETY: the range lies within the vector's own memory, and this advice changes no byte of it.
    unsafe { libc::madvise(start.cast(), whole_pages * HUGE_PAGE, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
pub fn prefer_huge_pages<T>(_: &mut Vec<T>) {}
