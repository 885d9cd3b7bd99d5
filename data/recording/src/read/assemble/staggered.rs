//! Samples whose channels were logged a moment apart.

use super::merge::keep_rows;
use crate::align::{Pace, is_switch};
use crate::steps::median_step;
use crate::{Channel, NodeLog};

/// Makes one row of a sample whose channels were logged a moment apart, at the time of the last.
pub fn join_staggered_rows(node: &mut NodeLog) {
    let fullest = node
        .channels
        .iter()
        .max_by_key(|channel| channel.readings().count());
    let Some(fullest) = fullest.filter(|channel| !channel.is_whole()) else {
        return;
    };
    let period = median_step(&fullest.reading_times(&node.times));
    let longest_spread = period.unwrap_or_default() / 4;

    // A door opens when it does, and is part of no sample.
    let samples = fullest.readings().count();
    let is_part_of_samples = |channel: &&Channel| {
        let pace = || Pace::of(channel, node, period.unwrap_or_default());
        let is_as_frequent = channel.readings().count() * 2 > samples;
        is_as_frequent && !is_switch(channel) || matches!(pace(), Pace::Sampled { .. })
    };
    let sampled = Vec::from_iter(node.channels.iter().filter(is_part_of_samples));
    let is_sample = |row: usize| sampled.iter().any(|channel| !channel.values[row].is_nan());
    let are_samples = Vec::from_iter((0..node.times.len()).map(is_sample));

    let mut are_kept = vec![true; node.times.len()];
    let mut first = 0;
    let mut start = node.times.first().copied().unwrap_or_default();
    for (row, is_kept) in are_kept.iter_mut().enumerate().skip(1) {
        let has_room =
            |channel: &Channel| channel.values[first].is_nan() || channel.values[row].is_nan();
        let is_near =
            node.times[row] - start <= longest_spread && are_samples[first] && are_samples[row];
        if !is_near || !node.channels.iter().all(has_room) {
            first = row;
            start = node.times[row];
            continue;
        }
        for channel in &mut node.channels {
            if channel.values[first].is_nan() {
                channel.values[first] = channel.values[row];
            }
        }
        node.times[first] = node.times[row];
        *is_kept = false;
    }
    keep_rows(node, &are_kept);
}
