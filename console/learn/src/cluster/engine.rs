//! The node's own code, running a program on the console.

use serde::Serialize;
use tacit_node::cluster::{Clusterer, Weighted, memory_bytes};
use tacit_node::{Inference, Step};
use tacit_protocol::{BoardSpec, Readings};
use tacit_recording::time::LabTime;

use crate::cluster::magnitude::number;
use crate::cluster::program::{Program, Start};
use crate::run::ModelRunner;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Centre {
    pub cluster: u8,
    /// One for each channel, in its own unit.
    pub values: Vec<f64>,
    /// How many samples it stands for in the node's memory: those not forgotten, or those in the window.
    pub weight: f64,
}

pub(crate) struct Engine {
    pub program: Program,
    runner: ModelRunner<Clusterer<{ memory_bytes(BoardSpec::LARGEST) }>>,
}

impl Engine {
    pub fn new(program: Program, start: Option<&Start>) -> Self {
        let runner = ModelRunner::load(&program.bytes(start), program.period)
            .expect("`Program::new` checks all that a node does");
        Self { program, runner }
    }

    pub fn readings(&self, values: impl IntoIterator<Item = f64>) -> Readings {
        self.program.space.readings(values).collect()
    }

    pub fn step(&mut self, time: LabTime, readings: &[i16]) -> Step {
        self.runner.step(time, readings)
    }

    pub fn step_on_time(&mut self, readings: &[i16]) -> Step {
        self.runner.step_on_time(readings)
    }

    /// Those of the clusters that are not vacant.
    pub fn centres(&self) -> Vec<Centre> {
        let centre = |cluster| {
            let Weighted { weight, places } = self.runner.inference().exact_centre(cluster)?;
            Some(Centre {
                cluster,
                values: self.values(places),
                weight: number(weight),
            })
        };
        (0..self.program.plan.clusters).filter_map(centre).collect()
    }

    pub fn sent_centres(&self) -> Vec<Vec<f64>> {
        let mut sent = Vec::new();
        for Centre { cluster, .. } in self.centres() {
            let readings = self
                .program
                .space
                .dimensions
                .iter()
                .zip(self.runner.inference().centre(cluster));
            sent.resize(cluster.into(), Vec::new());
            sent.push(
                readings
                    .map(|(dimension, reading)| dimension.input.encoding.value(reading))
                    .collect(),
            );
        }
        sent
    }

    fn values(&self, places: impl Iterator<Item = i64>) -> Vec<f64> {
        let dimensions = self.program.space.dimensions.iter();
        dimensions
            .zip(places)
            .map(|(dimension, place)| dimension.value(place as f64))
            .collect()
    }

    pub fn start(&self) -> Start {
        let spread = number(self.runner.inference().spread()) / self.program.space.unit.powi(2);
        Start {
            centres: self.centres(),
            spread,
            age: self.runner.inference().age(),
        }
    }

    /// Takes over the points of an engine with other scales.
    pub fn inherit(&mut self, old: &Self) {
        let moved = |point: Weighted<_>| (self.readings(old.values(point.places)), point.weight);
        let points: Vec<_> = old.runner.inference().points().map(moved).collect();
        self.runner.inference_mut().refill(
            points
                .iter()
                .map(|(readings, weight)| (readings.as_slice(), *weight)),
        );
    }
}
