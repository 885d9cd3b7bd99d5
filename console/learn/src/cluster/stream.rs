//! Points that are clustered as they come, with no range or scale known in advance.
//!
//! A node works on 16-bit readings, so the stream keeps running moments of its own. When a point would not
//! fit, or the scales have gone stale, it makes a new program that goes on from the old one's centres.

use tacit_protocol::uplink::Answer;
use tacit_protocol::{BoardSpec, Readings};
use tacit_recording::Encoding;
use tacit_recording::time::Length;

use crate::cluster::engine::Engine;
use crate::cluster::magnitude::octaves;
use crate::cluster::program::{Program, Start};
use crate::cluster::space::{Moments, Space, check_value, check_width};
use crate::cluster::{Centre, Config, Error, Forgetting, Quality, Timing};
use crate::{Input, SavedModel};

/// Scales are stale once their proportions are off by this factor. A node can only go on from the centres,
/// and the console from all its points, so the console can afford to be stricter.
const CONSOLE_TOLERANCE: f64 = 1.02;
const NODE_TOLERANCE: f64 = 1.1;

/// Readings are stale once they could be this many times finer.
const COARSE: f64 = 4.0;

/// Centres are the stream's product, so a move of a sixteenth of the typical distance is worth telling.
const MOVE: f64 = 1.0 / 16.0;

/// The quality is judged on a uniform sample of this many points, so that memory stays flat.
const KEPT_POINTS: usize = 20_000;

pub struct Stream {
    config: Config,
    names: Vec<String>,
    period: Length,
    target: BoardSpec,
    moments: Vec<Moments>,
    engine: Engine,
    count: u64,
    next_check: u64,
    kept: Vec<Vec<f64>>,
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
    /// With a node as `target`, the stream computes exactly what that node will.
    pub fn new(
        config: &Config,
        names: &[String],
        period: Length,
        target: BoardSpec,
    ) -> Result<Self, Error> {
        check_width(names.len())?;
        let mut config = config.clone();
        if config.forgetting == Forgetting::OnNodes {
            config.forgetting = Forgetting::Off;
        }
        // A program for a point at the origin shows now whether the configuration can run.
        let mut origin = Moments::NONE;
        origin.add(0.0);
        let space = space(names, &vec![origin; names.len()], &config);
        let engine = Engine::new(Program::new(&config, space, period, target)?, None);
        let moments = vec![Moments::NONE; names.len()];
        let (names, kept, random) = (names.to_vec(), Vec::new(), fastrand::Rng::with_seed(0));
        Ok(Self {
            config,
            names,
            period,
            target,
            moments,
            engine,
            count: 0,
            next_check: 0,
            kept,
            random,
        })
    }

    /// After an error, the stream is as it was.
    pub fn push(&mut self, values: &[f64]) -> Result<Update, Error> {
        if values.len() != self.names.len() {
            return Err(Error::Width {
                found: values.len(),
                expected: self.names.len(),
            });
        }
        values.iter().copied().try_for_each(check_value)?;
        self.moments
            .iter_mut()
            .zip(values)
            .for_each(|(moments, &value)| moments.add(value));
        self.count += 1;
        if self.kept.len() < KEPT_POINTS {
            self.kept.push(values.to_vec());
        } else if let Some(replaced) = self.kept.get_mut(self.random.u64(..self.count) as usize) {
            replaced.copy_from_slice(values);
        }

        let mut readings = self.engine.readings(values.iter().copied());
        let must_change =
            self.count == 1 || readings.iter().any(|reading| reading.abs() == i16::MAX);
        let mut model = None;
        if must_change || self.count >= self.next_check {
            self.next_check = self.count + self.count / 8;
            let space = space(&self.names, &self.moments, &self.config);
            if must_change || self.is_stale_beside(&space) {
                model = Some(self.change_to(space)?);
                readings = self.engine.readings(values.iter().copied());
            }
        }
        let step = self.engine.step_on_time(&readings);
        Ok(Update {
            model,
            readings,
            answer: step.answer,
            moved: step.moved_centres != 0,
        })
    }

    fn is_stale_beside(&self, fresh: &Space) -> bool {
        let pairs = || {
            self.engine
                .program
                .space
                .dimensions
                .iter()
                .zip(&fresh.dimensions)
        };
        let changes = || pairs().map(|(old, new)| new.scale / old.scale);
        let tolerance = if self.target == BoardSpec::LARGEST {
            CONSOLE_TOLERANCE
        } else {
            NODE_TOLERANCE
        };
        changes().fold(0.0, f64::max) > tolerance * changes().fold(f64::INFINITY, f64::min)
            || pairs().any(|(old, new)| {
                old.input.encoding.resolution() > COARSE * new.input.encoding.resolution()
            })
    }

    fn change_to(&mut self, space: Space) -> Result<SavedModel, Error> {
        let old = self.engine.program.space.dimensions.iter();
        let growth = old
            .zip(&space.dimensions)
            .map(|(old, new)| (old.scale / new.scale).powi(2))
            .sum::<f64>();
        let Start {
            mut centres,
            spread,
            age,
        } = self.engine.start();
        // Rounding in a coarser encoding may have put a centre outside all that was seen.
        for centre in &mut centres {
            for (
                value,
                Moments {
                    range: [low, high], ..
                },
            ) in centre.values.iter_mut().zip(&self.moments)
            {
                *value = value.clamp(*low, *high);
            }
        }
        let start = Start {
            centres,
            spread: spread * growth / space.width() as f64,
            age,
        };
        let mut program = Program::new(&self.config, space, self.period, self.target)?;
        program.plan.near = octaves(MOVE.powi(-2));
        let model = program.saved_model(Some(&start));
        let old = std::mem::replace(&mut self.engine, Engine::new(program, Some(&start)));
        if self.target == BoardSpec::LARGEST {
            self.engine.inherit(&old);
        }
        Ok(model)
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn centres(&self) -> Vec<Centre> {
        self.engine.centres()
    }

    /// The centres as a node has last sent them, by cluster number. A vacant cluster's is empty.
    pub fn sent_centres(&self) -> Vec<Vec<f64>> {
        self.engine.sent_centres()
    }

    /// `None` before the first point.
    pub fn quality(&self) -> Option<Quality> {
        (self.count > 0).then(|| {
            let space = space(&self.names, &self.moments, &self.config);
            let points = space.points(self.kept.iter().map(|point| point.iter().copied()));
            Quality::of(&space, &points, &self.centres(), self.config.k)
        })
    }

    /// What one unit of distance is along each channel, in that channel's unit.
    pub fn scales(&self) -> Vec<f64> {
        self.engine.program.space.scales()
    }

    pub fn timing(&self) -> Timing {
        Timing::of(&self.engine.program.plan, self.target, self.period)
    }

    /// All the memory that a node needs for it.
    pub fn bytes(&self) -> usize {
        self.engine.program.plan.state_bytes()
    }
}

fn space(names: &[String], moments: &[Moments], config: &Config) -> Space {
    let input = |((name, moments), id): ((&String, &Moments), u8)| Input {
        name: name.clone(),
        unit: String::new(),
        encoding: Encoding::fit(id, &moments.range),
    };
    Space::new(
        names.iter().zip(moments).zip(1..).map(input).collect(),
        moments,
        config.scaling,
    )
}
