//! Bringing the sink what each node's model learned from, against which it judges the node's
//! health.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::JoinHandle;

use tacit_lab::{Lab, LabError, NodeNumber};
use tacit_learn::health::Baseline;
use tacit_recording::time::{DAY, LabTime};
use tacit_sink::Program;

use super::Collector;

/// So that the first of a thousand nodes do not wait for the last.
const NODES_AT_ONCE: usize = 50;

struct Job {
    node: NodeNumber,
    program: Arc<Program>,
}

struct Outcome {
    job: Job,
    found: Result<Option<Baseline>, LabError>,
}

/// The last search for a node's baseline.
struct Search {
    model: String,
    repeat_at: LabTime,
}

/// Making a baseline runs the model many times, so a thread does it.
#[derive(Default)]
pub struct Baselines {
    sought: HashMap<NodeNumber, Search>,
    worker: Option<JoinHandle<Vec<Outcome>>>,
}

impl Baselines {
    /// The node's model may have learned other days since.
    pub fn forget(&mut self, node: NodeNumber) {
        self.sought.remove(&node);
    }
}

impl Collector {
    /// Takes in the baselines that are ready, and seeks those that are due. A replay waits for
    /// them, since days of it could pass meanwhile.
    pub(super) fn keep_baselines(&mut self) {
        loop {
            let must_wait = !self.clock.is_wall();
            let worker = &mut self.baselines.worker;
            if let Some(ended) = worker.take_if(|worker| must_wait || worker.is_finished()) {
                for outcome in ended.join().unwrap_or_default() {
                    self.adopt_baseline(outcome);
                }
            }
            if self.baselines.worker.is_some() || !self.start_seeking() {
                return;
            }
        }
    }

    /// Says whether any baseline was due.
    fn start_seeking(&mut self) -> bool {
        let now = self.clock.now().lab;
        let sought = &mut self.baselines.sought;
        let due = self.lab.roster.nodes.iter().filter_map(|node| {
            let id = node.model.as_ref().filter(|_| node.is_in_use())?;
            let last = sought.get(&node.number);
            let is_due = last.is_none_or(|last| last.model != *id || last.repeat_at <= now);
            let program = self.sink.program(id).filter(|_| is_due)?;
            (!program.model().inputs.is_empty()).then(|| Job {
                node: node.number,
                program: Arc::clone(program),
            })
        });
        let jobs: Vec<Job> = due.take(NODES_AT_ONCE).collect();
        if jobs.is_empty() {
            return false;
        }
        for job in &jobs {
            // The lab may have enough samples tomorrow.
            let search = Search {
                model: job.program.stored.id.clone(),
                repeat_at: now + DAY,
            };
            sought.insert(job.node, search);
        }
        let lab = self.lab.clone();
        let seek_all = move || jobs.into_iter().map(|job| seek(&lab, job)).collect();
        self.baselines.worker = Some(std::thread::spawn(seek_all));
        true
    }

    fn adopt_baseline(&mut self, Outcome { job, found }: Outcome) {
        let id = &job.program.stored.id;
        let mut nodes = self.lab.roster.nodes.iter();
        let position =
            nodes.position(|node| node.number == job.node && node.model.as_ref() == Some(id));
        match (position, found) {
            (Some(position), Ok(Some(baseline))) => {
                if let Some(search) = self.baselines.sought.get_mut(&job.node) {
                    search.repeat_at = LabTime::MAX;
                }
                self.with_sink(|sink, context| {
                    sink.adopt_baseline(context, position, id, baseline.into());
                });
            }
            (Some(position), Err(error)) => {
                let name = &self.lab.roster.nodes[position].name;
                let warning = format!("{name} cannot be watched for drift: {error}");
                self.warnings.add(warning);
            }
            _ => {}
        }
    }
}

fn seek(lab: &Lab, job: Job) -> Outcome {
    let node = lab.roster.nodes.iter().find(|node| node.number == job.node);
    let found = node.map_or(Ok(None), |node| lab.baseline(&job.program.stored, node));
    Outcome { job, found }
}
