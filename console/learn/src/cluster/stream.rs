//! Points that are clustered as they come, with no range or scale known in advance.
//!
//! A node works on 16-bit readings, so the stream keeps running moments of its own. When a point
//! would not fit, or the scales have gone stale, it makes a new program that goes on from the old
//! one's centres.

use tacit_protocol::uplink::Answer;
use tacit_protocol::{BoardSpec, Readings};
use tacit_recording::Encoding;
use tacit_recording::time::Length;

use super::error::ClusterError;
use super::magnitude::codes_apart;
use super::options::{ClusterOptions, Forgetting, Scaling};
use super::plan::is_node;
use super::program::{Centre, ClusterProgram, WarmStart};
use super::quality::Quality;
use super::runner::ClusterRunner;
use super::space::{Moments, Space, check_value, check_width};
use super::timing::Timing;
use crate::{Input, SavedModel};

/// Scales are stale once their proportions are off by this factor. A node can only go on from the
/// centres, and the console from all its points, so the console can afford to be stricter.
const CONSOLE_TOLERANCE: f64 = 1.02;
const NODE_TOLERANCE: f64 = 1.1;

/// Readings are stale once they could be this many times finer.
const RESOLUTION_TOLERANCE: f64 = 4.0;

/// The scales are checked whenever the stream has grown by one part in this many.
const CHECK_AFTER_GROWTH: u64 = 8;

/// Centres are the stream's product, so a move of this share of the typical distance is worth
/// telling.
const REPORTED_MOVE: f64 = 1.0 / 16.0;

/// The quality is judged on a uniform sample of this many points, so that memory stays flat.
const RESERVOIR_POINTS: usize = 20_000;

pub struct Stream {
    options: ClusterOptions,
    period: Length,
    board: BoardSpec,
    names: Vec<String>,
    /// For each channel, of all the points.
    moments: Vec<Moments>,
    runner: ClusterRunner,
    count: u64,
    /// The count at which the scales are next checked.
    next_check: u64,
    reservoir: Vec<Vec<f64>>,
    random: fastrand::Rng,
}

/// What one point led to.
#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    /// A node that is fed the stream must run this from now on, this point included.
    pub model: Option<SavedModel>,
    /// The point, as a node is fed it.
    pub readings: Readings,
    pub answer: Answer,
    /// Whether a centre has moved enough to be told.
    pub moved: bool,
}

impl Stream {
    /// With a node's `board`, the stream computes exactly what that node will.
    pub fn new(
        options: &ClusterOptions,
        names: &[String],
        period: Length,
        board: BoardSpec,
    ) -> Result<Self, ClusterError> {
        check_width(names.len())?;
        let mut options = options.clone();
        if options.forgetting == Forgetting::OnNodes {
            options.forgetting = Forgetting::Off;
        }

        // A program for a point at the origin shows now whether the options can run.
        let mut origin = Moments::EMPTY;
        origin.add(0.0);
        let space = fit_space(names, &vec![origin; names.len()], options.scaling);
        let program = ClusterProgram::new(&options, space, period, board)?;

        Ok(Self {
            options,
            period,
            board,
            names: names.to_vec(),
            moments: vec![Moments::EMPTY; names.len()],
            runner: ClusterRunner::new(program, None),
            count: 0,
            next_check: 0,
            reservoir: Vec::new(),
            random: fastrand::Rng::with_seed(0),
        })
    }

    /// After an error, the stream is as it was.
    pub fn push(&mut self, values: &[f64]) -> Result<Update, ClusterError> {
        self.check_point(values)?;
        self.remember(values);

        let mut readings = self.runner.space().readings(values.iter().copied());
        let mut model = None;
        if let Some(space) = self.better_space(&readings) {
            readings = space.readings(values.iter().copied());
            model = Some(self.move_to(space)?);
        }

        let step = self.runner.step_on_time(&readings);
        Ok(Update {
            model,
            readings,
            answer: step.answer,
            moved: step.moved_centres != 0,
        })
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn centres(&self) -> Vec<Centre> {
        self.runner.centres()
    }

    /// The centres as a node has last sent them, by cluster number. A vacant cluster's is empty.
    pub fn sent_centres(&self) -> Vec<Vec<f64>> {
        self.runner.sent_centres()
    }

    /// `None` before the first point.
    pub fn quality(&self) -> Option<Quality> {
        if self.count == 0 {
            return None;
        }
        let space = self.fresh_space();
        let points = space.points(self.reservoir.iter().map(|point| point.iter().copied()));
        Some(Quality::of(
            &space,
            &points,
            &self.centres(),
            self.options.k,
        ))
    }

    /// What one unit of distance is along each channel, in that channel's unit.
    pub fn scales(&self) -> Vec<f64> {
        self.runner.space().scales()
    }

    pub fn timing(&self) -> Timing {
        Timing::of(&self.runner.program.plan, self.board, self.period)
    }

    /// All the memory that a node needs for it.
    pub fn bytes(&self) -> usize {
        self.runner.program.plan.state_bytes()
    }

    fn check_point(&self, values: &[f64]) -> Result<(), ClusterError> {
        if values.len() != self.names.len() {
            return Err(ClusterError::Width {
                found: values.len(),
                expected: self.names.len(),
            });
        }
        values.iter().copied().try_for_each(check_value)
    }

    fn remember(&mut self, values: &[f64]) {
        self.count += 1;
        for (moments, &value) in self.moments.iter_mut().zip(values) {
            moments.add(value);
        }

        if self.reservoir.len() < RESERVOIR_POINTS {
            self.reservoir.push(values.to_vec());
            return;
        }
        let slot = self.random.u64(..self.count) as usize;
        if let Some(replaced) = self.reservoir.get_mut(slot) {
            replaced.copy_from_slice(values);
        }
    }

    /// The space to move to, if the present one has clipped the latest `readings` or gone stale.
    fn better_space(&mut self, readings: &[i16]) -> Option<Space> {
        let is_clipped = readings.iter().any(|reading| reading.abs() == i16::MAX);
        let must_move = is_clipped || self.count == 1;
        if !must_move && self.count < self.next_check {
            return None;
        }
        self.next_check = self.count + self.count / CHECK_AFTER_GROWTH;
        let fresh = self.fresh_space();
        (must_move || self.is_stale_beside(&fresh)).then_some(fresh)
    }

    fn fresh_space(&self) -> Space {
        fit_space(&self.names, &self.moments, self.options.scaling)
    }

    fn is_stale_beside(&self, fresh: &Space) -> bool {
        let mut least_growth = f64::INFINITY;
        let mut most_growth = 0.0_f64;
        for (old, new) in self.runner.space().dimensions.iter().zip(&fresh.dimensions) {
            if old.resolution() > RESOLUTION_TOLERANCE * new.resolution() {
                return true;
            }
            let growth = new.scale / old.scale;
            least_growth = least_growth.min(growth);
            most_growth = most_growth.max(growth);
        }
        let tolerance = if is_node(self.board) {
            NODE_TOLERANCE
        } else {
            CONSOLE_TOLERANCE
        };
        most_growth > tolerance * least_growth
    }

    /// Goes on in a new program, and gives that as a model for a node.
    fn move_to(&mut self, space: Space) -> Result<SavedModel, ClusterError> {
        let start = self.warm_start_in(&space);
        let mut program = ClusterProgram::new(&self.options, space, self.period, self.board)?;
        program.plan.near = codes_apart(1.0 / REPORTED_MOVE);
        let model = program.saved_model(&start);

        let mut runner = ClusterRunner::new(program, Some(&start));
        if !is_node(self.board) {
            runner.inherit_points(&self.runner);
        }
        self.runner = runner;
        Ok(model)
    }

    fn warm_start_in(&self, space: &Space) -> WarmStart {
        let mut start = self.runner.warm_start();

        // Rounding in a coarser encoding may have put a centre outside all that was seen.
        for centre in &mut start.centres {
            for (value, moments) in centre.values.iter_mut().zip(&self.moments) {
                *value = value.clamp(moments.lowest, moments.highest);
            }
        }

        let dimensions = self.runner.space().dimensions.iter().zip(&space.dimensions);
        let squared_ratios = dimensions.map(|(old, new)| (old.scale / new.scale).powi(2));
        start.spread = start.spread * squared_ratios.sum::<f64>() / space.width() as f64;
        start
    }
}

/// With encodings that just cover the ranges seen.
fn fit_space(names: &[String], moments: &[Moments], scaling: Scaling) -> Space {
    let mut inputs = Vec::new();
    for ((name, moments), id) in names.iter().zip(moments).zip(1..) {
        inputs.push(Input {
            name: name.clone(),
            unit: String::new(),
            encoding: Encoding::fit(id, &[moments.lowest, moments.highest]),
            holds: None,
        });
    }
    Space::new(inputs, moments, scaling)
}
