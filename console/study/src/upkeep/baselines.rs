//! What health judges a node against, once its model allows for a change of gain.

use tacit_learn::features::match_gains;
use tacit_learn::health::Baseline;
use tacit_recording::time::LabTime;
use tacit_recording::{Dataset, NodeLog, Recording};

use super::{Change, Deployed, Models};
use crate::predict::as_log;

impl Deployed {
    /// For each node by name, from the scaled readings that it learned. Against those that the lab
    /// has, the new lamp would pass for drift every day. There are none without such a change.
    pub fn baselines_after_gain(&self, recording: &Recording) -> Vec<(&str, Baseline)> {
        let Some(Change::Gain(since)) = self.change else {
            return Vec::new();
        };
        let scaled = |log: &NodeLog| {
            let (mut dataset, _) = Dataset::of_node(recording, log).ok()?;
            match_gains(&mut dataset, since.into());
            Some(as_log(&dataset))
        };
        let inputs = self.inputs(recording, &(LabTime::MIN..self.learned_until));
        let logs = Vec::from_iter(inputs.iter().map(|log| scaled(log).unwrap_or_default()));

        let time_zone = &recording.time_zone;
        let programs = self.programs().into_iter().enumerate();
        let baselines = programs.filter_map(|(place, (node, program))| {
            let baseline = match &self.models {
                Models::Own(..) => Baseline::of_node(program, &logs[place], time_zone),
                Models::Spanning(model, _) => Baseline::of_member(model, place, &logs, time_zone),
            };
            Some((node, baseline?))
        });
        baselines.collect()
    }
}
