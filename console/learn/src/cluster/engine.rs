//! The node's own code, running a program on the console.

use serde::Serialize;
use tacit_node::cluster::{Clusterer, FIXED_BYTES, Weighted};
use tacit_node::{Inference, Step};
use tacit_protocol::Readings;
use tacit_protocol::program::{HEADER_BYTES, Scheme};

use crate::cluster::Target;
use crate::cluster::magnitude::number;
use crate::cluster::program::{Program, Start};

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
    clusterer: Box<Clusterer<{ Target::CONSOLE.bytes - FIXED_BYTES }>>,
}

impl Engine {
    pub fn new(program: Program, start: Option<&Start>) -> Self {
        let (mut clusterer, bytes) = (Box::new(Clusterer::EMPTY), program.bytes(start));
        let body = &bytes[HEADER_BYTES..];
        let loaded = clusterer.load(Scheme::Clusters, body.len(), |memory| {
            memory.copy_from_slice(body)
        });
        loaded.expect("`Program::new` checks all that a node does");
        Self { program, clusterer }
    }

    pub fn readings(&self, values: impl IntoIterator<Item = f64>) -> Readings {
        self.program.space.readings(values).collect()
    }

    pub fn step(&mut self, readings: &[i16]) -> Step {
        self.clusterer.step(readings)
    }

    pub fn restart(&mut self) {
        self.clusterer.restart();
    }

    /// Those of the clusters that are not vacant.
    pub fn centres(&self) -> Vec<Centre> {
        let centre = |cluster| {
            let Weighted { weight, places } = self.clusterer.exact_centre(cluster)?;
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
                .zip(self.clusterer.centre(cluster));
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
        let spread = number(self.clusterer.spread()) / self.program.space.unit.powi(2);
        Start {
            centres: self.centres(),
            spread,
            age: self.clusterer.age(),
        }
    }

    /// Takes over the points of an engine with other scales.
    pub fn inherit(&mut self, old: &Self) {
        let moved = |point: Weighted<_>| (self.readings(old.values(point.places)), point.weight);
        let points: Vec<_> = old.clusterer.points().map(moved).collect();
        self.clusterer.refill(
            points
                .iter()
                .map(|(readings, weight)| (readings.as_slice(), *weight)),
        );
    }
}
