//! How long a board is busy with one round of k-means, during which it takes no sample.

use serde::Serialize;
use tacit_node::cluster::Plan;
use tacit_protocol::BoardSpec;
use tacit_recording::time::Length;

/// Cycles of an ATmega328P. They match simavr's slowest rounds on three channels.
struct Cycles {
    fixed: f64,
    per_channel: f64,
}

impl Cycles {
    fn with_channels(&self, channels: u8) -> f64 {
        self.fixed + self.per_channel * f64::from(channels)
    }
}

/// One distance between two points.
const DISTANCE: Cycles = Cycles {
    fixed: 300.0,
    per_channel: 100.0,
};

/// Moving a centre towards one point.
const BLEND: Cycles = Cycles {
    fixed: 2_300.0,
    per_channel: 400.0,
};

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
    pub(super) fn of(plan: &Plan, board: BoardSpec, period: Length) -> Self {
        // Taking the ATmega's count of cycles for a 32-bit chip errs on the slow side.
        let round_seconds = round_cycles(plan) / f64::from(board.clock_hz);
        let period_seconds = period.as_seconds();
        Self {
            points: plan.points,
            round_seconds,
            period_seconds,
            keeps_up: round_seconds <= period_seconds,
        }
    }
}

fn round_cycles(plan: &Plan) -> f64 {
    let points = f64::from(plan.points);
    let k = f64::from(plan.clusters);
    let distance = DISTANCE.with_channels(plan.channels);
    let iteration = points * (k * distance + BLEND.with_channels(plan.channels));

    if !plan.is_window() {
        // Two trials of each centre come to about as many iterations as one warm round.
        points * points / 2.0 * distance + k * WARM_ITERATIONS * iteration
    } else if plan.flags & Plan::FRESH != 0 {
        points * k * k * distance + FRESH_ITERATIONS * iteration
    } else {
        WARM_ITERATIONS * iteration
    }
}
