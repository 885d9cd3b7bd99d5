//! A model's answers along a log that may still be growing.

use std::ops::Range;

use jiff::tz::TimeZone;
use tacit_protocol::Label;
use tacit_recording::text::same_name;
use tacit_recording::time::LabTime;
use tacit_recording::{Channel, Mark, NodeLog, Timeline};

use super::{LoadError, ModelRunner, Sampler};
use crate::SavedModel;

/// What the rows of a log are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pacing {
    /// A node's samples: the model takes each.
    EverySample,
    /// The messages of a device without our firmware: a [`Sampler`] makes the samples.
    Messages,
}

pub struct Replay {
    model: SavedModel,
    runner: ModelRunner,
    sampler: Option<Sampler>,
    last_row: Option<LabTime>,
    answers: Timeline<Mark>,
    /// The stretch of the latest label. It is painted when it ends, since painting every row is slow.
    latest: Option<(Range<LabTime>, Label)>,
}

impl Replay {
    pub fn new(model: SavedModel, pacing: Pacing, zone: &TimeZone) -> Result<Self, LoadError> {
        Ok(Self {
            runner: model.runner(zone)?,
            sampler: (pacing == Pacing::Messages)
                .then(|| Sampler::new(model.inputs.len(), model.period)),
            model,
            last_row: None,
            answers: Timeline::default(),
            latest: None,
        })
    }

    /// An answer holds until the next sample, or for one period before a gap.
    pub fn answers(&self) -> &Timeline<Mark> {
        &self.answers
    }

    /// Takes the rows that it has not seen. A log without one of the model's channels gets no answers.
    pub fn extend(&mut self, log: &NodeLog) {
        let channel = |name: &str| {
            log.channels
                .iter()
                .find(|channel| same_name(&channel.name, name))
        };
        let channels = self.model.inputs.iter().map(|input| channel(&input.name));
        let Some(channels) = channels.collect::<Option<Vec<_>>>() else {
            return;
        };
        let first_new = log
            .times
            .partition_point(|&time| Some(time) <= self.last_row);
        self.last_row = self.last_row.max(log.times.last().copied());

        let rows = first_new..log.times.len();
        match self.sampler.take() {
            Some(mut sampler) => {
                self.take_messages(&mut sampler, &log.times, &channels, rows);
                self.sampler = Some(sampler);
            }
            None => {
                // A node judges gaps by its own period, which may have been another than the model's.
                self.runner.period = log.period().unwrap_or(self.model.period);
                self.take_samples(&log.times, &channels, rows);
            }
        }
        self.paint_latest();
    }

    fn take_samples(&mut self, times: &[LabTime], channels: &[&Channel], rows: Range<usize>) {
        let mut readings = Vec::new();
        for row in rows {
            let inputs = self.model.inputs.iter().zip(channels);
            readings.clear();
            readings
                .extend(inputs.map(|(input, channel)| input.encoding.reading(channel.values[row])));
            let label = self.runner.step(times[row], &readings).answer.label;
            self.note(times[row], label);
        }
    }

    fn take_messages(
        &mut self,
        sampler: &mut Sampler,
        times: &[LabTime],
        channels: &[&Channel],
        rows: Range<usize>,
    ) {
        // A log has an empty cell both for a failed sensor and for a value that a message did not mention.
        let are_in_every_message: Vec<_> = channels
            .iter()
            .map(|channel| channel.is_on_most_rows())
            .collect();
        for row in rows {
            let inputs = self
                .model
                .inputs
                .iter()
                .zip(channels)
                .zip(&are_in_every_message);
            let readings: Vec<_> = inputs
                .map(|((input, channel), &is_expected)| {
                    let value = channel.values[row];
                    (is_expected || !value.is_nan()).then(|| input.encoding.reading(value))
                })
                .collect();
            for sample in sampler.hear(times[row], &readings) {
                let label = self.runner.step_sample(&sample).answer.label;
                self.note(sample.time, label);
            }
        }
    }

    fn note(&mut self, time: LabTime, label: Label) {
        let period = self.runner.period;
        if let Some((span, held)) = &mut self.latest {
            let last_sample = span.end - period;
            if time - last_sample <= period.longest_step() {
                if *held == label {
                    span.end = time + period;
                    return;
                }
                span.end = time;
            }
        }
        self.paint_latest();
        self.latest = Some((time..time + period, label));
    }

    fn paint_latest(&mut self) {
        if let Some((span, label)) = self.latest.clone() {
            self.answers.paint(
                span,
                Mark::answer(self.model.class(label).unwrap_or_default()),
            );
        }
    }
}
