//! The samples that a model takes along a log that may still be growing.

use std::iter;

use itertools::Either;
use tacit_protocol::MISSING;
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

    /// The samples of the rows that it has not seen. `None` if the log lacks one of the inputs.
    pub fn of_new_rows<'a>(&'a mut self, log: &'a NodeLog) -> Option<impl Iterator<Item = Sample>> {
        let channel = |input: &Input| {
            let mut channels = log.channels.iter();
            channels.find(|channel| same_name(&channel.name, &input.name))
        };
        let channels: Vec<_> = self.inputs.iter().map(channel).collect::<Option<_>>()?;
        let first_new = log
            .times
            .partition_point(|&time| Some(time) <= self.last_row);
        self.last_row = self.last_row.max(log.times.last().copied());

        let reader = RowReader::new(&self.inputs, &channels, first_new, self.sampler.is_some());
        let sampler = &mut self.sampler;
        let samples_of = move |row: usize| {
            let time = log.times[row];
            let readings = reader.readings(row);
            match sampler {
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

/// Tells what each row says of each input. A log has an empty cell both for a failed sensor and for
/// a value that a message did not mention.
struct RowReader<'a> {
    first_row: usize,
    sources: Vec<Source>,
    /// A door speaks by itself: its messages say nothing of the others, nor theirs of it.
    doors: Vec<&'a Channel>,
}

struct Source {
    /// From the reader's first row on.
    readings: Vec<i16>,
    /// If so, an empty cell is a failed sensor.
    is_expected: bool,
}

impl<'a> RowReader<'a> {
    /// `channels` has one for each input.
    fn new(
        inputs: &[Input],
        channels: &[&'a Channel],
        first_row: usize,
        rows_are_messages: bool,
    ) -> Self {
        let mut sources = Vec::new();
        let mut doors = Vec::new();
        for (input, &channel) in inputs.iter().zip(channels) {
            let is_door = rows_are_messages && input.holds >= Some(DAY);
            if is_door {
                doors.push(channel);
            }
            sources.push(Source {
                readings: input.encoding.readings(&channel.values[first_row..]),
                is_expected: !rows_are_messages || channel.is_on_most_rows() && !is_door,
            });
        }
        Self {
            first_row,
            sources,
            doors,
        }
    }

    /// For each input its reading, or `None` if the row does not mention it.
    fn readings(&self, row: usize) -> impl Iterator<Item = Option<i16>> {
        let is_of_door = self.doors.iter().any(|door| !door.values[row].is_nan());
        self.sources.iter().map(move |source| {
            let reading = source.readings[row - self.first_row];
            let is_mentioned = source.is_expected && !is_of_door || reading != MISSING;
            is_mentioned.then_some(reading)
        })
    }
}
