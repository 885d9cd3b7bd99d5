//! A model's answers along a log that may still be growing.

use std::ops::Range;

use jiff::tz::TimeZone;
use tacit_protocol::Label;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, NodeLog, Timeline};

use super::{LoadError, LogSamples, ModelRunner, Pacing};
use crate::SavedModel;

pub struct Replay {
    runner: ModelRunner,
    samples: LogSamples,
    answers: Answers,
}

struct Answers {
    model: SavedModel,
    painted: Timeline<Mark>,
    /// The stretch of the latest label. It is painted when it ends, since painting every row is slow.
    latest: Option<(Range<LabTime>, Label)>,
}

impl Replay {
    pub fn new(model: SavedModel, pacing: Pacing, zone: &TimeZone) -> Result<Self, LoadError> {
        Ok(Self {
            runner: model.runner(zone)?,
            samples: LogSamples::new(&model.inputs, model.period, pacing),
            answers: Answers {
                model,
                painted: Timeline::default(),
                latest: None,
            },
        })
    }

    /// An answer holds until the next sample, or for one period before a gap.
    pub fn answers(&self) -> &Timeline<Mark> {
        &self.answers.painted
    }

    /// Takes the rows that it has not seen. A log without one of the model's channels gets no answers.
    pub fn extend(&mut self, log: &NodeLog) {
        let period = self.samples.period(log);
        let Some(samples) = self.samples.of_new_rows(log) else {
            return;
        };
        self.runner.period = period;
        for sample in samples {
            let label = self.runner.step_sample(&sample).answer.label;
            self.answers.note(sample.time, period, label);
        }
        self.answers.paint_latest();
    }
}

impl Answers {
    fn note(&mut self, time: LabTime, period: Length, label: Label) {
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
            self.painted.paint(
                span,
                Mark::answer(self.model.class(label).unwrap_or_default()),
            );
        }
    }
}
