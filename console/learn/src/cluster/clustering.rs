//! A dataset, run through the node's code.

use std::collections::BTreeSet;

use serde::Serialize;
use tacit_node::Step;
use tacit_protocol::uplink::Answer;
use tacit_protocol::{BoardSpec, Label};
use tacit_recording::Dataset;
use tacit_recording::time::LabTime;

use crate::SavedModel;
use crate::cluster::engine::Engine;
use crate::cluster::program::{Program, Start};
use crate::cluster::space::{Points, Space};
use crate::cluster::timeline::{Stretch, timeline};
use crate::cluster::{Centre, Config, Error, Timing};

#[derive(Clone, Debug)]
pub struct Clustering {
    pub config: Config,
    /// The final centres, by rising cluster number. A window that ends with fewer than k distinct points
    /// has fewer.
    pub centres: Vec<Centre>,
    /// For each row, the cluster whose final centre is nearest, unless a reading is missing.
    pub membership: Vec<Option<u8>>,
    /// `membership` along time, without visits too short to settle.
    pub timeline: Vec<Stretch>,
    /// What a node would have reported as the samples came.
    pub traffic: Traffic,
    pub(crate) program: Program,
    nodes: BTreeSet<String>,
    start: Start,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Traffic {
    /// The first answer, and each change of cluster, anomaly or drift.
    pub reports: usize,
    /// Centres sent because they had moved.
    pub centres: usize,
    /// Writes of the centres to lasting memory.
    pub saves: usize,
    /// When each anomaly began.
    pub anomalies: Vec<LabTime>,
    /// When each drift was declared.
    pub drifts: Vec<LabTime>,
}

impl Traffic {
    fn count(&mut self, time: LabTime, before: Option<Answer>, step: Step) {
        self.reports += usize::from(before != Some(step.answer));
        self.centres += step.moved_centres.count_ones() as usize;
        self.saves += usize::from(step.save_notes);
        let before = before.unwrap_or(Answer::of(Label(0)));
        self.anomalies
            .extend((step.answer.anomaly && !before.anomaly).then_some(time));
        self.drifts
            .extend((step.answer.drift && !before.drift).then_some(time));
    }
}

impl Clustering {
    /// Feeds each row once, in order.
    pub fn of(dataset: &Dataset, config: &Config) -> Result<Self, Error> {
        let space = Space::of(dataset, config.scaling)?;
        let mut engine = Engine::new(
            Program::new(config, space, dataset.period, BoardSpec::LARGEST)?,
            None,
        );
        let mut distinct = BTreeSet::new();
        let (mut traffic, mut answer) = (Traffic::default(), None);
        for (row, &time) in dataset.times.iter().enumerate() {
            let readings = engine.readings(dataset.values(row));
            let step = engine.step(time, &readings);
            traffic.count(time, answer.replace(step.answer), step);
            if distinct.len() < config.k && dataset.is_complete(row) {
                distinct.insert(readings);
            }
        }
        if distinct.len() < config.k {
            return Err(Error::FewPoints {
                k: config.k,
                distinct: distinct.len(),
            });
        }

        let start = engine.start();
        let mut clustering = Self {
            config: config.clone(),
            centres: start.centres.clone(),
            membership: Vec::new(),
            timeline: Vec::new(),
            traffic,
            program: engine.program,
            nodes: dataset
                .columns
                .iter()
                .map(|column| column.node.clone())
                .collect(),
            start,
        };
        clustering.membership = clustering.assign(dataset);
        clustering.timeline = timeline(dataset, &clustering.membership, config.settle.into());
        Ok(clustering)
    }

    /// For each row of a dataset with the same channels, the cluster whose centre is nearest.
    pub fn assign(&self, dataset: &Dataset) -> Vec<Option<u8>> {
        let centres = self.centre_points();
        let points = self.program.space.dataset_points(dataset);
        let mut nearest = points
            .rows()
            .map(|point| self.centres[centres.nearest(point).0].cluster);
        (0..dataset.times.len())
            .map(|row| dataset.is_complete(row).then(|| nearest.next()).flatten())
            .collect()
    }

    /// The cluster whose centre is nearest to one sample.
    pub fn nearest(&self, values: &[f64]) -> u8 {
        let point = self
            .program
            .space
            .points([values.iter().copied()].into_iter());
        self.centres[self.centre_points().nearest(point.row(0)).0].cluster
    }

    pub(crate) fn centre_points(&self) -> Points {
        self.program.space.points(
            self.centres
                .iter()
                .map(|centre| centre.values.iter().copied()),
        )
    }

    /// How many rows are nearest to this cluster.
    pub fn size(&self, cluster: u8) -> usize {
        self.membership
            .iter()
            .filter(|&&own| own == Some(cluster))
            .count()
    }

    /// All the memory that a node needs for it.
    pub fn bytes(&self) -> usize {
        self.program.plan.state_bytes()
    }

    /// How many points the summary or the window holds.
    pub fn points(&self) -> usize {
        self.program.plan.points.into()
    }

    /// What one unit of distance is along each channel, in that channel's unit.
    pub fn scales(&self) -> Vec<f64> {
        self.program.space.scales()
    }

    /// How long a round takes on a board, or why the board cannot hold this clustering.
    pub fn timing(&self, target: BoardSpec) -> Result<Timing, Error> {
        let program = self.program_for(target)?;
        Ok(Timing::of(&program.plan, target, program.period))
    }

    /// A model that goes on from these centres, under the same numbers.
    pub fn saved_model(&self, target: BoardSpec) -> Result<SavedModel, Error> {
        if self.nodes.len() > 1 {
            return Err(Error::SeveralNodes(
                Vec::from_iter(self.nodes.iter().cloned()).join(", "),
            ));
        }
        Ok(self.program_for(target)?.saved_model(Some(&self.start)))
    }

    fn program_for(&self, target: BoardSpec) -> Result<Program, Error> {
        Program::new(
            &self.config,
            self.program.space.clone(),
            self.program.period,
            target,
        )
    }
}
