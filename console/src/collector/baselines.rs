//! Bringing the sink what each node's model learned from, against which it judges the node's health.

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

type Job = (NodeNumber, Arc<Program>);
type Outcome = (Job, Result<Option<Baseline>, LabError>);

/// Making one runs the model many times, so a thread does it.
#[derive(Default)]
pub struct Baselines {
    /// The model that each node's was last sought for, and when to seek it again.
    sought: HashMap<NodeNumber, (String, LabTime)>,
    worker: Option<JoinHandle<Vec<Outcome>>>,
}

impl Baselines {
    /// The node's model may have learned other days since.
    pub fn forget(&mut self, node: NodeNumber) {
        self.sought.remove(&node);
    }
}

impl Collector {
    /// A replay waits for them, since days of it could pass meanwhile.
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

    /// Says whether any was due.
    fn start_seeking(&mut self) -> bool {
        let now = self.clock.now().lab;
        let sought = &mut self.baselines.sought;
        let due = self.lab.roster.nodes.iter().filter_map(|node| {
            let id = node.model.as_ref().filter(|_| node.is_in_use())?;
            let last = sought.get(&node.number);
            let is_due = last.is_none_or(|(model, again)| model != id || *again <= now);
            let program = self.sink.program(id).filter(|_| is_due)?;
            (!program.model().inputs.is_empty()).then(|| (node.number, Arc::clone(program)))
        });
        let jobs: Vec<Job> = due.take(NODES_AT_ONCE).collect();
        if jobs.is_empty() {
            return false;
        }
        for (node, program) in &jobs {
            // The lab may have enough samples tomorrow.
            sought.insert(*node, (program.stored.id.clone(), now + DAY));
        }
        let lab = self.lab.clone();
        let seek_all = move || jobs.into_iter().map(|job| seek(&lab, job)).collect();
        self.baselines.worker = Some(std::thread::spawn(seek_all));
        true
    }

    fn adopt_baseline(&mut self, ((number, program), found): Outcome) {
        let id = &program.stored.id;
        let mut nodes = self.lab.roster.nodes.iter();
        let position =
            nodes.position(|node| node.number == number && node.model.as_ref() == Some(id));
        match (position, found) {
            (Some(position), Ok(Some(baseline))) => {
                if let Some((_, again)) = self.baselines.sought.get_mut(&number) {
                    *again = LabTime::MAX;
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
    let (number, program) = &job;
    let node = lab.roster.nodes.iter().find(|node| node.number == *number);
    let found = node.map_or(Ok(None), |node| lab.baseline(&program.stored, node));
    (job, found)
}
