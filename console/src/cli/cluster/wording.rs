//! What the reports on a recording and on live points say alike.

use tacit_learn::cluster::{Quality, Timing};
use tacit_protocol::BoardSpec;
use tacit_recording::time::Length;

const MOST_DECIMALS: f64 = 12.0;

/// One cluster has a dispersion of zero, which is no scale to round to.
const LEAST_DISPERSION_SCALE: f64 = 1e-3;

/// `value` with the decimals that show a hundredth of `scale`.
fn to_scale(value: f64, scale: f64) -> String {
    let decimals = (2.0 - scale.log10().floor()).clamp(0.0, MOST_DECIMALS) as usize;
    let power = 10f64.powi(decimals as i32);
    // Adding zero turns -0 into 0.
    let rounded = (value * power).round() / power + 0.0;
    format!("{rounded:.decimals$}")
}

/// A centre's coordinates, each rounded to its channel's scale.
pub fn coordinates(centre: &[f64], scales: &[f64]) -> Vec<String> {
    let pairs = centre.iter().zip(scales);
    pairs
        .map(|(&value, &scale)| to_scale(value, scale))
        .collect()
}

pub fn print_quality(quality: &Quality) {
    let Quality { ratio, jaccard, .. } = quality;
    let scale = quality.batch_dispersion.max(LEAST_DISPERSION_SCALE);
    let online = to_scale(quality.dispersion, scale);
    let batch = to_scale(quality.batch_dispersion, scale);
    print_line!("Error     {ratio:.3} times that of batch k-means++");
    print_line!(
        "Agreement Jaccard index {jaccard:.3}; dispersion {online} against batch's {batch}"
    );
}

pub fn describe_timing(timing: &Timing) -> String {
    let points = timing.points;
    // It is an estimate, so two digits are enough.
    let round = to_scale(timing.round_seconds, timing.round_seconds * 10.0);
    let period = Length::from_seconds(timing.period_seconds);
    format!("a slow round over {points} points takes about {round}s, and the period is {period}")
}

pub fn warn_if_slow(timing: &Timing, board: BoardSpec) {
    if !timing.keeps_up {
        eprint_line!(
            "Warning: the {} could not keep up: {}. Sample less often, or hold fewer points.",
            board.name,
            describe_timing(timing)
        );
    }
}
