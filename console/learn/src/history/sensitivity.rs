//! How far a model's answers change when one channel is given as its history has it.

use itertools::{Itertools, MinMaxResult};
use tacit_protocol::Readings;
use tacit_protocol::program::ProgramKind;
use tacit_recording::text::same_name;
use tacit_recording::time::LabTime;

use super::{Coding, Recent, Sensor};
use crate::SavedModel;
use crate::run::ModelRunner;

/// A model's answers on the readings themselves.
pub struct Answers<'a> {
    model: &'a SavedModel,
    runner: ModelRunner,
    times: &'a [LabTime],
    /// For each of the model's inputs.
    readings: Vec<Vec<i16>>,
    exact: Vec<i32>,
}

impl<'a> Answers<'a> {
    /// `None` if the samples lack an input, and for a clustering, whose labels are its own to
    /// choose.
    pub fn of(recent: &Recent<'a>) -> Option<Self> {
        let (model, time_zone) = recent
            .model
            .filter(|(model, _)| model.scheme.program_kind().has_kernel())?;
        let mut readings = Vec::new();
        for input in &model.inputs {
            let mut sensors = recent.sensors.iter();
            let values = sensors
                .find(|sensor| same_name(sensor.name, &input.name))?
                .values;
            readings.push(input.encoding.readings(values));
        }
        let mut answers = Self {
            model,
            runner: model.runner(time_zone).ok()?,
            times: recent.times,
            readings,
            exact: Vec::new(),
        };
        answers.exact = answers.on(&answers.readings);
        Some(answers)
    }

    /// The share of the labels that change. For a part, the mean change of its score, as a share of
    /// that score's range.
    pub fn changed_by(&self, sensor: &Sensor, coding: &Coding) -> f64 {
        let mut kept = sensor.values.to_vec();
        coding.apply(&mut kept);
        let mut readings = self.readings.clone();
        for (input, readings) in self.model.inputs.iter().zip(&mut readings) {
            if same_name(&input.name, sensor.name) {
                *readings = input.encoding.readings(&kept);
            }
        }

        let is_part = self.model.scheme.program_kind() == ProgramKind::Part;
        let whole_change = match self.exact.iter().minmax() {
            MinMaxResult::MinMax(low, &high) if is_part => f64::from(low.abs_diff(high).max(1)),
            _ => 1.0,
        };
        let pairs = self.on(&readings).into_iter().zip(&self.exact);
        let changes = pairs
            .map(|(answer, &exact)| (f64::from(answer.abs_diff(exact)) / whole_change).min(1.0));
        changes.sum::<f64>() / self.exact.len().max(1) as f64
    }

    /// Labels, or else the first score of the part that was last sent.
    fn on(&self, readings: &[Vec<i16>]) -> Vec<i32> {
        let mut runner = self.runner.clone();
        let answer = |(row, &time): (usize, &LabTime)| {
            let sample = Readings::from_iter(readings.iter().map(|input| input[row]));
            let label = runner.step(time, &sample).answer.label;
            runner
                .part()
                .first()
                .map_or(label.0.into(), |&score| score.into())
        };
        self.times.iter().enumerate().map(answer).collect()
    }
}
