//! The node's own code, running a clustering on the console.

use tacit_node::cluster::{Clusterer, Weighted, memory_bytes};
use tacit_node::{Inference, Step};
use tacit_protocol::{BoardSpec, Readings};
use tacit_recording::time::LabTime;

use super::magnitude::from_magnitude;
use super::program::{Centre, ClusterProgram, WarmStart};
use super::space::Space;
use crate::run::ModelRunner;

/// Has as much memory as any clustering may take.
pub type LargestClusterer = Clusterer<{ memory_bytes(BoardSpec::LARGEST) }>;

pub struct ClusterRunner {
    pub program: ClusterProgram,
    runner: ModelRunner<LargestClusterer>,
}

impl ClusterRunner {
    pub fn new(program: ClusterProgram, start: Option<&WarmStart>) -> Self {
        let runner = ModelRunner::load(&program.to_bytes(start), program.period)
            .expect("`ClusterProgram::new` checks all that a node does");
        Self { program, runner }
    }

    pub fn space(&self) -> &Space {
        &self.program.space
    }

    pub fn step(&mut self, time: LabTime, readings: &[i16]) -> Step {
        self.runner.step(time, readings)
    }

    pub fn step_on_time(&mut self, readings: &[i16]) -> Step {
        self.runner.step_on_time(readings)
    }

    /// Those of the clusters that are not vacant.
    pub fn centres(&self) -> Vec<Centre> {
        let mut centres = Vec::new();
        for cluster in 0..self.program.plan.clusters {
            if let Some(Weighted { weight, places }) = self.node().exact_centre(cluster) {
                centres.push(Centre {
                    cluster,
                    values: self.space().values_at_places(places),
                    weight: from_magnitude(weight),
                });
            }
        }
        centres
    }

    /// The centres as a node has last sent them, by cluster number. A vacant cluster's is empty.
    pub fn sent_centres(&self) -> Vec<Vec<f64>> {
        let mut sent = Vec::new();
        for Centre { cluster, .. } in self.centres() {
            let dimensions = self.space().dimensions.iter();
            let values = dimensions
                .zip(self.node().centre(cluster))
                .map(|(dimension, reading)| dimension.input.encoding.value(reading));
            sent.resize(cluster.into(), Vec::new());
            sent.push(values.collect());
        }
        sent
    }

    pub fn warm_start(&self) -> WarmStart {
        let spread_in_places = from_magnitude(self.node().spread());
        WarmStart {
            centres: self.centres(),
            spread: spread_in_places / self.space().places_per_unit.powi(2),
            samples_seen: self.node().age(),
        }
    }

    /// Takes over the points of a runner with other scales.
    pub fn inherit_points(&mut self, old: &Self) {
        let mut points: Vec<(Readings, _)> = Vec::new();
        for Weighted { weight, places } in old.node().points() {
            let values = old.space().values_at_places(places);
            points.push((self.space().readings(values), weight));
        }
        let points = points
            .iter()
            .map(|(readings, weight)| (readings.as_slice(), *weight));
        self.runner.inference_mut().refill(points);
    }

    fn node(&self) -> &LargestClusterer {
        self.runner.inference()
    }
}
