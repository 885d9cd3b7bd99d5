//! The usual step between the times of samples.

use std::ops::Sub;

use crate::time::{LabTime, Length, SECOND};

/// The period of a node that has a single sample.
pub(crate) const LONE_PERIOD: Length = SECOND;

/// Zero if most rows share their time with the next.
pub(crate) fn median_step<Time: Copy + Sub<Output = Length>>(times: &[Time]) -> Option<Length> {
    ranked_step(times, times.len().checked_sub(1)? / 2)
}

/// The median step, but no less than times can tell apart.
pub(crate) fn period(times: &[LabTime]) -> Option<Length> {
    Some(median_step(times)?.max(Length::MILLISECOND))
}

/// The step that would have this position if they were sorted.
fn ranked_step<Time: Copy + Sub<Output = Length>>(times: &[Time], rank: usize) -> Option<Length> {
    let steps = || {
        times
            .array_windows()
            .map(|&[earlier, later]| later - earlier)
    };

    // Most logs are regular enough for any step to be the answer, and one pass shows that.
    let guess = steps().nth(rank)?;
    let mut shorter = 0;
    let mut equal = 0;
    for step in steps() {
        if step == guess {
            equal += 1;
        } else if step < guess {
            shorter += 1;
        }
    }
    if (shorter..shorter + equal).contains(&rank) {
        return Some(guess);
    }

    let mut steps: Vec<_> = steps().collect();
    let (_, step, _) = steps.select_nth_unstable(rank);
    Some(*step)
}
