//! The samples that a model takes along a log that may still be growing.

use std::iter;

use itertools::Either;
use tacit_recording::text::same_name;
use tacit_recording::time::{DAY, LabTime, Length};
use tacit_recording::{Channel, NodeLog};

use super::{Sample, Sampler};
use crate::Input;

/// What the rows of a log are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pacing {
    /// A node's samples: the model takes each.
    EverySample,
    /// The messages of a device without our firmware: a [`Sampler`] makes the samples.
    Messages,
}

pub(crate) struct LogSamples {
    inputs: Vec<Input>,
    model_period: Length,
    sampler: Option<Sampler>,
    last_row: Option<LabTime>,
}

impl LogSamples {
    pub fn new(inputs: &[Input], model_period: Length, pacing: Pacing) -> Self {
        Self {
            inputs: inputs.to_vec(),
            model_period,
            sampler: (pacing == Pacing::Messages)
                .then(|| Sampler::new(inputs.iter().map(|input| input.holds), model_period)),
            last_row: None,
        }
    }

    /// A node judges gaps by its own period, which may have been another than the model's.
    pub fn period(&self, log: &NodeLog) -> Length {
        match self.sampler {
            Some(_) => self.model_period,
            None => log.period().unwrap_or(self.model_period),
        }
    }

    /// Those of the rows that it has not seen. `None` if the log lacks one of the inputs.
    pub fn of_new_rows(&mut self, log: &NodeLog) -> Option<impl Iterator<Item = Sample>> {
        let channel = |input: &Input| {
            let mut channels = log.channels.iter();
            channels.find(|channel| same_name(&channel.name, &input.name))
        };
        let channels: Vec<_> = self.inputs.iter().map(channel).collect::<Option<_>>()?;
        let first_new = log
            .times
            .partition_point(|&time| Some(time) <= self.last_row);
        self.last_row = self.last_row.max(log.times.last().copied());

        // A log has an empty cell both for a failed sensor and for a value that a message did not mention.
        // A door speaks by itself: its messages say nothing of the others, nor theirs of it.
        let is_door = |input: &Input| self.sampler.is_some() && input.holds >= Some(DAY);
        let doors = Vec::from_iter(
            self.inputs
                .iter()
                .zip(&channels)
                .filter(|(input, _)| is_door(input))
                .map(|(_, &channel)| channel),
        );
        let is_expected = |(input, channel): (&Input, &&Channel)| {
            self.sampler.is_none() || channel.is_on_most_rows() && !is_door(input)
        };
        let are_expected: Vec<_> = self.inputs.iter().zip(&channels).map(is_expected).collect();
        let samples_of = move |row: usize| {
            let time = log.times[row];
            let is_of_door = doors.iter().any(|door| !door.values[row].is_nan());
            let inputs = self.inputs.iter().zip(&channels).zip(&are_expected);
            let readings = inputs.map(|((input, channel), &is_expected)| {
                let value = channel.values[row];
                (is_expected && !is_of_door || !value.is_nan())
                    .then(|| input.encoding.reading(value))
            });
            match &mut self.sampler {
                Some(sampler) => {
                    Either::Left(sampler.hear(time, &Vec::from_iter(readings)).into_iter())
                }
                None => Either::Right(iter::once(Sample {
                    time,
                    readings: readings.flatten().collect(),
                    follows_gap: false,
                    fills_silence: false,
                })),
            }
        };
        Some((first_new..log.times.len()).flat_map(samples_of))
    }
}
