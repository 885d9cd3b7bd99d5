//! Noise, drift and lag, a period at a time.

use std::f64::consts::TAU;

use fastrand::Rng;
use tacit_recording::time::{Length, MINUTE};

pub const PERIOD: Length = Length::seconds(30);

/// One period of a first-order lag.
pub fn approach(value: &mut f64, goal: f64, lag_minutes: f64) {
    let share = (PERIOD.share_of(MINUTE) / lag_minutes).clamp(0.0, 1.0);
    *value += (goal - *value) * share;
}

/// Box and Muller's transform.
pub fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos()
}

/// One period of a random walk with unit variance, which forgets in about `memory`.
pub fn wander(value: &mut f64, memory: Length, random: &mut Rng) {
    let steps = memory.share_of(PERIOD);
    *value = *value * (1.0 - 1.0 / steps) + (2.0 / steps).sqrt() * normal(random);
}

/// One period of something that is on for `share` of the time, and is redrawn about every `spell`.
pub fn flicker(is_on: &mut bool, share: f64, spell: Length, random: &mut Rng) {
    if random.f64() < PERIOD.share_of(spell) {
        *is_on = random.f64() < share;
    }
}
