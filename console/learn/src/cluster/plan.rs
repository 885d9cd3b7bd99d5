//! Checks a user's options against a board, and turns them into the node's [`Plan`].

use tacit_node::cluster::{MAX_POINTS, Magnitude, Plan};
use tacit_node::store::MAX_NOTES;
use tacit_protocol::{BoardSpec, MAX_CLUSTERS};
use tacit_recording::time::{HOUR, Length};

use super::error::ClusterError;
use super::magnitude::{codes_apart, to_magnitude};
use super::options::{ClusterOptions, Forgetting, Method, Seeding};
use super::space::Space;

/// The summary's default memory, for up to this many channels and clusters.
const SMALL_SUMMARY_BYTES: usize = 768;
const SMALL_SUMMARY_CHANNELS: u8 = 3;
const SMALL_SUMMARY_CLUSTERS: u8 = 10;

/// With more of either, the default memory holds this many points.
const POINTS_PER_CLUSTER: u16 = 8;
const LEAST_DEFAULT_POINTS: u16 = 64;

const LEAST_POINTS_PER_CLUSTER: u16 = 2;

/// The search for the cheapest pair grows with the square of this.
const MAX_SUMMARY_POINTS: u16 = 512;

/// A month is long beside a week's rhythm, and short beside a season.
const NODE_HALF_LIFE: Length = Length::days(30);
const LEAST_HALF_LIFE_SAMPLES: i64 = 32;
const FADINGS_PER_HALF_LIFE: i64 = 8;

/// The typical distance from a centre is taken to be at least this many standard deviations, so
/// that a room that has been still does not find every stir an anomaly.
const LEAST_TYPICAL_DISTANCE: f64 = 0.2;

/// A centre is sent again when it has moved this share of the typical distance.
const REPORTED_MOVE: f64 = 0.25;

/// A new node's clusters may go anywhere for this many times `drift_after`: by default, a day.
const LEARNING_FACTOR: i64 = 4;

/// Two slots of 100,000 writes each last over 20 years at one write an hour.
const SAVE_EVERY: Length = HOUR;

/// Whether `board` is a node, and not the console at work on a recording or a stream.
pub fn is_node(board: BoardSpec) -> bool {
    board != BoardSpec::LARGEST
}

/// `period` must not be zero.
pub fn make_plan(
    options: &ClusterOptions,
    space: &Space,
    period: Length,
    board: BoardSpec,
) -> Result<Plan, ClusterError> {
    if !(1..=MAX_CLUSTERS).contains(&options.k) {
        return Err(ClusterError::Clusters(options.k));
    }
    let fading = Fading::of(options, period, board)?;
    let samples_in = |length: Length| (length / period).clamp(1, u16::MAX.into()) as u16;
    let least_distance = LEAST_TYPICAL_DISTANCE * space.places_per_unit;
    let mut plan = Plan {
        channels: space.width() as u8,
        clusters: options.k as u8,
        flags: 0,
        settle: options.settle.max(1),
        points: 0,
        evict: 0,
        fade_every: fading.every_samples,
        fade: fading.factor.0,
        grain: to_magnitude(least_distance.powi(2)).0,
        far: codes_apart(options.anomaly_radii.max(1).into()),
        near: codes_apart(1.0 / REPORTED_MOVE),
        learning: samples_in(options.drift_after * LEARNING_FACTOR),
        patience: samples_in(options.drift_after),
        save_every: samples_in(SAVE_EVERY),
    };

    match options.method {
        Method::Summary => plan.points = summary_points(options, plan, board)?,
        Method::Window => {
            check_window(options, plan, board)?;
            plan.points = options.window as u16;
            plan.evict = options.evict as u16;
            if options.fresh {
                plan.flags |= Plan::FRESH;
            }
            if options.seeding == Seeding::Uniform {
                plan.flags |= Plan::UNIFORM;
            }
        }
    }
    if is_node(board) {
        check_centres_can_be_saved(plan)?;
    }
    Ok(plan)
}

/// The summary's weights are multiplied by `factor`, once in `every_samples`.
struct Fading {
    every_samples: u16,
    factor: Magnitude,
}

impl Fading {
    const OFF: Self = Self {
        every_samples: u16::MAX,
        factor: Magnitude::ONE,
    };

    fn of(
        options: &ClusterOptions,
        period: Length,
        board: BoardSpec,
    ) -> Result<Self, ClusterError> {
        match options.forgetting {
            Forgetting::OnNodes if is_node(board) => {
                let samples = (NODE_HALF_LIFE / period).max(LEAST_HALF_LIFE_SAMPLES);
                Ok(Self::halving_in(samples))
            }
            Forgetting::OnNodes | Forgetting::Off => Ok(Self::OFF),
            Forgetting::HalfLife(_) if options.method == Method::Window => {
                Err(ClusterError::WindowForgets)
            }
            Forgetting::HalfLife(half_life) if half_life / period < LEAST_HALF_LIFE_SAMPLES => {
                Err(ClusterError::ShortHalfLife {
                    half_life,
                    least_samples: LEAST_HALF_LIFE_SAMPLES,
                    shortest: LEAST_HALF_LIFE_SAMPLES * period,
                })
            }
            Forgetting::HalfLife(half_life) => Ok(Self::halving_in(half_life / period)),
        }
    }

    fn halving_in(samples: i64) -> Self {
        let every = (samples / FADINGS_PER_HALF_LIFE).min(u16::MAX.into());
        Self {
            every_samples: every as u16,
            factor: to_magnitude(0.5f64.powf(every as f64 / samples as f64)),
        }
    }
}

fn check_window(
    options: &ClusterOptions,
    plan: Plan,
    board: BoardSpec,
) -> Result<(), ClusterError> {
    let &ClusterOptions {
        k, window, evict, ..
    } = options;
    if window <= k {
        return Err(ClusterError::SmallWindow { window, k });
    }
    let limit = points_within(plan, board.cluster_bytes).into();
    if window > limit {
        return Err(ClusterError::LargeWindow {
            window,
            limit,
            channels: plan.channels.into(),
            k,
            board: board.name,
        });
    }
    if !(1..window).contains(&evict) {
        return Err(ClusterError::Evict { evict, window });
    }
    Ok(())
}

fn summary_points(
    options: &ClusterOptions,
    plan: Plan,
    board: BoardSpec,
) -> Result<u16, ClusterError> {
    let limit = board.cluster_bytes;
    let default_bytes = default_summary_bytes(plan).min(limit);
    let bytes = options.bytes.unwrap_or(default_bytes);
    if bytes > limit {
        return Err(ClusterError::LargeSummary {
            bytes,
            limit,
            board: board.name,
        });
    }
    let needed = bytes_for(plan, LEAST_POINTS_PER_CLUSTER * u16::from(plan.clusters));
    if bytes < needed {
        return Err(ClusterError::SmallSummary {
            k: options.k,
            channels: plan.channels.into(),
            needed,
            bytes,
        });
    }
    Ok(points_within(plan, bytes).min(MAX_SUMMARY_POINTS))
}

fn default_summary_bytes(plan: Plan) -> usize {
    if plan.channels <= SMALL_SUMMARY_CHANNELS && plan.clusters <= SMALL_SUMMARY_CLUSTERS {
        return SMALL_SUMMARY_BYTES;
    }
    let points = POINTS_PER_CLUSTER * u16::from(plan.clusters);
    bytes_for(plan, points.max(LEAST_DEFAULT_POINTS))
}

fn check_centres_can_be_saved(plan: Plan) -> Result<(), ClusterError> {
    let can_save = |clusters| Plan { clusters, ..plan }.notes_bytes() <= MAX_NOTES.into();
    if can_save(plan.clusters) {
        return Ok(());
    }
    let fewer = 1..plan.clusters;
    Err(ClusterError::TooManyCentresToSave {
        k: plan.clusters.into(),
        channels: plan.channels.into(),
        limit: fewer.take_while(|&clusters| can_save(clusters)).count(),
    })
}

/// All the memory that `plan` would take with this many points.
fn bytes_for(plan: Plan, points: u16) -> usize {
    Plan { points, ..plan }.state_bytes()
}

fn points_within(plan: Plan, bytes: usize) -> u16 {
    (1..=MAX_POINTS)
        .take_while(|&points| bytes_for(plan, points) <= bytes)
        .count() as u16
}
