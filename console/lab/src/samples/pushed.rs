//! Putting back the times that format 1 pushed ahead.
//!
//! It gave each row of a burst the millisecond after the last, until that was [`FURTHEST`] ahead of
//! the clock, and then went back to the clock. So a burst is a row of saw teeth.

use tacit_recording::time::{LabTime, Length};

pub const FURTHEST: Length = Length(250);

/// The clock itself wavered by this much from one row to the next.
const JITTER: Length = Length(5);

/// Gives each row of a tooth the earliest time at which it can have come. `times` are in the order
/// of their file.
pub fn put_back(times: &mut [LabTime]) {
    if times.is_sorted() {
        return;
    }
    let mut teeth = times
        .chunk_by_mut(|earlier, later| earlier.just_after() == *later)
        .peekable();
    let mut follows_fall = false;
    while let Some(tooth) = teeth.next() {
        let start = tooth[0];
        let end = tooth[tooth.len() - 1];
        // A late packet goes back too, but not from the end of so many steps of a millisecond.
        let fall = teeth
            .peek()
            .map(|next| next[0])
            .filter(|&next| end - next >= FURTHEST && start - next <= JITTER);
        if follows_fall || fall.is_some() {
            for time in tooth {
                *time = (*time - FURTHEST).max(start).min(fall.unwrap_or(end));
            }
        }
        follows_fall = fall.is_some();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_packet_keeps_its_time() {
        let logged = [0, 1, 1_000, 3_000, 2_000, 4_000].map(LabTime);
        let mut times = logged;
        put_back(&mut times);
        assert_eq!(times, logged);
    }
}
