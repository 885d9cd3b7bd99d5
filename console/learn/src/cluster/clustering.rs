//! A dataset, run through the node's code.

use std::collections::BTreeSet;
use std::sync::Arc;

use tacit_protocol::BoardSpec;
use tacit_recording::{Dataset, Origin, Span};

use super::activity::NodeActivity;
use super::error::ClusterError;
use super::options::ClusterOptions;
use super::points::Points;
use super::program::{Centre, ClusterProgram, WarmStart};
use super::quality::Quality;
use super::runner::ClusterRunner;
use super::space::Space;
use super::stays::{Stay, find_stays};
use super::timing::Timing;
use crate::SavedModel;

#[derive(Clone, Debug)]
pub struct Clustering {
    pub options: ClusterOptions,
    /// The final centres, by rising cluster number. A window that ends with fewer than k distinct
    /// points has fewer.
    pub centres: Vec<Centre>,
    /// For each row, the cluster whose final centre is nearest, unless a reading is missing.
    pub membership: Vec<Option<u8>>,
    /// `membership` along time, without visits too short to settle.
    pub stays: Vec<Stay>,
    /// What a node would have done as the samples came.
    pub activity: NodeActivity,
    program: ClusterProgram,
    /// Those that the channels belong to.
    nodes: BTreeSet<String>,
    learned: WarmStart,
}

impl Clustering {
    /// Feeds each row once, in order.
    pub fn of(dataset: &Dataset, options: &ClusterOptions) -> Result<Self, ClusterError> {
        let space = Space::of(dataset, options.scaling)?;
        let program = ClusterProgram::new(options, space, dataset.period, BoardSpec::LARGEST)?;
        check_distinct_points(dataset, &program.space, options.k)?;

        let mut runner = ClusterRunner::new(program, None);
        let mut activity = NodeActivity::default();
        let mut previous_answer = None;
        for (row, &time) in dataset.times.iter().enumerate() {
            let readings = runner.space().readings(dataset.values(row));
            let step = runner.step(time, &readings);
            activity.record(time, previous_answer, step);
            previous_answer = Some(step.answer);
        }

        let learned = runner.warm_start();
        let membership = assign_rows(dataset, runner.space(), &learned.centres);
        let nodes = dataset.columns.iter().map(|column| column.node.clone());
        Ok(Self {
            options: options.clone(),
            centres: learned.centres.clone(),
            stays: find_stays(dataset, &membership, options.settle.into()),
            membership,
            activity,
            program: runner.program,
            nodes: nodes.collect(),
            learned,
        })
    }

    /// The cluster whose centre is nearest to one sample.
    pub fn nearest(&self, values: &[f64]) -> u8 {
        let space = &self.program.space;
        let point: Vec<_> = space.point(values.iter().copied()).collect();
        let nearest = centre_points(space, &self.centres).nearest(&point);
        self.centres[nearest.index].cluster
    }

    /// How many rows are nearest to this cluster.
    pub fn size(&self, cluster: u8) -> usize {
        let clusters = self.membership.iter().flatten();
        clusters.filter(|&&other| other == cluster).count()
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

    /// `dataset` has the clustering's channels. It may be other rows than those clustered, such as
    /// the latest.
    pub fn quality(&self, dataset: &Dataset) -> Quality {
        let space = &self.program.space;
        let points = space.complete_rows(dataset);
        Quality::of(space, &points, &self.centres, self.options.k)
    }

    /// The stays in `cluster` as spans of `class`, for a user to accept or reject. They leave out
    /// the time of `labelled`, a zone's spans, except where those came from clusters too.
    pub fn propose(
        &self,
        cluster: usize,
        class: &str,
        labelled: &[Span],
    ) -> Result<Vec<Span>, ClusterError> {
        let k = self.options.k;
        if cluster >= k {
            return Err(ClusterError::NoCluster { cluster, k });
        }
        let class = Arc::<str>::from(class);
        let spans = self
            .stays
            .iter()
            .filter(|stay| usize::from(stay.cluster) == cluster)
            .flat_map(|stay| stay.unlabelled_parts(labelled))
            .map(|part| Span {
                start: part.start,
                end: part.end,
                class: class.clone(),
                origin: Origin::Cluster,
            });
        Ok(spans.collect())
    }

    /// How long a round takes on a board, or why the board cannot hold this clustering.
    pub fn timing(&self, board: BoardSpec) -> Result<Timing, ClusterError> {
        let program = self.program_for(board)?;
        Ok(Timing::of(&program.plan, board, program.period))
    }

    /// A model that goes on from these centres, under the same numbers.
    pub fn saved_model(&self, board: BoardSpec) -> Result<SavedModel, ClusterError> {
        if self.nodes.len() > 1 {
            let nodes = self.nodes.iter().cloned().collect();
            return Err(ClusterError::SeveralNodes(nodes));
        }
        Ok(self.program_for(board)?.saved_model(&self.learned))
    }

    fn program_for(&self, board: BoardSpec) -> Result<ClusterProgram, ClusterError> {
        let space = self.program.space.clone();
        ClusterProgram::new(&self.options, space, self.program.period, board)
    }
}

/// As a node sees them, which is after rounding to readings.
fn check_distinct_points(dataset: &Dataset, space: &Space, k: usize) -> Result<(), ClusterError> {
    let mut points = BTreeSet::new();
    for row in (0..dataset.times.len()).filter(|&row| dataset.is_complete(row)) {
        points.insert(space.readings(dataset.values(row)));
        if points.len() == k {
            return Ok(());
        }
    }
    let distinct = points.len();
    Err(ClusterError::FewPoints { k, distinct })
}

/// For each complete row, the cluster whose centre is nearest.
fn assign_rows(dataset: &Dataset, space: &Space, centres: &[Centre]) -> Vec<Option<u8>> {
    let centre_points = centre_points(space, centres);
    let mut membership = vec![None; dataset.times.len()];
    let mut point = Vec::new();
    for (row, cluster) in membership.iter_mut().enumerate() {
        if dataset.is_complete(row) {
            point.clear();
            point.extend(space.point(dataset.values(row)));
            *cluster = Some(centres[centre_points.nearest(&point).index].cluster);
        }
    }
    membership
}

fn centre_points(space: &Space, centres: &[Centre]) -> Points {
    space.points(centres.iter().map(|centre| centre.values.iter().copied()))
}
