//! Old labels under new light.
//!
//! A sensor with a true zero changes by a gain, as with another lamp. A few labels tell that gain,
//! and then all the old labels can teach again.

use tacit_recording::Dataset;
use tacit_recording::time::LabTime;

use super::caution::empty_class;
use super::lasting::has_true_zero;
use super::memory::Channel;
use crate::median::median;
use crate::samples::Samples;

/// Enough for a median.
const ROWS: usize = 2000;

/// Days differ by this factor without any change.
const USUAL_RATIO: f64 = 1.33;

/// Scales the readings before `changed` of each such sensor, if it has read much more or less in a
/// busy room since. Gives whether it scaled any.
pub fn match_gains(dataset: &mut Dataset, changed: LabTime) -> bool {
    let first_new = dataset.times.partition_point(|&time| time < changed);
    let mut old = dataset.target.labelled_rows();
    let new = old.split_off(old.partition_point(|&row| row < first_new));
    if old.is_empty() {
        return false;
    }

    let mut has_scaled = false;
    for column in 0..dataset.columns.len() {
        if let Some((zero, gain)) = zero_and_gain(dataset, column, &old, &new)
            && !(1.0 / USUAL_RATIO..USUAL_RATIO).contains(&gain)
        {
            for value in &mut dataset.columns[column].values[..first_new] {
                *value = zero + gain * (*value - zero);
            }
            has_scaled = true;
        }
    }
    has_scaled
}

fn zero_and_gain(
    dataset: &Dataset,
    column: usize,
    old: &[usize],
    new: &[usize],
) -> Option<(f64, f64)> {
    let samples = Samples::new(dataset, &[column], false);
    let subsample = samples.subsample(old, ROWS);
    let channel = Channel::of(&samples, &subsample, 0);
    if !has_true_zero(&channel) {
        return None;
    }

    let empty = empty_class(&dataset.target);
    let median_when_busy = |rows: &[usize]| {
        let busy = rows.iter().filter(|&&row| samples.label(row) != empty);
        let usual = median(busy.map(|&row| samples.readings(row)[0]).collect())?;
        Some(f64::from(usual) - f64::from(channel.lowest))
    };
    let gain = median_when_busy(new)? / median_when_busy(old).filter(|&usual| usual > 0.0)?;
    let zero = dataset.columns[column].encoding.value(channel.lowest);
    Some((zero, gain.max(0.0)))
}
