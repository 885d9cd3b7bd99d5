//! How long a board is busy with one round of k-means, during which it takes no sample.

use serde::Serialize;
use tacit_node::cluster::Plan;
use tacit_protocol::BoardSpec;
use tacit_recording::time::Length;

/// Cycles of an ATmega328P for one distance: so many, and so many a channel. They match simavr's
/// slowest rounds on three channels.
const DISTANCE_CYCLES: [f64; 2] = [300.0, 100.0];

/// Likewise for moving a centre towards one point.
const BLEND_CYCLES: [f64; 2] = [2_300.0, 400.0];

/// Iterations of a slow round, from the last round's centres and from fresh ones.
const WARM_ITERATIONS: f64 = 10.0;
const FRESH_ITERATIONS: f64 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Timing {
    /// How many points the board holds, which a small one may make fewer than the console's.
    pub points: u16,
    /// An estimate for a slow round.
    pub round_seconds: f64,
    pub period_seconds: f64,
    /// If not, samples come late or are missed.
    pub keeps_up: bool,
}

impl Timing {
    pub(crate) fn of(plan: &Plan, board: BoardSpec, period: Length) -> Self {
        // Taking the ATmega's count of cycles for a 32-bit chip errs on the slow side.
        let hertz = f64::from(board.clock_hz);
        let (round_seconds, period_seconds) = (round_cycles(plan) / hertz, period.as_seconds());
        Self {
            points: plan.points,
            round_seconds,
            period_seconds,
            keeps_up: round_seconds <= period_seconds,
        }
    }
}

fn round_cycles(plan: &Plan) -> f64 {
    let (points, k) = (f64::from(plan.points), f64::from(plan.clusters));
    let [distance, blend] = [DISTANCE_CYCLES, BLEND_CYCLES]
        .map(|[fixed, each]| fixed + each * f64::from(plan.channels));
    let iteration = points * (k * distance + blend);
    if !plan.is_window() {
        // Two trials of each centre come to about as many iterations as one warm round.
        points * points / 2.0 * distance + k * WARM_ITERATIONS * iteration
    } else if plan.flags & Plan::FRESH != 0 {
        points * k * k * distance + FRESH_ITERATIONS * iteration
    } else {
        WARM_ITERATIONS * iteration
    }
}
