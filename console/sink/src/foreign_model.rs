//! The console's run of a model, in the place of a device that cannot run it.

use jiff::tz::TimeZone;
use tacit_learn::run::{ModelRunner, Sample, Sampler};
use tacit_learn::{Input, SavedModel};
use tacit_node::Inference;
use tacit_protocol::uplink::{Answer, Centre, Part};
use tacit_protocol::{Label, MAX_CLUSTERS, MISSING, ProgramId};
use tacit_recording::time::{LabTime, Length};

use crate::program::Program;
use crate::view::Role;

pub struct ForeignModel {
    /// Of the stored model. Those of two zones' models may have one program.
    pub id: String,
    program: ProgramId,
    pub sampler: Sampler,
    /// For how long its device may be silent, if all its inputs report only on change.
    pub longest_silence: Option<Length>,
    /// `None` if the samples go to a zone's model as they are.
    runner: Option<ModelRunner>,
}

/// What a node would have had to say after one sample.
pub enum ForeignStep {
    Answer(ForeignAnswer),
    Sample(Sample),
}

pub struct ForeignAnswer {
    pub time: LabTime,
    pub answer: Answer,
    pub moved_centres: Vec<Centre>,
    /// Empty unless the program is a part.
    pub part: Part,
    pub part_moved: bool,
}

impl ForeignModel {
    /// `None` for a program that gives nothing to its zone.
    pub fn load(program: &Program, zone: &TimeZone) -> Option<Self> {
        let model = program.model();
        let runner = match program.role() {
            Some(Role::Readings) => None,
            _ => Some(model.runner(zone).ok()?),
        };
        Some(Self {
            id: program.stored.id.clone(),
            program: program.id,
            sampler: Sampler::new(model.inputs.iter().map(|input| input.holds), model.period),
            // `None` sorts first, so one input that reports all the time gives `None`.
            longest_silence: model.inputs.iter().map(|input| input.holds).min().flatten(),
            runner,
        })
    }

    pub fn gives_answers(&self) -> bool {
        self.runner.is_some()
    }

    /// Takes a message, with a reading for each of the model's inputs that it mentions.
    pub fn hear(&mut self, time: LabTime, readings: &[Option<i16>]) -> Vec<ForeignStep> {
        let samples = self.sampler.hear(time, readings).into_iter();
        samples.map(|sample| self.step(sample)).collect()
    }

    /// Steps on held values, for the periods in which the device said nothing.
    pub fn pass_time(&mut self, now: LabTime) -> Vec<ForeignStep> {
        let samples = self.sampler.pass_time(now).into_iter();
        samples.map(|sample| self.step(sample)).collect()
    }

    /// Says at once that an input is dead. A device that is faster than its model shows that long
    /// before the model has missed two samples.
    pub fn fail(&mut self, time: LabTime, model: &SavedModel, dead: &Input) -> ForeignStep {
        self.sampler.interrupt();
        if self.runner.is_none() {
            return ForeignStep::Sample(Sample {
                time,
                readings: vec![MISSING; model.inputs.len()],
                follows_gap: false,
                fills_silence: false,
            });
        }
        ForeignStep::Answer(ForeignAnswer {
            time,
            answer: Answer {
                failed_channel: dead.encoding.id,
                ..Answer::of(Label::NONE)
            },
            moved_centres: Vec::new(),
            part: Part::default(),
            part_moved: false,
        })
    }

    fn step(&mut self, sample: Sample) -> ForeignStep {
        let Some(runner) = &mut self.runner else {
            return ForeignStep::Sample(sample);
        };
        let step = runner.step_sample(&sample);
        let moved_centres = (0..MAX_CLUSTERS as u8)
            .filter(|cluster| step.moved_centres >> cluster & 1 == 1)
            .map(|cluster| Centre {
                program: self.program,
                cluster,
                readings: runner.inference().centre(cluster),
            });
        ForeignStep::Answer(ForeignAnswer {
            time: sample.time,
            answer: step.answer,
            moved_centres: moved_centres.collect(),
            part: runner.part(),
            part_moved: step.part_moved,
        })
    }
}
