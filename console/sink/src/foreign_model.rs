//! The console's run of a model, in the place of a device that cannot run it.

use jiff::tz::TimeZone;
use tacit_learn::SavedModel;
use tacit_learn::run::{ModelRunner, Sample, Sampler};
use tacit_node::Inference;
use tacit_protocol::uplink::{Answer, Centre};
use tacit_protocol::{MAX_CLUSTERS, ProgramId};
use tacit_recording::time::LabTime;

pub struct ForeignModel {
    program: ProgramId,
    sampler: Sampler,
    runner: ModelRunner,
}

/// What a node would have had to say after one sample.
pub struct ForeignStep {
    pub time: LabTime,
    pub answer: Answer,
    pub moved_centres: Vec<Centre>,
}

impl ForeignModel {
    /// `None` for a program that gives no labels.
    pub fn load(model: &SavedModel, zone: &TimeZone) -> Option<Self> {
        Some(Self {
            program: model.id(),
            sampler: Sampler::new(model.inputs.len(), model.period),
            runner: model.runner(zone).ok()?,
        })
    }

    /// Takes a message, with a reading for each of the model's inputs that it mentions.
    pub fn hear(&mut self, time: LabTime, readings: &[Option<i16>]) -> Vec<ForeignStep> {
        let samples = self.sampler.hear(time, readings);
        samples.iter().map(|sample| self.step(sample)).collect()
    }

    /// Steps on held values, for the periods in which the device said nothing.
    pub fn pass_time(&mut self, now: LabTime) -> Vec<ForeignStep> {
        let samples = self.sampler.pass_time(now);
        samples.iter().map(|sample| self.step(sample)).collect()
    }

    fn step(&mut self, sample: &Sample) -> ForeignStep {
        let step = self.runner.step_sample(sample);
        let moved_centres = (0..MAX_CLUSTERS as u8)
            .filter(|cluster| step.moved_centres >> cluster & 1 == 1)
            .map(|cluster| Centre {
                program: self.program,
                cluster,
                readings: self.runner.inference().centre(cluster),
            });
        ForeignStep {
            time: sample.time,
            answer: step.answer,
            moved_centres: moved_centres.collect(),
        }
    }
}
